# What the PyTorch reader says an event means, so that later tools need not know its name.

load ../helper
load pytorch

@test "polls, frees, allocations and asynchronous copies are told in every vendor's spelling" {
	while IFS='|' read -r facts name; do
		on 1 1 cuda_runtime "$name" 1 1 '"correlation":1' >>calls
		echo "$name $facts" >>wanted
	done <<-'END'
		poll null null|cudaEventQuery
		poll null null|cuStreamQuery
		poll null null|hipStreamQuery_spt
		free null null|cudaFree
		free null null|cuMemFree_v2
		free null null|urUSMFree
		free device null|hipFree
		free device null|hipHostFree
		null null null|hipFreeAsync
		null null null|cuMemAddressFree
		allocate null null|cudaMallocManaged
		allocate null null|cudaHostAlloc
		allocate null null|cuMemAlloc_v2
		allocate null null|urUSMDeviceAlloc
		null null null|cuMemAllocFromPoolAsync
		null null null|cudaGraphAddMemFreeNode
		null null null|FreeEnergyKernel
		copy null true|cuMemcpyDtoHAsync_v2
		copy null null|hipMemcpyWithStream
		memset null null|cudaMemsetAsync
	END
	same "$(wrap <calls | trace2events | timed | cols name action sync async)" "$(cat wanted)"
}

@test "a copy is direct only where its name shows that it needs no staging" {
	for route in 'DtoD (Device -> Device)' 'PtoP (Device -> Device)' 'HtoD (Pinned -> Device)' \
		'DtoH (Device -> Pageable)' 'HtoD (Host -> Device)' 'HtoH (Pinned -> Pinned)'; do
		on 0 7 gpu_memcpy "Memcpy $route" 1 1 '"correlation":1'
	done | wrap | trace2events | work >copies
	same "$(cols direct pageable <copies | sort | uniq -c | xargs)" '2 null null 1 null true 3 true null'
	same "$(where .direct <copies | cols name | cut -c8-11 | sort | xargs)" 'DtoD HtoD PtoP'
}

@test "the CUPTI monitor's copies are named as Kineto's are" {
	on 0 7 gpu_memcpy Memcpy 1 1 '"correlation":1,"copy kind":"HtoD","src kind":"pageable","dst kind":"device"' |
		wrap | trace2events | work >copy
	same "$(row name pageable <copy)" 'Memcpy HtoD (Pageable -> Device) true'
}

@test "only the profiler's own stalls are overhead, and they are on no thread" {
	for name in 'Activity Buffer Request' 'Command Buffer Full' 'Lazy Function Loading'; do
		on -1 0 overhead "$name" 5 2
	done | wrap | trace2events | timed >events
	same "$(row kind dur overhead pid tid <events)" \
		'other 2000 true null null,other 2000 null null null,other 2000 null null null'
}

@test "memory events are instants in both exporters, and a failed request says so" {
	{
		on 1 1 cpu_instant_event '[memory]' 5 70 '"Device Type":1,"Device Id":0,"Bytes":8,"Total Allocated":8'
		memory 1 0 900 | sed 's/\[memory\]/[OutOfMemory]/'
	} | wrap | trace2events | timed >events
	same "$(row kind dur device bytes failed <events)" 'alloc null 0 8 null,alloc null 0 900 true'
}

@test "a source is host_only unless it shows a device, a launch or a cut" {
	host_only() {
		{ on 1 1 cpu_op aten::mm 1 9 && cat; } | wrap >t.json
		trace2events t.json | count .host_only
	}
	same "$(host_only </dev/null)" 1
	same "$(on 1 1 cuda_runtime cudaGetDeviceCount 2 1 '"correlation":1' | host_only)" 1
	same "$(memory 0 -1 8 | host_only)" 1
	same "$(memory 1 0 8 | host_only)" 0
	same "$(on 1 1 cuda_runtime cudaLaunchKernel 2 1 '"correlation":1' | host_only)" 0
	same "$(on 0 7 kernel k 2 1 | host_only)" 0
	same "$(head -c -20 t.json | trace2events -q --salvage | where .partial | row host_only)" null
}

@test "a serving step has the tokens that it computes" {
	for name in 'execute_context_2(14721)_generation_3(3)' 'execute_context_1(888_788544)_generation_0(0)' \
		'execute_64_context_0(sq0sk0sqsq0sqsk0)_generation_64(sq64sk131072sqsq64sqsk131072)' \
		'step[EXTEND bs=2 toks=500]' 'step[DECODE bs=8]' 'decode[bs=117/128 tok=117 d=117]' \
		'step[VERIFY bs=8]' 'execute_new_1_cached_2' 'ProfilerStep#3'; do
		on 1 1 user_annotation "$name" 1 1
	done | wrap | trace2events | timed >events
	same "$(row tokens <events)" 14724,888,64,500,8,117,null,null,null
}

@test "the gradient of a recomputed operator names the thread that recomputed it" {
	backward() {
		on 1 90 cpu_op "autograd::engine::evaluate_function: $1" "$2" "$3" "\"Sequence number\":5,\"Fwd thread id\":$4"
	}
	{
		backward CheckpointFunctionBackward 100 300 1
		backward MmBackward0 200 50 2
		backward EmbeddingBackward0 500 50 1
		backward MmBackward0 600 50 3
	} | wrap | trace2events | timed >events
	same "$(row forward_tid <events)" null,90,null,null
}

@test "labels of a hand-written schedule and of JAX give the pass" {
	for name in 'attn(F)' 'attn(B)' 'attn(W)' 'Thunk:#name=jit(f)/transpose(jvp(g))/dot#' 1F1B; do
		on 1 1 user_annotation "$name" 1 1
	done | wrap | trace2events | timed >events
	same "$(row pass <events)" forward,backward,backward,backward,null
}

@test "a built-in's frame has its name without the address" {
	for name in '<built-in method to of Tensor object at 0x7f5c>' '<built-in function len>'; do
		on 1 1 python_function "$name" 1 1
	done | wrap | trace2events | timed >events
	same "$(row stem <events)" 'built-in method to of Tensor,null'
}

@test "ONNX Runtime's copies need no operator, and Proton's arrows may follow their kernel" {
	on -1 -1 Kernel MemcpyHostToDevice 24 2 '"stream":"7"' | sed 's/.*/[&]/' | trace2events >events
	same "$(work <events | row kind)" copy
	{
		on 0 1 scope attn 1 9 && on 0 107 kernel k 12 5
		arrow s 4 0 1 2 flow launch && arrow f 4 0 107 12 flow launch
	} | paste -sd, - | sed 's/.*/[&]/' | trace2events >events
	same "$(where .corr <events | row kind corr)" 'api 4,kernel 4'
}
