# Busy and idle time, and shares of a peak.

load helper

usage() {
	events | utilization | where '.kind == "usage"' | row "$@"
}

# A kernel of 1 us that does so many FLOPs and moves so many bytes, on 1 TFLOP/s and 1 GB/s.
against_peak() {
	events <<<"kernel 0 1000 k flops=$1 bytes=$2" | utilization --peak-tflops 1 --peak-gbps 1 | work
}

@test "busy time is a union, never a sum" {
	same "$(usage span_ns busy_ns idle_ns <<<'kernel 100 50 a
		kernel 110 10 inside stream=8
		kernel 140 30 overlapping
		kernel 200 20 apart
		op 0 1000 host')" "120 90 30"
}

@test "each class has its own union, and overlap is compute with comm" {
	same "$(usage busy_ns compute_ns comm_ns memory_ns overlap_ns <<<'kernel 0 50 gemm
		kernel 30 50 allreduce class=comm stream=8
		copy 40 60 copy stream=9
		kernel 70 5 relu')" "100 55 50 60 25"
}

@test "devices are apart, also those with one number in two sources" {
	same "$(usage src device busy_ns <<<$'kernel 0 1 a\nkernel 0 2 a device=1\nkernel 0 4 a src=1')" "1 0 4,0 1 2,0 0 1"
}

@test "a gap is the host's if the launch came after it began, the device's if before" {
	same "$(usage idle_host_ns idle_device_ns idle_unknown_ns <<<'kernel 0 10 a
		kernel 30 10 late launch_ts=25
		kernel 43 10 queued launch_ts=26
		kernel 60 10 unlinked')" "20 3 7"
}

@test "idle_before counts from the last end on the device, in any stream" {
	events <<<$'kernel 120 5 c\nkernel 0 100 a\nkernel 10 10 b stream=8' | utilization >out
	same "$(where '.name == "c"' <out | row idle_before)" 20
	same "$(work <out | total idle_before)" 20
}

@test "a second run replaces the usage records" {
	events <<<$'kernel 0 10 a\nkernel 20 10 b' | utilization | where '.name != "b"' | utilization >out
	same "$(where '.kind == "usage"' <out | row span_ns busy_ns)" "10 10"
}

@test "--interval samples busy percent" {
	events <<<$'kernel 0 1500 a\nkernel 3750 250 b' | utilization --interval 1us >out
	same "$(where '.kind == "sample" and .value > 0' <out | row ts value)" "0 100,1000 50,3000 25"
	exits 2 'wants a time' utilization --interval 5 out
}

@test "shares of the peak give the bound, and name the peak's source" {
	same "$(against_peak 800000 100 | row flops_pct mem_pct bound)" "80 10 FLOP"
	same "$(against_peak 100000 900 | row bound)" DRAM
	same "$(against_peak 700000 700 | row bound)" BOTH
	same "$(against_peak 100000 100 | row bound)" SLOW
	against_peak 1 1 | cols peak_from | has '--peak-tflops' -
}

@test "a share above 100 is flagged, not clipped" {
	exits 0 '250% of its peak' against_peak 2500000 1
	same "$(row flops_pct <stdout)" 250
}

@test "a known device has its peak, and an unknown one no percentage" {
	events >in.events <<-'END'
		device - - NVIDIA_Mystery device=1
		device - - A100-SXM4-80GB device=0
		kernel 0 1000 a flops=156000000 precision=fp16
		kernel 0 1000 b flops=156000000 precision=fp16 device=1
	END
	same "$(utilization -q in.events | work | row flops_pct)" 50,null
}
