# What changed between two runs.

load helper

# Device time grows from 200 to 220 ns.
two_runs() {
	events >a <<-'END'
		kernel 0 50 gemm op=mm ranges=["step","forward"]
		kernel 100 50 gemm op=mm ranges=["step","forward"]
		kernel 200 30 gone op=act ranges=["step"]
		copy 300 65 HtoD
		kernel 400 5 steady op=act ranges=["step"]
		op 0 9999 host
	END
	events >b <<-'END'
		kernel 0 160 gemm op=mm ranges=["step","forward"]
		kernel 200 10 new op=act ranges=["step"]
		copy 300 45 HtoD
		kernel 400 5 steady op=act ranges=["step"]
	END
}

@test "rows give both times and counts, biggest change first" {
	two_runs
	same "$(eventdiff --format json a b | cols name a_ns b_ns delta_ns a_count b_count status)" \
		"gemm 100 160 60 2 1 slower
gone 30 0 -30 1 0 removed
HtoD 65 45 -20 1 1 faster
new 0 10 10 0 1 added
steady 5 5 0 1 1 same"
}

@test "an added row has no percentage" {
	two_runs
	same "$(eventdiff --format json a b | where '.name == ("gemm", "new")' | row delta_pct)" 60,null
}

@test "--by groups by operator, innermost range or class" {
	two_runs
	same "$(eventdiff --format json --by op a b | cols name delta_ns | sort | paste -sd, -)" "(none) -20,act -20,mm 60"
	same "$(eventdiff --format json --by range a b | cols name delta_ns | sort | paste -sd, -)" "(none) -20,forward 60,step -20"
	same "$(eventdiff --format json --by class a b | row name delta_ns)" "compute 40,memory -20"
}

@test "--by op names flowlink when there are no links" {
	events <<<'kernel 0 1 k' >a
	exits 1 flowlink eventdiff --by op a a
}

@test "--stems matches names that differ in a generated number" {
	events <<<'kernel 0 10 triton_poi_fused_add_12' >a
	events <<<'kernel 0 15 triton_poi_fused_add_7' >b
	same "$(eventdiff --format json a b | row status)" added,removed
	same "$(eventdiff --format json --stems a b | row a_ns b_ns)" "10 15"
}

@test "--fail-above exits 3 only above the limit, and still writes the table" {
	two_runs
	eventdiff --fail-above 10 a b
	eventdiff --fail-above 0 b a
	exits 3 'grew by 10.00%' eventdiff --fail-above 9.9% -o table a b
	has '^gemm .*\+60 ns' table
}

@test "the gate does not pass a run that is empty or cut" {
	two_runs
	events <<<'op 0 1 host' >idle
	sed '$d' a >cut.events
	exits 1 'idle: .*no device work' eventdiff --fail-above 5 a idle
	exits 1 'end record' eventdiff --fail-above 5 a cut.events
}

@test "Markdown has the table and the total change" {
	two_runs
	eventdiff --format markdown a - <b >out
	has '^\| *.?gemm.? *\| *100 ns *\| *160 ns *\| *\+60 ns' out
	has '\+10\.00%' out
}

@test "it takes exactly two streams" {
	two_runs
	exits 2 'two streams' eventdiff a
	exits 2 'two streams' eventdiff a b a
	exits 2 'two streams' eventdiff - - <a
}
