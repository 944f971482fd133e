#!/usr/bin/env bats
# rocpd, the database of ROCm 7.

load ../helper
load ../fixtures

@test "regions, samples, copies, allocations and dispatches are read, exact past 2^53" {
	rocpd_database results.db
	same "$(trace2events results.db | from_first | cols ts dur kind name bytes)" "$(lines \
		'0 1000000 range solve null' '1000 1000 alloc REAL_ALLOC 4194304' \
		'10000 10000 api hipMemcpyAsync null' '30000 100000 copy MEMORY_COPY_HOST_TO_DEVICE 4194304' \
		'100000 10000 api hipLaunchKernel null' '120000 10000 api hipLaunchKernel null' \
		'140000 770000 fence hipDeviceSynchronize null' \
		'150000 600000 kernel gemm(float*, float*, float*) null' '800000 99999 kernel scale null' \
		'1100000 null mark converged null')"
}

@test "work links by stack id" {
	rocpd_database results.db
	same "$(trace2events results.db | flowlink | work | jq -r '"\(.ts - .launch_ts) \(.ranges[0])"' | sort -n)" \
		"$(lines '20000 solve' '50000 solve' '680000 solve')"
}

@test "agents become devices in each numbering" {
	rocpd_database results.db
	for mode in type-relative:0 relative:1 absolute:4; do
		same "$(trace2events --agent-index "${mode%:*}" results.db | view devices | cols device name)" \
			"${mode#*:} AMD Instinct MI300X"
	done
}

@test "counters add up over instances, and stay with their dispatch" {
	rocpd_database results.db
	# 512 * 1e8 FLOPs in 600 us, against 304 * 256 * 2.1 GFLOP/s.
	same "$(trace2events results.db | utilization | where '.kind == "kernel"' | two_decimals | cols flops flops_pct bytes)" \
		"$(lines '51200000000 52.21 204800000' 'null null 409600000')"
}

@test "the environment and the command line reach no output" {
	rocpd_database results.db
	grep -q not-for-the-stream results.db
	trace2events results.db >everything 2>&1
	grep -q gemm everything
	run -1 grep not-for-the-stream everything
}

@test "each set of tables is a source" {
	rocpd_database results.db first
	rocpd_database results.db second
	same "$(trace2events results.db | view devices | cols src busy_ns)" "$(lines '0 799999' '1 799999')"
}

@test "absent tables and unknown columns are no error" {
	rocpd_database results.db x
	database results.db <<-END
		DROP TABLE rocpd_pmc_event_x; DROP TABLE rocpd_sample_x; DROP TABLE rocpd_memory_copy_x;
		ALTER TABLE rocpd_kernel_dispatch_x ADD COLUMN graph_exec_id;
	END
	trace2events results.db >events
	same "$(work <events | cols dur | xargs)" '600000 99999'
}

@test "of one run's forms only one is read: rocpd, else JSON, else CSV" {
	cp "$FIXTURES"/rocprof/* .
	cp "$FIXTURES/rocprof_results.json" 4100_results.json
	rocpd_database 4100_results.db
	same "$(trace2events 4100_* 2>said | view kernels | total count)" 2
	grep 4100_results.json said
	rm 4100_results.db
	same "$(trace2events 4100_* 2>said | view kernels | total count)" 1
	grep '\.csv' said
}
