# What the HTML report holds. For how it behaves, see html_browser.bats.

load helper
load html

@test "the page has the sections that the stream has data for, and refers to nothing outside" {
	demo
	same "$(sections)" \
		"plan ranks steps timeline path flame kernels roofline gaps devices comm copies ranges host fences launches absent"
	same "$(grep -oE '<h3>By [a-z]+</h3>' page.html | paste -sd' ' -)" \
		"<h3>By range</h3> <h3>By kernel</h3> <h3>By operator</h3> <h3>By shape</h3> <h3>By range</h3>"
	has '^<p class=verdict>A step takes .*, bound by compute' page.html
	lacks 'https?:|src=|href=|url\(|@import' page.html
	has "default-src 'none'" page.html
}

@test "a section with no data is one line that says how to get it" {
	events <<<'kernel 0 10 gemm' | report --format html -o page.html
	same "$(sections)" "timeline flame kernels devices absent"
	has '^<p class=absent><b>Memory.</b> .*profile_memory=True.*</p>$' page.html
	has '^<p class=absent><b>Kernels by shape.</b> Add flowlink' page.html
	events <<<'kernel 0 10 gemm' | flowlink -q | report --format html -o page.html
	has '^<p class=absent><b>Kernels by shape.</b> .*record_shapes=True' page.html
}

@test "step time and the faults of the capture come first" {
	events >in.events <<-END
		kernel 10 30 a step=1 launch_ts=0
		kernel 50 30 a step=2 launch_ts=45
	END
	report --format html -o page.html in.events
	has '<b>40 ns</b>median step<small>of 2, from 40 ns to 40 ns</small></div><div><b>75.0%</b>compute</div><div><b>25.0%</b>idle' page.html
	lacks 'Step time|class=fault' page.html
	events <<<'kernel 90 9000 b suspect=long' | report --format html -o page.html in.events -
	has '^<p class=fault>CAPTURE: 1 impossible duration' page.html
	same "$(figure timeline | jq .to)" 70
}

@test "time before the first recorded work is unknown, not idle" {
	events <<<'kernel 600000 400000 a step=1 launch_ts=0' | report --format html -o page.html
	has '<b>60.0%</b>unknown</div><div><b>40.0%</b>compute</div></div>' page.html
	events <<<$'kernel 600000 400000 a step=1 launch_ts=0\nkernel 1000000 9 a step=2' | report --format html -o page.html
	same "$(figure steps | jq -c '.steps[0].cells')" '[[0,1000000,400000,0,0,0,600000]]'
}

@test "the plan is drawn as the step shrinking, with the times and commands of the view" {
	demo
	view plan demo.events >rows
	same "$(grep -o '<i class=c0 style="width:[0-9.]*%"></i><i class=saved' page.html | tr -dc '0-9.\n' | cut -c2- | xargs)" \
		"$(jq -s '(.[0] | .step_ns + .step_saving_ns) as $whole | .[].step_ns * 100 / $whole' rows | xargs printf '%.1f\n' | xargs)"
	same "$(grep -om1 '<code class=command>[^<]*' page.html | sed "s/.*>//; s/&#39;/'/g")" "whatif $(cols change <rows | sed -n 1p)"
}

@test "the picture of the ranks tells waiting from transfer, and who causes it" {
	events <<-END | mergedevices -q | report -q --format html -o page.html
		source - - - rank=0 world_size=2
		source - - - rank=1 world_size=2 src=1
		kernel 0 200 gemm
		kernel 200 800 all_reduce class=comm collective=allreduce comm_size=2
		kernel 0 900 gemm src=1
		kernel 900 100 all_reduce class=comm collective=allreduce comm_size=2 src=1
	END
	parts() { grep "^<span>rank $1</span>" page.html | grep -oE '[0-9.]+%" title="[^"]*' | sed 's/" title="/ /' | paste -sd, -; }
	same "$(parts 0)" '20.0% compute: 200 ns,10.0% transfer: 100 ns,70.0% waiting in collectives: 700 ns'
	same "$(parts 1)" '90.0% compute: 900 ns,10.0% transfer: 100 ns,100.0% caused: 700 ns'
}

@test "one step gets a table, and no chart" {
	events <<<'kernel 0 10 a step=1' | report --format html -o page.html
	has '<b>10 ns</b>one step</div>' page.html
	has '<table>' <(grep -A1 '<h2 id="steps"' page.html)
	empty "$(figure steps)"
}

@test "hints on capturing name the options of the trace's own profiler" {
	hints() {
		events <<<"source - - - format=$1"$'\nkernel 0 10 gemm' | flowlink -q | utilization -q |
			report -q --format html | grep '^<p class=absent>'
	}
	hints rocpd >amd
	has 'Memory.*rocprofv3 --memory-allocation-trace' amd
	lacks 'nsys|=True|ProfilerActivity' amd
	hints kineto >torch
	has 'Memory.*profile_memory=True' torch
	lacks 'nsys|rocprof' torch
	same "$(hints tenstorrent)" '<p class=absent><b>Critical path.</b> Add critpath to the pipeline.</p>'
}

@test "a prediction says so in the title and the heading, and above every figure" {
	gentrace --steps 2 | trace2events | flowlink | whatif -q --host DataLoader=0 | report --format html -o page.html
	same "$(matches -E '<(title|h1)>Prediction: ' page.html)" 2
	same "$(grep -A1 '^<p class=headline>' page.html | tail -1)" \
		'<p class=fault>PREDICTION, not a measurement: whatif --host DataLoader=0</p>'
}

@test "the flame graph nests pass, module, operator and kernel" {
	events <<-END | report --format html -o page.html
		kernel 0 30 gemm pass=forward modules=["Net_0","Linear_1"] op=mm
		kernel 30 20 gemm pass=forward modules=["Net_0","Linear_2"] op=mm
		kernel 50 60 fill pass=backward op=zero
	END
	same "$(figure flame | jq -r '"\(.whole): " + (.frames | map(join(" ")) | join(","))')" \
		"110: 0 60 backward,1 60 zero,2 60 fill,0 50 forward,1 50 Net,2 50 Linear,3 50 mm,4 50 gemm"
}

@test "a long run keeps its slowest step among the bars, and two steps in detail" {
	awk 'BEGIN { for (step = 1; step <= 1000; step++) for (i = 0; i < 25; i++) {
		dur = step == 777 ? 500 : 100 + step % 3 * 10; print "kernel", ts + 0, dur, "k", "step=" step; ts += dur } }' |
		events | report --format html -o page.html
	same "$(figure steps | jq -c '[.stride, (.steps | length), (.steps[] | select(.remark == "outlier") | .step, .cells)]')" \
		'[3,334,777,[[0,12500,12500,0,0,0,0]]]'
	same "$(figure timeline | jq -c '[.foci[] | .step, .to - .from]')" '[1,2750,777,12500]'
	same "$(figure timeline | jq -c '.layers.work | [.count, .everywhere, ([.slices[][2]] | group_by(.) | map([.[0], length]))]')" \
		'[25000,0,[[110,25],[500,25]]]'
}

@test "a huge step leaves the median step its detail" {
	awk 'BEGIN { for (step = 1; step <= 3; step++) for (i = 0; i < (step == 1 ? 40000 : 9); i++) {
		dur = step == 1 ? 9000 : 7; print "kernel", ts + 0, dur, "k", "step=" step; ts += dur } }' |
		events | report --format html -o page.html
	same "$(figure timeline | jq -c '.layers.work | [.leftOut > 0, .longestLeftOut, ([.slices[] | select(.[2] == 7)] | length)]')" \
		'[true,9000,9]'
}

@test "where no device waited for the host, the page asks for no capture of it" {
	events <<<'kernel 10 30 a launch_ts=0' | report --format html -o page.html
	has '^<p class=absent><b>Idle time.</b> .*no device waited for the host' page.html
	has '^<p class=note>No rule of the advice applies' page.html
	events <<<$'kernel 10 30 a launch_ts=0\nkernel 900 30 a launch_ts=890' | report --format html -o page.html
	lacks 'no device waited' page.html
}

@test "the page stays under 5 MB with many ranks and hostile names, and says what it leaves out" {
	hostile 300 12
	(($(wc -c <page.html) < 5000000))
	same "$(figure timeline | jq -c '[.deviceCount, (.devices | length), .devices[0].label, .layers.work.leftOut > 0]')" \
		'[300,128,"rank 299 dev 0",true]'
	same "$(figure steps | jq -c '[.sourceCount, (.sources | length), .sources[-1]]')" '[300,256,[299,299]]'
	same "$(figure memory | jq -c '[.count, (.devices | length), .devices[0].label]')" '[300,8,"rank 299 dev 0"]'
	has '^<span>rank 299 dev 0</span><span class=bar>' page.html
	lacks $'<img|<!--|\xe2\x80[\xa8\xae]' page.html
}

@test "the title names the run, and the line below it the devices" {
	events <<-END | report --format html -o page.html
		source - - - path=/runs/base.json
		device - - H100 device=0
		kernel 0 10 gemm
	END
	has '<title>base.json</title>' page.html
	has '<h1>base.json</h1>' page.html
	has '^<p class=headline>1 event in 10 ns, on 1 device: H100</p>' page.html
}
