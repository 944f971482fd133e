#!/usr/bin/env bats
# tt-metal's ops CSV, and the roofline figures made from it.

load ../helper
load ../fixtures

# 2 * 1024^3 FLOPs, and 3 * 2 MiB of BF16 in DRAM.
CUBE='in0=1x1x1024x1024 in1=1x1x1024x1024 out=1x1x1024x1024'
CUBE_IN_L1='in0=1x1x1024x1024:BFLOAT16:L1 in1=1x1x1024x1024:BFLOAT16:L1 out=1x1x1024x1024:BFLOAT16:L1'

# rated [OPTION]... <ROWS: the kernels after utilization. Warnings go to the file `said`.
rated() {
	tenstorrent_csv "$@" | trace2events 2>said | utilization 2>>said | work | two_decimals
}

block() {
	tenstorrent_csv version=2.1 <"$FIXTURES/tenstorrent.rows" | trace2events
}

@test "a device row is a dispatch and a kernel, already linked; other rows are marks and host ops" {
	tenstorrent_csv >ops.csv <<-END
		begin type=signpost
		Unary ns=7000 host_ns=2000
		'(torch) add' type=python_fallback host_ns=30000
		Pad type=tt_dnn_cpu host_ns=4000
	END
	trace2events ops.csv >events
	same "$(where .ts <events | cols id kind name ts dur)" "$(lines '2 mark begin 0 null' \
		'3 api Unary 1000 2000' '3 kernel Unary 3000 7000' '4 op (torch) add 4000 30000' \
		'5 op Pad 35000 4000')"
	same "$(work <events | cols launch launch_ts launch_dur)" 'Unary 1000 2000'
	same "$(utilization events | view ops | where '.bound == "HOST"' | total dur_ns)" 34000
}

@test "v1, v2 and v2.1 give the same matmul figures" {
	# 2147483648 FLOPs in 40 us against 64 * 148 / 72 TFLOP/s; 6291456 bytes against 288 GB/s.
	for version in 1 2 2.1; do
		same "$(rated version=$version <<<"Matmul ns=40000 $CUBE" | cols flops bytes flops_pct mem_pct bound)" \
			'2147483648 6291456 40.81 54.61 SLOW'
	done
}

@test "shapes are the padded ones, batches multiply, and block types have the vendor's sizes" {
	# 2*3*32*64 * 2 + 64*128 / 2 + 2*3*32*128 bytes.
	rated <<<'Matmul in0=2x3x32[1]x64 in1=1x1x64x128:BFLOAT4_B out=2x3x32[1]x128:BFLOAT8_B' >kernels
	same "$(cols shape flops bytes math <kernels)" \
		'b=6 x 32 x 64 x 128 3145728 53248 HiFi2 BF16 x BFP4 => BFP8'
}

@test "each device starts at its first dispatch, and its cycles are scaled by the measured clock" {
	tenstorrent_csv mhz=1350 >ops.csv <<-END
		A device=0 ns=20000
		A device=1 ns=40000
		B device=0 ns=100000 gap=2000000
	END
	trace2events ops.csv >events
	same "$(where '.kind == "source"' <events | cols clock_mhz | tail -1)" 1350
	same "$(work <events | cols device ts gap_ns)" "$(lines '0 5000 0' '1 11000 0' '0 2025000 2000000')"
}

@test "without an architecture column, a 1.35 GHz clock means Blackhole, unless --arch says otherwise" {
	tenstorrent_csv version=2 mhz=1350 <<<"Matmul ns=40000 $CUBE" | trace2events >events
	# 53.687 TFLOP/s against 64 * 4.096 * 1.35 / 2; 157.29 GB/s against 512.
	same "$(utilization events | work | two_decimals | cols flops_pct mem_pct)" '30.34 30.72'
	same "$(utilization --arch wormhole events | work | two_decimals | cols flops_pct mem_pct)" '40.81 54.61'
	run -2 utilization --arch grayskull events
}

@test "an unknown architecture keeps FLOPs and gets no share of peak" {
	same "$(rated arch=quasar <<<"Matmul $CUBE" | cols flops flops_pct mem_pct)" '2147483648 null null'
	grep "quasar.*--arch" said
}

@test "the peak follows the fidelity, and HiFi3 is four thirds of HiFi4" {
	for fidelity in LoFi HiFi2 HiFi3 HiFi4; do
		echo "Matmul ns=40000 fidelity=$fidelity $CUBE"
	done | rated >kernels
	same "$(cols flops_pct <kernels | xargs)" '23.05 40.81 61.21 81.62'
}

@test "the bound is whichever share reaches 65 per cent" {
	rated >kernels <<-END
		Matmul ns=40000 $CUBE
		Matmul ns=30000 $CUBE
		Matmul ns=40000 cores=32 $CUBE
		Matmul ns=24000 $CUBE
	END
	same "$(cols bound <kernels | xargs)" 'SLOW DRAM FLOP BOTH'
}

@test "a matmul that stays in L1 has a bound too" {
	same "$(lines "Matmul ns=40000 $CUBE_IN_L1" "Matmul ns=20000 $CUBE_IN_L1" | rated | cols flops_pct bound)" \
		"$(lines '40.81 SLOW' '81.62 FLOP')"
}

@test "a DRAM-sharded matmul is scored on one core for each DRAM bank" {
	tenstorrent_csv <<<"Matmul ns=100000 $CUBE attributes=MatmulMultiCoreReuseMultiCastDRAMShardedProgramConfig" | trace2events >events
	for arch in wormhole blackhole P150a p100; do
		utilization -q --arch $arch events | work | two_decimals
	done >kernels
	same "$(row cores flops_pct peak_gbps <kernels)" '12 87.06 288,8 97.09 512,8 97.09 512,7 110.96 448'
	empty "$(jq '.hints[]?.rule | select(. == "matmul-cores" or . == "matmul-dram")' kernels)"
}

@test "a convolution counts its window, and is scored on the cores that it used" {
	# 2 * 4096 * (64 * 3 * 3) * 128 FLOPs in 20 us.
	local conv="Conv2d ns=20000 cores=32 in0=1x1x4096x64 in1=1x1x576x128 out=1x1x4096x128"
	lines "$conv attributes='window_hw=(3;3)'" "$conv offered=32 attributes='window_hw=(3;3)'" "$conv" | rated >kernels
	same "$(cols flops flops_pct <kernels)" "$(lines '603979776 45.91' '603979776 45.91' 'null null')"
	grep 'line 4.*window' said
}

@test "a sparse matmul counts the experts that ran: nnz, else --active-experts for each group" {
	local experts='SparseMatmul ns=900000 in1=1x8x64x96 out=1x8x32x96'
	tenstorrent_csv <<-END | trace2events >events
		$experts in0=1x1x32x64 attributes="{'nnz': '3'}"
		$experts in0=1x5x32x64 attributes="{'nnz': 'std::nullopt'}"
		$experts in0=2x8x32x64 attributes="{'is_input_a_sparse': 'true'; 'is_input_b_sparse': 'false'}"
		$experts in0=1x8x32x64 attributes="{'is_input_a_sparse': 'true'; 'is_input_b_sparse': 'true'}"
	END
	# One expert is 393216 FLOPs and 22528 bytes.
	utilization --active-experts 2 events >given
	same "$(work <given | jq -c '.flops /= 393216 | .bytes /= 22528' | row flops bytes)" '3 3,10 10,4 4,2 2'
	same "$(work <given | cols shape | head -2)" "$(lines 'active=3/8 x 32 x 64 x 96' 'active=10/40 x 32 x 64 x 96')"
	exits 0 'line 3.*--active-experts' utilization events
	same "$(work <stdout | row flops)" 1179648,null,null,null
	exits 2 'active-experts' utilization --active-experts 0 events
}

@test "a transposed operand's sizes are swapped" {
	rated >kernels <<-END
		Matmul in0=1x1x64x32 in1=1x1x96x64 out=1x1x32x96 attributes="{'transpose_a': 'true'; 'transpose_b': 'true'}"
		Matmul in0=1x1x32x64 in1=1x1x64x96 out=1x1x32x96 attributes="{'transpose_a': 'true'; 'transpose_b': 'true'}"
	END
	same "$(row shape <kernels)" '32 x 64 x 96,32 x 64 x 96'
}

@test "few cores of an op's own budget are a concern, and so is a long gap" {
	rated >kernels <<-END
		Few cores=6 offered=64
		SubDevice cores=6 offered=12 gap=6500
		Late cores=10 gap=6501
		Both cores=1 gap=7000
	END
	same "$(jq -c .concerns kernels | paste -sd' ')" '["cores"] null ["gap_ns"] ["cores","gap_ns"]'
	utilization kernels >again
	same "$(work <again | jq -c '[.concerns, .hints]')" "$(jq -c '[.concerns, .hints]' kernels)"
}

@test "an odd cell blanks only the figure that needs it" {
	rated >kernels <<-END
		Matmul ns=40000 $CUBE fidelity=
		Matmul ns=40000 $CUBE INPUT_1_MEMORY=
		Matmul ns=40000 $CUBE 'DEVICE KERNEL DURATION [ns]=soon'
		Matmul ns=0 $CUBE
		Matmul ns=40000 $CUBE 'CORE COUNT=64.0' 'OP TYPE='
	END
	same "$(cols dur flops_pct mem_pct <kernels)" \
		"$(lines '40000 null 54.61' '40000 40.81 null' 'null null null' '0 null null' '40000 40.81 54.61')"
	grep ':4:.*soon' said
}

@test "a missing device id is recovered from the call count" {
	same "$(lines 'A device=2' "A device=3 'DEVICE ID='" | rated | cols device | xargs)" '2 3'
	grep ':3: DEVICE ID is missing' said
}

@test "impossible durations are flagged, counted in one warning, and get no rate" {
	rated >kernels <<-END
		Matmul ns=40000 $CUBE
		Matmul ns=3000000000 gap=-2999000000 $CUBE
		Matmul ns=40000 $CUBE 'DEVICE FW DURATION [ns]=9000'
		Matmul $CUBE 'DEVICE KERNEL DURATION [ns]=-5'
	END
	same "$(cols flops_pct suspect <kernels)" "$(lines '40.81 null' 'null stale start counter' \
		'null longer than its firmware' 'null negative duration')"
	same "$(grep -c 'impossible.*of 3' said)" 1
	same "$(view ops -q kernels | jq -sc 'sort_by(.id)[]' | row dur_ns pct)" '40000 100,3000000000 null,40000 null,null null'
}

@test "ops fall into the vendor's categories, and collectives are communication" {
	lines FastReduceNCDeviceOperation RMSAllGather PaddedSlice SliceWrite ReshapeViewDeviceOperation Dispatch | rated >kernels
	same "$(cols category <kernels | xargs)" 'Compute Compute TM TM TM Communication'
	lines SoftmaxDeviceOperation Halo Tilize AllGatherAsync ReduceScatterMinimalAsync Novel | rated >kernels
	same "$(cols class <kernels | xargs)" 'compute compute compute comm comm compute'
	same "$(cols category <kernels | xargs)" 'Compute DM TM Communication Communication Other'
}

@test "matmul hints follow the bound, the program config and the types" {
	local bfp8='in0=1x1x1024x1024:BFLOAT8_B:L1 in1=1x1x1024x1024:BFLOAT8_B:L1 out=1x1x1024x1024:BFLOAT8_B:L1'
	rated >kernels <<-END
		Matmul ns=30000 $CUBE
		Matmul ns=40000 cores=32 $bfp8
		Matmul ns=40000 fidelity=HiFi4 $bfp8
		Matmul ns=80000 $bfp8
		Matmul ns=80000 $bfp8 attributes=program_config(in0_block_w=1;out_subblock_h=1;out_subblock_w=1)
		Matmul ns=80000 $bfp8 attributes=program_config(in0_block_w=2;out_subblock_h=1;out_subblock_w=2)
		Matmul ns=80000 fidelity=LoFi $CUBE
	END
	same "$(jq -r '[.hints[]?.rule] | join(" ")' kernels)" "$(lines matmul-dram matmul-cores fidelity-high \
		matmul-config 'matmul-block matmul-subblock' '' 'matmul-input matmul-config fidelity-low')"
}

@test "advice is ranked by the time that it could save" {
	block | mergedevices --fold | utilization | view advice >findings
	same "$(jq -s 'map(.saving_ns) | . == (sort | reverse)' findings)" true
	same "$(where '.rule | test("fallback")' <findings | cols saving_ns)" 300000
	# The one long gap, less the 6 us that dispatch always takes.
	same "$(where '.rule | test("gap")' <findings | cols saving_ns)" 304000
}

@test "a fold between signposts keeps the slowest device, and the mean of a collective" {
	block | eventselect --after start --before stop | mergedevices --fold | utilization | hostopfilter >events
	same "$(view ops events | cols dur_ns | xargs)" '42000 320000 65000 950000 170000 80000'
	# 2 * 512 * 4096 * 8192 FLOPs in 320 us.
	same "$(view ops events | where '.bound == "FLOP"' | two_decimals | cols tflops flops_pct)" '107.37 81.62'
}

@test "replayed ops stay after their signpost, and each replay folds apart" {
	local replay="'HOST START TS=500' 'METAL TRACE ID=0' 'METAL TRACE REPLAY SESSION ID'"
	tenstorrent_csv >ops.csv <<-END
		Warm device=0
		Warm device=1
		replay type=signpost
		A device=0 ns=100 $replay=1 'GLOBAL CALL COUNT=5120'
		A device=0 ns=400 $replay=2 'GLOBAL CALL COUNT=5120'
		A device=1 ns=200 $replay=1 'GLOBAL CALL COUNT=5121'
		A device=1 ns=300 $replay=2 'GLOBAL CALL COUNT=5121'
	END
	trace2events ops.csv | eventselect --after replay | mergedevices --fold >events
	same "$(work <events | cols dur | sort | xargs)" '200 400'
}

@test "a spreadsheet's copy, in UTF-16 with tabs, reads the same" {
	tenstorrent_csv <<<"Matmul ns=40000 $CUBE" | tr , '\t' | iconv -t UTF-16 >ops.csv
	same "$(trace2events ops.csv | utilization | work | cols name dur flops)" 'Matmul 40000 2147483648'
}

@test "at 120 columns the ops view keeps shape and fidelity beside a long name" {
	events <<-END | COLUMNS=120 report -q ops >out
		source - - - order=row
		kernel 0 93900 ReshapeThenReduceScatterMinimalAsyncDeviceOperation id=1066 cores=100 gap_ns=713000 flops=1 flops_pct=67.9 bytes=1 mem_pct=29.6 bound=FLOP shape="3200\\u0020x\\u00201792\\u0020x\\u002015360" fidelity=HiFi2 math="HiFi2\\u0020BF16\\u0020x\\u0020BFP8\\u0020=>\\u0020BF16"
	END
	has '100 .* FLOP +3200 x 1792 x 15360 +HiFi2$' out
}
