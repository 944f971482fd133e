# Ranges that a program numbered, such as "step 7", as steps.

load ../helper
load pytorch

# steps_of NAME:TS:DUR...: the numbers of the steps that such ranges give.
steps_of() {
	for range; do
		IFS=: read -r name ts dur <<<"$range"
		on 1 1 user_annotation "$name" "$ts" "$dur"
	done | wrap | trace2events >events
	same "$(count '.kind == "range"' <events)" $#
	same "$(jq -s 'last.events' events)" $#
	where .marks_step <events | row step
}

@test "numbered ranges that follow each other are steps, however they are spelt and listed" {
	same "$(steps_of 'step 0:0:9' 'step 2:20:9' 'step 1:10:9')" 0,2,1
	for label in Step_ 'iteration ' 'Iter#' train_step- 'Time step '; do
		same "$(steps_of "${label}7:10:9" "${label}8:20:9")" 7,8
	done
}

@test "a lone range, a part of a step, and numbers that start again are no steps" {
	empty "$(steps_of 'step 1:10:9')"
	empty "$(steps_of 'micro_step 1:10:9' 'micro_step 2:20:9')"
	empty "$(steps_of 'layer 1:10:9' 'layer 2:20:9')"
	empty "$(steps_of 'step 1:10:9' 'step 2:20:9' 'step 1:30:9' 'step 2:40:9')"
	empty "$(steps_of 'step 1:10:50' 'step 2:20:9')"
}

@test "micro-batches inside steps are no steps, even if their count runs on" {
	inner=('step 1:11:4' 'step 2:15:4' 'step 3:21:4' 'step 4:25:4')
	same "$(steps_of "${inner[@]}" 'iteration 8:10:10' 'iteration 9:20:10')" 8,9
	empty "$(steps_of "${inner[@]}" 'iteration 8:10:20')"
}

@test "the profiler's own markers win, also when they come last" {
	same "$(steps_of 'step 1:10:9' 'step 2:20:9' 'ProfilerStep#5:11:5')" 5
}

@test "the rule holds for another reader, and through an export" {
	printf '%s\n' 'Start (ns),End (ns),Duration (ns),Name,PID,TID,Lvl' 10,19,9,:step_1,1,1,0 20,29,9,:step_2,1,1,0 >t.csv
	trace2events t.csv >events
	same "$(where .marks_step <events | row step)" 1,2
	events2trace events | trace2events >again
	same "$(grep -o 'marks_step\|host_only' again | xargs)" 'host_only marks_step marks_step'
}
