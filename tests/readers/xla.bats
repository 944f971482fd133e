#!/usr/bin/env bats
# XLA's XSpace and trace JSON, sampled counters, and the peaks of devices.

load ../helper
load ../fixtures

FP64=sm__inst_executed_pipe_fp64.sum
METRICS='.planes[0].lines[0].metrics'

# gpu FORM [FILTER]: the GPU profile as --protobuf or --json, after a jq filter on its description.
gpu() {
	jq "${2:-.}" "$FIXTURES/xspace_gpu.json" | xspace "$1"
}

# peak_of NAME: the FP64 peak in TFLOP/s that a GPU of that name is given.
peak_of() {
	sed "s/NVIDIA H100 80GB HBM3/$1/" events | jq -c 'del(.cores, .memory_bytes)' | utilization |
		jq 'select(.name == "gemm_fusion") | if .flops_pct then .flops / .dur / .flops_pct | round / 10 else null end'
}

@test "only stream lines are work, placed by their own base and linked by correlation id" {
	for form in --protobuf --json; do
		gpu $form | trace2events | flowlink >events
		same "$(from_first <events | work | cols kind ts dur stream launch hlo_op bytes)" "$(lines \
			'copy 600000 400000 13 MemcpyH2D null 8000000' 'kernel 1100000 750000 13 cuLaunchKernel dot.1 null' \
			'kernel 1850000 650000 13 cuLaunchKernel add.2 null')"
	done
}

@test "host events are steps, frames, calls and fences" {
	same "$(gpu --protobuf | trace2events | where '.ts and .tid == 4242' | cols kind frame | xargs)" \
		'range null op true api null api null api null fence null'
}

@test "the run's start time puts hosts on one clock" {
	gpu --protobuf >a.xplane.pb
	sed 's/1760000000000000000/1760000000005000001/' "$FIXTURES/xspace_gpu.json" | xspace --protobuf >b.xplane.pb
	same "$(trace2events ./*.pb | mergedevices | where '.name == "train"' | from_first | cols ts | xargs)" '0 5000001'
}

@test "in a run's folder the XSpace is read, not the JSON beside it; a pipe will do too" {
	local run=logs/plugins/profile/today
	mkdir -p $run
	gpu --protobuf >$run/host.xplane.pb
	gpu --json | gzip >$run/host.trace.json.gz
	same "$(trace2events logs 2>said | view devices | cols name busy_ns)" 'NVIDIA H100 80GB HBM3 1800000'
	grep host.trace.json.gz said
	same "$(gzip <$run/host.xplane.pb | trace2events | work | total dur)" 1800000
}

@test "on a TPU the work is XLA Ops, less enclosing loops, linked by run and device" {
	xspace --protobuf <"$FIXTURES/xspace_tpu.json" | trace2events | flowlink | utilization >events
	# 16 GFLOP in 100 us against 200 TFLOP/s; 8 MB in 100 us and 36 MB in 50 us against 800 GB/s.
	same "$(work <events | two_decimals | cols name device class launch_dur flops_pct mem_pct bound)" "$(lines \
		'fusion.2 3 compute 7000 80 10 FLOP' 'copy.3 3 memory 7000 0 90 DRAM' 'all-reduce.4 3 comm 7000 null null null')"
	same "$(view devices events | cols name busy_ns)" 'TPU v5 Lite 230000'
}

@test "counts add up, and percentages are weighted by a long first sample" {
	for form in --protobuf --json; do
		gpu $form | trace2events | view counters | two_decimals >rows
		same "$(where ".name == \"$FP64\"" <rows | cols samples sum)" '5 270000000'
		# (0 * 1000 + (100 + 100 + 80 + 10) * 500) / 3000
		same "$(where '.name | test("pct")' <rows | cols sum mean)" 'null 48.33'
	done
}

@test "a sample is shared by overlap, and becomes FLOPs and bytes" {
	# The kernels meet in the middle of the third sample. 32 * 175e6 FLOPs in 750 us against 33.5 TFLOP/s.
	gpu --protobuf | trace2events | utilization | where '.kind == "kernel"' | two_decimals >kernels
	same "$(cols flops bytes flops_pct mem_pct bound counters_from <kernels)" "$(lines \
		'5600000000 450000000 22.29 17.91 SLOW samples' '3040000000 1600000000 13.96 73.48 DRAM samples')"
}

@test "kernels on two streams split a count and both see a percentage" {
	gpu --protobuf '.planes[0].lines += [{id: 14, name: "Stream #14", base_ns: 200000, events: [["side", 1250, 125]]}]' |
		trace2events | utilization | where '.kind == "kernel"' >kernels
	same "$(jq -r ".counters | \"\(.[\"$FP64\"]) \(.[\"sm__cycles_active.avg.pct_of_peak_sustained_elapsed\"])\"" kernels | sed -n '1p; 3p')" \
		"$(lines '155000000 100' '20000000 100')"
}

@test "a NaN is a hole, whether stored or left out, and its neighbour does not stretch over it" {
	for case in '--protobuf null' '--protobuf "nan"' '--json "nan"'; do
		gpu "${case% *}" "${METRICS}[\"$FP64\"][2] = ${case#* }" | trace2events >events 2>said
		same "$(view counters events | where ".name == \"$FP64\"" | two_decimals | cols samples sum coverage_pct)" \
			'4 120000000 83.33'
		grep 'missing or NaN' said
	done
}

@test "an exact FLOP counter wins over warp instructions, and counts a fused multiply-add twice" {
	gpu --protobuf "$METRICS += {\"smsp__sass_thread_inst_executed_op_dfma_pred_on.sum\": [0, 1000, 0, 0, 0],
		\"smsp__sass_thread_inst_executed_op_dadd_pred_on.sum\": [0, 7, 0, 0, 0],
		\"pcie__write_bytes.sum\": [0, 64, 0, 0, 0]}" | trace2events | utilization >events
	same "$(where '.name == "gemm_fusion"' <events | cols flops bytes pcie_bytes)" '2007 450000000 64'
}

@test "peaks come from the table by whole name, and only for the boards that it describes" {
	gpu --protobuf | trace2events >events
	same "$(peak_of 'Tesla V100-SXM2-32GB')" 7.8
	same "$(peak_of 'NVIDIA A100-SXM4-40GB')" 9.7
	same "$(peak_of 'NVIDIA B200') $(peak_of 'NVIDIA GB200')" '37 40'
	same "$(peak_of 'NVIDIA H100 PCIe') $(peak_of 'Tesla V100-PCIE-16GB')" '25.6 7'
	for name in 'NVIDIA RTX A1000' 'NVIDIA A100-SXM4-40GB MIG 1g.5gb'; do
		same "$name: $(peak_of "$name")" "$name: null"
	done
}

@test "--peak-tflops and --peak-gbps override the table and the trace, and nothing is clipped" {
	gpu --protobuf | trace2events | utilization --peak-tflops 10 --peak-gbps 400 >events
	same "$(where '.name == "gemm_fusion"' <events | two_decimals | cols flops_pct mem_pct)" '74.67 150'
}

@test "the profiler's own warnings are shown, and reach the report" {
	gpu --protobuf '.warnings = ["Dropped 12 events"]' | trace2events >events 2>said
	grep 'Dropped 12 events' said
	report events | grep 'Dropped 12 events'
}

@test "a JSON with exactly as many events as the exporter's cap is reported" {
	gpu --json >trace.json
	TF_PROFILER_TRACE_VIEWER_MAX_EVENTS=30 trace2events trace.json >events 2>said
	grep 'at its cap of 30' said
	TF_PROFILER_TRACE_VIEWER_MAX_EVENTS=31 trace2events trace.json >events 2>said
	empty "$(<said)"
}

@test "a damaged protobuf fails with the offset of the damage" {
	gpu --protobuf >whole.pb
	# A plane that claims 2^56 bytes, and then a wire type that does not exist.
	for tail in '\n\x80\x80\x80\x80\x80\x80\x80\x80\x01' '\x0f'; do
		cat whole.pb <(printf '%b' "$tail") >damaged.pb
		run -1 trace2events -o events damaged.pb
		[[ $output == *"offset $(($(wc -c <whole.pb)))"* && ! -e events ]]
	done
	head -c 300 whole.pb >cut.pb
	run -1 trace2events cut.pb
	[[ $output == *'cut.pb: offset '* ]]
}

@test "a profile that was cut between two planes is reported" {
	gpu --protobuf 'del(.hostnames, .planes[2])' | trace2events >events 2>said
	grep 'may have been cut' said
}
