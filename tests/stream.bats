# The event stream, as every tool reads it.

load helper

sample() {
	events <<-'END'
		source - - - path=a.json rank=3 origin="1000"
		device - - TestGPU device=0
		op 0 50 aten::mm
		api 10 5 launch corr=1
		kernel 100 40 gemm corr=1 args={"ts":7,"name":"decoy"}
		kernel 200 10 relu
	END
}

figures() {
	mergedevices -q "$@" | flowlink -q | utilization >linked.events
	view devices linked.events | row rank name span_ns busy_ns
	view kernels --by op linked.events | row total_ns
	work <linked.events | row name op ts
}

SAMPLE_FIGURES=$'3 TestGPU 110 50\n40,10\ngemm aten::mm 100,relu null 200'

@test "each filter adds its name to begin, and end counts the events" {
	sample | mergedevices | flowlink -q | utilization | hostopfilter | eventselect >out
	same "$(head -1 out | row kind version applied)" 'begin 1 ["mergedevices","flowlink","utilization","hostopfilter","eventselect"]'
	same "$(tail -1 out | row kind events)" "end 2"
}

@test "a plain stream gives its figures" {
	same "$(sample | figures)" "$SAMPLE_FIGURES"
}

@test "keys sorted by jq -S give the same figures" {
	same "$(sample | jq -cS . | figures)" "$SAMPLE_FIGURES"
}

@test "lines rewritten by Python, with spaces, floats and reversed keys, give the same figures" {
	sample | python3 -c '
import json, sys
for line in sys.stdin:
    event = {key: float(value) if key == "dur" else value for key, value in json.loads(line).items()}
    print(json.dumps(dict(reversed(event.items()))))' >rewritten
	same "$(figures rewritten)" "$SAMPLE_FIGURES"
}

@test "a name is the same name however it is escaped" {
	events <<<$'kernel 0 1 caf\\u00e9\nkernel 5 2 café' >in.events
	same "$(view kernels in.events | row name count total_ns)" "café 2 3"
}

@test "gzip, in one member or several, is read from a file or a pipe" {
	sample | gzip >one.gz
	(sample | sed -n 1,3p | gzip && sample | sed 1,3d | gzip) >two
	same "$(figures one.gz)" "$SAMPLE_FIGURES"
	same "$(figures <two)" "$SAMPLE_FIGURES"
}

@test "CRLF, blank lines and a missing last newline change nothing" {
	same "$(sample | sed 's/$/\r/; G' | figures)" "$SAMPLE_FIGURES"
	same "$(printf %s "$(sample)" | figures)" "$SAMPLE_FIGURES"
}

@test "a byte order mark and UTF-16 change nothing" {
	for encoding in UTF-8 UTF-16LE UTF-16BE; do
		(printf '\xef\xbb\xbf' && sample) | iconv -f UTF-8 -t $encoding >in.events
		same "$(figures in.events)" "$SAMPLE_FIGURES"
	done
}

@test "sources are renumbered across files and across concatenated streams" {
	sample >a
	sample | sed 's/"rank":3/"rank":4/' >b
	same "$(view devices a b | row src rank busy_ns)" "0 3 50,1 4 50"
	same "$(cat a b a | view devices | cols src rank | sort)" $'0 3\n1 4\n2 3'
}

@test "a filter keeps concatenated sources apart" {
	(sample && sample) | hostopfilter >out
	same "$(view devices out | row src busy_ns)" "0 50,1 50"
	same "$(work <out | row src)" 0,0,1,1
}

@test "a second sorted segment may start earlier than the first ended" {
	sample | mergedevices >sorted
	same "$(cat sorted sorted | mergedevices -q | work | row ts src)" "100 0,100 1,200 0,200 1"
	same "$(cat sorted sorted | hostopfilter | mergedevices -q | work | row ts)" 100,100,200,200
	same "$(cat sorted sorted | utilization | view devices | row busy_ns)" 50,50
}

@test "a late record updates the earlier one and keeps the rest of it" {
	events >in.events <<-'END'
		source - - - path=a.json
		device - - Early device=0 cores=8
		kernel 0 10 gemm
		source - - - rank=5
		device - - Late device=0
	END
	same "$(view devices in.events | row rank name)" "5 Late"
	mergedevices in.events >out
	same "$(where '.kind == "source"' <out | row path rank)" "a.json 5"
	same "$(where '.kind == "device"' <out | row name cores)" "Late 8"
}

@test "unknown kinds and fields pass through every filter" {
	events >in.events <<-'END'
		weather 5 - rain depth={"mm":[1,2]}
		kernel 0 10 gemm colour="red" big="18446744073709551615"
	END
	mergedevices --fold in.events | flowlink -q | utilization | hostopfilter | eventselect -q --from 0ns >out
	same "$(where '.kind == "weather"' <out | row ts depth)" '5 {"mm":[1,2]}'
	same "$(work <out | row colour big)" "red 18446744073709551615"
}

@test "events with neither begin nor end are accepted" {
	same "$(sample | work | utilization | view devices | row span_ns busy_ns)" "110 50"
}

@test "times may be negative, and stay exact beyond 2^53" {
	events <<<$'kernel 9007199254740993 1 late\nkernel -5 1 early' | mergedevices >out
	same "$(grep -o '"ts":[-0-9]*' out | paste -sd, -)" '"ts":-5,"ts":9007199254740993'
}

@test "a stream without its end fails every tool, which then writes no end" {
	sample | sed '$d' >cut.events
	for tool in mergedevices flowlink utilization hostopfilter eventselect events2trace report; do
		exits 1 "^$tool: cut.events.*end record" "$tool" cut.events
		lacks '"kind":"end"' stdout
	done
}

@test "a cut segment is not hidden by a whole one after it" {
	(sample | sed '$d' && sample) >in.events
	exits 1 'end record' hostopfilter in.events
}

@test "a line cut in the middle is named by file and number" {
	sample | sed '6s/"name".*/"na/' >in.events
	exits 1 'in.events:6: ' report kernels in.events
}

@test "cut gzip data is a failure" {
	sample | gzip >whole.gz
	head -c "$(($(wc -c <whole.gz) - 4))" whole.gz >cut.gz
	exits 1 'cut.gz' hostopfilter cut.gz
}

@test "disorder in a segment that says sorted is a failure" {
	events <<<$'kernel 20 1 b\nkernel 10 1 a' | sed 1s/false/true/ >in.events
	exits 1 'in.events:3: .*sorted' mergedevices in.events
	exits 1 'in.events:3: .*sorted' utilization in.events
}

@test "a later version is refused" {
	sample | sed '1s/"version":1/"version":2/' >in.events
	exits 1 'version 2' report in.events
}

@test "impossible times are refused" {
	events <<<'kernel 0 -1 a' >negative
	events <<<'kernel 9223372036854775807 1 a' >huge
	events <<<'kernel soon 1 a' >word
	exits 1 'negative:2: .*duration' report negative
	exits 1 'huge:2: .*limit' report huge
	exits 1 'word:2: .*numbers' report word
}

@test "a raw trace or indented JSON gets the command that helps" {
	gentrace --steps 1 -o trace.json
	sample | jq . >indented
	exits 1 trace2events report trace.json
	exits 1 'jq -c' report indented
}

@test "a line past 16 MiB is refused by name" {
	python3 -c 'print("{\"kind\":\"mark\",\"ts\":0,\"name\":\"" + "x" * (17 << 20) + "\"}")' >in.events
	exits 1 '16 MiB' hostopfilter in.events
}

@test "of a time that is given twice the later counts, as in jq" {
	same "$(mergedevices "$ROOT/tests/fuzz/findings/stream-key-twice" | where .dur | cols dur)" 5
	cat "$ROOT/tests/fuzz/findings/stream-key-twice"{,} | sed '1s/$/\n{"kind":"end"}/' | hostopfilter >renumbered
	same "$(where .src <renumbered)" '{"kind":"fence","dur":5,"src":1}'
}

@test "a line that is renumbered and shifted keeps its other bytes, in whatever form it is" {
	for origin in 1000 1500; do
		events >"$origin" <<-END
			source - - - origin=$origin
			kernel 10 5 plain corr=1 launch_ts=4 fence_ts="20" note="\"src\":0" a=1 b=2.5 c=[1] d=true
		END
		sed -i '$i {"kind":"kernel","ts":30,"dur":5,"src":0,"name":"twice","launch_ts":24,"ts":31,"src":0}' "$origin"
	done
	same "$(mergedevices 1000 1500 | work | row src ts launch_ts fence_ts note b)" \
		'0 10 4 20 "src":0 2.5,0 31 24 null null null,1 510 504 520 "src":0 2.5,1 531 524 null null null'
}

@test "a field is found among any number of others" {
	for others in 0 4 5 60 254 255 300; do
		events <<<"kernel 0 10 k $(seq -f 'o%gp=1' "$others" | xargs) op=wanted"
	done >many
	same "$(view kernels --by op many | row name count)" 'wanted 7'
}
