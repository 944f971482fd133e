#!/usr/bin/env bats
# Steps and operators in XLA's profiles, from the protobuf and from its JSON alike.

load ../helper
load ../fixtures

# both CONDITION FIELD... <PLANES: those fields of those events, which the two formats must agree on.
both() {
	echo "{\"hostnames\":[\"h\"],\"planes\":[$(cat)]}" >profile
	for format in protobuf json; do
		xspace "--$format" <profile | trace2events | where "$1" | jq -sc 'sort_by(.device, .ts)[]' | row "${@:2}" >"$format"
	done
	cmp protobuf json && cat json
}

TPU_OPS='{"id": 3, "name": "XLA Ops", "events": [["a", 100, 10], ["b", 200, 10], ["c", 300, 10]]}'
TPU_MODULES='{"id": 2, "name": "XLA Modules", "events": [
	["f", 100, 50, {"run_id": 71}], ["g", 200, 50, {"run_id": 9}], ["f", 300, 50, {"run_id": 73}]]}'

@test "only a framework's operators and frames are op events, and a step is marked" {
	both .ts name kind marks_step step >out <<-'END'
		{"name": "/host:CPU", "lines": [{"id": 1, "name": "python", "events": [
		  ["train", 1, 90, {"step_num": 12}], ["$m.py:1 f", 2, 80], ["ExecutorState::Process", 3, 70],
		  ["dense/MatMul:MatMul", 4, 9], ["Cast", 20, 9, {"is_eager": 0}], ["dot.1", 30, 9, {"hlo_op": "dot.1"}],
		  ["EagerExecute: Cast", 40, 9], ["MemoryAllocation", 50, 0]]}]}
	END
	same "$(tr , '\n' <out)" "$(lines 'train range true 12' "\$m.py:1 f op null null" 'ExecutorState::Process range null null' \
		'dense/MatMul:MatMul op null null' 'Cast op null null' 'dot.1 op null null' 'EagerExecute: Cast range null null' \
		'MemoryAllocation mark null null')"
}

@test "GPU work has the number of its group's step, and names its operator" {
	both .class step op >out <<-'END'
		{"name": "/device:GPU:0", "lines": [{"id": 7, "name": "Stream #7", "events": [
		  ["k", 10, 1, {"group_id": 0, "annotation": "dense/MatMul:MatMul#shape=(2)#"}], ["k", 20, 1, {"group_id": 1, "hlo_op": "dot.1"}],
		  ["k", 30, 1, {"group_id": 2}], ["k", 40, 1]]}]},
		{"name": "/host:CPU", "lines": [{"id": 1, "name": "python", "events": [
		  ["train", 1, 5, {"group_id": 0, "step_num": 500}], ["train", 7, 5, {"group_id": 1, "step_name": "train 501"}]]}]}
	END
	same "$(cat out)" '500 MatMul,501 dot.1,2 null,null null'
}

@test "a call that is named after its kernel launches one" {
	both .corr kind action >out <<-'END'
		{"name": "/host:CPU", "lines": [{"id": 1, "name": "python", "events": [
		  ["SynchronizeGrid", 1, 5, {"correlation_id": 1, "kernel_details": "regs:1"}],
		  ["cuStreamSynchronize", 7, 5, {"correlation_id": 2}]]}]}
	END
	same "$(cat out)" 'api kernel,fence null'
}

@test "a TPU op has the step that the step line shows" {
	echo "{\"name\": \"/device:TPU:0\", \"lines\": [$TPU_MODULES, $TPU_OPS,
		{\"id\": 1, \"name\": \"Steps\", \"events\": [[\"4\", 90, 170], [\"5\", 290, 70]]}]}" | both .class step >out
	same "$(cat out)" 4,4,5
}

@test "with no step line each run of a module is a step, with one number on all chips" {
	echo "{\"name\": \"/device:TPU:0\", \"lines\": [$TPU_MODULES, $TPU_OPS]},
		{\"name\": \"/device:TPU:1\", \"lines\": [${TPU_MODULES/100, 50/150, 0}, $TPU_OPS]}" | both .class step >out
	same "$(cat out)" 1,2,3,null,2,3
}

@test "runs of a module at one time are one step, also where each chip has ids of its own" {
	echo "{\"name\": \"/device:TPU:0\", \"lines\": [$TPU_MODULES, $TPU_OPS]},
		{\"name\": \"/device:TPU:1\", \"lines\": [${TPU_MODULES//: 7/: 6}, $TPU_OPS]}" | both .class step >out
	same "$(cat out)" 1,2,3,1,2,3
}

@test "the host's steps are left to flowlink, and no module is taken for one" {
	echo "{\"name\": \"/device:TPU:0\", \"lines\": [$TPU_MODULES, $TPU_OPS]}, {\"name\": \"/host:CPU\", \"lines\": [
		{\"id\": 1, \"name\": \"python\", \"events\": [[\"train\", 1, 5, {\"step_num\": 3}]]}]}" | both .class step >out
	same "$(cat out)" null,null,null
}

@test "a sample shorter than a nanosecond has no length, and does not last until the next" {
	both '.kind == "sample"' dur >out <<-'END'
		{"name": "/device:TPU:0", "lines": [{"id": 1, "name": "_counters_", "events": [
		  ["MXU", 1, 1, {"% util": 0.5}], ["MXU", 2, 0.0001, {"% util": 80.5}], ["MXU", 3, 0, {"% util": 1.5}]]}]}
	END
	same "$(cat out)" 1000,0,null
}

# launches FROM: four calls of 8 that follow each other from that time on.
launches() {
	jq -cn --argjson from "$1" '[range(4) | ["hipLaunchKernel", $from + 20 * ., 8, {correlation_id: ($from + .)}]]'
}

@test "calls join the thread whose scopes they fill, and stay apart from one that merely waits" {
	both '.kind == "api"' tid >out <<-END
		{"name": "/host:CPU", "lines": [
		  {"id": 5, "name": "Host Threads/5", "events": $(launches 101)},
		  {"id": 6, "name": "Host Threads/6", "events": $(launches 501)},
		  {"id": 70, "name": "python", "events": [["wait", 1, 900]]},
		  {"id": 80, "name": "execute", "events": [["a", 100, 10], ["b", 120, 10], ["c", 140, 10], ["d", 160, 10]]}]}
	END
	same "$(cat out)" 80,80,80,80,6,6,6,6
}

@test "JAX's scopes give the pass, on a GPU and on a TPU" {
	both '.kind == "kernel"' name pass >out <<-'END'
		{"name": "/device:GPU:0", "lines": [{"id": 1, "name": "Stream #1", "events": [
		  ["a", 10, 5, {"name": "jit(f)/jvp(mlp)/transpose"}], ["b", 20, 5, {"name": "jit(f)/transpose(jvp(mlp))/dot"}],
		  ["c", 30, 5, {"name": "jit(f)/transpose"}]]}]}
	END
	same "$(cat out)" 'a forward,b backward,c null'
	both '.kind == "kernel"' pass >out <<-'END'
		{"name": "/device:TPU:0", "lines": [{"id": 3, "name": "XLA Ops", "events": [
		  ["d", 10, 5, {"tf_op": "jit(f)/transpose(jvp(mlp))/dot:"}]]}]}
	END
	same "$(cat out)" backward
}

@test "a TPU does no work while it waits for the host, and a megacore fusion is its parts" {
	ops=$(jq -cn '["infeed", "outfeed", "host recv-done", "megacore fusion", "loop fusion", "recv-done"] |
		to_entries | map([.value, 10 + 10 * .key, 5, {hlo_category: .value}])')
	both .class name class >out <<<"{\"name\": \"/device:TPU:0\", \"lines\": [{\"id\": 3, \"name\": \"XLA Ops\", \"events\": $ops}]}"
	same "$(cat out)" 'loop fusion compute,recv-done comm'
}

@test "on a CPU, the tasks that an instruction gives to the pool are operators of its name" {
	sed 's/@/ThreadpoolListener::/g' <<-'END' | xspace --protobuf | trace2events >events
		{"hostnames": ["h"], "planes": [{"name": "/host:CPU", "lines": [
		  {"id": 1, "name": "executor", "events": [
		    ["dot.1", 10, 5, {"hlo_op": "dot.1"}], ["@Record", 11, 0, {"_p": 1}], ["@Record", 20, 0, {"_p": 2}]]},
		  {"id": 2, "name": "pool", "events": [
		    ["@StartRegion", 30, 0, {"_c": 1}], ["@Record", 31, 0, {"_p": 3}], ["@StopRegion", 50, 0],
		    ["@StartRegion", 60, 0, {"_c": 2}], ["@StopRegion", 70, 0],
		    ["@StartRegion", 80, 0, {"_c": 3}], ["@StopRegion", 110, 0]]}]}]}
	END
	same "$(where '.kind == "op"' <events | jq -s '.[0].dur as $unit | .[] | .dur *= 5 / $unit' | row name tid dur)" \
		'dot.1 1 5,dot.1 2 20,dot.1 2 30'
	same "$(count .host_only <events)" 1
}
