#!/usr/bin/env bats
# ROCm's files that hold several processes or runs, nested calls, and the older and newer tools.

load ../helper
load ../fixtures

TIMES=Start_Timestamp,End_Timestamp
CALLS=Domain,Function,Process_Id,Thread_Id,Correlation_Id,$TIMES
KERNELS=Agent_Id,Thread_Id,Dispatch_Id,Kernel_Name,Correlation_Id,$TIMES

linked() {
	trace2events . 2>.said | flowlink -q >.events
}

@test "rocpd convert's processes are told apart by Guid, each with its own agents" {
	lines Guid,Node_Id,Agent_Type,Name a,0,CPU,c a,1,GPU,gfx90a a,2,GPU,gfx90a b,0,CPU,c b,1,CPU,c b,2,GPU,gfx942 >out_agent_info.csv
	lines "Guid,$CALLS" a,HIP,hipLaunchKernel,7,7,1,10,20 b,HIP,hipModuleLaunchKernel,7,7,1,10,20 >out_regions_trace.csv
	lines "Guid,$KERNELS" 'a,Agent 2,7,1,ka,1,100,200' 'b,Agent 2,7,1,kb,1,150,250' >out_kernel_trace.csv
	lines "Guid,Kind,Operation,Agent_Id,Correlation_Id,$TIMES" 'b,HIP_EVENT,HIP_EVENT_WAIT,Agent 2,2,260,270' >out_hip_event_trace.csv
	linked
	same "$(work <.events | row name src device launch)$(cat .said)" 'ka 0 1 hipLaunchKernel,kb 1 0 hipModuleLaunchKernel'
	same "$(where '.name == "HIP_EVENT_WAIT"' <.events | cols kind src)" 'other 1'
}

@test "rocpd convert's graph launches and streamed counters belong to the set, and are no work" {
	lines "Guid,$KERNELS" 'a,1,7,1,ka,1,100,200' >out_kernel_trace.csv
	lines "Guid,Kind,Agent_Id,Correlation_Id,$TIMES,Kernel_Dispatch_Count" 'a,Graph Launch,1,1,10,50,1' >out_graph_launch_trace.csv
	lines Guid,Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value,Timestamp a,1,ka,SQ_WAVES,4,150 >out_spm_counter_collection_trace.csv
	exits 0 'spm_counter_collection_trace.csv:2: a streamed counter' trace2events out_*.csv
	same "$(where '.kind | IN("kernel", "other")' <stdout | row kind name src)" 'other Graph Launch 0,kernel ka 0'
}

@test "processes that share files are told apart by their threads, and what cannot be is said" {
	lines "$CALLS" HIP,hipLaunchKernel,7,70,1,10,20 HIP,hipModuleLaunchKernel,8,80,1,10,20 >x_hip_api_trace.csv
	lines "$KERNELS" 1,80,1,kb,1,150,250 1,70,1,ka,1,100,200 >x_kernel_trace.csv
	lines "Direction,Correlation_Id,$TIMES" HOST_TO_DEVICE,1,300,400 >x_memory_copy_trace.csv
	linked
	same "$(work <.events | row name src launch)" 'ka 0 hipLaunchKernel,kb 1 hipModuleLaunchKernel,HOST_TO_DEVICE 2 null'
	has "several processes share.*correlation ids.*HOST_TO_DEVICE.*%pid%" .said
}

@test "a dispatch that is there twice shows that runs were joined" {
	lines "$KERNELS" 1,80,1,kb,1,150,250 1,70,1,ka,1,100,200 >x_kernel_trace.csv
	linked
	has 'dispatch 1 is there twice' .said
}

@test "a file that an earlier run left under the same prefix is not linked to this run" {
	lines "$CALLS" HIP,hipLaunchKernel,7,7,1,10,20 >x_hip_api_trace.csv
	lines "$KERNELS" 1,7,1,k,1,60000000100,60000000200 >x_kernel_trace.csv
	linked
	same "$(work <.events | row src launch)" '1 null'
	has 'another run with this prefix' .said
	same "$(where .run <.events | cols src run | uniq)" '1 another run'
}

@test "the counters of another run do not go to this run's kernels" {
	lines "$KERNELS" 1,7,1,first,1,100,200 >x_kernel_trace.csv
	lines "$KERNELS,Process_Id,Counter_Name,Counter_Value" 1,7,1,second,1,60000000100,60000000200,7,SQ_WAVES,4 >x_counter_collection.csv
	linked
	same "$(work <.events | row name src counters)" 'second 0 {"SQ_WAVES":4},first 1 null'
}

@test "each counter pass is a run, which its processes share" {
	for pass in 1,FETCH_SIZE 2,FETCH_SIZE 3,WRITE_SIZE; do
		lines "$KERNELS,Process_Id,Counter_Name,Counter_Value" "1,7,1,k,1,100,200,$pass,4" "1,7,1,k,1,100,200,${pass%,*},SQ_WAVES,4" \
			>"${pass%,*}_counter_collection.csv"
	done
	lines "$KERNELS" 1,7,1,k,1,100,200 >4_kernel_trace.csv
	same "$(trace2events . | where '.kind == "source"' | cols src run | uniq)" \
		"$(lines '0 FETCH_SIZE SQ_WAVES' '1 FETCH_SIZE SQ_WAVES' '2 WRITE_SIZE SQ_WAVES' '3 null')"
}

@test "only a copy between devices is known to be direct" {
	lines "Direction,$TIMES" MEMORY_COPY_HOST_TO_DEVICE,1,2 MEMORY_COPY_DEVICE_TO_DEVICE,3,4 >x_memory_copy_trace.csv
	same "$(trace2events . | work | row direct)" null,true
}

@test "work of an HSA call inside a HIP call is the HIP call's" {
	lines "$CALLS" HIP,hipLaunchKernel,7,7,1,10,50 >x_hip_api_trace.csv
	lines "$CALLS" HSA,hsa_signal_store_screlease,7,7,2,30,40 HSA,hsa_signal_store_screlease,7,7,3,60,70 >x_hsa_api_trace.csv
	lines "$KERNELS" 1,7,1,inside,2,100,200 1,7,2,alone,3,200,300 >x_kernel_trace.csv
	linked
	same "$(work <.events | row name launch)" 'inside hipLaunchKernel,alone hsa_signal_store_screlease'
	same "$(where .action <.events | row name)" hipLaunchKernel
}

@test "a free takes the size and device of the latest allocation at its address" {
	lines "Operation,Agent_Id,Allocation_Size,Address,$TIMES" MEMORY_ALLOCATION_FREE,,0,0x10,70,80 MEMORY_ALLOCATION_FREE,,0,0x10,30,40 \
		MEMORY_ALLOCATION_ALLOCATE,1,100,0x10,10,20 MEMORY_ALLOCATION_ALLOCATE,2,7,0x10,50,60 MEMORY_ALLOCATION_FREE,,0,0x20,90,95 >a.csv
	trace2events a.csv >events
	same "$(from_first <events | row device bytes)" '1 100,1 -100,2 7,2 -7,null null'
}

@test "rocprof-sys's regions are ranges or calls, and its samples are readings" {
	rocpd_database results.db a
	database results.db <<-'END'
		DELETE FROM rocpd_region_a; DELETE FROM rocpd_sample_a; DELETE FROM rocpd_kernel_dispatch_a;
		DELETE FROM rocpd_memory_copy_a; DELETE FROM rocpd_memory_allocate_a;
		ALTER TABLE rocpd_info_pmc_a ADD agent_id;
		INSERT INTO rocpd_string_a VALUES (101, 'rocm_marker_api'), (102, 'host'), (103, 'rocm_hip_api'), (104, 'timer_sampling'),
		  (105, 'step'), (106, 'hipFree'), (107, 'device_power [0]');
		INSERT INTO rocpd_event_a SELECT id, id, 0, 0, '{}' FROM rocpd_string_a WHERE id > 100;
		INSERT INTO rocpd_region_a VALUES (4100, 1, 100, 900, 105, 101), (4100, 1, 200, 800, 105, 102),
		  (4100, 1, 300, 400, 106, 103), (4100, 1, 450, 460, 105, 104);
		INSERT INTO rocpd_info_pmc_a VALUES (9, 4100, 'device_power', 11);
		INSERT INTO rocpd_track_a VALUES (9, 4100, NULL, 107);
		INSERT INTO rocpd_sample_a VALUES (9, 500, 107);
		INSERT INTO rocpd_pmc_event_a VALUES (107, 9, 300);
	END
	trace2events results.db >events
	same "$(from_first <events | row kind name device value)" \
		'range step null null,range step null null,api hipFree null null,other step null null,sample device_power 0 300'
}

# v1_slice NAME LANE TID BEGIN_NS END_NS [ARGS]
v1_slice() {
	printf ',{"ph":"X","name":"%s","pid":%s,"tid":%s,"ts":"%s","dur":"%s","args":{"BeginNs":"%s","EndNs":"%s"%s}}\n' \
		"$1" "$2" "$3" $(($4 / 1000)) $((($5 - $4) / 1000)) $(($4 + 7000000)) $(($5 + 7000000)) "${6:+,$6}"
}

v1_results() {
	echo '{ "traceEvents":[{}'
	printf ',{"args":{"name":"%s"},"ph":"M","pid":%s,"name":"process_name"}\n' 'Markers and Ranges' 0 'CPU HIP API' 2 COPY 1 \
		GPU0 6 GPU1 7 'GPU Barriers1' 519
	cat
	echo ']}'
}

@test "rocprof v1's results.json has work, calls and ranges, linked by its arrows" {
	{
		v1_slice solve 0 9 1000 90000
		v1_slice 'add.kd' 7 0 20250 25210 '"KernelName":"add.kd"'
		v1_slice hipLaunchKernel 2 9 2000 8000
		v1_slice add 7 3 20250 25210 '"dev-id":"1","queue-id":"3"'
		v1_slice CopyHostToDevice 1 0 30000 31000 '"dev-id":"1"'
		v1_slice '<barrier packet>' 519 0 32000 33000
		echo ',{"ts":5,"ph":"s","cat":"DataFlow","id":0,"pid":2,"tid":9,"name":"dep"}'
		echo ',{"ts":20,"ph":"t","cat":"DataFlow","id":0,"pid":7,"tid":3,"name":"dep"}'
	} | v1_results >results.json
	exits 0 "HSA's record of 'add' was skipped" trace2events results.json
	same "$(flowlink -q stdout | work | cols kind name device dur launch ranges)" \
		"$(lines 'kernel add 1 4960 hipLaunchKernel ["solve"]' 'copy CopyHostToDevice 1 1000 null null')"
}

@test "rocprof v1's results.json has counters, and its results.csv is not read as well" {
	v1_slice add 6 0 1000 2000 '"KernelName":"add","obj":"0x7f","SQ_WAVES":"64","CompleteNs":"9"' | v1_results >results.json
	lines KernelName,gpu-id,BeginNs,EndNs add,0,1000,2000 >results.csv
	exits 0 'results.csv: skipped' trace2events results.json results.csv
	same "$(work <stdout | cols counters)" '{"SQ_WAVES":64}'
}
