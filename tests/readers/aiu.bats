#!/usr/bin/env bats
# IBM AIU traces in the Flex and torch dialects, and PT active.

load ../helper
load ../fixtures

LOG=$FIXTURES/compiler.log

# flex [OPTION]... <ROWS: the events. Warnings go to the file `said`.
flex() {
	flex_json "$@" | trace2events 2>said
}

all_reduce() {
	flex --skew 0,300,-200,150 <"$FIXTURES/flex.rows"
}

# torch [FILTER]: the events of a prefill and two decode jobs, with a jq filter applied to each.
torch() {
	jq -c ".traceEvents |= map(${1:-.})" "$FIXTURES/aiu.json" | trace2events
}

# phases ARGUMENT... <EVENTS: each job's phase and PT active. Warnings go to the file `said`.
phases() {
	utilization "$@" 2>said | where '.kind == "job"' | two_decimals | cols phase pt_active_pct | xargs
}

autopilot_log() {
	lines '[DeepRT] ===== DSM-AutoPilot BEGIN =====' "$(<"$LOG")" >autopilot.log
}

# Under autopilot a job is a few fused kernels, whose names are in no table.
FUSED='if .cat == "kernel" then .name = "fused" else . end'

@test "of Flex's four phases only Exec is a kernel, and DMA is a copy" {
	flex >events <<-END
		'in DmaI' at=0,10,10,10,10 Bytes=64
		'add Cmpt Prep' at=10,10,30,70,70
		'add Cmpt Exec' at=10,10,30,70,70
		'out DmaO' at=70,70,70,70,75
		'Execute graph' at=1,90
		WaitForCompletionAndReturnStatus at=20,80
	END
	same "$(from_first <events | where '.kind != "sample"' | cols kind ts dur bytes)" "$(lines 'copy 0 10000 64' \
		'op 1000 89000 null' 'other 10000 20000 null' 'fence 20000 60000 null' 'kernel 30000 40000 null' \
		'copy 70000 5000 null')"
	same "$(view kernels events | cols name)" add
}

@test "the clock is estimated from the data; --soc-mhz overrides it, and the end stays put" {
	flex_json --mhz 800 >flex.json <<<"'a Cmpt Exec' at=0,0,100,300,300"
	same "$(trace2events flex.json 2>said | work | cols ts dur)" '0 200000'
	grep '800.0 MHz, estimated' said
	same "$(trace2events --soc-mhz 1000 flex.json 2>said | work | cols ts dur)" '40000 160000'
	grep 'the data suggests 800.0' said
}

@test "counters wrap inside an event, before it, and unseen during a long one" {
	flex --mhz 1000 --counter $((2 ** 32 - 1000000)) >events <<-END
		'before Cmpt Exec' at=0,0,100,300,300
		'in_exec Cmpt Exec' at=50,50,900,1100,1100
		'in_prep Cmpt Exec' at=800,800,1200,1500,1500
		'late Cmpt Exec' at=9000000,9000000,9000100,9000600,9000600
		'long Cmpt Exec' at=10000000,10000000,10000000,15000000,15000000
	END
	same "$(jq -r 'select(.class) | "\(.dur) \(.args.TS3 - 4293967296)"' events)" "$(lines '200000 100000' \
		'200000 900000' '300000 1200000' '500000 9000100000' '5000000000 10000000000')"
}

@test "power comes from the charge between readings, and an implausible value is kept and reported" {
	lines "'a Cmpt Exec' at=0,0,0,100,100" "'b Cmpt Exec' at=0,0,2000000,2000100,2000100" \
		"'charge_wraps Cmpt Exec' at=0,0,2100000,2200000,2200000" >rows
	same "$(flex --watts 48 <rows | where '.name == "Power"' | cols value dur)" \
		"$(lines '48 2000000000' '48 199900000')"
	same "$(flex --watts 6000 <<<"'a Cmpt Exec' at=0,0,0,10,10
		'b Cmpt Exec' at=0,0,10,30,30" | where '.name == "Power"' | cols value implausible)" '6000 true'
	grep '6000 W is implausible' said
}

@test "a Prep nested in another does not close it" {
	lines "'a Cmpt Prep' at=0,0,100,100,100" "'b Cmpt Prep' at=20,20,50,50,50" | flex >events
	same "$(where '.name == "ConcurrentPreps"' <events | cols ts value | xargs)" '0 1 20000 2 50000 1 100000 0'
}

@test "a half without its partner is reported, and the rest stays" {
	lines "'a Cmpt Exec' at=0,0,0,10,10" "'b Cmpt Exec' at=0,0,20,25,25" "'c Cmpt Exec' at=0,0,30,31,31" |
		flex_json | jq -c 'del(.[0], .[5])' | trace2events >events 2>said
	same "$(work <events | cols name dur)" 'b 5000'
	grep "'a Cmpt Exec' ends and never began" said
	grep "'c Cmpt Exec' begins and never ends" said
}

@test "the ranks of one file are sources, and the DMA of a collective is communication" {
	same "$(all_reduce | view devices | cols rank compute_ns comm_ns memory_ns)" "$(lines '0 400000 400000 40000' \
		'1 450000 350000 40000' '2 460000 340000 40000' '3 470000 330000 40000')"
}

@test "alignment recovers each rank's skew, and then every arrow points forward" {
	all_reduce | mergedevices --align collectives >events
	same "$(where '.kind == "source"' <events | cols offset_ns residual_ns | xargs)" '0 0 -300000 0 200000 0 -150000 0'
	# Three steps of the chain take 60 us, and the three copies of the result 100 us.
	same "$(jq -s 'map(select(.kind == "flow")) | group_by(.flow)[] | map({(.phase): .ts}) | add | .end - .start' events | xargs)" \
		'59999 59999 59999 99999 99999 99999'
}

@test "a job's kernels share its launch and its schedule wait" {
	torch | flowlink >events
	same "$(work <events | cols corr launch fence_dur | uniq -c | xargs)" \
		'3 1 aiuLaunchControlBlocks 5120000 3 2 aiuLaunchControlBlocks 250000 3 3 aiuLaunchControlBlocks 350000'
	same "$(view fences events | cols name cause count)" 'aiuScheduleWait runtime 3'
}

@test "a kernel that outlasts its wait is reported, and keeps its launch" {
	torch 'if .dur == 350 then .dur = 200 else . end' | flowlink >events 2>said
	same "$(work <events | count .launch)" 9
	grep -E 'wait|fence' said
}

@test "an index goes back into its name, a path gives its folder, and the allocator is not work" {
	jq -c '.traceEvents = [.traceEvents[2] | (.name = "addmm_[N]_MatMul" | .args.fn_idx = 12),
		(.name = "/cache/inductor-spyre/sdsc_mm_0/bundle.mlir"), (.name = "/cache/inductor-spyre/sdsc_cu"),
		(.cat = "gpu_memset" | .name = "Memset (Device)" | .tid = 400 | .args.correlation = 0)]' \
		"$FIXTURES/aiu.json" | trace2events >events
	same "$(where .ts <events | cols kind name)" \
		"$(lines 'kernel addmm_12_MatMul' 'kernel sdsc_mm_0' 'kernel sdsc_cu' 'alloc Memset (Device)')"
}

@test "autopilot off: PT active for each kernel, category and phase" {
	# At 1100 MHz the ideal times are 1000 and 2000 us for prefill, and 20 and 30 us for decode.
	torch | utilization --compiler-log "$LOG" >events
	same "$(work <events | two_decimals | cols pt_active_pct | xargs)" '0 50 71.43 0 25 30 0 20 16.67'
	same "$(view jobs events | two_decimals | cols phase jobs ideal_ns busy_ns wait_ns pt_active_pct pt_active_wait_pct)" \
		"$(lines 'prefill 1 3000000 5000000 5120000 60 58.59' 'decode 2 100000 500000 600000 20 16.67')"
	same "$(view kernels --by category events | two_decimals | cols name total_ns pt_active_pct)" \
		"$(lines 'Bmm_fp16 5260000 58.94' 'LayerNorm 240000 0')"
}

@test "autopilot on: the table's total is shared among the job's kernels" {
	autopilot_log
	torch "$FUSED" >events
	same "$(phases --compiler-log autopilot.log <events)" 'prefill 60 decode 25 decode 16.67'
	same "$(utilization --compiler-log autopilot.log events | work | total ideal_ns | jq round)" 3100000
}

@test "tables are matched to jobs at very high and very low utilization" {
	autopilot_log
	torch "$FUSED" >events
	same "$(phases --compiler-log autopilot.log --core-mhz 687.5 <events)" 'prefill 96 decode 40 decode 26.67'
	# Now even the prefill table would fit into the decode jobs.
	same "$(phases --compiler-log autopilot.log --core-mhz 22000 <events)" 'prefill 3 decode 1.25 decode 0.83'
}

@test "a doubtful match is reported, and --phase settles it for all jobs or for one" {
	torch 'select(.args.correlation == 1)' >events
	same "$(phases --compiler-log "$LOG" <events)" 'prefill 60'
	grep -e 'doubtful.*--phase' said
	same "$(phases --compiler-log "$LOG" --phase decode <events)" 'decode 1'
	empty "$(<said)"
	same "$(torch | phases --compiler-log "$LOG" --phase decode --phase 1=prefill)" 'prefill 60 decode 25 decode 16.67'
	run -2 utilization --compiler-log "$LOG" --phase warmup events
	run -2 utilization --phase decode events
}

@test "logs are taken in rank order, and may have tabs and CRLF" {
	sed $'s/   */\t/; s/1100000/550000/; s/$/\r/' "$LOG" >rank1.log
	for rank in 1 0; do
		jq -c ".distributedInfo.rank = $rank" "$FIXTURES/aiu.json" | trace2events
	done >events
	same "$(phases --compiler-log "$LOG" --compiler-log rank1.log <events)" \
		'prefill 50 decode 25 decode 16.67 prefill 60 decode 25 decode 16.67'
}

@test "an inductor cache is matched by folder, or by a cut name that fits only one" {
	for kernel in sdsc_mm_aa:220000 sdsc_mm_bb:110000; do
		mkdir -p "cache/inductor-spyre/${kernel%:*}/perf"
		echo "[{\"sdsc_name\":\"TOTAL\",\"op_category\":\"ALL\",\"ideal_cycles\":${kernel#*:}},
			{\"sdsc_name\":\"mm\",\"op_category\":\"Bmm\",\"ideal_cycles\":7}]" \
			>"cache/inductor-spyre/${kernel%:*}/perf/ideal_cycles.json"
	done
	jq -c '.traceEvents = [.traceEvents[3] |
		.name = "/c/inductor-spyre/" + ("sdsc_mm_aa/bundle.mlir", "sdsc_mm_b", "sdsc_mm_")]' "$FIXTURES/aiu.json" |
		trace2events | utilization --compiler-log cache >events 2>said
	same "$(work <events | two_decimals | cols pt_active_pct | xargs)" '10 5 null'
	grep "'sdsc_mm_' is in no table" said
}

@test "a kernel of no length, or in no table, has no PT active; one above 100 is not clipped" {
	torch 'select(.args.correlation == 2) | if .name == "addmm_1" then .dur = 0
		elif .name == "addmm_2" then .dur = 20 elif .name == "layer_norm" then .name = "novel" else . end' |
		utilization --compiler-log "$LOG" --phase decode >events 2>said
	same "$(work <events | two_decimals | cols category pt_active_pct | xargs)" 'other null Bmm_fp16 null Bmm_fp16 150'
	grep "'addmm_1' has zero length" said
	grep "'addmm_2' is 150%" said
}

@test "a missing log, or one without a finished table, is an error" {
	torch >events
	grep -v 'Summary End' "$LOG" >unfinished.log
	: >empty.log
	mkdir cache
	for log in unfinished.log empty.log cache; do
		run -1 utilization --compiler-log $log events
		[[ $output == *"$log: it has no table"* ]]
	done
	run -1 utilization --compiler-log absent.log events
	[[ $output == *absent.log* ]]
}

@test "a bad row of a table is skipped with its line number, and an empty table matches nothing" {
	lines '~~~~ Ideal/Total Cycles ~~~~' 'addmm_1-opCatBmm many' '====== Perf Summary End ======' >odd.log
	same "$(torch | phases --compiler-log odd.log)" 'unknown 0 unknown 0 unknown 0'
	grep 'odd.log:2:' said
}

@test "a copy to the host is held back by slower kernels" {
	call() { echo "{\"ph\":\"X\",\"cat\":\"privateuse1_runtime\",\"name\":\"$1\",\"pid\":7,\"tid\":7,\"ts\":$2,\"dur\":1,\"args\":{\"correlation\":$3}},"; }
	kernel() { echo "{\"ph\":\"X\",\"cat\":\"kernel\",\"name\":\"$1\",\"pid\":0,\"tid\":1,\"ts\":$2,\"dur\":1000,\"args\":{\"correlation\":$3}}"; }
	echo "[$(call aiuLaunchControlBlocks 10 1 && call aiuLaunchDMOControlBlocks 2000 2 && call aiuLaunchControlBlocks 22000 3)
		$(kernel first 15 1), $(kernel second 22005 3)]" | trace2events | flowlink -q >events
	# The first kernel ends 9 ms later, of which the host had 1 ms to spare.
	same "$(whatif -q --work name:first=10 events | where '.name == "second"' | jq '.ts / 1e6 | round')" 30
}
