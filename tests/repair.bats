# Traces that are invalid JSON, cut short, past a limit, or no traces at all.

load helper

kernel() {
	printf '{"ph": "X", "cat": "kernel", "pid": 0, "tid": 7, "ts": %s, "dur": 1, %s}' "$1" "$2"
}

# trace MEMBERS [HEAD] [TAIL]: three kernels, of which the second has these members.
trace() {
	printf '{"schemaVersion": 1, %s\n"traceEvents": [\n%s,\n%s,\n%s\n]%s}\n' "${2-}" \
		"$(kernel 1 '"name": "before"')" "$(kernel 2 "$1")" "$(kernel 3 '"name": "after"')" "${3-}"
}

# Converts the same trace on many lines and on one: there is a warning, strict JSON, and no loss.
repairs() {
	trace "$@" >lines.json
	sed -e ':a' -e '/[[,]$/{N;s/\([[,]\)\n{"ph"/\1{"ph"/;ta' -e '}' lines.json >compact.json
	exits 0 'lines.json: offset [0-9]+: repaired' trace2events lines.json
	python3 -c '
import json
for line in open("stdout", encoding="utf-8"):
    json.loads(line, parse_constant=lambda word: exit(word))'
	same "$(work <stdout | row ts)" 0,1000,2000
	same "$(trace2events -q compact.json | grep '"ts"')" "$(grep '"ts"' stdout)"
}

second() {
	jq -r "select(.ts == 1000) | $1" stdout
}

@test "inf and NaN become null" {
	repairs '"name": "k", "args": {"a": inf, "b": -inf, "c": NaN, "d": -nan, "e": [Infinity, 1], "f": 2}'
	same "$(second '.args | tojson')" '{"a":null,"b":null,"c":null,"d":null,"e":[null,1],"f":2}'
}

@test "trailing commas are dropped" {
	repairs '"name": "k", "args": {"grid": [1, 2, ], "Trace iteration": 0, }, '
	same "$(second '.args | tojson')" '{"grid":[1,2],"Trace iteration":0}'
}

@test "a key with no value becomes null" {
	repairs '"name": "k", "args": {"Process Group Description": , "n": 1, "last": }'
	same "$(second '.args | tojson')" '{"Process Group Description":null,"n":1,"last":null}'
}

@test "raw backslashes are kept, even those that look like escapes" {
	repairs '"name": "torch\cuda\nn\__init__.py"'
	same "$(second .name)" 'torch\cuda\nn\__init__.py'
}

@test "a raw backslash may end the name" {
	repairs '"name": "C:\work\", "args": {"n": 1}'
	same "$(second '"\(.name) \(.args.n)"')" 'C:\work\ 1'
}

@test "raw quotes are kept, in pairs or alone" {
	for name in 'f("x")' '5" disk' 'd["a"], e{"b"} x'; do
		repairs "\"name\": \"$name\", \"args\": {\"n\": 1}"
		same "$(second .name)" "$name"
	done
}

@test "raw newlines and control bytes are kept" {
	repairs $'"name": "a\nb\tc\x01d"'
	same "$(second '.name | tojson')" '"a\nb\tc\u0001d"'
}

@test "bytes that are not UTF-8 spoil nothing around them" {
	repairs $'"name": "ab\xff\xc3cd"'
	second .name | has '^ab.+cd$' -
}

@test "faults in the metadata before and after the events cost no metadata" {
	repairs '"name": "k"' '"deviceProperties": [{"id": 0, "name": "A "big" GPU", "clock": inf, },],' \
		', "traceName": "C:\traces\x.json", "INFO": ["said "hi" twice"], "distributedInfo": {"backend": , "rank": 3, }'
	same "$(view devices stdout | row rank name)" '3 A "big" GPU'
}

@test "a repeated fault is counted and printed once" {
	echo "[$(for ts in 1 2 3 4 5 6; do kernel $ts '"name": "k", "args": {"x": inf}' && echo ,; done){}]" >in.json
	exits 0 repaired trace2events in.json
	same "$(grep -c 'inf or NaN' stderr)" 1
	has 'first of 6' stderr
}

@test "valid JSON that looks like a fault is left alone" {
	trace '"name": "a\", \"b\": inf, }] \\"' >in.json
	empty "$(trace2events in.json 2>&1 >stdout)"
	same "$(second .name)" $'a", "b": inf, }] \\'
}

@test "a trace cut anywhere fails with a place, names --salvage and writes no end" {
	trace '"name": "k", "args": {"a": [1, 2]}' >whole.json
	for ((size = 60; size < $(wc -c <whole.json) - 1; size += 23)); do
		head -c $size whole.json >cut.json
		exits 1 'cut.json:.*[0-9]+.*--salvage' trace2events cut.json
		lacks '"kind":"end"' stdout
	done
}

@test "--salvage keeps every whole event, and reports say that they are partial" {
	trace '"name": "middle"' | sed 's/ter".*//; $d' >cut.json
	exits 0 partial trace2events --salvage cut.json
	same "$(work <stdout | row name)" before,middle
	mergedevices stdout | flowlink -q | utilization >partial.events
	report partial.events 2>&1 | has 'partial' -
	exits 0 partial view kernels partial.events
}

@test "--salvage does not mark a whole trace as partial" {
	trace '"name": "k"' | trace2events --salvage >out
	same "$(work <out | count)" 3
	lacks partial out
}

@test "--salvage keeps what a cut gzip file holds" {
	gentrace --steps 2 -o whole.gz
	head -c "$(($(wc -c <whole.gz) / 2))" whole.gz >cut.gz
	exits 1 --salvage trace2events cut.gz
	gzip -dc cut.gz >cut.json 2>/dev/null || true
	kept=$(trace2events -q --salvage cut.gz | count '.kind == "kernel"')
	begun=$(grep -c '"cat": "kernel"' cut.json)
	((begun > 50 && (kept == begun || kept == begun - 1)))
}

@test "an event beyond repair never costs its neighbours" {
	trace '"name": "k", "args": {"a": @@@ ]' >in.json
	same "$(trace2events -q --salvage in.json | work | row name)" before,after
	trace '"name": "broke off' >in.json
	same "$(trace2events -q --salvage in.json | work | row name)" before,after
}

@test "an event with no usable time is skipped, with a warning" {
	trace '"name": "k"' | sed 's/"ts": 2/"ts": "soon"/' >in.json
	exits 0 'skipped' trace2events in.json
	same "$(work <stdout | row name)" before,after
}

@test "nesting is read to 200 levels and refused at 300" {
	nested() { trace "\"name\": \"k\", \"args\": {\"a\": $(printf "%$1s" | tr ' ' '[')$(printf "%$1s" | tr ' ' ']')}"; }
	same "$(nested 200 | trace2events | grep -c '"kind":"kernel"')" 3
	nested 300 >deep.json
	exits 1 'limit.*256' trace2events deep.json
}

@test "an event is read at 8 MiB, and an endless one refused under a memory cap" {
	trace '"name": "@"' | python3 -c 'print(open(0).read().replace("@", "x" * (8 << 20)))' >big.json
	(($(trace2events big.json | wc -c) > 8 << 20))
	[ -n "${TRACEWEIR_SANITIZED-}" ] || ulimit -v 400000
	exits 1 '16 MiB' trace2events --jobs 1 < <(printf '{"traceEvents":[{"name":"' && tr '\0' x </dev/zero)
}

@test "what is no trace is named for what it is" {
	while read -r file pattern bytes; do
		printf %b "$bytes" >"$file"
		exits 1 "$file: .*$pattern" trace2events "$file"
	done <<-'END'
		blank empty \n\n
		a.zst zstd.data.is.cut \x28\xb5\x2f\xfd\x00\x00
		a.xz xz.-dc \xfd7zXZ\x00\x00
		a.zip unzip PK\x03\x04\x00\x00
		a.nsys-rep nsys.export \x01\x02\x03
		pointer git.lfs version https://git-lfs.github.com/spec/v1\n
		stats.csv summary Time (%),Total Time (ns),Instances,Name\n100,5,1,k\n
		stream already {"kind":"begin","version":1}\n
		prose formats Dear reader,\n
		settings.json (traceEvents|no.trace) {"colour": "red"}
	END
}

@test "a database of something else is named as one" {
	sqlite3 other.db 'create table pets(name)'
	exits 1 'other.db: .*SQLite' trace2events other.db
}
