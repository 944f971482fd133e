#!/usr/bin/env bats
# Perfetto's protobuf: the container, and what AMD's three profilers put in it.

load ../helper
load ../fixtures

rocprofv3() {
	perfetto "$@" <"$FIXTURES/perfetto.packets"
}

# process: a trace of the given packets, after the tracks of process 40 and of its thread 41.
process() {
	{ lines 'track(100, pid=40)' 'track(101, parent=100, pid=40, tid=41)' && cat; } | perfetto
}

@test "rocprofv3's kernels, copies, calls and markers are linked, and kernels may overlap on a track" {
	rocprofv3 | trace2events 2>said | flowlink -q >events
	same "$(work <events | from_first | cols kind name ts dur device bytes launch launch_tid ranges)$(cat said)" "$(lines \
		'copy MEMORY_COPY_HOST_TO_DEVICE 0 200 2 4096 hipMemcpyAsync 41 ["solve"]' \
		'kernel first 750 1000 2 null hipLaunchKernel 41 ["solve"]' 'kernel second 1250 1500 2 null hipLaunchKernel 42 null')"
	same "$(where '.kind | IN("fence", "sample")' <events | from_first | row kind value)" 'sample 4096,fence null'
}

@test "compressed packets, a compressed file and a small buffer give the same events" {
	rocprofv3 | trace2events >plain
	same "$(work <plain | count)" 3
	rocprofv3 --deflate | trace2events | cmp - plain
	rocprofv3 --zstd | trace2events | cmp - plain
	rocprofv3 | gzip | trace2events --buffer-size 1K | cmp - plain
}

@test "each sequence has its own names, defaults and clocks, and other producers' slices are ranges" {
	perfetto <"$FIXTURES/perfetto_sequences.packets" | trace2events >events 2>said
	same "$(from_first <events | row kind name ts dur)$(cat said)" \
		'range outer 0 9000,range other 1000 500,range inner 2000 3000,mark renamed 19000 null'
	same "$(where '.name == "outer"' <events | jq -c '[.pid, .tid, .cat, .args]')" \
		'[40,41,"app",{"size":3,"fast":true,"note":"a \"b\"","result":0.5}]'
	same "$(where '.kind == "track"' <events | jq -r '"\(.name) \(.tid == 41)"' | paste -sd,)" 'main true,jobs false'
}

@test "an incremental counter adds up, in its unit" {
	lines 'track(5, "sent", unit=10, incremental=True)' 'event(4, 5, value=2), ts=20' 'event(4, 5, value=1.5), ts=10' |
		perfetto | trace2events >events
	same "$(from_first <events | row name value)" 'sent 15,sent 35'
}

@test "rocprof-sys links by arrows, and a newer one's kernels and copies land on one GPU" {
	process >t.proto <<-'END'
		track(102, "GPU Kernel Dispatch [1] Queue 3", 100)
		track(103, "HIP Activity Stream 6", 100)
		span(10, 20, 101, "hipLaunchKernel", "rocm_hip_api", flow=100 ^ 9)
		span(30, 40, 102, "on_queue", "rocm_kernel_dispatch", stack_id=9)
		span(50, 60, 103, "on_stream", "rocm_hip_stream", stream_id=6)
		span(70, 80, 103, "MEMORY_COPY_DEVICE_TO_HOST", "rocm_hip_stream", src_agent=5, dst_agent=0)
		span(5, 90, 101, "main", "host")
		span(21, 22, 101, "sampled", "timer_sampling")
	END
	trace2events t.proto 2>said | flowlink -q >events
	same "$(work <events | from_first | row kind device stream launch ranges)$(cat said)" \
		'kernel 1 3 hipLaunchKernel ["main"],kernel 1 6 null null,copy 1 6 null null'
	same "$(where '.name == "sampled"' <events | cols kind)" other
}

@test "kernels that name no GPU, in a process that used several, are said" {
	process >t.proto <<-'END'
		span(50, 60, 103, "k", "rocm_hip_stream")
		span(70, 80, 103, "MEMORY_COPY_DEVICE_TO_DEVICE", "rocm_hip_stream", src_agent=4, dst_agent=5)
	END
	exits 0 'used several GPUs.*rocpd' trace2events t.proto
}

@test "Omnitrace has all work in one category, and a zero byte between its packets" {
	process >t.proto <<-'END'
		span(10, 20, 101, "hipMemcpy", "rocm_hip", corr_id=1, tid=0)
		span(30, 40, 102, "CopyDeviceToDevice", "device_hip", corr_id=1, device=1, op="COPY")
		b'\0'
		span(40, 50, 102, "FillBuffer", "device_hip", device=1, op="DISPATCH")
		span(50, 60, 102, "CopyRows(float*)", "device_hip", device=1, op="DISPATCH")
		span(60, 70, 102, "Marker", "device_hip", device=1, op="BARRIER")
	END
	same "$(trace2events t.proto | flowlink -q | work | from_first | row kind device direct launch_tid)" \
		'copy 1 true 41,memset 1 null null,kernel 1 null null'
}

@test "the processes of joined files are sources, even with one pid" {
	{ rocprofv3 && sed -E 's/\b10([0-5])\b/20\1/g' "$FIXTURES/perfetto.packets" | perfetto; } >merged.proto
	same "$(trace2events merged.proto | flowlink -q | work | where .launch | cols src | sort | paste -sd' ')" '0 0 0 1 1 1'
}

@test "a slice with no end is kept as other, and a buffer that overflowed is said" {
	process >t.pftrace <<-'END'
		event(1, 101, "open"), ts=10
		event(1, 101, 4), ts=11, seq=9, flags=2
		field(35, field(1, field(18, 3)))
	END
	exits 0 "'open' begins and never ends" trace2events t.pftrace
	has 'buffer overflowed' stderr
	has 'names and its clock were overwritten' stderr
	same "$(timed <stdout | row kind name) $(count .warnings <stdout)" 'other open 1'
}

@test "a cut or corrupt trace is refused, and salvaged on request" {
	rocprofv3 | head -c -40 >cut.pftrace
	exits 1 'cut.pftrace: offset [0-9]+: .*--salvage' trace2events cut.pftrace
	same "$(trace2events -q --salvage cut.pftrace | where '.partial or .kind == "kernel"' | row kind name)" 'kernel first,source null'
	perfetto <<<'field(50, "no zlib data")' >corrupt.pftrace
	exits 1 'compressed packet is corrupt' trace2events corrupt.pftrace
	perfetto --deflate <<<'field(50, zlib.compress(b""))' >nested.pftrace
	exits 1 'holds another' trace2events nested.pftrace
}

@test "a trace of the scheduler alone is refused, and so is a packet past the limit" {
	perfetto <<<'field(1, "")' >system.pftrace
	exits 1 'no track events.*traceconv' trace2events system.pftrace
	process <<<'event(3, 101, "x" * 2**24), ts=1' >long.pftrace
	exits 1 'past the limit of 16 MiB' trace2events long.pftrace
}
