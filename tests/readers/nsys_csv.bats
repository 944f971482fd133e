#!/usr/bin/env bats
# The trace reports of `nsys stats`, and nvprof's GPU trace.

load ../helper
load ../fixtures

gpu_trace() {
	lines 'Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,Bytes (MB),SrcMemKd,DstMemKd,Device,Ctx,Strm,Name' \
		'2000,300,11,,,,1.500,Pageable,Device,NVIDIA H100 (1),1,7,[CUDA memcpy Host-to-Device]' \
		'2400,50,12,None,None,None,0.000,Device,,NVIDIA H100 (1),1,7,[CUDA memset]' \
		'3000,900,13,8,4,1,,,,NVIDIA H100 (1),1,7,"axpy(int, float *)"'
}

api_trace() {
	lines 'Start (ns),Duration (ns),Name,Result,CorrID,Pid,Tid,T-Pri,Thread Name' \
		1000,100,cudaMemcpyAsync,0,11,5,6,20,main 1200,100,cudaMemsetAsync,0,12,5,6,20,main \
		1500,100,cudaLaunchKernel,0,13,5,6,20,main 1800,2200,cudaDeviceSynchronize,0,14,5,6,20,main
}

# range_trace NAME...: a range of each name around the kernel's launch.
range_trace() {
	echo 'Start (ns),End (ns),Duration (ns),Name,PID,TID,Lvl,NumChild,RangeId,ParentId,RangeStack,NameTree'
	local name
	for name; do
		echo "1400,1700,300,$name,5,6,0,0,1,,:1,$name"
	done
}

exec_trace() {
	lines 'API Start (ns),API Dur (ns),Queue Start (ns),Queue Dur (ns),Kernel Start (ns),Kernel Dur (ns),Total Dur (ns),PID,TID,DevId,API Function,GridXYZ,BlockXYZ,Kernel Name' \
		'1500,100,1600,1400,3000,900,2400,5,6,1,cudaLaunchKernel,8 4 1,32 1 1,"axpy(int, float *)"'
}

@test "the GPU trace gives copies, sets and kernels; a size rounded to 0 is unknown" {
	gpu_trace | trace2events >events
	same "$(work <events | cols kind ts dur device stream bytes pageable)" "$(lines \
		'copy 0 300 1 7 1500000 true' 'memset 400 50 1 7 null null' 'kernel 1000 900 1 7 null null')"
	same "$(view devices events | cols name)" 'NVIDIA H100'
}

@test "times are exact in any unit" {
	for row in us:1700000000000.001,1.5 ms:1700000000.000001,0.0015 s:1700000.000000001,0.0000015; do
		lines "Start (${row%:*}),Duration (${row%:*}),CorrId,Device,Strm,Name" "${row#*:},1,A (0),7,k" | trace2events >events
		same "$(jq -r '.origin // .dur // empty' events | sort -u | xargs)" '1500 1700000000000001'
	done
}

@test "an unknown unit is refused" {
	gpu_trace | sed 's/(ns)/(ticks)/g' >trace.csv
	run -1 trace2events trace.csv
	[[ $output == *"trace.csv:2: the unit of time is 'ticks'"* ]]
}

@test "the reports of one run are one source, as files or as one stream" {
	gpu_trace >run_cuda_gpu_trace.csv
	api_trace >run_cuda_api_trace.csv
	range_trace :solve >run_nvtx_pushpop_trace.csv
	for file in run_*.csv; do
		lines "Processing [run.sqlite] with [/reports/$file.py]... " "$(<"$file")" ''
	done >stream
	lines 'Processing [run.sqlite] with [/reports/um_sum.py]... ' 'SKIPPED: run.sqlite has no such data.' >>stream
	trace2events run_*.csv | flowlink >from_files
	trace2events <stream | flowlink >from_stream
	for events in from_files from_stream; do
		same "$(work <$events | cols launch ranges fence_dur)" \
			"$(lines 'cudaMemcpyAsync null 2200' 'cudaMemsetAsync null 2200' 'cudaLaunchKernel ["solve"] 2200')"
	done
}

@test "the execution trace links by itself, and beside the GPU trace no kernel counts twice" {
	exec_trace >run_cuda_kern_exec_trace.csv
	same "$(trace2events run_* | flowlink | view launches | cols name call_ns queue_ns)" 'cudaLaunchKernel 100 1400'
	gpu_trace >run_cuda_gpu_trace.csv
	same "$(trace2events run_* 2>said | count '.kind == "kernel"')" 1
	grep 'kern_exec_trace.csv.*skipped' said
}

@test "with several processes nothing is linked, rather than linked wrongly" {
	gpu_trace >run_cuda_gpu_trace.csv
	lines "$(api_trace)" 900,10,cudaLaunchKernel,0,13,8,9,20,main >run_cuda_api_trace.csv
	same "$(trace2events run_* 2>said | flowlink | work | cols launch | xargs)" 'null null null'
	grep 'SQLite export' said
}

@test "a range's domain is split off, but not a C++ scope" {
	range_trace :plain MPI:MPI_Send aten::mm :aten::add 'step: 1' | trace2events >events
	same "$(where .ts <events | cols domain name)" \
		"$(lines 'null plain' 'MPI MPI_Send' 'null aten::mm' 'null aten::add' 'null step: 1')"
}

@test "names may hold raw quotes and newlines" {
	range_trace '":say "a", then b"' $'":two\nlines, raw"' ':5" disk' | trace2events >events
	same "$(jq -c 'select(.ts) | [.name, .dur, .tid]' events)" \
		"$(lines '["say \"a\", then b",300,6]' '["two\nlines, raw",300,6]' '["5\" disk",300,6]')"
}

@test "nvprof has its units in a row, counts in powers of 1024, and ends names with an id" {
	lines '==77== NVPROF is profiling process 77, command: ./a.out' '==77== Profiling result:' \
		'"Start","Duration","Grid X","Grid Y","Grid Z","Size","Throughput","Device","Context","Stream","Name"' \
		's,us,,,,KB,GB/s,,,,' \
		'0.250000,1.500,,,,2.000,1.3,"Tesla K80 (0)","1","7","[CUDA memcpy HtoD]"' \
		'0.250010,20.250,4,1,1,,,"Tesla K80 (0)","1","13","add(int, int) [112]"' | trace2events >events
	same "$(work <events | cols kind ts dur bytes stream corr name)" \
		"$(lines 'copy 0 1500 2048 7 null [CUDA memcpy HtoD]' 'kernel 10000 20250 null 13 112 add(int, int)')"
}

@test "a summary report is refused as one" {
	lines 'Time (%),Total Time (ns),Instances,Avg (ns),Med (ns),Min (ns),Max (ns),StdDev (ns),Name' \
		100.0,900,1,900.0,900.0,900,900,0.0,axpy >run_cuda_gpu_kern_sum.csv
	run -1 trace2events run_cuda_gpu_kern_sum.csv
	[[ $output == *'summary table'* ]]
}

@test "copies are direct, pageable or migrations by their names and kinds of memory" {
	cat >run.csv <<-END
		Start (ns),Duration (ns),CorrId,Bytes (MB),SrcMemKd,DstMemKd,Device,Strm,Name
		100,10,1,1,Pinned,Device,GPU (0),7,[CUDA memcpy Host-to-Device]
		200,10,2,1,Device,Pageable,GPU (0),7,[CUDA memcpy DtoH]
		300,10,3,1,,,GPU (0),7,[CUDA memcpy DtoD]
		400,10,0,1,Unknown,Unknown,GPU (0),0,[CUDA memcpy Unified Device-to-Device]
		500,10,,1,,,GPU (0),,[Unified Memory Memcpy DtoD]
	END
	same "$(trace2events run.csv | work | row direct pageable unprompted)" \
		'true null null,null true null,true null null,null null true,null null true'
}

@test "a stream of another context is another stream" {
	{
		gpu_trace
		for i in {1..9}; do echo "$((3000 + 90 * i)),10,$((20 + i)),1,1,1,,,,NVIDIA H100 (1),2,7,small"; done
	} | trace2events | flowlink -q | work >out
	same "$(jq -s 'map(.args.context) | unique | join(" ")' -r out)" '1 2'
	same "$(count .suspect <out)" 0
}
