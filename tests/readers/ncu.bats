#!/usr/bin/env bats
# Nsight Compute's CSV. The three fixtures are of the same two launches.

load ../helper
load ../fixtures

NCU=$FIXTURES/ncu

launches() {
	trace2events -q "$@" | work | row id name dur bytes device stream
}

BOTH='0 scale(float *, int) 20000 20000000 1 7,1 gemm 1500000 3000 1 8'

@test "every layout gives the same launches, with no start and one note" {
	for layout in details raw gui; do
		same "$(launches "$NCU/$layout.csv")" "$BOTH"
		exits 0 'fixed clock' trace2events "$NCU/$layout.csv"
		same "$(wc -l <stderr) $(timed <stdout | count)" '1 0'
		same "$(work <stdout | jq -c '[.args.grid, .args.block]' | head -1)" '[[4096,2,1],[256,1,1]]'
		same "$(where '.kind == "source"' <stdout | row process order)" '41 row'
		same "$(utilization stdout | work | cols mem_pct | head -1)" 50
	done
}

@test "FLOPs come from instruction rates, and stay unknown where the tensor cores worked" {
	for layout in raw gui; do
		# (100 + 2 * 450) in each of 25,000 cycles
		same "$(trace2events -q "$NCU/$layout.csv" | utilization | work | row flops flops_from precision peak_tflops)" \
			'25000000 counters fp32 19.5,null null null null'
	done
	sed 's/.per_cycle_elapsed//g; s/op_f/op_d/g' "$NCU/raw.csv" >counts.csv
	same "$(trace2events -q counts.csv | work | row flops precision)" '1000 fp64,null null'
}

@test "counters are in base units, under the metrics' own names, and without the device's" {
	same "$(trace2events -q "$NCU/details.csv" | work | jq -c .counters | head -1)" \
		'{"Memory Throughput":50,"gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed":50,"gpu__time_duration.sum":20000,"dram__bytes.sum.per_second":1000000000000,"launch__sm_count":108}'
	trace2events -q "$NCU/gui.csv" >events
	same "$(work <events | jq -c '.counters | [.inst_executed, .["lts__t_sectors.sum.per_second"]]' | head -1)" '[640,2500000000]'
	same "$(where '.kind == "device"' <events | row name peak_gbps)" 'NVIDIA A100-SXM4-80GB 2000'
	lacks 'device__attribute|API Call' events
}

@test "older names of units, labels with names, and a header in capitals" {
	same "$(launches <(sed 's/"ns"/"nsecond"/; s/"ms"/"msecond"/' "$NCU/details.csv"))" "$BOTH"
	same "$(launches <(sed 's/"Duration"/"Time (gpu__time_duration.sum)"/' "$NCU/details.csv"))" "$BOTH"
	same "$(launches <(awk 'NR == 1 { $0 = toupper($0) } 1' "$NCU/raw.csv"))" "$BOTH"
}

@test "an average stands for the duration, and older labels give the peak too" {
	same "$(launches <(sed 's/duration.sum/duration.avg/' "$NCU/raw.csv"))" "$BOTH"
	for label in 'SOL FB' 'SOL DRAM' dram__throughput.avg.pct_of_peak_sustained_elapsed; do
		same "$(sed "s/DRAM Throughput/$label/" "$NCU/details.csv" | trace2events -q | where .peak_gbps | row peak_gbps)" 2000
	done
	same "$(sed 's/DRAM Throughput/SOL L2/' "$NCU/details.csv" | trace2events -q | count '.counters["SOL L2"] == 50')" 1
}

@test "decimal commas are read, and so are points between thousands" {
	local swap='s/"([0-9]+),([0-9]{3})(\.|")/"\1_\2\3/g; s/([0-9])\.([0-9]+")/\1,\2/g; s/([0-9])_([0-9])/\1.\2/g'
	same "$(launches <(sed -E "$swap" "$NCU/details.csv"))" "$BOTH"
	same "$(sed -E "$swap" "$NCU/details.csv" | grep -E '"ID"|Duration' | trace2events -q | work | row dur)" 20000,1500000
}

@test "semicolons, any line end, UTF-16 and gzip" {
	same "$(launches <(sed 's/","/";"/g' "$NCU/raw.csv"))" "$BOTH"
	same "$(launches <(sed 's/$/\r/' "$NCU/gui.csv" | gzip))" "$BOTH"
	same "$(launches <(tr '\n' '\r' <"$NCU/details.csv" | iconv -t UTF-16))" "$BOTH"
}

@test "a live run's output may stand around the table, and another table within it" {
	{
		echo '==PROF== Connected to process 41'
		seq -f 'epoch %g, loss "low' 200
		sed '3a "0","Some GPU","0","0-15","0"' "$NCU/details.csv"
		echo '==PROF== Disconnected from process 41'
	} >live.txt
	same "$(launches live.txt)" "$BOTH"
	exits 0 'live.txt:205: a line that is no row of the profile was skipped$' trace2events live.txt
}

@test "runs in one file keep their own units, and each process is a source" {
	sed 's/"41"/"42"/; s/"us"/"ms"/' "$NCU/raw.csv" | cat "$NCU/details.csv" - >runs.csv
	same "$(trace2events -q runs.csv | work | row src dur)" '0 20000,0 1500000,1 20000000,1 1500000000'
}

@test "a launch with no duration is kept and counted; a file with none is refused" {
	grep -v '"ms"' "$NCU/details.csv" >one.csv
	exits 0 '1 of 2 launches have no duration' trace2events one.csv
	grep -v Duration "$NCU/details.csv" >none.csv
	exits 1 'none.csv: .*--metrics gpu__time_duration.sum' trace2events none.csv
	sed 2d "$NCU/raw.csv" >unitless.csv
	exits 1 'unit of a duration' trace2events unitless.csv
	head -1 "$NCU/raw.csv" >empty.csv
	exits 1 'no kernel was profiled' trace2events empty.csv
}

@test "a cut file fails, and --salvage keeps its whole launches" {
	for bytes in 3 9; do
		head -c -$bytes "$NCU/raw.csv" >cut.csv
		exits 1 'cut.csv:4: .*(cut short|fewer cells)' trace2events cut.csv
		same "$(launches --salvage cut.csv)" "${BOTH%,1 gemm*}"
	done
	gzip <"$NCU/raw.csv" | head -c -4 >cut.gz
	exits 1 'gzip data is cut short' trace2events cut.gz
}

@test "a summary, the text form and a binary report get the option that helps" {
	echo '"Process ID","Kernel Name","Invocations","Metric Name","Minimum"' >summary.csv
	exits 1 'leave out --print-summary' trace2events summary.csv
	printf '  k (1, 1, 1)x(1, 1, 1), Context 1, Stream 7\n    Section: Occupancy\n' >text.txt
	exits 1 'run ncu with --csv' trace2events text.txt
	printf 'NVR\0\2\0\0\0' >run.ncu-rep
	exits 1 'ncu -i FILE --csv' trace2events run.ncu-rep
}

# launch KERNEL METRIC=VALUE...: the one kernel of a raw page, as utilization leaves it.
launch() {
	local kernel=$1 names='' units='' values=''
	shift
	for metric; do
		[[ $metric == *__* ]] || metric=smsp__sass_thread_inst_executed_op_${metric/=/_pred_on.sum=}
		names+=,${metric%=*} units+=, values+=,${metric#*=}
	done
	lines "ID,Process ID,Process Name,Kernel Name,gpu__time_duration.sum$names" ",,,,ns$units" \
		"0,1,app,$kernel,1000$values" >launch.csv
	trace2events -q launch.csv >read.events
	utilization -q read.events | work >rated
	same "$(work <read.events | cols flops bytes)" "$(cols flops bytes <rated)"
	cat rated
}

@test "an instruction on two numbers counts twice, and Blackwell's bytes are read" {
	same "$(launch k hadd=100 hmul=10 hfma=1000 | cols flops precision)" '4220 fp16-vector'
	same "$(launch k ffma=1 fadd2=100 fmul2=10 ffma2=1000 | cols flops precision)" '4222 fp32'
	same "$(launch k dram__bytes_op_read.sum=3000 dram__bytes_op_write.sum=1000 | cols bytes)" 4000
}

@test "a kernel on the tensor cores has no FLOPs from its other instructions" {
	local share=sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed count=sm__inst_executed_pipe_tensor.sum
	same "$(launch k fmul=64 $share=60 | cols flops tensor_cores)" 'null true'
	same "$(launch k fmul=64 $count=900 | cols flops)" null
	same "$(launch ampere_fp16_s16816gemm_fp16_128x128 fmul=64 | cols flops)" null
	same "$(launch sm80_xmma_gemm_f32f32_f32f32_f32_nn_n_ffma fmul=64 | cols flops)" 64
	same "$(launch flash_bwd_dot_do_o_kernel fmul=64 $share=0 | cols flops tensor_cores)" '64 null'
}
