#!/usr/bin/env bats
# Huawei Ascend: the timeline of torch_npu and msprof, and the table of kernels.

load ../helper
load ../fixtures

TIMELINE=$FIXTURES/ascend/trace_view.json
TABLE=$FIXTURES/ascend/kernel_details.csv

# without PATTERN: the timeline less the lines that match, with its brackets.
without() {
	echo '['
	sed 's/^\[//; s/[],]$/,/' "$TIMELINE" | grep -vE "$1"
	echo '{}]'
}

by_name() {
	jq -sc 'sort_by(.name)[]'
}

@test "kernels, copies and collectives are work; waits, steps and derived lanes are not" {
	trace2events "$TIMELINE" >events 2>said
	same "$(work <events | by_name | cols kind class name dur device stream bytes)" "$(lines \
		'copy memory MEMCPY_ASYNC 5000 2 3 4096' 'kernel compute aclnnAdd_Add 10000 2 4 null' \
		'kernel compute aclnnMm_MatMul 188148 2 3 null' 'kernel comm hcom_allReduce__445_0_1 400000 2 null null')"
	same "$(where .collective <events | row collective comm_group comm_size)" 'allReduce 445 8'
	same "$(count '.kind == "other"' <events) $(wc -c <said)" '7 0'
	same "$(view devices events | cols busy_ns compute_ns comm_ns)" '593148 188148 400000'
}

@test "work reaches its operator and step across the queue, also when two start together" {
	trace2events "$TIMELINE" | flowlink -q | work | where .launch | by_name >linked
	same "$(row op launch launch_ts issued_ts <linked)" \
		'null torch_to_npu 35000 null,aten::mm torch_to_npu 10001 85000,c10d::allreduce_ torch_to_npu 40000 null'
	same "$(row issued_tid <linked)" null,51,null
	same "$(cols ranges <linked | uniq)" '["ProfilerStep#3"]'
}

@test "without the operator's arrow the launch is CANN's call, and without that its arrow" {
	same "$(without async_npu | trace2events | flowlink -q | where .launch | row launch launch_dur op)" \
		'Node@launch 5000 Dequeue@aclnnMm'
	same "$(without 'async_npu|Node@' | trace2events | flowlink -q | where .launch | row launch launch_ts)" \
		'HostToDevice 85000'
}

@test "a synchronize call is a fence, on the framework's thread" {
	same "$(trace2events "$TIMELINE" | where '.kind == "fence"' | row pid tid sync cause)" '50 50 stream user'
}

@test "a timeline is known by its operators alone, and PyTorch's own is not taken for one" {
	same "$(without '"ph":"[Msf]"|"pid":[0-9]{3}|dequeue' | trace2events | cols format | grep -m1 -v null)" ascend
	echo '[{"ph":"X","cat":"cpu_op","name":"a","ts":1,"dur":1,"args":{"External id":1,"Sequence number":1}}]' >torch.json
	same "$(trace2events torch.json | cols format | grep -m1 -v null)" kineto
}

@test "a timeline that lost its process names still has its work" {
	head -n 25 "$TIMELINE" >cut.json
	same "$(trace2events -q --salvage cut.json | view devices -q | cols busy_ns comm_ns)" '593148 400000'
}

@test "an unknown type of task is counted, and a sum that differs from the file's own is said" {
	sed 's/"AI_CORE"/"AI_NEW"/' "$TIMELINE" >new.json
	exits 0 "'aclnnMm_MatMul' has the unknown type 'AI_NEW'" trace2events new.json
	has "compute for 10000 ns, but the file's Overlap Analysis says 188148" stderr
}

@test "times from the machine's start are on a clock of their own" {
	same "$(sed 's/"17000000/"/g' "$TIMELINE" | trace2events | where .clock | row clock)" stdin
	same "$(trace2events "$TIMELINE" | count .clock)" 0
}

@test "several processes in one file are said" {
	sed 's/"CANN"/"Python"/' "$TIMELINE" >merged.json
	exits 0 'several processes were merged' trace2events merged.json
}

@test "devices that the file does not number apart are said" {
	sed 's/"Overlap Analysis"/"Ascend Hardware"/; s/NPU 2/NPU/' "$TIMELINE" >two.json
	exits 0 'has 2 devices and does not number them apart' trace2events two.json
}

@test "exchanges between experts communicate, and so does a collective of no recorded type" {
	same "$(sed 's/aclnnMm_MatMul/aclnn_MoeDistributeDispatchV2/' "$TIMELINE" | trace2events | view devices | cols compute_ns)" 10000
	sed 's/Add7,Add/MoeDistributeCombineV2,N\/A/; s/MatMul91/AllGatherMatmul/; s/,HCCL,/,N\/A,/' "$TABLE" >t.csv
	same "$(trace2events t.csv | work | row class collective)" 'compute null,comm null,comm allReduce'
}

@test "the table has its steps, and counters with or without a prefix" {
	sed '1s/aic_//g; 4s/^1/2/' "$TABLE" | trace2events >events
	same "$(view steps events | row step busy_ns)" '1 210500,2 400000'
	same "$(where .flops <events | cols flops counters)" '65536 {"mac_ratio":0.893,"cube_fops":65536}'
}

@test "the output is the same on any number of threads" {
	jq -c '.[1:4] as $ops | [range(3000) | $ops[]] + .' "$TIMELINE" >long.json
	trace2events --jobs 1 long.json >one
	trace2events --jobs 3 --buffer-size 1K long.json | cmp - one
	same "$(work <one | count)" 4
}

@test "the table gives kernels with their operator, counters and measured FLOPs" {
	trace2events "$TABLE" >events 2>said
	same "$(work <events | cols ts dur class stream op flops)" "$(lines \
		'0 200500 compute 16 MatMul 65536' '210499 10000 compute 16 Add null' '299999 400000 comm null hcom_allReduce_ null')"
	same "$(where '.id == 2' <events | jq -c '[.counters, .args["Input Shapes"]]')" \
		'[{"aic_mac_ratio":0.893,"aic_cube_fops":65536},"64,32;16,32"]'
	same "$(wc -c <said)" 0
}

@test "msprof's summary is the same table under other names" {
	sed '1s/Step Id/Device_id/; 1s/Name,Type,Accelerator Core,Start Time(us),/Op Name,OP Type,Task Type,Task Start Time(us),Task /' \
		"$TABLE" >op_summary.csv
	same "$(trace2events op_summary.csv | work | row device op dur)" '1 MatMul 200500,1 Add 10000,1 hcom_allReduce_ 400000'
}

@test "a run counts once, in its fullest form, and each rank's is its own" {
	for rank in a b; do
		mkdir -p out/$rank/{ASCEND_PROFILER_OUTPUT,PROF_1/mindstudio_profiler_output}
		cp "$TIMELINE" "$TABLE" out/$rank/ASCEND_PROFILER_OUTPUT
		cp "$TIMELINE" out/$rank/PROF_1/mindstudio_profiler_output/msprof_1.json
	done
	exits 0 'msprof_1.json: skipped: out/a/ASCEND_PROFILER_OUTPUT/trace_view.json holds the same run' trace2events out
	same "$(work <stdout | count) $(grep -c skipped stderr)" '8 4'
	same "$(trace2events -q "$FIXTURES/ascend" | work | count)" 4
}

@test "each capture of msprof is a run of its own, whatever forms the others have" {
	mkdir -p PROF_{1,2,3} ASCEND_PROFILER_OUTPUT
	cp "$TIMELINE" PROF_1/msprof_20240102030405.json
	cp "$TABLE" PROF_1/op_summary_20240102030405.csv
	cp "$TABLE" PROF_2/op_summary_20240102030405.csv
	same "$(trace2events -q PROF_* | work | row src)" 0,0,0,0,1,1,1
}

@test "the slices of a table or a timeline are one source, and an earlier export is skipped" {
	mkdir PROF_1 PROF_2
	sed -n 1,2p "$TABLE" | tee PROF_1/op_summary_slice_0_20240101000000.csv >PROF_1/op_summary_slice_0_20240102030405.csv
	sed 2d "$TABLE" >PROF_1/op_summary_slice_1_20240102030406.csv
	exits 0 'slice_0_20240101000000.csv: skipped' trace2events PROF_1
	same "$(work <stdout | row src)" 0,0,0
	jq -c '.[:12]' "$TIMELINE" >PROF_2/msprof_slice_0_1.json
	jq -c '.[12:]' "$TIMELINE" >PROF_2/msprof_slice_1_1.json
	diff <(trace2events PROF_2 | work | nonempty) <(jq -c . "$TIMELINE" | trace2events | work)
	cp "$TABLE" op_summary_20240101000000.csv && cp "$TABLE" op_summary_20240102000000.csv
	same "$(trace2events -q op_summary_* | work | count)" 3
}
