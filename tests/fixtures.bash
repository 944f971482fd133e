# Small invented profiles, one for each vendor. The sources are in fixtures/.

FIXTURES=$(cd "$(dirname "${BASH_SOURCE[0]}")/fixtures" && pwd)

# tenstorrent_csv [OPTION]... <ROWS, flex_json [OPTION]... <ROWS, and
# xspace --protobuf|--json <DESCRIPTION: each script documents its input.
tenstorrent_csv() {
	python3 -IS "$FIXTURES/tenstorrent.py" "$@"
}

flex_json() {
	python3 -IS "$FIXTURES/flex.py" "$@"
}

xspace() {
	python3 -IS "$FIXTURES/xspace.py" "$@"
}

# perfetto [OPTION] <PACKETS and snapshot [OPTION]...: likewise.
# shellcheck disable=SC2120
perfetto() {
	python3 -IS "$FIXTURES/perfetto.py" "$@"
}

# shellcheck disable=SC2120
snapshot() {
	python3 -IS "$FIXTURES/snapshot.py" "$@"
}

# database FILE <SQL: create or change an SQLite database.
database() {
	sqlite3 -bail -cmd 'PRAGMA synchronous = OFF' "$1"
}

# nsys_export FILE <SQL: an Nsight Systems export that holds those rows.
nsys_export() {
	cat "$FIXTURES/nsys_schema.sql" - | database "$1"
}

# rocpd_database FILE [UUID]: add the tables of one process to a rocpd database.
rocpd_database() {
	sed "s/_UUID/_${2:-0000a1b2_c3d4}/g" "$FIXTURES/rocpd.sql" | database "$1"
}

# make_fixtures DIR: create every profile there. gentrace must be in PATH.
make_fixtures() {
	local dir=$1
	mkdir -p "$dir" &&
		rm -f "$dir"/{profile.sqlite,kokkos.sqlite,results.db} &&
		gentrace --rank 0 -o "$dir/rank0.json.gz" &&
		gentrace --rank 1 -o "$dir/rank1.json.gz" &&
		cp -R "$FIXTURES"/{rocprof,aiu.json,compiler.log} "$dir" &&
		tenstorrent_csv version=2.1 <"$FIXTURES/tenstorrent.rows" >"$dir/ops_perf_results.csv" &&
		nsys_export "$dir/profile.sqlite" <"$FIXTURES/nsys_profile.sql" &&
		nsys_export "$dir/kokkos.sqlite" <"$FIXTURES/nsys_kokkos.sql" &&
		rocpd_database "$dir/results.db" &&
		flex_json --skew 0,300,-200,150 <"$FIXTURES/flex.rows" >"$dir/flex.json" &&
		perfetto <"$FIXTURES/perfetto.packets" >"$dir/out_results.pftrace" &&
		snapshot >"$dir/snapshot.pickle" &&
		xspace --protobuf <"$FIXTURES/xspace_gpu.json" >"$dir/host.xplane.pb"
}

# two_decimals: round every number, so that a figure can be compared with one worked out by hand.
two_decimals() {
	jq -c 'map_values(if type == "number" then (. * 100 | round) / 100 else . end)'
}

# from_first: the events in time order, with the earliest at 0.
from_first() {
	jq -sc 'map(select(.ts)) | sort_by(.ts) | .[0].ts as $zero | .[] | .ts -= $zero'
}

# lines LINE...: the arguments, one on each line.
lines() {
	printf '%s\n' "$@"
}
