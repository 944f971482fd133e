#!/usr/bin/env bats
# The SQLite export of Nsight Systems.

load ../helper
load ../fixtures

# exported <SQL: the events of an export with those rows. Warnings go to the file `said`.
exported() {
	nsys_export profile.sqlite && trace2events profile.sqlite 2>said
}

profile() {
	exported <"$FIXTURES/nsys_profile.sql"
}

@test "work is named, sized and linked to calls that lose their version tails" {
	profile | flowlink >events
	same "$(work <events | where '.corr < 20' | from_first | cols kind name dur bytes pageable launch)" "$(lines \
		'copy [CUDA memcpy Host-to-Device] 100000 1048576 true cudaMemcpyAsync' \
		'kernel ampere_sgemm_128x64_nn 400000 null null cudaLaunchKernel' \
		'kernel void relu<float>(float *, int) 50000 null null cudaLaunchKernel' \
		'kernel ampere_sgemm_128x64_nt 700000 null null cudaLaunchKernel')"
	same "$(view devices events | cols name span_ns busy_ns)" 'NVIDIA A100-SXM4-80GB 3460000 2500000'
	same "$(view fences events | cols name cause count total_ns)" 'cudaDeviceSynchronize user 2 2220000'
}

@test "ranges are projected onto the device with their gaps, and parents include children" {
	same "$(profile | flowlink | view ranges | cols name count host_ns device_ns projected_ns | sort)" "$(lines \
		'backward 2 100000 1400000 1400000' 'forward 2 100000 900000 1000000' 'step 2 3200000 2500000 2920000')"
}

@test "times are on the wall clock, and the environment stays out" {
	profile >events
	local origin
	origin=$(where '.kind == "source"' <events | cols origin | tail -1)
	same $((origin + $(where '.kind == "mark"' <events | cols ts | head -1))) 1760000000002700000
	run -1 grep not-for-the-stream events said
}

@test "names whose ids share a place in the cache stay apart" {
	exported >events <<-'EOF'
		INSERT INTO StringIds VALUES (9001, 'first'), (9257, 'second');
		INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, demangledName)
		VALUES (1, 2, 9001), (2, 3, 9257), (3, 4, 9257), (4, 5, 9001), (5, 6, 9513), (6, 7, 9001);
	EOF
	same "$(work <events | row name)" first,second,second,first,,first
}

@test "two processes are two sources, whose equal correlation ids do not cross" {
	exported >events <<-END
		INSERT INTO StringIds VALUES (10, 'a'), (11, 'b');
		INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, correlationId, demangledName, deviceId, globalPid)
		VALUES (5000, 6000, 1, 10, 0, 1 << 48 | 100 << 24), (7000, 8000, 1, 11, 1, 127 << 56 | 200 << 24);
		INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME (start, end, correlationId, nameId, globalTid)
		VALUES (1000, 1010, 1, 1, 1 << 48 | 100 << 24 | 101), (2000, 2020, 1, 1, 127 << 56 | 200 << 24 | 201);
	END
	same "$(mergedevices events | flowlink | work | cols src device name ts launch_dur)" \
		"$(lines '0 0 a 0 10' '1 1 b 2000 20')"
	same "$(where '.kind == "api"' <events | cols pid tid | xargs)" '100 101 200 201'
}

@test "sets and graph replays are work, and a call's backtrace twin is dropped" {
	exported >events <<-END
		INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET (start, end, correlationId, bytes) VALUES (-500, -200, 1, 64);
		INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, end, correlationId, graphId) VALUES (1000, 3000, 2, 5);
		INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME (start, end, correlationId, nameId, eventClass)
		VALUES (-900, -800, 1, 6, 0), (500, 600, 2, 5, 0), (500, 600, 2, 5, 67);
	END
	same "$(flowlink events | work | cols kind dur launch)" \
		"$(lines 'memset 300 cudaMemsetAsync' 'graph 2000 cudaGraphLaunch')"
	same "$(count '.kind == "api"' <events)" 2
	same "$(view devices events | cols span_ns busy_ns)" '3500 2300'
}

@test "any table may be absent" {
	profile >events
	local table
	for table in NVTX_EVENTS GPU_METRICS ThreadNames TARGET_INFO_{GPU,SESSION_START_TIME} \
		CUPTI_ACTIVITY_KIND_{RUNTIME,MEMCPY,MEMSET,GRAPH_TRACE}; do
		echo "DROP TABLE $table;"
	done | database profile.sqlite
	trace2events profile.sqlite >events
	same "$(where .ts <events | total dur)" 2300000
	database profile.sqlite <<<'DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL;'
	run -0 trace2events profile.sqlite
	[[ $output == *'nsys profile -t cuda,nvtx'* ]]
}

@test "a pipe and a gzipped pipe give what the file gives, which stays untouched" {
	profile | where .ts >expected
	cp profile.sqlite before
	trace2events < <(cat profile.sqlite) | where .ts | cmp - expected
	gzip <profile.sqlite | trace2events | where .ts | cmp - expected
	cmp before profile.sqlite
	same "$(work <expected | count)" 8
}

@test "ranges carry their domain, and PyTorch's numbers move into args" {
	exported >events <<-END
		INSERT INTO NVTX_EVENTS (start, end, eventType, text, domainId) VALUES
		(100, 200, 59, 'aten::mm, seq = 7, op_id = 31', 0), (300, 400, 59, 'aten::mm, op_id = 32', 0),
		(500, 600, 59, 'MPI_Send', 1), (50, NULL, 75, 'MPI', 1), (700, 800, 59, 'a, seq = b', 0),
		(60, NULL, 39, 'a thread name', 0);
	END
	same "$(from_first <events | cols name domain args)" "$(lines 'aten::mm null {"seq":7,"op_id":31}' \
		'aten::mm null {"op_id":32}' 'MPI_Send MPI null' 'a, seq = b null null')"
}

@test "an unclosed range ends with the last NVTX event" {
	exported >events <<<"INSERT INTO NVTX_EVENTS (start, end, eventType, text)
		VALUES (100, NULL, 59, 'open'), (200, 900, 59, 'closed');"
	same "$(from_first <events | cols name dur unclosed)" "$(lines 'open 800 true' 'closed 700 null')"
	grep "'open' was never closed" said
}

@test "a range that ends on another thread owns no work" {
	exported >events <<-END
		INSERT INTO NVTX_EVENTS (start, end, eventType, text, endGlobalTid)
		VALUES (100, 900, 60, 'handed over', 1 << 48 | 100 << 24 | 102), (150, 800, 60, 'kept', NULL);
		INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME (start, end, correlationId, nameId) VALUES (200, 300, 1, 6);
		INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET (start, end, correlationId) VALUES (400, 500, 1);
	END
	same "$(flowlink events | work | cols ranges)" '["kept"]'
	same "$(count '.kind == "range"' <events)" 2
}

@test "GPU metrics are samples, averaged for the device and shared among its kernels" {
	profile | utilization >events
	same "$(view counters events | cols samples mean name)" \
		"$(lines '8 55 SMs Active [Throughput %]' '8 15 DRAM Read Bandwidth [Throughput %]')"
	# 250 us at 40 % and 150 us at 80 %; 17.5 % of 2039 GB/s for 400 us.
	same "$(jq -c 'select(.corr == 12 and .class) | [.counters["SMs Active [Throughput %]"], .bytes]' events)" \
		'[55,142730000]'
}

@test "metrics are named for each GPU, and a clock that wrapped is restored" {
	exported >events <<-END
		INSERT INTO TARGET_INFO_GPU_METRICS VALUES (256, 0, 'GPC Clock Frequency'), (257, 0, 'SM Active');
		INSERT INTO GPU_METRICS VALUES (100, 256, 0, -1794967296), (100, 257, 0, 30);
	END
	same "$(where .ts <events | cols device value name)" \
		"$(lines '0 2500000000 GPC Clock Frequency' '1 30 SM Active')"
}

@test "a cut database fails" {
	profile >events
	head -c 30000 profile.sqlite >cut.sqlite
	run -1 trace2events cut.sqlite
	[[ $output == *cut.sqlite:* && $output != *'"kind":"end"'* ]]
}

@test "an nvprof database and a .nsys-rep get the command that converts them" {
	database old.nvprof <<<"CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start);
		CREATE TABLE StringTable (_id_, value); INSERT INTO StringTable VALUES (1, 'k');"
	run -1 trace2events old.nvprof
	[[ $output == *--print-gpu-trace* ]]
	printf 'NVIDIA Tegra Profiler Report 2025@5@1\n\0\0\0' >run.nsys-rep
	run -1 trace2events run.nsys-rep
	[[ $output == *'nsys export'* ]]
}

@test "a table whose columns are not known is refused by name, unless it is empty" {
	nsys_export run.sqlite <"$FIXTURES/nsys_profile.sql"
	database run.sqlite <<<'ALTER TABLE CUPTI_ACTIVITY_KIND_GRAPH_TRACE RENAME start TO startNs; CREATE TABLE MPI_P2P_EVENTS (other);'
	same "$(trace2events run.sqlite | work | count)" 8
	cp run.sqlite new.sqlite
	database new.sqlite <<<'ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL RENAME demangledName TO renamed;'
	exits 0 'no column demangledName' trace2events new.sqlite
	same "$(work <stdout | count)" 8
	for change in 'CUPTI_ACTIVITY_KIND_RUNTIME nameId' 'NVTX_EVENTS eventType' 'StringIds value'; do
		cp run.sqlite new.sqlite
		database new.sqlite <<<"ALTER TABLE ${change% *} RENAME [${change#* }] TO renamed;"
		exits 1 "new.sqlite: the table ${change% *} has no column ${change#* }.*export" trace2events new.sqlite
	done
}
