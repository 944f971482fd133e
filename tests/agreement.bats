# The tools agree with each other, on the simulator's random programs. SEEDS="4 5 6" tries others.

# shellcheck disable=SC2317 # for_each_program calls each check
load helper

# Between them: a spin, polls, a loader's thread, a backward thread, several ranks and a pipeline.
read -ra SEEDS <<<"${SEEDS:-7 35 81 89}"

# for_each_program CHECK: runs it with a program's stream in run.events.
for_each_program() {
	for seed in "${SEEDS[@]}"; do
		echo "seed $seed"
		python3 "$ROOT/tests/simulator/accuracy.py" --keep . "$seed" >/dev/null
		mv "$seed.events" run.events
		"$1"
	done
}

# of WHAT FIELD: a figure of the prediction on standard input.
of() {
	where ".kind == \"prediction\" and .what == \"$1\"" | cols "$2"
}

median_step() {
	view steps | jq -s 'map(select(.partial | not).wall_ns) | sort |
		(.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2 | round'
}

path_by_cause() {
	critpath -q "$1" | where '.kind == "path"' |
		jq -sc 'group_by(.cause) | map({(.[0].cause): map(.critical_ns) | add}) | add'
}

@test "the path, the replay and the steps give one length, and no change moves nothing" {
	check() {
		whatif -q run.events >same.events
		same "$(critpath -q run.events | view path | total critical_ns)" "$(of run recorded_ns <same.events)"
		same "$(median_step <run.events)" "$(of step recorded_ns <same.events)"
		empty "$(where '.kind == "prediction" and [.predicted_ns, .low_ns, .high_ns] != [.recorded_ns, .recorded_ns, .recorded_ns]' <same.events)"
		diff <(timed <run.events | cols ts dur name | sort | nonempty) <(timed <same.events | cols ts dur name | sort)
	}
	for_each_program check
}

@test "the views find in a predicted stream what whatif says of it" {
	check() {
		for change in --work=name:gemm=0.3 --host=aten::=2 --graph=forward --fuse=name:norm\|elementwise; do
			whatif -q "$change" run.events >changed.events
			same "$(utilization -q changed.events | median_step)" "$(of step predicted_ns <changed.events)"
			same "$(critpath -q changed.events | view path | total critical_ns)" "$(of run predicted_ns <changed.events)"
			empty "$(where '.kind == "prediction" and (.low_ns > .predicted_ns or .high_ns < .predicted_ns)' <changed.events)"
		done
	}
	for_each_program check
}

@test "hostopfilter changes neither the path by cause nor a prediction" {
	check() {
		hostopfilter -q run.events >thin.events
		same "$(path_by_cause thin.events)" "$(path_by_cause run.events)"
		for change in --work=name:.=0.5 --host=^decode$=0 --graph=^forward$ --no-wait=Synchronize; do
			same "$(whatif -q "$change" thin.events | where '.kind == "prediction"')" \
				"$(whatif -q "$change" run.events | where '.kind == "prediction"')"
		done
	}
	for_each_program check
}

@test "faster work never loses, and gains no more than its time on the path" {
	check() {
		local recorded faster on_path
		recorded=$(whatif -q run.events | of run recorded_ns)
		faster=$(whatif -q --work name:gemm=0.5 run.events | of run predicted_ns)
		on_path=$(critpath -q run.events | where '.kind == "kernel" and (.name | test("gemm"))' | total critical_ns)
		echo "$recorded $faster $on_path"
		# A few nanoseconds of rounding for each kernel.
		same "$((faster <= recorded)) $((recorded - faster <= on_path / 2 + 1000))" '1 1'
	}
	for_each_program check
}

@test "a step keeps its length when it is selected" {
	check() {
		same "$(eventselect -q --step 3 run.events | view steps | row wall_ns)" \
			"$(view steps run.events | where '.step == 3' | row wall_ns)"
	}
	for_each_program check
}
