# The views, and the formats that print them.

load helper

sample() {
	events <<-'END' | flowlink | utilization
		source - - - path=run.json rank=3
		device - - TestGPU device=0
		range 0 40 step
		op 0 30 aten::mm
		api 0 10 launch corr=1
		api 20 10 launch corr=2
		range 200 50 step
		api 200 5 launch corr=3
		api 210 20 memcpy corr=4
		api 300 5 launch corr=5
		kernel 50 10 gemm corr=1
		kernel 70 20 gemm corr=2
		kernel 215 60 gemm corr=3
		copy 220 5 HtoD corr=4
		kernel 400 110 relu corr=5
		fence 40 55 sync cause=user
		fence 310 201 sync cause=user
	END
}

# Kernels with these names, as JSON strings; the first takes longest.
named() {
	local dur=1000 name
	for name; do
		printf '{"kind":"kernel","ts":0,"dur":%d,"src":0,"device":0,"class":"compute","name":"%s"}\n' $((dur--)) "$name"
	done
}

# Runs a command with a terminal as its output.
on_terminal() {
	TERM=xterm python3 -c 'import pty, sys; pty.spawn(sys.argv[1:])' "$@" </dev/null
}

wider_than() {
	jq -Rr --argjson width "$1" 'select(length > $width)'
}

@test "devices: span, busy and idle by cause" {
	same "$(sample | view devices | row rank name span_ns busy_ns compute_ns memory_ns idle_ns idle_host_ns idle_device_ns)" \
		"3 TestGPU 460 200 200 5 260 250 10"
}

@test "kernels: exact statistics, largest first, without copies" {
	sample | view kernels >rows
	same "$(row name count total_ns mean_ns median_ns min_ns max_ns pct <rows)" "relu 1 110 110 110 110 110 55,gemm 3 90 30 20 10 60 45"
	same "$(jq '.stddev_ns * .stddev_ns | round' rows | paste -sd, -)" 0,700
}

@test "kernels: the median of an even count is the mean of the middle two" {
	same "$(printf 'kernel 0 %d k\n' 100 1 4 3 | events | view kernels | row median_ns)" 3.5
}

@test "kernels: --by groups by operator, range or class" {
	sample >in.events
	same "$(view kernels --by op in.events | where '.name == "aten::mm"' | row count total_ns)" "2 30"
	same "$(view kernels --by range in.events | where '.name == "step"' | row count total_ns)" "3 90"
	same "$(view kernels --by class in.events | where '.name == "compute"' | row total_ns)" 200
}

@test "kernels: rates are weighted by duration" {
	events <<<$'kernel 0 1000 k flops=900000\nkernel 2000 3000 k flops=300000' | utilization --peak-tflops 1 >in.events
	same "$(view kernels in.events | row tflops flops_pct)" "0.3 30"
}

@test "ops: every piece of work in order, with the gap before it" {
	same "$(sample | view ops | row kind dur_ns gap_ns)" "kernel 10 null,kernel 20 10,kernel 60 125,copy 5 0,kernel 110 125"
}

@test "ranges: host, device and projected time" {
	same "$(sample | view ranges | row name count host_ns device_ns projected_ns)" "step 2 90 95 100"
}

@test "launches: time in the call, and queued after it where positive" {
	same "$(sample | view launches | row name count call_ns queue_ns)" "launch 4 30 185,memcpy 1 20 0"
}

@test "fences: count and time by name and cause" {
	same "$(sample | view fences | row name cause count total_ns)" "sync user 2 256"
}

@test "comm: bytes, bandwidth, waiting and the straggler" {
	events <<-'END' | mergedevices >in.events
		source - - - rank=4
		source - - - rank=5 src=1
		kernel 0 300 allreduce class=comm bytes=1000
		kernel 200 100 allreduce class=comm bytes=1000 src=1
		kernel 500 350 allreduce class=comm bytes=1000
		kernel 600 250 allreduce class=comm bytes=1000 src=1
	END
	same "$(view comm in.events | row count total_ns bytes gbps wait_ns straggler)" "4 1000 4000 4 300 5"
}

@test "comm: clocks that plainly disagree get a pointer to --align" {
	printf 'kernel %d 1000 allreduce class=comm src=%d\n' 0 0 5000000 1 10000000 0 15000000 1 | events | mergedevices >in.events
	report comm in.events 2>&1 | has '--align' -
}

@test "counters: samples, sum and a mean over time for each device" {
	printf 'sample %d %d power device=%d value=%d\n' 0 10 0 10 10 30 0 30 0 5 1 7 | events >in.events
	same "$(view counters in.events | row device name samples sum mean)" "0 power 2 40 25,1 power 1 7 7"
}

@test "folded stacks are range;operator;kernel, weighted by device time" {
	same "$(sample | report --format folded | sort)" $'relu 110\nstep;HtoD 5\nstep;aten::mm;gemm 30\nstep;gemm 60'
}

@test "the summary is one screen with the device, kernels and advice" {
	gentrace --steps 1 --distinct | trace2events | flowlink | utilization | report >out
	head -n 1 out | has '^A step takes .*, bound by compute .*; .* would take it to' -
	has '1 device \(NVIDIA A100' out
	has '[0-9]+ more' out
	has '^pageable-copy|^exposed-comm|^launch-bound' out
	(($(wc -l <out) <= 36))
}

@test "a view that lacks a filter's fields names the filter" {
	events <<<$'range 0 9 step\napi 1 1 launch corr=1\nkernel 5 1 k corr=1' >in.events
	exits 1 flowlink report kernels --by op in.events
	exits 0 flowlink report ranges in.events
	exits 1 flowlink report launches in.events
}

@test "every view takes a stream with no events, in every format" {
	events </dev/null >empty.events
	for name in devices kernels ops ranges launches fences comm counters jobs advice; do
		empty "$(view $name -q empty.events)"
		for format in text csv markdown html; do
			report -q $name --format $format empty.events >out
			lacks '\b(nan|inf)\b' out
		done
		has '</html>' out
	done
}

@test "CSV has the rows and numbers of JSON, and unknown is empty" {
	sample >in.events
	report kernels --format csv in.events >kernels.csv
	same "$(sqlite3 :memory: '.import --csv kernels.csv k' "select name, total_ns, tflops = '' from k")" $'relu|110|1\ngemm|90|1'
	same "$(view kernels in.events | row tflops)" null,null
}

@test "text shows the top rows and totals the rest, and JSON has all" {
	named k{1..30} >in.events
	report kernels --top 2 in.events >out
	same "$(grep -c '^k[0-9]' out)" 2
	has '28 more.* 28 +27\.6 us' out
	same "$(report kernels in.events | grep -c '^k[0-9]')" 20
	same "$(report kernels --top all in.events | grep -c '^k[0-9]')" 30
	same "$(view kernels in.events | count)" 30
}

@test "text scales its units" {
	printf 'kernel 0 %d %s\n' 999 a 1500 b 999999 c 2500000000 d | events | report kernels >out
	has '^a .* 999 ns' out
	has '^b .* 1\.50 us' out
	has '^c .* 1\.00 ms' out
	has '^d .* 2\.50 s' out
}

@test "text fits the terminal" {
	gentrace --steps 1 | trace2events | mergedevices | flowlink | utilization >in.events
	for width in 60 80 132; do
		for name in summary devices kernels ops ranges launches fences comm advice; do
			COLUMNS=$width report $name in.events | nonempty
		done >out
		empty "$(grep -v '^  whatif ' out | wider_than $width)"
	done
}

@test "long C++ names that differ only deep inside are told apart" {
	outer='void at::native::vectorized_elementwise_kernel<4, at::native::BinaryFunctor<float, float, float, at::native::'
	named "$outer"{Mul,Div,Pow}'Functor<float> >, at::detail::Array<char*, 3> >(int, float*)' | COLUMNS=80 report kernels >out
	same "$(grep -oE 'Mul|Div|Pow' out | paste -sd, -)" Mul,Div,Pow
}

@test "colour is for a terminal, unless NO_COLOR or --color says otherwise" {
	sample >in.events
	unset NO_COLOR
	report in.events >piped
	report --color always in.events >forced
	on_terminal report in.events >shown
	on_terminal report --color never in.events >forbidden
	NO_COLOR=1 on_terminal report in.events >declined
	same "$(grep -l $'\e\\[' piped forced shown forbidden declined | paste -sd, -)" forced,shown
	has gemm declined
}

@test "a name cannot send an escape sequence or a new line to the terminal" {
	named 'a\u001b[2Jb\u009b1mc\nd\re\u0007' | report kernels >out
	has '^a.*b.*c.*d.*e' out
	lacks $'\e|\r|\a|\xc2\x9b' out
}

@test "a name is no formula in CSV, and keeps its commas and quotes" {
	named '=1+1' '+x' '-x' '@x' 'a,\"b\"\nc' | report kernels --format csv >out.csv
	same "$(sqlite3 :memory: '.import --csv out.csv k' 'select name from k')" $'\'=1+1\n\'+x\n\'-x\n\'@x\na,"b"\nc'
}

@test "a name does not break a Markdown table" {
	named 'a|b\nc' '<img src=x>' 'd\\|e' | report kernels --format markdown | grep '^|' >out
	same "$(sed 's/\\.//g' out | awk -F'|' '{ print NF }' | sort -u | wc -l)" 1
	same "$(wc -l <out)" 6
	lacks '[^\\`]<img' out
}

@test "a name does not add a frame or a line to folded stacks" {
	named 'a;b\nc' | report --format folded >out
	same "$(wc -l <out)" 1
	has '^a[^;]b.*c 1000$' out
}

@test "an unknown view, format or key is bad usage" {
	exits 2 "'kernals' is neither" report kernals
	exits 2 'markdown' report --format xml
	exits 2 'comm and memory views' report devices --by op
}

@test "a kernel with no known duration is counted, and leaves the statistics alone" {
	events >stream <<-EOF
		kernel 0 10 mixed
		kernel 20 - mixed
		kernel 30 - unknown
	EOF
	same "$(view kernels stream | cols name count total_ns mean_ns min_ns)" $'mixed 2 10 10 10\nunknown 1 null null null'
}

@test "a narrow terminal shows no share of peak without its cover, and no pass alone" {
	events <<<'kernel 0 1000 a flops=1000 step=1 pass=forward
		kernel 1000 1000 b step=1 pass=backward' | utilization -q --peak-tflops 1 >run.events
	for ((width = 50; width <= 130; width += 4)); do
		for name in devices steps; do COLUMNS=$width report -q "$name" run.events; done |
			grep -oE 'of peak +covers|of peak|forward +backward|forward' | tr -s ' ' || true
	done >seen
	same "$(sort -u seen | paste -sd,)" 'forward backward,of peak covers'
}
