# Chrome trace JSON for Perfetto.

load helper

sample() {
	events <<-'END' | flowlink
		source - - - rank=3
		device - - TestGPU device=0
		track - - loader pid=1 tid=1
		range 0 9000 step
		op 100 900 aten::mm
		api 200 300 launch corr=1
		kernel 1001 2500 gemm corr=1 args={"grid":[4,1,1]}
		fence 2000 2000 sync cause=user
		copy 5000 10 HtoD
		mark 6000 - here
	END
}

exported() {
	events2trace | jq -c '.traceEvents[]'
}

# arrows CAT: for each arrow, the innermost slices that its two ends lie in.
arrows() {
	jq -rs --arg cat "$1" '
		map(select(.ph == "X")) as $slices
		| map(select(.cat == $cat and (.ph == "s" or .ph == "f"))) | group_by(.id)[] | sort_by(.ph != "s")
		| map(. as $e | $slices | map(select(.pid == $e.pid and .tid == $e.tid and .ts <= $e.ts and $e.ts < .ts + .dur))
			| min_by(.dur).name) | join(">")'
}

@test "slices have Kineto's categories, exact microseconds and their args" {
	sample | exported >out
	same "$(where '.ph == "X"' <out | row cat dur)" \
		"user_annotation 9,cpu_op 0.9,cuda_runtime 0.3,kernel 2.5,cuda_runtime 2,gpu_memcpy 0.01"
	same "$(where '.name == "gemm"' <out | jq -c .args | row grid correlation stream)" "[4,1,1] 1 7"
	same "$(where '.ph == "i"' <out | row name)" here
}

@test "processes and tracks are named" {
	sample | exported >out
	same "$(where '.name == "process_name"' <out | jq -c .args | row name)" "rank 3 host,rank 3 dev 0: TestGPU"
	same "$(where '.name == "thread_name"' <out | jq -c .args | row name)" "loader,stream 7"
}

@test "arrows go from launch to kernel to fence" {
	sample | exported >out
	same "$(arrows launch <out) $(arrows fence <out)" "launch>gemm gemm>sync"
}

@test "the launch arrow survives hostopfilter" {
	same "$(sample | hostopfilter | exported | arrows launch)" "launch>gemm"
}

@test "arrows go from the last rank of a collective to those that waited" {
	printf 'kernel %d %d %s class=comm group=0 src=%d\n' 0 900 early 0 500 400 last 1 100 800 middle 2 | events | exported >out
	same "$(arrows comm <out | sort | paste -sd, -)" "last>early,last>middle"
}

@test "ranks with the same pid and device get their own processes" {
	same "$( (sample && sample) | exported | where '.ph == "X"' | cols pid | sort -u | wc -l)" 4
}

@test "a slice that partly overlaps moves to a spare lane, and one that nests does not" {
	events <<<$'kernel 0 100 a\nkernel 10 10 nested\nkernel 50 100 overlapping\nkernel 100 10 next' | exported >out
	same "$(where '.ph == "X"' <out | jq -sc 'group_by(.tid) | map(map(.name))')" '[["a","nested","next"],["overlapping"]]'
}

@test "negative times are moved above zero, and keep their distance" {
	events <<<$'kernel -5000 1 a\nkernel 2500 1 b' | exported | where '.ph == "X"' >out
	same "$(jq -sc '[.[0].ts > 0, .[1].ts - .[0].ts]' out)" '[true,7.5]'
}

@test "counters show busy time and efficiency" {
	events <<<$'kernel 0 500000 a flops_pct=42\nkernel 900000 99999 b' | exported | where '.ph == "C"' >out
	same "$(where '.name == "busy_pct"' <out | jq -sc 'map(.args.value) | [.[0], min]')" '[100,0]'
	same "$(where '.name == "flops_pct"' <out | jq -c .args | row value)" 42,0
}

@test "sources that were not merged get a warning" {
	events <<<$'source - - - origin="1"\nsource - - - src=1 origin="9"\nkernel 0 1 k' >in.events
	exits 0 'add mergedevices' events2trace in.events
}

@test "a stream with no events is an empty trace" {
	same "$(events </dev/null | events2trace | jq -c .traceEvents)" '[]'
}

@test "odd events come back from an export as they were" {
	events >in.events <<-'END'
		kernel -7 0 q\"uote\\ args={"correlation":"text","stream":"mine","device":[1]}
		kernel - 9 startless
		api 1 2 hipLaunch corr=4 args={"stream":"0x0"}
		sample 3 - power device=0 value=0.1
		sample 4 5 held device=0 value=12345678901234
		flow 5 - hop flow="1" phase=start
		weather 6 - rain depth=2
		graph 7 1 replay
	END
	canonical() { where '.kind | IN("begin", "end", "source") | not' | jq -cS . | sort; }
	same "$(events2trace in.events | trace2events -q | canonical)" "$(canonical <in.events)"
}

@test "memory is a counter with all its digits, and does not come back as a sample" {
	events >in.events <<-'END'
		alloc 1 - m device=0 bytes=7 allocated_bytes=2707847681 reserved_bytes=3600809984
		alloc 2 - m device=0 bytes=-7 allocated_bytes=2707847674 reserved_bytes=3600809984
		alloc 3 - m device=1 bytes=5
		alloc 4 - m device=1 bytes=6
		alloc 5 - host bytes=9 allocated_bytes=9
	END
	exported <in.events | where '.ph == "C"' | jq -c '.value = .args.value' >out
	same "$(where '.name == "memory_allocated_bytes"' <out | row value)" 2707847681,2707847674
	same "$(where '.name == "memory_reserved_bytes"' <out | cols value | uniq)" 3600809984
	same "$(where '.name == "memory_growth_bytes"' <out | row value)" 5,11
	same "$(events2trace in.events | trace2events | timed | cols kind | uniq)" alloc
}

@test "the critical path is a track, and its records come back once" {
	events >in.events <<-'END'
		source - - - rank=2
		kernel 3000 2000 gemm
		path - - gemm device=0 stream=7 cause=compute first_ts=3000 critical_ns=2000
		path - - aten::mm pid=1 tid=1 cause=host first_ts=-1000 critical_ns=4000
		idle - - aten::mm device=0 idle_ns=5
	END
	exported <in.events >out
	same "$(where '.cat == "critical_path"' <out | jq -c '. + .args' | row name ts dur cause on)" \
		"aten::mm 1 4 host rank 2 host,gemm 5 2 compute rank 2 dev 0"
	same "$(where '.name == "process_name"' <out | jq -c .args | row name)" "critical path,rank 2 dev 0"
	canonical() { where '.kind | IN("begin", "end", "source") | not' | jq -cS . | sort; }
	same "$(events2trace in.events | trace2events | canonical)" "$(canonical <in.events)"
}

@test "a blocking copy is one runtime call, and keeps its one fence through an export" {
	events <<<$'api 0 100 memcpy corr=1 action=copy\ncopy 10 50 DtoH corr=1' | flowlink >in.events
	same "$(exported <in.events | where '.name == "memcpy"' | cols cat | sort | paste -sd, -)" copy_wait,cuda_runtime
	same "$(events2trace in.events | trace2events | flowlink | where '.kind == "fence"' | row ts dur sync)" "0 100 copy"
}

@test "a predicted source says so" {
	events <<<$'source - - - predicted=true\nkernel 0 1 k\nsource - - - src=1\nkernel 1 1 k src=1' | exported >out
	same "$(where '.name == "process_name"' <out | jq -c .args | row name)" "src 0 dev 0 (predicted),src 1 dev 0"
}

@test "past 50,000 rows the rest share one, with a warning" {
	seq 50010 | awk '{ print "{\"kind\":\"op\",\"ts\":" $1 ",\"dur\":1,\"src\":0,\"pid\":1,\"tid\":" $1 ",\"name\":\"o\"}" }' >in.events
	exits 0 ' 10 events share tracks' events2trace in.events
	same "$(matches '"ph":"X"' stdout) $(matches '"thread_name"' stdout) $(matches 'other threads' stdout)" "50010 50001 1"
}

# exported_name NAME: what becomes of a range's name.
exported_name() {
	jq -nc --arg name "$1" '{kind: "range", ts: 0, dur: 1, name: $name}' | events2trace | jq -r '.traceEvents[] | select(.ph == "X").name'
}

# shellcheck disable=SC2088
@test "a home folder becomes a tilde, and a label with slashes stays" {
	same "$(exported_name '/home/alice/train.py(12): main')" '~/train.py(12): main'
	same "$(exported_name $'a;/nfs/home2/josé/x\n/Users/bob/y /global/homes/c/carol/z /home/users/dan')" $'a;~/x\n~/y ~/z ~'
	same "$(exported_name 'at C:\Users\Eve Lee\x.py')" 'at ~\x.py'
	same "$(HOME=/u/fay exported_name '/u/fay/x /u/faye/x')" '~/x /u/faye/x'
	same "$(exported_name 'model/home/dense /usr/lib/x /home/gil/users/table')" 'model/home/dense /usr/lib/x ~/users/table'
}

@test "no part of an export holds a home folder" {
	events >in.events <<-'END'
		source - - - path=/home/alice/t.json
		track - - /home/alice/bin/app pid=1
		op 0 9 \/home\/alice\/a.py args={"stack":"/home/alice/b.py"}
		kernel 5 1 k caller=/home/alice/c.py launch=/home/alice/d launch_ts=1 launch_dur=1
	END
	events2trace in.events >out
	lacks alice out
	same "$(trace2events out | where .caller | cols caller)" "$(printf '~')/c.py"
}
