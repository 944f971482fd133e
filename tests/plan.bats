# Findings are replayed: their savings, the plan that stacks them, and the sentence that opens a report.

load helper

analyse() {
	events | mergedevices -q | flowlink -q | utilization -q --peak-tflops 1 --peak-gbps 1 | nonempty >whole.events
	hostopfilter whole.events >run.events
}

# steps COUNT: each loads data for 6 ms, and then waits for a kernel of 4 ms at a quarter of its roof.
steps() {
	local step ts
	for ((step = 1; step <= $1; step++)); do
		ts=$((step * 10000000))
		echo "range $ts 10000000 step marks_step=true step=$step tokens=50"
		echo "op $ts 5990000 ${2-loader} loads_data=true"
		echo "api $((ts + 5990000)) 5000 launch corr=$step action=kernel"
		echo "kernel $((ts + 6000000)) 4000000 gemm corr=$step flops=1e9"
		echo "fence $((ts + 5995000)) 4005000 sync cause=tool"
	done
}

# gain CHANGE: what whatif's own replay takes off the run.
gain() {
	eval "whatif -q $1 whole.events" | view prediction | where '.what == "run"' | jq '.recorded_ns - .predicted_ns'
}

@test "a finding saves what its change gains, before hostopfilter and after it" {
	steps 4 | analyse
	view advice run.events >findings
	same "$(row rule saving_ns step_saving_ns <findings)" "data-loader 23960000 5990000,far-from-roof 12000000 3000000"
	view advice whole.events | diff findings -
	same "$(gain "$(jq -rs '.[0].change' findings)") $(gain "$(jq -rs '.[1].change' findings)")" "23960000 12000000"
}

@test "the plan applies each change on top of those before it" {
	steps 4 | analyse
	same "$(view plan run.events | row rule step_ns step_saving_ns saving_is)" \
		"data-loader 4010000 5990000 at most,far-from-roof 1010000 3000000 at most"
}

@test "a kernel that another stream hides gains nothing, and gets no advice" {
	analyse <<<$'kernel 0 1000 hidden flops=100000 stream=8\nkernel 0 2000 long'
	empty "$(view advice -q run.events)"
}

@test "a change that gains only after another is in the plan, and not in the advice" {
	analyse <<<$'kernel 0 9000 second flops=1000000 stream=8\nkernel 0 10000 first flops=1000000'
	same "$(view advice -q run.events | row saving_ns)" 1000
	same "$(view plan -q run.events | row run_ns)" 9000,1000
}

@test "a change names its scope and no other, in any script, and runs as it is printed" {
	for name in load 数据 "it's" 'a.b(c)'; do
		{
			steps 3 "$name"
			echo "op 15000000 500000 up${name}_weights tid=2"
		} | analyse
		change=$(COLUMNS=40 report advice run.events | sed -n 's/^  whatif \(--host.*\)/\1/p')
		same "$(gain "$change")" 17970000
		has '^--host .\^.*\$=0.$' <(echo "$change")
	done
}

@test "a long kernel name is picked by as much as tells it from the others" {
	long=$(printf 'x%.0s' {1..90})
	analyse <<<"kernel 0 1000 ${long}a$long flops=100000"$'\n'"kernel 1000 1000 ${long}b$long flops=900000"
	same "$(view advice -q run.events | cols change)" "--roof 'name:^${long}a'"
}

@test "the first screen opens with the step, its bound and the best move, and warm-up skews none" {
	{
		steps 5
		echo 'range -990000000 1000000000 step marks_step=true step=0'
		echo 'api -989000000 5000 launch corr=99 action=kernel'
		echo 'kernel -988000000 998000000 tuning corr=99'
	} | analyse
	COLUMNS=200 report run.events | paste -sd' ' >out
	has '^A step takes 10.0 ms, split between waiting for the host \(60%\) and compute \(40%\); loading data ahead would take it to 4.01 ms at best' out
	has 'MFU 10.0%, with the FLOPs of 100% of kernel time known. 5000 tokens/s' out
}

@test "a step's tokens count once where two markers give them" {
	{
		steps 1
		echo 'range 10000010 9000000 inner marks_step=true step=1 tokens=50'
	} | analyse
	same "$(view steps run.events | row tokens tokens_per_s mfu_pct)" "50 5000 10"
}

@test "allocation calls are summed over their callers" {
	for ((i = 1; i <= 12; i++)); do
		echo "op $((i * 1000000)) 900000 caller$((i % 4))"
		echo "api $((i * 1000000 + 10)) 800000 deviceFree action=free"
		echo "api $((i * 1000000 + 890000)) 5000 launch corr=$i action=kernel"
		echo "kernel $((i * 1000000 + 900000)) 100000 k corr=$i"
	done | analyse
	same "$(view advice -q run.events | head -n 1 | cols rule saving_ns)" "allocation 8800000"
}

@test "a function with many callers is the culprit of long gaps" {
	for ((i = 1; i <= 8; i++)); do
		echo "op $((i * 3000000)) 2900000 caller$((i % 4))"
		echo "op $((i * 3000000 + 10)) 2800000 tokenize"
		echo "api $((i * 3000000 + 2890000)) 5000 launch corr=$i action=kernel"
		echo "kernel $((i * 3000000 + 2900000)) 100000 k corr=$i"
	done | analyse
	view advice -q run.events | head -n 1 | has "busy in 'tokenize' \(9[0-9]%\)" -
}

@test "a fence that outlasts all work is unknown, and nothing is promised for it" {
	for i in 0 1 2; do
		echo "api $((i * 10000000)) 5000 launch corr=$((i + 1)) action=graph"
		echo "kernel $((i * 10000000 + 10000)) 100000 body corr=$((i + 1))"
		echo "fence $((i * 10000000 + 6000)) 9990000 sync cause=user"
	done | analyse
	same "$(view advice -q run.events | row rule change)" "unexplained-idle null"
	same "$(view devices run.events | cols idle_unknown_ns)" 19776000
}

@test "the profiler's own stall is no scope's, and is named on the first screen" {
	analyse <<-END
		api 0 2000 launch corr=1 action=kernel
		kernel 6000 1000000 a corr=1
		api 25000 6010000 launch corr=2 action=kernel
		other 30000 6000000 flush overhead=true
		kernel 6040000 1000000 b corr=2
	END
	same "$(view gaps run.events | head -n 1 | cols name self_ns)" "(profiler) 5024000"
	same "$(view devices run.events | cols idle_profiler_ns)" 5024000
	report run.events | has "CAPTURE: the profiler's own stalls" -
	empty "$(view advice -q run.events)"
}

@test "what the first work waited for before the capture is no scope's" {
	analyse <<-END
		range 0 9000000 step marks_step=true step=1
		op 0 8000000 forward
		api 1000000 1000 launch corr=1 action=kernel
		kernel 8000000 1000000 k corr=1
	END
	same "$(view gaps run.events | head -n 2 | row name self_ns)" "(before the first recorded work) 6999000,forward 1000000"
}

@test "marks: device time by pairs of marks" {
	events >run.events <<-END
		kernel 0 5 before
		mark 10 - start
		kernel 20 10 a
		kernel 40 10 b gap_ns=10
		mark 60 - stop
		mark 70 - start
		kernel 80 30 a gap_ns=30
		mark 120 - stop
	END
	same "$(view marks run.events | row from to count work device_ns gap_ns)" "start stop 2 3 50 10,(start) start 1 1 5 0"
}

@test "ops: each op has its own advice" {
	events <<<$'kernel 0 100 mm hints=[{"rule":"a","text":"Widen."},{"rule":"b","text":"Shard."}]\nkernel 100 9 add' >run.events
	same "$(view ops -q run.events | row advice)" "Widen. Shard.,null"
}

@test "a run with no accelerator has gaps, operators and advice, and is asked for no option" {
	{
		echo 'source - - - host_only=true'
		for step in 1 2 3; do
			echo "range $((step * 10000000)) 10000000 step marks_step=true step=$step"
			echo "range $((step * 10000000)) 8000000 augment"
			echo "op $((step * 10000000 + 8000000)) 2000000 linear"
			echo "op $((step * 10000000 + 8000010)) 1000000 inner"
		done
	} | analyse
	same "$(view advice run.events | row rule step_saving_ns change)" "host-starved 8000000 --host '^augment\$=0'"
	same "$(view gaps run.events | row name self_ns) $(view kernels run.events | row name total_ns)" "augment 24000000 linear 6000000"
	same "$(view ops run.events | row name)" linear,linear,linear
	report launches run.events | has 'used no accelerator' -
}

@test "of two scopes that starve the device, each has a finding" {
	for i in 1 2 3; do
		echo "op $((i * 10000000)) 5000000 decode"
		echo "op $((i * 10000000 + 5000000)) 3000000 collate"
		echo "api $((i * 10000000 + 8000000)) 5000 launch corr=$i action=kernel"
		echo "kernel $((i * 10000000 + 8010000)) 1990000 k corr=$i"
	done | analyse
	same "$(view plan run.events | row change saving_ns)" "--host '^decode\$=0' 10000000,--host '^collate\$=0' 6000000"
}

@test "a pool of threads that does the work moves with the thread that marks the steps" {
	{
		echo 'source - - - host_only=true'
		for step in 1 2 3; do
			echo "range $((step * 10000000)) 10000000 step marks_step=true step=$step"
			echo "range $((step * 10000000)) 6000000 load"
			printf 'op %d 4000000 dot tid=%d\n' $((step * 10000000 + 6000000)) 2 $((step * 10000000 + 6000000)) 3
		done
	} | analyse
	same "$(view plan run.events | row step_ns)" 4000000
	same "$(gain '--work name:dot=0.5')" 6000000
}

@test "a report may be written to a file that is named like its view" {
	steps 2 | analyse
	# shellcheck disable=SC2094 # the first is the view
	report plan run.events >plan
	has '^data-loader' plan
}

@test "the opening sentence points to a far greater finding that cannot be replayed" {
	analyse <<<$'kernel 0 100000 a flops=1e7\nkernel 900000 100000 b launch_ts=5'
	COLUMNS=200 report run.events | paste -sd' ' | has 'at best, but see the advice unexplained-idle, which cannot be replayed' -
}
