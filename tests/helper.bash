# Loaded by every Bats file. TRACEWEIR_BUILD names the build under test.

bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=${TRACEWEIR_BUILD:-$ROOT/build}
export PATH=$BUILD/bin:$BUILD/tests:$PATH LC_ALL=C COLUMNS=100

setup() {
	set -o pipefail
	cd "$BATS_TEST_TMPDIR" || return
}

# same ACTUAL EXPECTED: fail, showing both, unless the two are equal.
same() {
	[[ $1 == "$2" ]] && return
	printf 'actual:\n%s\nexpected:\n%s\n' "$1" "$2" >&2
	return 1
}

# cols FIELD...: one line per object, holding those fields between spaces.
cols() {
	jq -r '. as $row | $ARGS.positional | map($row[.] | tostring) | join(" ")' --args "$@"
}

# total FIELD: the sum of a field over all objects; a missing one counts as 0.
total() {
	jq -n --arg field "$1" 'reduce inputs as $row (0; . + ($row[$field] // 0))'
}

# where CONDITION: the objects for which a jq condition holds.
where() {
	jq -c "select($1)"
}

# count [CONDITION]: how many objects there are, or how many meet the condition.
count() {
	jq -n "[inputs | select(${1:-true})] | length"
}

# work: only the device work of a stream.
work() {
	where '.kind | IN("kernel", "copy", "memset", "graph")'
}

# view VIEW [ARGUMENT]...: a report, as one JSON object per row.
view() {
	report "$@" --format json
}
