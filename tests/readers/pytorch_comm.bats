# Communication in PyTorch's traces: on devices, over gloo, and in a file that holds several ranks.

load ../helper
load pytorch

# inputs DIMS TYPES [VALUES]: an operator's arguments.
inputs() {
	echo "\"Input Dims\":[$1],\"Input type\":[$2],\"Concrete Inputs\":[${3-}]"
}

# params NAME [MORE]: the arguments of record_param_comms, in the group of ranks 4 and 6.
params() {
	printf '"Collective name":"%s","In msg nelems":10,"Out msg nelems":10,"dtype":"Float","Group size":2,' "$1"
	echo "\"Process Group Name\":\"3\",\"Process Group Ranks\":\"[4, 6]\"${2:+,$2}"
}

# launched TS ID NAME [ARGS]: a kernel, and after it its launch, as CUDA lists them.
launched() {
	on 0 20 kernel "$3" $(($1 + 500)) 5 "\"correlation\":$2${4:+,$4}"
	on 1 1 cuda_runtime cudaLaunchKernel "$1" 2 "\"correlation\":$2"
}

# gloo_job RANK GROUP...: the header of a rank that is in these groups, such as 0,1,2.
gloo_job() {
	jq -jn --argjson rank "$1" '{backend: "gloo", $rank, pg_count: ($ARGS.positional | length),
		pg_config: [$ARGS.positional[] | split(",") | map(tonumber) |
		{backend_config: "cpu:gloo", pg_size: length, ranks: .}]} | "\"distributedInfo\":" + tojson' --args "${@:2}"
}

comm() {
	where '.class == "comm"' | jq -sc 'sort_by(.ts)[]'
}

@test "a send and a receive have their peer, from the kernel or else from its operator" {
	{
		launched 10 1 ncclDevKernel_SendRecv "$(params send '"Dst Rank":6')"
		launched 20 2 ncclDevKernel_SendRecv "$(params recv '"Src Rank":4')"
		on 1 1 cpu_op record_param_comms 29 9 "$(params send '"Rank":1')"
		launched 30 3 ncclDevKernel_SendRecv "$(params send)"
	} | wrap | trace2events | comm >kernels
	same "$(row collective peer bytes <kernels)" 'send 6 40,recv 4 40,send 6 40'
}

@test "a broadcast's root is a rank of the job, and is absent where no operator tells it" {
	{
		on 1 1 cpu_op c10d::broadcast_ 1 20 "$(inputs '[[10]],[],[],[]' '"TensorList"' '"","","1","0"')"
		launched 5 1 ncclDevKernel_Broadcast "$(params broadcast)"
		launched 50 2 ncclDevKernel_Broadcast "$(params broadcast)"
	} | wrap | trace2events | comm >kernels
	same "$(row root_rank comm_group <kernels)" '6 3[4, 6],null 3[4, 6]'
}

@test "a kernel that names no message has its operator's, in whatever order the trace lists them" {
	{
		on 1 1 cpu_op c10d::_allgather_base_ 1 20 "$(inputs '[800],[100]' '"c10::Half","c10::Half"')"
		on 1 1 user_annotation nccl:_all_gather_base 2 18 "$(inputs '[100]' '"c10::Half"')"
		launched 5 1 ncclKernel_SendRecv
		on 1 1 cpu_op c10d::allreduce_ 30 20 "$(inputs '[]' '"TensorList"')"
		on 1 1 user_annotation nccl:all_reduce 31 18 "$(inputs '[3,5]' '"long int"')"
		launched 35 2 ncclKernel_AllReduce
		on 1 1 cpu_op _C_custom_ar::all_reduce 60 20 "$(inputs '[],[6],[6],[9999]' '"Scalar","float"')"
		launched 62 3 cross_device_reduce_1stage
		launched 66 4 cross_device_reduce_2stage
		on 1 1 user_annotation nccl:all_gather 90 20 "$(inputs '[100]' '"float"')"
		launched 95 5 ncclKernel_AllGather
		on 1 2 user_annotation nccl:all_reduce 120 20 "$(inputs '[100]' '"float"')"
		launched 125 6 ncclKernel_AllReduce
	} >lines
	for order in cat tac; do
		same "$($order lines | wrap | trace2events | comm | row collective bytes comm_size)" \
			'all_gather 1600 8,null 120 null,null 24 null,null null null,null null null,null null null'
	done
}

@test "the join is the same on several threads and past the buffer" {
	awk 'BEGIN {
		for (i = 1; i <= 6000; i++) {
			head = "{\"ph\":\"X\",\"pid\":1,\"tid\":1,\"dur\":"
			printf "%s1,\"ts\":%d,\"cat\":\"cuda_runtime\",\"name\":\"cudaLaunchKernel\",\"args\":{\"correlation\":%d}}\n", head, 10 * i + 1, i
			printf "%s1,\"ts\":%d,\"cat\":\"kernel\",\"name\":\"ncclKernel\",\"args\":{\"correlation\":%d}}\n", head, 10 * i + 5, i
			printf "%s4,\"ts\":%d,\"cat\":\"cpu_op\",\"name\":\"nccl:all_reduce\",\"args\":{\"Input Dims\":[[%d]],\"Input type\":[\"bool\"]}}\n", head, 10 * i, i
		} }' | wrap >t.json
	trace2events --jobs 1 t.json >one
	same "$(count '.class == "comm" and .bytes == .corr' <one)" 6000
	trace2events --jobs 4 --buffer-size 1M t.json | cmp - one
}

@test "a copy between devices is communication under a collective's operator, and only there" {
	copy() {
		on 0 20 gpu_memcpy "Memcpy $3 (Device -> Device)" $(($1 + 500)) 1 "\"correlation\":$2,\"bytes\":7"
		on 1 1 cuda_runtime cudaMemcpyAsync "$1" 1 "\"correlation\":$2"
	}
	{
		on 1 1 cpu_op symm_mem::fused_all_gather_matmul 1 20
		copy 2 1 PtoP
		copy 5 2 DtoD
		copy 50 3 PtoP
	} | wrap | trace2events | work | jq -sc 'sort_by(.corr)[]' >copies
	same "$(row class collective bytes <copies)" 'comm all_gather 7,memory null 7,memory null 7'
}

@test "gloo's ranges take their callers in order, and pass over another back end's" {
	{
		for ts in 0 100 110; do
			on 1 1 cpu_op c10d::allreduce_ $((1000 + ts)) 5
		done
		on 1 8 user_annotation gloo:all_reduce 1120 50 "$(inputs '[3]' '"float"')"
		on 1 9 user_annotation gloo:all_reduce 1130 50
		on 1 1 cpu_op c10d::broadcast_ 1200 5 "$(inputs '[[2]],[],[]' '"TensorList"' '"","","1"')"
		on 1 8 user_annotation gloo:broadcast 1210 50
	} | wrap "$(gloo_job 4 4,6)" | trace2events | comm >ranges
	same "$(row kind tid collective bytes launch_ts launch_dur launch_tid root_rank <ranges)" \
		'range 8 allreduce 12 100000 5000 1 null,range 9 allreduce null 110000 5000 1 null,range 8 broadcast null 200000 5000 1 6'
	same "$(cols comm_size comm_group <ranges | uniq)" '2 gloo[4, 6]'
}

@test "a receive over gloo waits only after its thread's last work" {
	{
		on 1 1 cpu_op c10d::recv_ 1000 10 "$(inputs '[[2]],[],[],[]' '"TensorList"' '"","","0","77"')"
		on 1 1 user_annotation gloo:recv 1008 492
		on 1 1 cpu_op aten::mm 1020 280
		on 1 2 cpu_op aten::mm 1020 400
	} | wrap "$(gloo_job 1 0,1,2)" | trace2events | comm >range
	same "$(row collective peer tag posted_ts ts dur launch_ts <range)" 'recv 0 77 8000 300000 200000 null'
}

@test "a peer over gloo is given only if every group that can hold it agrees" {
	peer() {
		{
			on 1 1 cpu_op c10d::send 10 10 "$(inputs '' '' "\"\",\"\",\"$1\",\"0\"")"
			on 1 1 user_annotation gloo:send 18 50
		} | wrap "$(gloo_job "${@:2}")" | trace2events | comm | row peer comm_group
	}
	same "$(peer 1 1 0,1,2 1,2)" '2 null'
	same "$(peer 0 2 0,1,2 1,2)" 'null null'
}

@test "ranks that were joined into one file, with a rank on each event, are sources" {
	{
		on 10 1 cpu_op aten::mm 1 1 '"rank":5'
		on 20 1 cpu_op aten::add 1 1 '"rank":2'
		on 0 7 kernel gemm 3 1 '"rank":5,"correlation":1'
		echo '{"ph":"M","name":"process_name","pid":20,"args":{"name":"second"}}'
	} | wrap | trace2events >events
	same "$(where .rank <events | row src rank)" '0 5,1 2'
	same "$(where .name <events | row name src)" 'aten::mm 0,aten::add 1,gemm 0,second 1'
}
