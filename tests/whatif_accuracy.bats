# whatif against the simulated programs in tests/simulator, which know the true answer.

load helper

# median FIELD: of its size, over all objects.
median() {
	jq -s --arg field "$1" 'map(.[$field] | fabs) | sort | .[length / 2 | floor]'
}

@test "predictions for random programs are within 2%, where predicting no change is far off" {
	python3 "$ROOT/tests/simulator/accuracy.py" --json 21-60 >trials
	cols seed error_pct idle_error_pct change <trials
	same "$(count <trials)" 40
	same "$(median idle_error_pct <trials | jq '. > 5')" true
	same "$(median error_pct <trials | jq '. <= 2')" true
	# The median alone would pass a model that has lost one kind of dependency.
	empty "$(where '(.error_pct | fabs > 5) or (.is_inside | not)' <trials)"
}
