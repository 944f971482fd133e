# A stream that a release saved must give the same reports in every release. Never edit the files in
# compat/ to make this pass. Only the saved columns are compared, so a release may add others.

load helper

# gives_saved_reports STREAM [RELEASE]
gives_saved_reports() {
	local saved
	for saved in "$ROOT/tests/compat/${2-}"/*.json; do
		[ "$(basename "$saved" .json)" != "${SKIP-}" ] || continue
		view "$(basename "$saved" .json)" "$1" | jq -c --slurpfile saved "$saved" '
			. as $row | $saved[0] | with_entries(.key as $column
				| .value = if $row | has($column) then $row[$column] else "no such column" end)
			| map_values(if type == "number" then . * 1000 | round / 1000 else . end)' | diff "$saved" -
	done
}

@test "a version 1 stream from trace2events gives the saved reports" {
	mergedevices "$ROOT/tests/compat/v1.events" | flowlink | utilization -o analysed.events
	gives_saved_reports analysed.events
}

@test "a version 1 stream that the filters have been through gives them too" {
	SKIP='comm' gives_saved_reports "$ROOT/tests/compat/v1.analysed.events"
	# The waits of collectives are written by mergedevices, which is their migration.
	mergedevices "$ROOT/tests/compat/v1.analysed.events" -o merged.events
	gives_saved_reports merged.events
}

@test "streams of release 1.1 give the saved steps, modules, gaps, path and memory" {
	mergedevices "$ROOT/tests/compat/1.1/read.events" | flowlink | critpath | utilization -q -o analysed.events
	# Measured anew, the gaps also hold the first step's time before its work.
	SKIP=gaps gives_saved_reports analysed.events 1.1
	same "$(view gaps analysed.events | total self_ns)" \
		"$(($(total self_ns <"$ROOT/tests/compat/1.1/gaps.json") + $(view devices analysed.events | total lead_ns)))"
	gives_saved_reports "$ROOT/tests/compat/1.1/analysed.events" 1.1
}

@test "streams of release 1.2 give the saved steps, gaps, ranks, plan and prediction" {
	mergedevices "$ROOT/tests/compat/1.2/read.events" | flowlink | utilization -o analysed.events
	gives_saved_reports analysed.events 1.2
	gives_saved_reports "$ROOT/tests/compat/1.2/reduced.events" 1.2
	same "$(view prediction -q "$ROOT/tests/compat/1.2/predicted.events" | row what recorded_ns predicted_ns)" \
		"step 5950000 3050000,run 11900000 6100000"
}
