#!/usr/bin/env bats
# Numbers that no clock holds, and traces with more of everything than memory holds.

load ../helper
load ../fixtures
load pytorch

@test "a time past 2^64 is refused in every container, and salvaged as damage" {
	(on 0 7 kernel ok 1 5 && on 0 7 kernel k 18446744073709552 5) | wrap >start.json
	on 0 7 kernel k 1 1e30 | wrap >length.json
	on 0 7 kernel k 1 1 | wrap '"baseTimeNanoseconds":18446744073709551616' >base.json
	lines Kernel_Name,Start_Timestamp,End_Timestamp k,18446744073709551616,18446744073709551620 >t.csv
	sed -E 's/("start_timestamp": ?)[0-9]+/\118446744073709551616/g' "$FIXTURES/rocprof_results.json" >results.json
	rocpd_database t.db a
	echo 'UPDATE rocpd_kernel_dispatch_a SET start = 2e19' | database t.db
	for file in start.json length.json base.json t.csv results.json t.db; do
		exits 1 "$file.*past the limit of 2\^64" trace2events "$file"
	done
	exits 0 partial trace2events --salvage start.json
	same "$(work <stdout | row name)" ok
}

@test "a time just under 2^64 is skipped aloud, and does not wrap round to a small one" {
	sed -E 's/("start_timestamp": ?)[0-9]+/\118446744073709000000/g' "$FIXTURES/rocprof_results.json" >results.json
	exits 0 'was skipped.*impossible' trace2events results.json
}

@test "work of an impossible length is suspect, and keeps its launch" {
	local now=1700000000000000
	{
		on 1 1 cuda_runtime cudaLaunchKernel $now 1 '"correlation":1'
		on 0 7 kernel backwards $((now + 5)) -3 '"correlation":1'
		on 0 7 gpu_memcpy unstamped 0 $now
		on 0 7 kernel endless $now 90000e6
		on 0 7 kernel persistent $now 7200e6
		on 1 1 cpu_op host $now -3
	} | wrap >t.json
	exits 0 "'backwards' ends before it starts.*first of 3" trace2events t.json
	has "'host' was skipped" stderr
	same "$(flowlink -q stdout | work | cols name dur launch suspect)" "$(lines \
		'backwards null cudaLaunchKernel ends before it starts' 'unstamped null null has an end and no start' \
		'endless null null lasts over a day' 'persistent 7200000000000 null null')"
	lines Kernel_Name,Start_Timestamp,End_Timestamp k,1552082594648838,0 k,0,1552082594648838 >t.csv
	same "$(trace2events -q t.csv | work | row suspect)" 'ends before it starts,has an end and no start'
}

# many COUNT FORMAT [FIRST]: an array of events; each %d of the format is the event's number.
many() {
	awk -v count="$1" -v format="$2" -v first="${3-}" \
		'BEGIN { printf "[%s", first; for (i = 1; i <= count; i++) printf format ",\n", i, i, i; print "{}]" }'
}

# fits LINES: converts standard input to at least so many lines, in under 256 MiB.
fits() {
	[[ -z ${TRACEWEIR_SANITIZED-} ]] || skip 'the sanitizers keep freed memory'
	python3 -c 'import resource, subprocess, sys
subprocess.run(["trace2events", "-q"], check=True)
sys.exit(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss > (256 << 20 if sys.platform == "darwin" else 256 << 10))' | wc -l >count
	same "$(($(cat count) >= $1))" 1
}

@test "three million slices that never end fit in memory" {
	many 3000000 '{"ph":"B","name":"a range that never ends","pid":1,"tid":1,"ts":%d}' >t.json
	fits 3000000 <t.json
}

@test "a million threads with labels fit in memory" {
	many 1000000 '{"ph":"B","name":"n","pid":"process %d","tid":"thread %d","ts":%d}' >t.json
	fits 3000000 <t.json
}

@test "an end finds its begin under any number of open slices" {
	(many 300000 '{"ph":"B","name":"a range with a long name","pid":1,"tid":1,"ts":%d}' | sed '$d' &&
		many 300000 '{"ph":"E","pid":1,"tid":1,"ts":900000.%d}' | tr -d '[') | trace2events --buffer-size 1M >events
	same "$(grep -c '"kind":"range"' events)" 300000
}

@test "more processes than memory holds are refused" {
	many 20000 '{"ph":"X","name":"n","pid":%d,"ts":%d,"dur":1,"args":{"TS1":%d}}' >t.json
	exits 1 'limit of 16384 processes' trace2events t.json
}

@test "a million named streams of XLA's fit in memory, and the last is still a stream" {
	many 1000000 '{"ph":"M","name":"thread_name","pid":1,"tid":%d,"args":{"name":"Stream #%d"}}' \
		'{"ph":"M","name":"process_name","pid":1,"args":{"name":"/device:GPU:0"}},' |
		sed '$s/{}/{"ph":"X","name":"k","pid":1,"tid":1000000,"ts":1,"dur":1}/' >t.json
	fits 4 <t.json
	trace2events t.json >events
	same "$(work <events | cols stream)" 1000000
}

@test "every dialect passes over the top-level members that it has no use for" {
	local format
	echo '{"otherData":{"a":[1]},"traceEvents":[{"ph":"X","name":"n","pid":1,"tid":1,"ts":1,"dur":2}],"":0}' >t.json
	for format in rocprof-v1-json xla-json kokkos flex ascend kineto chrome; do
		same "$format $(trace2events -q --format "$format" t.json | timed | row name)" "$format n"
	done
}
