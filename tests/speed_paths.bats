#!/usr/bin/env bats
# Each fast path gives what the plain one gives, and memory stays flat.

load helper

# Every string starts with an escape, which keeps events from the shape cache and the arrow skip.
without_shortcuts() {
	sed 's/"ph": "\(.\)"/"\\u0070": 0, "ph": "\1"/'
}

@test "the vector framer equals the bytewise one, wherever escapes fall in a block" {
	python3 - >trace.json <<-'EOF'
		import json
		tails = ['', '\\', '\\\\', '"', '\\"}', '{[', 'é']
		print(json.dumps([{"ph": "X", "name": "x" * n + tail, "ts": 1, "dur": 1, "args": {"a": [[tail], {}]}}
		                  for n in range(140) for tail in tails], ensure_ascii=False))
	EOF
	trace2events trace.json >fast
	TRACEWEIR_VECTOR=0 trace2events trace.json | cmp - fast
	same "$(jq -c 'select(.dur) | .name' fast)" "$(jq -c '.[].name' trace.json)"
}

@test "cached shapes and skipped arrows equal tokenizing every event" {
	gentrace --steps 12 >trace.json
	trace2events <trace.json >fast
	without_shortcuts <trace.json | trace2events | cmp - fast
	same "$(work <fast | count)" "$(gentrace --steps 12 --answers | cols work)"
}

@test "cached shapes drop white space and promoted members, and quote long numbers, as the tokenizer does" {
	python3 - >trace.json <<-'EOF'
		import itertools, json
		members = [("correlation", 5), ("stream", "7"), ("a b", " x, y "), ("bytes", [[1, 22], {}, ""]), ("id", 2 ** 53 - 1)]
		events = [json.dumps({"ph": "X", "cat": "kernel", "name": "k", "ts": 1 + turn, "dur": 1, "args":
		                      {key: value + turn if type(value) is int else value for key, value in chosen}}, **style)
		          for turn in range(3) for count in range(4) for chosen in itertools.permutations(members, count)
		          for style in ({}, {"indent": 1}, {"separators": (" , ", " : ")})]
		print("[" + ",".join(events[:1] * 130 + events) + "]")
	EOF
	trace2events <trace.json >fast
	sed 's/"ph"/"\\u0070":0,&/g' trace.json | trace2events | cmp - fast
	same "$(matches '"id":"9007199254740993"' fast) $(matches '"id":9007199254740992' fast)" '135 135'
}

@test "a cached shape does not let a leading zero through" {
	jq -nc '[range(300) | {ph: "X", name: "a", ts: (1000 + .), dur: 1, args: {n: (100 + .)}}]' >good.json
	same "$(trace2events good.json | where .dur | jq -s 'map(.args.n) | add')" 74850
	sed 's/"n":399/"n":099/' good.json >bad.json
	run -1 trace2events bad.json
	[[ $output == *malformed* ]]
}

@test "long CSV cells that libcsv is spared equal quoted ones" {
	gentrace --tenstorrent >plain.csv
	python3 -c 'import csv, sys; csv.writer(sys.stdout, quoting=csv.QUOTE_ALL).writerows(csv.reader(sys.stdin))' <plain.csv >quoted.csv
	trace2events <plain.csv >fast
	trace2events <quoted.csv | cmp - fast
	same "$(count '.args.attributes // "" | endswith("out_subblock_w=4)'\''}")' <fast)" 8
}

@test "integers and reals are read and written as Python does" {
	python3 - >events <<-'EOF'
		import json
		for power in range(16):
		    for ts in (10 ** power - 1, 10 ** power, -10 ** power):
		        value = ts / 7000 + 0.05
		        print(json.dumps({"kind": "sample", "ts": ts, "name": str(ts), "value": value}, separators=(",", ":")))
	EOF
	same "$(mergedevices events | where .name | count '(.ts | tostring) == .name')" 48
	same "$(view counters events | count '((.name | tonumber) / 7000 + 0.05) / .sum - 1 | fabs < 1e-14')" 48
}

@test "a search finds its word at any place in a name, and no near miss" {
	jq -nc '[range(40) as $before | range(0; 40; 13) as $after | ("Synchronize", "Synchronise", "SynchronizE")
		| {ph: "X", cat: "cuda_runtime", name: ("S" * $before + . + "e" * $after), ts: 1, dur: 1}]' >trace.json
	trace2events trace.json | timed >events
	same "$(count '(.kind == "fence") == (.name | contains("Synchronize"))' <events)" 480
}

@test "a pipe gets what a file gets, even if its reader keeps the pages until the end" {
	python3 -c 'from os import splice' 2>/dev/null || skip 'needs Linux and Python 3.10'
	gentrace --steps 60 | trace2events -o events
	[[ $(wc -c <events) -gt 5000000 ]]
	hostopfilter --keep . events >written
	hostopfilter --keep . events | python3 -c '
import fcntl, os, sys
kept = []
while not kept or kept[-1][1]:
    out, into = os.pipe()
    fcntl.fcntl(into, fcntl.F_SETPIPE_SZ, 256 << 10)
    kept.append((out, os.splice(0, into, 256 << 10)))
    os.close(into)
for out, count in kept:
    sys.stdout.buffer.write(os.read(out, count))' | cmp - written
}

@test "any number of threads gives the same output" {
	local reader=${TRACEWEIR_READER:-trace2events} input jobs
	gentrace --steps 30 | sed 's/"cbid": 211, "correlation": \([0-9]*77\)$/"cbid": inf, "correlation": \1/' | gzip >trace.json.gz
	gentrace --tenstorrent --ranks 8 --steps 50 >ops.csv
	for input in trace.json.gz ops.csv; do
		trace2events --jobs 1 "$input" >one 2>one.err
		[[ $(count .dur <one) -gt 3000 ]]
		for jobs in 2 7; do
			"$reader" --jobs "$jobs" "$input" 2>many.err | cmp - one
			cmp many.err one.err
		done
	done
}

@test "1,024 ranks need no more than 256 open files" {
	gentrace --steps 1 --ranks 1024 >rank.json
	python3 - <<-'EOF'
		import json
		trace = json.load(open("rank.json"))
		trace["traceEvents"] = [e for e in trace["traceEvents"] if "nccl" in e["name"]]
		for rank in range(1024):
		    trace["distributedInfo"]["rank"] = rank
		    json.dump(trace, open(f"r{rank}.trace", "w"))
		    print('{"kind":"kernel","ts":%d,"dur":1}' % rank, file=open(f"r{rank}.events", "w"))
	EOF
	ulimit -n 256
	trace2events r*.trace | mergedevices --buffer-size 64K | flowlink -q | utilization >all
	same "$(view devices all | cols rank | sort -u | wc -l)" 1024
	same "$(work <all | cols group | sort | uniq -c | xargs)" '1024 0 1024 1 1024 2'
	same "$(mergedevices r*.events | view devices | count)" 1024
}

@test "memory does not grow with the number of distinct names" {
	[[ -z ${TRACEWEIR_SANITIZED:-} && $(uname) == Linux ]] || skip 'needs a plain build, and a cap on the data segment'
	local small=(--buffer-size 1M) name
	gentrace --distinct --steps 500 | trace2events >events
	[[ $(wc -c <events) -gt 60000000 ]]
	ulimit -d 24000
	mergedevices "${small[@]}" --fold events | flowlink "${small[@]}" | utilization "${small[@]}" >linked
	for name in summary kernels ranges ops launches advice; do
		report "${small[@]}" "$name" linked >/dev/null
	done
	events2trace "${small[@]}" linked >/dev/null
	same "$(eventdiff "${small[@]}" --format csv events events | grep -c ,same)" 80000
}

temporary_bytes() {
	find "/proc/$1/fd" -lname '*/traceweir-* (deleted)' -exec stat -L -c %s {} + | jq -s 'add // 0'
}

@test "a sort gives up its temporary files while the output is written" {
	[[ -d /proc/self/fd ]] || skip 'needs /proc'
	gentrace --steps 200 | trace2events >events
	mkfifo pipe
	local size pid at_first near_end
	size=$(mergedevices events | wc -c)
	mergedevices --buffer-size 1M events >pipe &
	pid=$!
	{
		head -c 1000 >/dev/null
		at_first=$(temporary_bytes "$pid")
		head -c $((size - 2500000)) >/dev/null
		near_end=$(temporary_bytes "$pid")
		cat >/dev/null
	} <pipe
	wait "$pid"
	((near_end > 0 && near_end < at_first * 2 / 3))
}

@test "a report that spills everything still needs few open files" {
	gentrace --steps 500 | trace2events | flowlink | utilization >events
	report --format html events | nonempty >roomy
	ulimit -n 72
	report --buffer-size 64K --format html events | cmp - roomy
}

@test "what the fuzzers found ends in an answer or an error" {
	local finding status
	for finding in "$ROOT"/tests/fuzz/findings/*; do
		status=0
		case ${finding##*/} in
		stream-*) timeout 20 mergedevices "$finding" >out 2>said || status=$? ;;
		*) timeout 20 trace2events --salvage "$finding" >out 2>said || status=$? ;;
		esac
		case $status in
		0) has '"kind":"end"' out ;;
		1) has "${finding##*/}" said ;;
		*) same "exit $status" 'exit 0 or 1' ;;
		esac
		jq . out >/dev/null
	done
}
