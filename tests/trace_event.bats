# The Trace Event Format, and what PyTorch's profiler writes in it.

load helper

# Converts events given one to a line, in the array form or as Kineto wraps them.
chrome() {
	echo "[$(paste -sd, -)]" | trace2events
}

kineto() {
	echo "{\"schemaVersion\":1,\"traceEvents\":[$(paste -sd, -)]${1:+,$1}}" | trace2events
}

# slice CAT NAME TS DUR [ARGS]
slice() {
	printf '{"ph":"X","cat":"%s","name":"%s","pid":1,"tid":2,"ts":%s,"dur":%s,"args":{%s}}\n' "$1" "$2" "$3" "$4" "${5-}"
}

source_record() {
	jq -s 'map(select(.kind == "source")) | add'
}

# flops OPERATOR DIMS [CONCRETE]: the FLOPs that the operator's one kernel is given.
flops() {
	{
		slice cpu_op "aten::$1" 10 10 "\"Input Dims\":$2,\"Input type\":[\"float\"]${3:+,\"Concrete Inputs\":$3}"
		slice cuda_runtime cudaLaunchKernel 12 1 '"correlation":1'
		slice kernel k 30 1000 '"correlation":1'
	} | kineto | flowlink | utilization | work | cols flops
}

@test "a complete slice is a range, in nanoseconds from the first event" {
	(slice app outer 100 50 && slice app inner 110.5 0.25) | chrome >out
	same "$(timed <out | row kind name ts dur pid tid)" "range outer 0 50000 1 2,range inner 10500 250 1 2"
	same "$(source_record <out | row format origin)" "chrome 100000"
}

@test "the array form may stop after an event or its comma" {
	for ending in '' ',' ',{}]'; do
		same "$(echo "[$(slice app a 1 2)$ending" | trace2events -q | timed | row name dur)" "a 2000"
	done
}

@test "the object form may hold other keys, in any order" {
	echo "{\"other\":{\"traceEvents\":7,\"text\":\"]}\"},\"traceEvents\":[$(slice app a 1 2)],\"displayTimeUnit\":\"ns\"}" >in.json
	same "$(trace2events in.json | timed | row name dur)" "a 2000"
}

@test "B and E pair as a stack per thread, in time order, and E's args win" {
	chrome >out <<-'END'
		{"ph":"B","name":"outer","pid":1,"tid":1,"ts":10,"args":{"a":1,"b":1}}
		{"ph":"E","pid":1,"tid":1,"ts":50,"args":{"b":2}}
		{"ph":"B","name":"beside","pid":1,"tid":2,"ts":15}
		{"ph":"B","name":"inner","pid":1,"tid":1,"ts":20}
		{"ph":"E","pid":1,"tid":2,"ts":22}
		{"ph":"E","pid":1,"tid":1,"ts":30}
	END
	same "$(mergedevices out | timed | row name dur)" "outer 40000,beside 7000,inner 10000"
	same "$(where '.name == "outer"' <out | jq -cS .args)" '{"a":1,"b":2}'
}

@test "a B that never ends is kept, with a warning" {
	exits 0 "'open' begins and never ends" chrome <<<'{"ph":"B","name":"open","pid":1,"tid":1,"ts":10}'
	same "$(timed <stdout | row kind name)" "other open"
}

@test "async slices pair by category and id, across threads" {
	chrome >out <<-'END'
		{"ph":"b","cat":"net","id":"0x1","name":"one","pid":1,"tid":1,"ts":10}
		{"ph":"b","cat":"net","id":"0x2","name":"two","pid":1,"tid":1,"ts":11}
		{"ph":"e","cat":"net","id":"0x1","name":"one","pid":1,"tid":9,"ts":13}
		{"ph":"e","cat":"net","id":"0x2","name":"two","pid":1,"tid":1,"ts":19}
	END
	same "$(mergedevices out | timed | row name dur)" "one 3000,two 8000"
}

@test "instants are marks, counters samples, and arrows flows" {
	chrome >out <<-'END'
		{"ph":"i","name":"new","pid":1,"tid":1,"ts":1,"s":"g"}
		{"ph":"I","name":"old","pid":1,"tid":1,"ts":2}
		{"ph":"C","name":"heap","pid":1,"ts":3,"args":{"used":1.5,"free":7}}
		{"ph":"s","cat":"c","name":"hop","id":4,"pid":1,"tid":1,"ts":4}
		{"ph":"f","cat":"c","name":"hop","id":4,"pid":1,"tid":2,"ts":5}
	END
	same "$(timed <out | row kind ts value)" "mark 0 null,mark 1000 null,sample 2000 1.5,sample 2000 7,flow 3000 null,flow 4000 null"
	same "$(where '.kind == "sample"' <out | jq -r .name | grep -oE 'used|free' | paste -sd, -)" used,free
}

@test "metadata names processes and threads, even when it comes last" {
	chrome >out <<-END
		$(slice app a 1 1)
		{"ph":"M","name":"process_name","pid":1,"args":{"name":"python"}}
		{"ph":"M","name":"thread_name","pid":1,"tid":2,"args":{"name":"loader"}}
	END
	same "$(where '.kind == "track"' <out | row pid tid name)" "1 null python,1 2 loader"
}

@test "times and ids may be strings, and numbers may have exponents" {
	chrome >out <<-'END'
		{"ph":"X","name":"a","pid":"7","tid":"25738","ts":"10.5","dur":"2"}
		{"ph":"X","name":"b","pid":7,"tid":25738,"ts":1.2e1,"dur":5E-3}
	END
	same "$(timed <out | row ts dur pid tid)" "0 2000 7 25738,1500 5 7 25738"
}

@test "nanoseconds since 1970 are exact, where a double has a grid of 250" {
	(slice kernel a 1712195495519689.047 0.001 && slice kernel b 1712195495519689.048 1.999) | kineto >out
	same "$(work <out | row ts dur)" "0 1,1 1999"
	same "$(source_record <out | row origin)" 1712195495519689047
}

@test "the time base, rank and device names may follow the events" {
	slice kernel a 4458676522690.655 1 '"device":3' |
		kineto '"baseTimeNanoseconds":1711964646000000000,"distributedInfo":{"rank":6},"deviceProperties":[{"id":3,"name":"GPU"}]' >out
	same "$(source_record <out | row origin)" 1716423322522690655
	same "$(view devices out | row rank device name)" "6 3 GPU"
}

@test "CUDA categories map to kinds, and waits on device rows are no work" {
	for cat in cpu_op python_function user_annotation cuda_runtime cuda_driver kernel gpu_memcpy gpu_memset \
		gpu_user_annotation cuda_sync cuda_event overhead; do
		slice $cat x 1 1 '"stream":7'
	done | kineto >out
	same "$(timed <out | row kind)" op,op,range,api,api,kernel,copy,memset,other,other,other,other
}

@test "the categories of 2021, with streams as text, give the same kinds" {
	kineto >out <<-END
		$(slice Operator aten::add 1 9 && slice Operator 'ProfilerStep#2' 1 20 && slice Runtime cudaLaunchKernel 2 1)
		$(slice Memcpy c 5 1 && slice Memset s 6 1)
		{"ph":"X","cat":"Kernel","name":"k","pid":0,"tid":"stream 7","ts":8,"dur":1}
	END
	same "$(timed <out | row kind)" op,range,api,copy,memset,kernel
	same "$(where '.name == "k"' <out | row device stream)" "0 7"
}

@test "ROCm: hip calls launch and wait, and stream 0 is a stream" {
	{
		slice cuda_runtime hipExtModuleLaunchKernel 1 1 '"correlation":4,"stream":"0x0"'
		slice cuda_runtime hipDeviceSynchronize 3 9 '"correlation":5'
		slice kernel hipblaslt_gemm 4 2 '"correlation":4,"device":2,"stream":0'
	} | kineto | flowlink >out
	same "$(work <out | row device stream class launch fence_ts)" "2 0 compute hipExtModuleLaunchKernel 2000"
}

@test "MTIA: one category holds work, copies and waits" {
	{
		slice mtia_runtime runFunction 1 1
		slice mtia_ccp_events pe_exe 2 1
		slice mtia_ccp_events dma_request 3 1 '"size":64'
		slice mtia_ccp_events event_wait 4 1
		slice mtia_ccp_events event_record 5 1
	} | kineto >out
	same "$(timed <out | row kind bytes)" "api null,kernel null,copy 64,other null,other null"
}

@test "XPU: its runtime and driver calls are launches" {
	{
		slice xpu_runtime urEnqueueKernelLaunch 1 2 '"correlation":1'
		slice xpu_driver zeCommandListAppendMemoryCopy 4 1 '"correlation":2'
		slice kernel k 5 1 '"correlation":1,"sycl queue":3'
		slice gpu_memcpy c 7 1 '"correlation":2'
		slice xpu_sync wait 8 1
	} | kineto | flowlink >out
	same "$(work <out | row launch)" urEnqueueKernelLaunch,zeCommandListAppendMemoryCopy
}

@test "class follows meaning, not a word inside the name" {
	for name in ncclDevKernel_AllReduce_Sum ncclKernel_SendRecv __amd_rocclr_copyBuffer fused_addmask; do
		slice kernel $name 1 1
	done | kineto >out
	same "$(work <out | row kind class)" "kernel comm,kernel comm,kernel memory,kernel compute"
}

@test "a collective's elements become bytes" {
	slice kernel ncclKernel 1 1 '"Collective name":"allgather","In msg nelems":100,"Out msg nelems":400,"dtype":"BFloat16","Group size":4' | kineto >out
	same "$(work <out | row collective bytes comm_size)" "allgather 800 4"
}

@test "launch arrows are dropped, other arrows and allocations kept" {
	kineto >out <<-'END'
		{"ph":"s","cat":"ac2g","name":"ac2g","id":1,"pid":1,"tid":1,"ts":1}
		{"ph":"f","cat":"async_cpu_to_gpu","name":"async_gpu","id":1,"pid":1,"tid":1,"ts":2}
		{"ph":"s","cat":"fwdbwd","name":"fwdbwd","id":1,"pid":1,"tid":1,"ts":3}
		{"ph":"i","cat":"cpu_instant_event","name":"[memory]","pid":1,"tid":1,"ts":4,"args":{"Bytes":-512}}
	END
	same "$(timed <out | row kind bytes)" "flow null,alloc -512"
}

@test "work stamped 0 counts in totals but not in the span" {
	(slice kernel k 0 5 && slice kernel k 1695835542514261 10) >slices
	exits 0 'stamped 0' kineto <slices
	same "$(view kernels stdout | row count total_ns)" "2 15000"
	same "$(view devices -q stdout | row span_ns busy_ns)" "10000 10000"
}

@test "a folder gives its traces, and a note on what is none" {
	mkdir run
	gentrace --steps 1 --rank 0 -o run/a.json
	gentrace --steps 1 --rank 1 -o run/b.json.gz
	echo hello >run/notes.txt
	exits 0 'notes.txt: skipped' trace2events run
	same "$(view devices stdout | row rank)" 0,1
}

@test "matrix products cost 2MKN" {
	same "$(flops mm '[[2,3],[3,5]]')" 60
	same "$(flops addmm '[[5],[2,3],[3,5],[],[]]')" 60
	same "$(flops bmm '[[7,2,3],[7,3,5]]')" 420
	same "$(flops baddbmm '[[7,2,5],[7,2,3],[7,3,5]]')" 420
}

@test "a convolution's cost follows its stride and padding, and is unknown without them" {
	# (8 + 2 - 2 - 1) / 2 + 1 = 4 positions each way.
	same "$(flops convolution '[[2,3,8,8],[5,3,3,3]]' '["","","","[2, 2]","[1, 1]","[1, 1]","False"]')" $((2 * 2 * 4 * 4 * 135))
	same "$(flops convolution '[[2,3,8,8],[3,5,3,3]]' '["","","","[2, 2]","[1, 1]","[1, 1]","True"]')" $((2 * 2 * 8 * 8 * 135))
	same "$(flops convolution '[[2,3,8,8],[5,3,3,3]]')" null
}

@test "a backward convolution costs one forward pass for each gradient" {
	settings='"","","","[0]","[2, 2]","[1, 1]","[1, 1]","False","[0, 0]","1"'
	same "$(flops convolution_backward '[[2,5,4,4],[2,3,8,8],[5,3,3,3]]' "[$settings,\"[True, True, False]\"]")" 17280
	same "$(flops convolution_backward '[[2,5,4,4],[2,3,8,8],[5,3,3,3]]' "[$settings,\"[False, True, False]\"]")" 8640
}

@test "attention costs 2BHLS(E+V), less what a causal mask hides" {
	shapes='[[2,3,5,8],[2,3,7,8],[2,3,7,4]]'
	same "$(flops _scaled_dot_product_flash_attention "$shapes" '["","","","0.","False"]')" 5040
	same "$(flops _scaled_dot_product_flash_attention "$shapes")" null
	same "$(flops _scaled_dot_product_flash_attention "$shapes" '["","","","0.","True"]')" 3240
}

@test "a wrapper does not count again, and kernels share their operator's FLOPs by time" {
	{
		slice cpu_op aten::matmul 9 20 '"Input Dims":[[10,10],[10,10]]'
		slice cpu_op aten::mm 10 10 '"Input Dims":[[10,10],[10,10]]'
		slice cuda_runtime cudaLaunchKernel 11 1 '"correlation":1'
		slice cuda_runtime cudaLaunchKernel 13 1 '"correlation":2'
		slice kernel a 30 30 '"correlation":1'
		slice kernel b 60 10 '"correlation":2'
	} | kineto | flowlink | utilization >out
	same "$(work <out | row flops)" 1500,500
}
