# For the tests of waits, critpath and whatif. Times are in microseconds, in and out.

# trace: as `events`, in microseconds, and linked.
trace() {
	awk 'NF { if ($2 != "-") { $2 *= 1000; $3 *= 1000 } print }' | events | mergedevices -q | flowlink -q
}

# spans NAME...: the start and end of the events of these names.
spans() {
	jq -r 'select(.ts and (.name | IN($ARGS.positional[]))) | "\(.ts / 1000)-\((.ts + .dur) / 1000)"' \
		--args "$@" | paste -sd' ' -
}

# predicted CHANGE...: the run's predicted length, and its range.
predicted() {
	whatif -q "$@" | where '.kind == "prediction" and .what == "run"' |
		jq -r '[.predicted_ns, .low_ns, .high_ns] | map(. / 1000 | round) | join(" ")'
}
