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

# steps COUNT WALL KERNEL: each step waits, and then runs two kernels.
steps() {
	local step
	for ((step = 1; step <= $1; step++)); do
		echo "range $(((step - 1) * $2)) $2 ProfilerStep marks_step=true step=$step"
		echo "kernel $((step * $2 - $3 - 10)) $3 gemm step=$step"
		echo "kernel $((step * $2 - 10)) 10 add step=$step"
	done
}

@test "--by takes several keys, and only symbols are shortened" {
	two_runs
	same "$(eventdiff --format json --by op,class a b | where '.a_count == 2' | row name)" 'mm | compute,act | compute'
	events <<<'kernel 0 1 at::native::fill(int) op=aten::fill_' >c
	eventdiff c c | has '^fill ' -
	eventdiff --by op c c | has '^aten::fill_ ' -
}

@test "--per step compares runs of different lengths, without partial steps" {
	steps 2 100 40 | events >a
	{ steps 4 100 44 && echo 'kernel 400 1 gemm step=5' && echo 'kernel 500 900 save'; } | events >b
	same "$(eventdiff -q --per step --format json a b | row name a_ns b_ns b_count)" 'gemm 40 44 4,add 10 10 4'
	exits 0 'A has 2 and B has 5' eventdiff --per step --fail-above 9 a b
	has 'left out: 0 of A, 2 of B' stdout
	exits 3 'grew by 8.00%' eventdiff --per step --fail-above 7 a b
}

@test "--per call: fewer calls are no speed-up" {
	events <<<$'kernel 0 10 k\nkernel 20 10 k\nkernel 40 10 k\nkernel 50 99 gone' >a
	events <<<'kernel 0 11 k' >b
	events <<<'kernel 0 11 other' >c
	same "$(eventdiff -q --per call --format json a b | row name a_ns b_ns status)" 'gone 99 0 removed,k 10 11 slower'
	exits 3 'grew by 10.00%' eventdiff --per call --fail-above 5 a b
	exits 1 'no name in common' eventdiff --per call --fail-above 5 a c
}

@test "step time comes first, and its gate sees idle time" {
	steps 3 100 40 | events >a
	steps 3 150 40 | events >b
	same "$(eventdiff a b | sed -n 1p)" 'Median step time: 100 ns in A, 150 ns in B (+50.00%).'
	exits 3 'step time grew by 50.00%' eventdiff --gate step --fail-above 10 a b
	exits 0 'Median step time' eventdiff --gate step --fail-above 10 --format json b a
	same "$(count <stdout)" 2
}

@test "a run without steps cannot pass a gate on them" {
	two_runs
	steps 3 100 40 | events >c
	exits 1 '^eventdiff: b: .*no steps.*findsteps' eventdiff --gate step --fail-above 10 c b
	exits 1 '^eventdiff: a: .*no steps' eventdiff --per step a c
	exits 2 "not 'wall'" eventdiff --gate wall a c
}

@test "it says when the runs differ in devices, and when one is a prediction" {
	events <<<$'device - - A100 device=0\nkernel 0 10 k' >a
	events <<<$'source - - - predicted=name:k=0.5\ndevice - - H100 device=0\nkernel 0 5 k\nkernel 0 5 k device=1' >b
	exits 0 'differ in devices: A has 1 and B has 2' eventdiff --format markdown a b
	has 'A ran on A100 and B on H100' stdout
	has 'B is a prediction \(name:k=0.5\)' stdout
	empty "$(eventdiff a a 2>&1 >/dev/null)"
}

@test "suspect work is left out, and that is said" {
	events <<<'kernel 0 10 k' >a
	events <<<$'kernel 0 10 k\nkernel 20 9999 k suspect=long' >b
	exits 0 "left out 1 suspect piece of B" eventdiff --format json a b
	same "$(row b_ns b_count <stdout)" '10 1'
}

@test "the status tells a change in the number of calls from one in their time" {
	calls() { for ((i = 0; i < $1; i++)); do echo "kernel $((i * 1000)) $2 k"; done | events; }
	calls 8 100 >a
	calls 6 99 >b
	calls 7 50 >c
	same "$(eventdiff --format json a b | row status)" fewer
	same "$(eventdiff --format json b a | row status)" more
	same "$(eventdiff --format json a c | row status)" faster
}

@test "by operator, a call is one run of the operator, if both streams number them" {
	events >a <<-END
		memset 0 10 zero op=mm op_id=1
		kernel 10 90 gemm op=mm op_id=1
		memset 100 10 zero op=mm op_id=2
		kernel 110 90 gemm op=mm op_id=2
	END
	events <<<'kernel 0 80 fused op=mm op_id=1' >b
	same "$(eventdiff -q --by op --per call --format json a b | row a_ns b_ns a_count status)" '100 80 2 faster'
	jq -c 'del(.op_id)' b >old
	exits 0 'means per kernel, copy or memset' eventdiff --by op --per call --format json a old
	same "$(row a_count <stdout)" 4
}

@test "work on different devices is compared by operator, unless --by says otherwise" {
	events <<<$'device - - H100 device=0\nkernel 0 10 sm90_gemm op=mm' >a
	events <<<$'device - - MI300X device=0\nkernel 0 13 Cijk op=mm' >b
	same "$(eventdiff -q --format json a b | row name delta_ns)" 'mm 3'
	same "$(eventdiff -q --by name --format json a b | row status)" added,removed
	jq -c 'del(.op)' b >unlinked
	same "$(eventdiff -q --format json a unlinked | row status)" added,removed
}

# walls NS...: steps of those lengths, each filled by one kernel.
walls() {
	local step=0 ts=0 ns
	for ns; do
		echo "kernel $ts $ns k step=$((step += 1))"
		ts=$((ts + ns))
	done
}

@test "a difference that the steps' own variation explains is called noise" {
	walls 900 1100 900 1100 | events >a
	walls 950 1150 950 1150 | events >b
	walls 1400 1600 1400 1600 | events >c
	# Welch's test: 2.447 standard errors of 81.6 ns.
	same "$(eventdiff -q --per step --format json a b | row delta_ns noise_ns status)" '50 200 slower'
	eventdiff a b >out
	has "^Mean step time: .*within the steps' noise of 200 ns" out
	has '^k .* within noise$' out
	eventdiff a c >out
	has "^Mean step time: .*beyond the steps' noise" out
	lacks 'within' out
	walls 1010 | events >one
	eventdiff -q a one | has 'too few steps' -
}

# accumulates NS: twelve steps of 1000 ns, of which every fourth also runs an optimizer.
accumulates() {
	local step ts=0
	for ((step = 1; step <= 12; step++)); do
		echo "kernel $ts 1000 k step=$step"
		ts=$((ts + 1000))
		((step % 4)) || { echo "kernel $ts $1 adam step=$step" && ts=$((ts + $1)); }
	done
}

@test "an optimizer in every fourth step is no noise, and the gate sees it in the mean" {
	accumulates 500 | events >a
	accumulates 3000 | events >b
	exits 3 'mean step time grew by 55.56%' eventdiff --gate step --fail-above 5 a b
	lacks median stderr
	lacks within stdout
}

# job LOAD WAIT: one step of 100 + LOAD + WAIT ns, with 5 ns that no scope explains.
job() {
	cat <<-END
		range 0 $((100 + $1 + $2)) ProfilerStep marks_step=true step=1
		copy $1 20 HtoD step=1
		kernel $(($1 + 10)) 40 gemm step=1
		kernel $(($1 + 40)) $((40 + $2)) all_reduce class=comm stream=8 wait_ns=$((10 + $2)) step=1
		kernel $(($1 + $2 + 85)) 15 add step=1
		step - - - step=1 idle_in={"loader":$1}
	END
}

@test "--by cause splits the mean step among work, waiting and the host's scopes" {
	job 10 0 | events >a
	job 70 25 | events >b
	same "$(eventdiff -q --by cause --format csv a b | tr -d '\r')" 'cause,name,a_ns,b_ns,delta_ns,noise_ns
host,loader,10,70,60,
wait,all_reduce,0,25,25,
compute,add,15,15,0,
compute,gemm,40,40,0,
comm,all_reduce,30,30,0,
memory,HtoD,10,10,0,
unknown,(other idle time),5,5,0,'
	eventdiff a b >out
	same "$(sed -n 3p out)" 'What changed in the mean step: waiting for the host +60 ns, waiting for other ranks +25 ns.'
	has '^host +loader +10 ns +70 ns +\+60 ns' <(sed -n 6p out)
}

@test "what only one run can explain is not taken for a change" {
	job 10 25 | events >a
	jq -c 'del(.idle_in, .wait_ns)' a >b
	exits 0 'not split by host scope, as B does not say' eventdiff --by cause --format json a b
	has 'communication includes waiting' stderr
	same "$(cols delta_ns <stdout | sort -u)" 0
	job 900 25 | events >starved
	same "$(eventdiff -q --by cause --top 1 --format json b starved | row name)" loader
}

@test "the causes of a whole job add up to its mean step, also without the host's operators" {
	for rank in 0 1; do gentrace --steps 5 --rank $rank -o rank$rank.json; done
	trace2events rank?.json | mergedevices | flowlink -o linked
	utilization linked | hostopfilter >a
	whatif -q --host DataLoader=0 linked | utilization | hostopfilter >b
	mean() { view steps "$1" | jq -s 'map(.wall_ns) | add / length | round'; }
	eventdiff -q --by cause --format json a b >causes
	same "$(total a_ns <causes) $(total b_ns <causes)" "$(mean a) $(mean b)"
	has '"host".*DataLoader' <(sed -n 1p causes)
	eventdiff -q --by cause --format json --buffer-size 1M a b | cmp - causes
}

@test "the default gate watches work, and step time where the baseline has steps" {
	steps 3 100 40 | events >a
	steps 3 150 40 | events >idler
	steps 3 100 60 | events >busier
	steps 2 100 60 | events >shorter
	jq -c 'del(.step)' a >stepless
	exits 3 'median step time grew by 50.00%' eventdiff --fail-above 5 a idler
	has '^The gate failed: mean step time grew' stdout
	eventdiff --gate work --fail-above 5 a idler
	exits 3 'device time grew by 40.00%' eventdiff --fail-above 5 a busier
	exits 3 'device time per step grew by 40.00%' eventdiff --fail-above 5 a shorter
	steps 4 100 40 | events >longer
	exits 3 'use --per step' eventdiff --fail-above 5 a longer
	exits 1 'stepless: .*no steps' eventdiff --fail-above 5 a stepless
	eventdiff --fail-above 5 stepless a
}

@test "a slower phase of serving fails the gate, whatever the mix" {
	serve() { walls "$@" | awk '{ print $0, "phase=" ($3 > 500 ? "prefill" : "decode") }' | events; }
	serve 1000 1000 100 >a
	serve 1000 130 130 >b
	exits 3 'step time of decode grew by 30.00%' eventdiff --gate step --fail-above 5 a b
}

@test "a run that lacks work, a rank or part of its file cannot pass" {
	whole=$'source - - - rank=0\nsource - - - rank=1 src=1\nkernel 0 10 k\nkernel 0 10 k src=1'
	events <<<"$whole" >a
	refused() {
		events >b
		exits 1 "the gate cannot pass: .*$1" eventdiff --fail-above 5 a b
		has '^The gate cannot pass' stdout
		eventdiff -q --fail-above 5 --allow-incomplete a b >/dev/null
	}
	grep -v src=1 <<<"$whole" | refused 'fewer ranks than A: 1 against 2'
	sed '$d' <<<"$whole" | refused 'fewer devices'
	sed '1s/$/ thinned=true/' <<<"$whole" | refused 'eventselect has dropped work'
	eventdiff -q --fail-above 5 b b
	sed '1s/$/ has_holes=true/' <<<"$whole" | refused 'B lost work'
	sed '1s/$/ lost_launches=2/' <<<"$whole" | refused '50.0% of the work of B is lost'
	sed '1s/$/ lost_replays=1/' <<<"$whole" | refused 'graph replays'
	sed '$s/ 10 / - /' <<<"$whole" | refused 'no credible time'
	sed '$s/$/ suspect=long/' <<<"$whole" | refused 'no credible time'
	sed '1s/$/ partial=true/' <<<"$whole" | refused 'in B was cut'
	exits 1 'in A was cut' eventdiff --fail-above 5 b a
}

@test "--budget holds the step, or the work, to a time, with or without a baseline" {
	walls 1000 1000 1600 | events >a
	eventdiff --budget 1.2us a | has '^Step time: a median of 1.00 us and a mean of 1.20 us' -
	exits 3 'mean step time is 1.20 us, which is 100 ns over the budget of 1.10 us' eventdiff --budget 1.1us a
	exits 3 'median step time is' eventdiff --budget 0.9us --fail-above 5 a a
	exits 3 'device time is 3.60 us' eventdiff --budget 3us --gate work a
	eventdiff --budget 3us --gate work --per step a
	jq -c 'del(.step)' a >stepless
	exits 1 'no steps' eventdiff --budget 1s stepless
	{ echo 'source - - - rank=0 world_size=2' && walls 1000; } | events >half
	exits 1 "1 of the job's 2 ranks" eventdiff --budget 1s half
}

@test "a run with no accelerator is compared by its operators, and gated by its steps" {
	on_host() {
		events <<-END
			source - - - host_only=true
			range 0 $1 ProfilerStep marks_step=true step=1
			op 10 $2 aten::mm class=compute step=1
			range 5 $(($1 - 10)) train
			range 60 $(($1 - 70)) loader
			range 70 5 logger tid=2
		END
	}
	on_host 100 40 >a
	on_host 300 20 >b
	same "$(eventdiff -q --format json a b | row name delta_ns)" 'aten::mm -20'
	same "$(eventdiff -q --by cause --format json a b | row cause name b_ns delta_ns)" \
		'host loader 230 200,compute aten::mm 20 -20,host train 40 20,host (no scope) 10 0'
	exits 3 'step time grew by 200.00%' eventdiff --fail-above 5 a b
	jq -c 'del(.step)' a >stepless
	exits 1 'judged by its steps' eventdiff --fail-above 5 stepless stepless
	eventdiff --fail-above 5 b a
}

@test "the page has both tables and the gate's verdict, and names stay text" {
	{ echo 'source - - - path=/runs/old/rank0.json' && job 10 0; } | events >a
	{ echo 'source - - - path=/runs/new/rank0.json' && job 70 0; } | sed 's/loader/<img>/' | events >b
	exits 3 'step time grew' eventdiff --fail-above 5 --format html -o page.html a b
	has '<title>A: old/rank0.json, B: new/rank0.json</title>' page.html
	has '<b>110 ns</b>mean step of A</div><div><b>170 ns</b>mean step of B' page.html
	has '^<p class=fault>The gate failed: median' page.html
	same "$(matches '<table>' page.html)" 2
	has '&lt;img&gt;' page.html
	lacks '<img|https?:|src=|href=' page.html
}
