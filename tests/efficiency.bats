# FLOPs and bytes from PyTorch's shapes, categories, peaks, and what report makes of them.

load helper

BF16='"c10::BFloat16"'

# operator NAME DIMS TYPES [VALUES [STRIDES]]: an operator from 100 to 200, for `events`.
operator() {
	echo "op 100 100 $1 args={\"Input_Dims\":$2,\"Input_type\":$3,\"Concrete_Inputs\":${4:-[]},\"Input_Strides\":${5:-[]}}"
}

# launches NAME:DUR...: calls from 110 on, and their kernels from 1000 on.
launches() {
	local corr=0 ts=1000 kernel
	for kernel; do
		echo "api $((110 + 2 * ++corr)) 1 launch corr=$corr action=kernel"
		echo "kernel $ts ${kernel##*:} ${kernel%:*} corr=$corr"
		ts=$((ts + ${kernel##*:}))
	done
}

# `events` splits at spaces, so names that have one are written with _ or ~.
stream() {
	events | sed -E 's/"(Input|Concrete)_/"\1 /g; s/~/ /g'
}

rated() {
	stream | flowlink -q | utilization -q | work
}

# cost NAME DIMS TYPES [VALUES [STRIDES]]: the FLOPs and bytes of the operator's one kernel.
cost() {
	(operator "$@" && launches "${KERNEL:-k}:1000") | rated | row flops bytes
}

@test "elementwise bytes follow broadcasts, promotion, out= and expanded tensors" {
	same "$(cost aten::add '[[4,8],[8],[]]' "[$BF16,\"float\",\"Scalar\"]")" "null $((64 + 32 + 128))"
	same "$(cost aten::mul '[[4,8],[],[4,8]]' "[$BF16,\"double\",$BF16]")" "null $((64 + 8 + 64))"
	same "$(cost aten::add_ '[[4,8],[4,8]]' "[$BF16,\"float\"]" '[]' '[[8,1],[0,1]]')" "null $((64 + 32 + 64))"
	same "$(cost aten::lt '[[4,8],[]]' '["float","Scalar"]')" "null $((128 + 32))"
}

@test "reductions, lookups and lists count what they touch" {
	same "$(cost aten::sum '[[64,128],[]]' '["float","ScalarList"]' '["","[0]"]')" "null $((4 * (8192 + 128)))"
	same "$(cost aten::index_select '[[1000,16],[],[5]]' '["float","Scalar","long~int"]' '["","0",""]')" "null $((2 * 320 + 40))"
	same "$(KERNEL='Cat<OpaqueType<2u>>' cost aten::cat '[[[2,3],[4,3]],[]]' '["TensorList","Scalar"]')" "null 72"
}

@test "an old weight gradient takes the weight's size from the operator around it" {
	weight_gradient() {
		operator aten::cudnn_convolution_backward_weight '[[],[2,8,4,4],[2,3,4,4]]' '["","float","float"]'
		launches wgrad:1000
	}
	outer=$(operator aten::cudnn_convolution_backward '[[2,3,4,4],[2,8,4,4],[8,3,1,1]]' '["float","float","float"]')
	same "$( (echo "${outer/100 100/90 200}" && weight_gradient) | rated | row flops bytes)" "$((2 * 32 * 24)) $((4 * (96 + 256 + 24)))"
	same "$(weight_gradient | rated | row flops bytes)" "null null"
}

@test "what the shapes do not tell stays unknown" {
	same "$(cost aten::cat '[[[2,3],[4,3]],[]]' '["TensorList","Scalar"]')" "null null"
	same "$(cost aten::add '[[4,8],[4,8]]' '["float","c10::Novel"]')" "null null"
	same "$(cost my::lookup '[[1000,16],[5]]' '["float","long"]')" "null null"
	same "$(cost triton_poi_fused_embedding_0 '[[1000,16],[5]]' '["float","long"]')" "null null"
	same "$(cost triton_poi_fused_add_0 '[[10],[10],[]]' '["float","float","Scalar"]')" "null 80"
}

@test "8-bit and grouped matrix products" {
	same "$(cost aten::_int_mm '[[2,3],[3,5]]' '["signed~char","signed~char"]')" "60 $((6 + 15 + 40))"
	same "$(cost aten::_grouped_mm '[[6,3],[2,3,5],[2]]' "[$BF16,$BF16,\"int\"]")" "180 $((2 * (18 + 30 + 30)))"
	same "$(cost aten::_grouped_mm '[[3,6],[6,5],[2]]' "[$BF16,$BF16,\"int\"]")" "180 $((2 * (18 + 30 + 30)))"
}

@test "attention: the side of a causal mask, a window, and packed sequences" {
	local types="[$BF16,$BF16,$BF16,\"int\",\"int\"]" dims='[[1,1,4,8],[1,1,10,8],[1,1,10,8]]'
	flops() { cost "aten::$1" "$2" "$types" "$3" | cut -d' ' -f1; }
	same "$(flops _scaled_dot_product_flash_attention "$dims" '["","","","","True"]')" $((32 * (40 - 8)))
	same "$(flops _scaled_dot_product_efficient_attention "$dims" '["","","","","","","True"]')" $((32 * 8))
	types="[$BF16,$BF16,$BF16]"
	same "$(flops _flash_attention_forward '[[1,10,1,8],[1,10,1,8],[1,10,1,8]]' '["","","","","","","","","True","","","3"]')" $((32 * (50 - 18)))
	types="[$BF16,$BF16,$BF16,\"int\",\"int\"]" dims='[[8,1,8],[8,1,8],[8,1,8],[3],[3]]'
	same "$(flops _flash_attention_forward "$dims" '["","","","","","4","4","","False"]')" $((32 * 2 * 16))
	same "$(flops _flash_attention_forward "$dims" '["","","","","","6","6","","False"]')" null
}

# attention NAME DIMS TYPE POSITION=VALUE...: the cost, with those scalars.
attention() {
	local values=() given
	for given in {0..18}; do values[given]='""'; done
	for given in "${@:4}"; do values[${given%=*}]="\"${given#*=}\""; done
	cost "aten::$1" "$2" "[$3,$3,$3,$3]" "[$(IFS=, && echo "${values[*]}")]"
}

@test "attention: windows on either side, and keys that no query sees" {
	local square='[[1,10,1,8],[1,10,1,8],[1,10,1,8]]'
	same "$(attention _flash_attention_forward "$square" "$BF16" 8=False 11=1 12=2)" "$((32 * (100 - 32 - 32))) 640"
	same "$(attention _efficient_attention_forward "$square" "$BF16" 9=1 13=4)" "$((32 * (50 - 18))) 640"
	same "$(attention _flash_attention_forward '[[1,2,1,8],[1,100,1,8],[1,100,1,8]]' "$BF16" 8=True 11=3)" \
		"$((32 * 2 * 4)) $((16 * (2 + 2 + 6 + 6)))"
}

@test "attention: 8-bit inputs, fewer key heads, and values of another size" {
	same "$(attention _scaled_dot_product_flash_attention '[[1,4,10,8],[1,1,10,8],[1,1,10,8]]' '"c10::Float8_e4m3fn"' 7=True)" \
		"$((4 * 32 * 50)) $((320 + 80 + 80 + 640))"
	same "$(attention _scaled_dot_product_efficient_attention_backward '[[1,1,10,4],[1,1,10,8],[1,1,10,8],[1,1,10,4]]' "$BF16" 11=False)" \
		"$((2 * 100 * (3 * 8 + 2 * 4))) $((2 * 2 * (80 + 80 + 40 + 40)))"
}

@test "attention is unrated where its lengths are data, or its mask was not recorded" {
	local three='[1,10,1,8],[1,10,1,8],[1,10,1,8]' nine='[],[],[],[],[],[],[],[],[]'
	same "$(attention _flash_attention_forward "[$three,$nine,[],[1]]" "$BF16" 8=False)" "null null"
	same "$(attention _flash_attention_forward "[$three,$nine,[],[],[],[1,4]]" "$BF16" 8=False)" "null null"
	same "$(attention _efficient_attention_forward "[$three,$nine,[1]]" "$BF16" 9=0)" "null null"
	same "$(attention _flash_attention_forward "[$three]" "$BF16")" "null null"
}

@test "a fused optimizer moves the lists that it is given, whose type lies deep in its kernel's name" {
	local list='[[10],[15]]' KERNEL
	KERNEL=$(printf 'namespace_%.0s' {1..20})'Functor<float,4>'
	same "$(cost aten::_fused_sgd_ "[$list,$list,[]]" '[]')" "null 300"
	same "$(cost aten::_fused_sgd_ "[$list,$list,$list]" '[]')" "null 500"
	same "$(cost aten::_fused_adamw_ "[$list,$list,$list,$list,[],[[],[]]]" '[]')" "null 700"
	same "$(cost aten::_fused_adam_ "[$list,$list,$list,$list,$list,[[],[]],[],[],[]]" '["","","","","","","Scalar","float",""]')" "null 1000"
}

@test "Inductor's own counts rate its kernels, but only a template's FLOPs count" {
	counted() {
		(operator "$1" '[[4,4]]' "[$2]" | sed "s/}\$/,\"kernel_flop\":$3,\"kernel_num_gb\":2e-7}/" && launches "$1:1000") |
			rated | row category flops bytes bytes_from precision
	}
	same "$(counted triton_tem_fused_mm_0 "$BF16" 128)" "matmul 128 200 compiler fp16"
	same "$(counted triton_tem_fused_mm_0 '"float"' 128)" "matmul 128 200 compiler null"
	same "$(counted triton_tem_fused_flex_attention_0 "$BF16" 0)" "attention null null null null"
	same "$(counted triton_poi_fused_addmm_index_0 "$BF16" 128)" "fused null 200 compiler null"
}

@test "FLOPs go to the kernels that compute them, and bytes to all" {
	{
		operator aten::convolution '[[1,2,5,5],[2,2,1,1]]' '["float","float"]' '["","","","[1]","[0]","[1]","False"]'
		launches nchwToNhwcKernel:100 fprop:200 SubTensorOpWithScalar1d:100
	} | rated >out
	same "$(row category flops bytes <out)" "layout 0 104,convolution 200 208,fill 0 104"
}

@test "an operator that lost a kernel does not give the rest its FLOPs" {
	(operator aten::mm '[[2,3],[3,5]]' '["float","float"]' && launches a:10 b:10) | sed '$d' | stream | flowlink -q >in.events
	exits 0 'lacks some of its kernels' utilization in.events
	same "$(work <stdout | row name flops)" "a null"
}

@test "a kernel that starts before its launch, or within its operator, is rated all the same" {
	{
		operator aten::mm '[[2,3],[3,5]]' '["float","float"]'
		printf '%s\n' 'kernel 50 10 early corr=1' 'api 110 1 launch corr=1 action=kernel' \
			'api 120 1 launch corr=2 action=kernel' 'kernel 125 20 prompt corr=2' \
			'api 150 9 launch corr=3 action=kernel' 'api 151 2 driver corr=4 action=kernel' 'kernel 900 30 late corr=4'
	} | stream >in.events
	same "$(flowlink -q in.events | utilization -q | work | row flops)" 10,20,30
	same "$(mergedevices in.events | flowlink -q | utilization -q | work | row flops)" 10,20,30
}

@test "a kernel that thousands of later ones overtake keeps its FLOPs" {
	{
		operator aten::mm '[[2,3],[3,5]]' '["float","float"]'
		printf 'api 11%d 1 launch corr=%d action=kernel\n' 1 1 2 2
		echo 'kernel 300 1 early corr=1'
		seq 1000 17500 | sed 's/.*/api & 1 launch corr=& action=kernel\nkernel & 1 k corr=&/'
		echo 'kernel 20000 1 late corr=2 stream=8'
	} | stream | flowlink | utilization -q | grep '"op":' >out
	same "$(row name flops <out)" "early 30,late 30"
}

@test "nested matrix operators are one, but another operator within them has its own cost" {
	{
		operator aten::convolution '[[1,2,5,5],[2,2,1,1]]' '["float","float"]' '["","","","[1]","[0]","[1]","False"]'
		operator aten::mm '[[2,3],[3,5]]' '["float","float"]' | sed 's/100 100/111 2/'
		echo 'op 113 2 my::helper'
		operator aten::add_ '[[4],[4]]' '["float","float"]' | sed 's/100 100/115 9/'
		printf '%s\n' 'api 120 1 copy corr=9 action=copy' 'kernel 900 5 runtime corr=9 class=memory'
		launches gemm:100 gemm:300 k:10
	} | stream | flowlink >in.events
	same "$(utilization -q in.events | work | row flops bytes)" "null null,50 104,150 312,null 48"
	same "$(grep -v '"kind":"api"' in.events | utilization -q | work | row flops)" null,50,150,null
	jq -c 'del(.op_id) | if .op then .shape = "s" else . end' in.events >unnumbered
	exits 0 'no op_id.*flowlink again' utilization unnumbered
}

@test "a replayed kernel is rated from the shape of its capture" {
	stream <<-'END' | utilization -q | work >out
		kernel 10 10 gemm op_from=capture op=aten::addmm shape="bf16[5]~[2x3]~[3x5]"
		kernel 20 10 splitKreduce op_from=capture op=aten::addmm shape="bf16[5]~[2x3]~[3x5]"
		kernel 30 10 k op_from=capture op=aten::copy_ shape="f32[2x3]~bf16[2x3]"
	END
	same "$(row flops bytes <out)" "60 72,null null,null 36"
}

@test "a category comes from the operator, else from the name, and one of the user's stays" {
	events <<-'END' | utilization | work >out
		kernel 0 1 elementwise_kernel op=aten::copy_
		kernel 1 1 elementwise_kernel
		kernel 2 1 ampere_SGEMM_128
		kernel 3 1 gemm category=mine
		kernel 4 1 saxpy
		kernel 5 1 reduce class=comm
		kernel 6 1 sage_fwd
		kernel 7 1 gemm op=aten::baddbmm
		kernel 8 1 splitKreduce op=aten::baddbmm
	END
	same "$(row category <out)" copy,elementwise,matmul,mine,null,communication,attention,matmul,reduction
	same "$(where .batched <out | row ts)" 7
}

# peaks DEVICE...: the FP16 and bandwidth peaks of each, given as its name and fields.
peaks() {
	local n=0 device
	for device; do
		echo "device - - $device device=$n"
		echo "kernel 0 1000 k flops=1 bytes=1 precision=fp16 device=$((n++))"
	done | stream | utilization -q | work | row peak_tflops peak_gbps
}

@test "a variant of a board has its own peak or none" {
	same "$(peaks A100-PCIE-40GB A100~80GB~PCIe L40 L40S A10G GB200 B200 H100~MIG~1g H800)" \
		"312 null,312 1935,181 null,362.05 864,null null,2500 8000,2250 7700,null null,null null"
}

@test "boards of one name are told apart by memory and cores" {
	same "$(peaks A100-SXM-64GB A100-SXM4-40GB A100 'A100-PG506 cores=124 memory_bytes=102e9' A800-SXM4-80GB RTX~5080)" \
		"358 1631,312 1555,312 null,null null,312 2039,113 960"
	same "$(peaks 'H100 memory_bytes=68e9' 'H100 memory_bytes=100e9' H100~80GB~HBM3 GH200~480GB)" \
		"989.4 null,989.4 null,989.4 3350,989.4 4023"
}

@test "a kernel names only the peaks that it is set against" {
	events <<<$'device - - T4 device=0\nkernel 0 10 k flops=0 bytes=5 precision=fp16' | utilization | work >out
	same "$(row flops_pct peak_tflops peak_from <out)" "0 null 320 GB/s from the table for T4"
}

@test "an AMD GPU is known by its cores, also in part, and XLA's bandwidth gives way" {
	same "$(peaks '- arch=gfx942 cores=304' 'gfx942 cores=304 peak_gbps=2662' 'MI300X cores=152' 'MI250X/MI250 cores=104' '- arch=gfx950 cores=256')" \
		"1307.4 5300,1307.4 5300,653.7 2650,181 1600,null 8000"
}

@test "a missing peak is said aloud, with its option" {
	events <<<$'device - - Mystery device=0\nkernel 0 10 k flops=5 bytes=5' >in.events
	exits 0 'Mystery.*--peak-tflops' utilization in.events
	has 'Mystery.*--peak-gbps' stderr
	report kernels stdout | has 'no known peak TFLOP/s' -
}

@test "a TPU op that the profiler squeezed is rated by the device's own clock" {
	events <<<'kernel 0 50 k flops=0 bytes=800 args={"device_duration_ps":1000000}
		kernel 50 1000 k flops=0 bytes=800 args={"device_duration_ps":1000250}' | utilization -q --peak-gbps 1 >out
	same "$(work <out | row device_ns mem_pct)" "1000 80,null 80"
	same "$(view kernels out | row gbps)" 0.8
}

@test "AMD's matrix counters of every type" {
	for type in XF32 F6F4 I8; do
		echo "kernel 0 10 k counters={\"SQ_INSTS_VALU_MFMA_MOPS_F16\":0,\"SQ_INSTS_VALU_MFMA_MOPS_$type\":2}"
	done | events | utilization -q | work >out
	same "$(row flops precision <out)" "1024 tf32,1024 fp4,1024 int8"
}

@test "a count is shared by overlap, also with work that starts later, and a rate is averaged" {
	events <<-'END' | utilization -q | work >out
		kernel 0 150 a
		sample 100 100 n device=0 value=300 combine=sum
		sample 100 25 r device=0 value=8 combine=mean
		sample 125 75 r device=0 value=4 combine=mean
		kernel 140 100 b stream=8
		kernel 160 40 c stream=9
		kernel 300 10 unsampled
	END
	same "$(jq -c .counters out | paste -sd' ' -)" '{"n":100,"r":6} {"n":120,"r":4} {"n":80,"r":4} null'
}

@test "many overlapping kernels share many samples in little time" {
	seq 20000 | sed 's/.*/kernel & 20000 k\nsample & 1 n device=0 value=1 combine=sum/' | events >in.events
	(ulimit -t 10 && utilization -q in.events) >out
	same "$(grep -o '"n":[^}]*' out | awk -F: '{ sum += $2 } END { printf "%.0f", sum }')" 20000
}

@test "a row says how much of it is rated, and what the roof would save" {
	events <<<$'kernel 0 1000 k flops=200000 bytes=100\nkernel 1000 1000 k bytes=500\nkernel 2000 2000 k' |
		utilization --peak-tflops 1 --peak-gbps 1 >out
	same "$(view kernels out | row rated_pct with_flops_pct saving_ns)" "50 25 1300"
}

advice() {
	stream | utilization -q --peak-tflops 1 --peak-gbps 1 | view advice -q |
		where '.rule | test("layout|unfused|unaligned|chain")' >findings
	row rule saving_ns <findings
}

@test "advice: layout conversions, but only around convolutions" {
	same "$(advice <<<$'kernel 0 30 nchwToNhwcKernel\nkernel 30 70 fprop')" "layout-conversion 30"
	has channels_last findings
	advice <<<$'kernel 0 30 nchwToNhwcKernel launch_ts=0\nkernel 30 70 fprop' | nonempty >/dev/null
	has "--work 'category:.layout.=0'" findings
	empty "$(advice <<<$'kernel 0 30 batched_transpose\nkernel 30 70 gemm')"
}

@test "advice: unfused attention, but not a classifier's softmax" {
	same "$(advice <<<'kernel 0 100 k op=aten::bmm flops=10000
		kernel 100 50 k op=aten::div
		kernel 150 200 k op=aten::_softmax
		kernel 350 100 k op=aten::bmm flops=10000')" "unfused-attention 250"
	empty "$(advice <<<$'kernel 0 9 k op=aten::mm\nkernel 9 9 k op=aten::_softmax\nkernel 18 9 k op=aten::mm')"
}

@test "advice: a slow product with unaligned rows" {
	product() {
		operator aten::mm "[[16,$1],[$1,16]]" "[$BF16,$BF16]" '[]' "[[$1,1],[16,1]]" | sed 's/$/ shape=s/'
		launches gemm:100000
	}
	product 17 | stream | flowlink | utilization --peak-tflops 1 --peak-gbps 1 | view advice >out
	same "$(row rule <out)" unaligned-matmul
	has 'rows of 17' out
	product 24 | stream | flowlink | utilization --peak-tflops 1 --peak-gbps 1 | view advice >out
	same "$(row rule <out)" far-from-roof
}

@test "advice: a chain of elementwise kernels on one stream" {
	chain=$'kernel 0 10 k op=aten::mul\nkernel 10 30 k op=aten::add\nkernel 40 10 k op=aten::silu'
	same "$(advice <<<"$chain")" "elementwise-chain 20"
	has 'mul, add, silu' findings
	empty "$(advice <<<"$chain stream=8")"
}

@test "a device names the peak of most of its rated time, and a row of kernels its highest" {
	events >in <<<'kernel 0 10 k flops_pct=1 peak_tflops=60 peak_from=vector
		kernel 10 30 k flops_pct=50 peak_tflops=900 peak_from=matrix
		kernel 40 10 k flops_pct=1 peak_tflops=60 peak_from=vector
		kernel 50 90 k flops_pct=1 peak_tflops=60 peak_from=vector device=1'
	same "$(view devices -q in | row peak_from)" matrix,vector
	same "$(view kernels -q in | row peak_tflops peak_from)" '900 matrix'
}
