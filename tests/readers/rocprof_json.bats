#!/usr/bin/env bats
# rocprofv3's results JSON.

load ../helper
load ../fixtures

RESULTS=$FIXTURES/rocprof_results.json

# changed FILTER: the results, with a jq filter applied to their process.
changed() {
	jq -c ".[\"rocprofiler-sdk-tool\"] |= map($1)" "$RESULTS"
}

@test "every kind of record is named through the tables" {
	same "$(trace2events "$RESULTS" | from_first | cols ts dur kind name bytes)" "$(lines \
		'0 1000 range solve null' '10 40 alloc MEMORY_ALLOCATION_ALLOCATE 4096' \
		'100 10 api hipMemcpyAsync null' '150 100 copy MEMORY_COPY_HOST_TO_DEVICE 2048' \
		'300 20 api hipLaunchKernel null' '350 5 alloc SCRATCH_MEMORY_ALLOC null' \
		'400 500 kernel gemm(int) null' '500 450 fence hipStreamSynchronize null' \
		'1100 30 api ncclAllReduce null' '1200 null mark converged null')"
}

@test "work links to calls that come later in the file" {
	same "$(trace2events "$RESULTS" | flowlink | work | from_first | cols launch ranges fence_dur)" \
		"$(lines 'hipMemcpyAsync ["solve"] 450' 'hipLaunchKernel ["solve"] 450')"
}

@test "agent handles become devices in each numbering" {
	for mode in type-relative:0 relative:1 absolute:4; do
		same "$(trace2events --agent-index "${mode%:*}" "$RESULTS" | view devices | cols device name)" \
			"${mode#*:} AMD Instinct MI210"
	done
}

@test "a counter's instances add up, with or without kernel records" {
	# 512 * 100000 FLOPs in 500 ns, against 104 * 1024 * 1.7 GFLOP/s.
	for filter in . '.buffer_records = {}'; do
		changed "$filter" | trace2events | utilization >events
		same "$(where '.kind == "kernel"' <events | two_decimals | cols name flops flops_pct)" 'gemm(int) 51200000 56.56'
	done
}

@test "a renamed kernel keeps its symbol" {
	changed '.strings.correlation_id.external = [{key: 9, value: "axpy"}] |
		.buffer_records.kernel_dispatch[0].correlation_id.external = 9' | trace2events >events
	same "$(where '.kind == "kernel"' <events | cols name symbol)" 'axpy gemm(int)'
}

@test "each process is a source, and its command line stays out" {
	changed '., (.metadata.pid = 4200)' | trace2events >events
	same "$(where '.kind == "source" and .process' <events | cols src process host | sort -u)" \
		"$(lines '0 4100 node1' '1 4200 node1')"
	run -1 grep not-for-the-stream events
}

@test "a record that the tables do not know stays, and PC samples are skipped aloud" {
	changed '.buffer_records.hip_api[0].operation = 99 | .buffer_records.pc_sample_host_trap = [{}]' |
		trace2events >events 2>said
	same "$(where '.kind == "api" and .corr == 2' <events | cols name dur)" 'unknown 10'
	grep 'no name for this record' said
	grep 'PC sample' said
}

@test "invalid UTF-8 in a marker still gives valid UTF-8" {
	sed $'s/"solve"/"sol\xffve"/' "$RESULTS" | trace2events | iconv -f UTF-8 -t UTF-8 >events
	same "$(count '.kind == "range" and (.name | test("^sol.ve$"))' <events)" 1
}

@test "a cut file fails, unless --salvage keeps what came before the cut" {
	sed '/"memory_copy"/,$d' "$RESULTS" >cut.json
	run -1 trace2events cut.json
	same "$(trace2events --salvage cut.json | work | cols name)" 'gemm(int)'
}
