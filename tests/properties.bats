# What holds for any trace, tried on generated ones. SEEDS="4 5 6" tries others.

load helper

VIEWS=(devices kernels ranges launches fences comm advice)
read -ra SEEDS <<<"${SEEDS:-1 2}"

# job SEED [OPTION]...: writes rank0.json and rank1.json.
job() {
	for rank in 0 1; do
		gentrace --steps 1 --rank $rank --seed "$@" -o rank$rank.json
	done
}

analyse() {
	mergedevices "$@" | flowlink | utilization
}

figures() {
	cat >analysed.events
	for name in "${VIEWS[@]}"; do
		view "$name" analysed.events
	done | nonempty
}

# The stream without regard to the order of lines or keys, or to the filters applied.
canonical() {
	jq -cS 'select(.kind != "begin" and .kind != "end")' | sort | nonempty
}

idle_by_scope() {
	where '.kind == "idle"' | jq -sc 'group_by(.name)[] | [.[0].name, (map(.idle_ns) | add)]' | nonempty
}

# Work that overlaps and ties in every way, with launches: unlike any real trace.
scramble() {
	python3 - "$1" <<-'END' | events
		import random, sys
		pick = random.Random(int(sys.argv[1]))
		for corr in range(1, 200):
		    ts, dur = pick.randrange(-500, 1500), pick.choice([0, 1, 5, 20, 60])
		    print("kernel", ts, dur, f"k{corr % 7} corr={corr} device={corr % 3}", "class=" + pick.choice(["compute", "comm", "memory"]))
		    print("api", ts - pick.randrange(40), 2, f"launch corr={corr}")
	END
}

@test "the totals are the generator's own" {
	for seed in "${SEEDS[@]}"; do
		gentrace --steps 2 --seed "$seed" | trace2events | analyse >out
		same "$(view kernels out | total count) $(view kernels out | total total_ns) $(work <out | count) $(view comm out | total total_ns)" \
			"$(gentrace --steps 2 --seed "$seed" --answers | cols kernels kernel_ns work comm_ns)"
	done
}

@test "folding an ops table leaves one event for each op" {
	gentrace --tenstorrent --ranks 8 --steps 3 | trace2events >in.events
	same "$(work <in.events | count) $(mergedevices --fold in.events | work | count)" \
		"$(gentrace --tenstorrent --ranks 8 --steps 3 --answers | cols kernels folded)"
}

@test "shuffling the events changes no figure" {
	for seed in "${SEEDS[@]}"; do
		job "$seed"
		trace2events rank?.json | analyse | figures >ordered
		job "$seed" --shuffle "$seed"
		trace2events rank?.json | analyse | figures | diff ordered -
	done
}

@test "the number of threads changes no byte" {
	gentrace --steps 16 -o trace.json
	trace2events --jobs 1 trace.json -o one
	trace2events --jobs 5 trace.json | cmp one -
}

@test "ranks analysed apart and then merged equal one pass" {
	for seed in "${SEEDS[@]}"; do
		job "$seed"
		trace2events rank?.json | analyse >together
		trace2events rank0.json | analyse >part0
		trace2events rank1.json | analyse >part1
		mergedevices part0 part1 >apart
		# Each pass writes one tree of idle time for all that it saw.
		diff <(where '.kind != "idle"' <together | canonical) <(where '.kind != "idle"' <apart | canonical)
		diff <(idle_by_scope <together) <(idle_by_scope <apart)
	done
}

@test "spilling to disk changes no byte of any tool or view" {
	job "${SEEDS[0]}" --distinct
	trace2events rank?.json -o raw
	analyse raw >analysed
	gentrace --tenstorrent --ranks 4 --steps 8 -o ops.csv
	while read -ra command; do
		"${command[@]}" -q -o roomy
		"${command[@]}" -q --buffer-size 4K | cmp roomy - || same "${command[*]}" "the same when spilled"
	done <<-END
		trace2events rank0.json ops.csv
		mergedevices raw
		mergedevices --fold raw
		mergedevices --align collectives raw
		flowlink --rename raw
		utilization --interval 1ms analysed
		hostopfilter analysed
		eventselect --from 1ms analysed
		eventdiff --format json raw analysed
		events2trace analysed
		$(printf 'report %s --format json analysed\n' "${VIEWS[@]}" ops counters 'kernels --by op')
		$(printf 'report --format %s analysed\n' text html folded)
	END
}

@test "busy and idle time equal a count of nanoseconds, so busy never exceeds the span" {
	for seed in "${SEEDS[@]}"; do
		scramble "$seed" >in.events
		python3 - >expected <<-'END'
			import json
			work = [e for e in map(json.loads, open("in.events")) if e["kind"] == "kernel"]
			for device in range(3):
			    own = [e for e in work if e["device"] == device]
			    during = lambda *classes: {t for e in own if e["class"] in classes for t in range(e["ts"], e["ts"] + e["dur"])}
			    span = max(e["ts"] + e["dur"] for e in own) - min(e["ts"] for e in own)
			    busy = len(during("compute", "comm", "memory"))
			    print(span, busy, len(during("compute")), len(during("compute") & during("comm")), span - busy)
		END
		analyse -q in.events | view devices | jq -c '.causes = .idle_host_ns + .idle_device_ns + .idle_unknown_ns' |
			cols span_ns busy_ns compute_ns overlap_ns causes | diff expected -
	done
}

@test "the lossless filters commute, given the links that utilization uses" {
	job "${SEEDS[0]}"
	trace2events rank?.json -o raw
	analyse raw | canonical >expected
	flowlink raw | mergedevices | utilization | canonical | diff expected -
	flowlink raw | utilization | mergedevices | canonical | diff expected -
	utilization raw | flowlink | mergedevices | utilization | canonical | diff expected -
}

@test "a lossless filter changes nothing the second time" {
	job "${SEEDS[0]}"
	trace2events rank?.json | analyse >once
	canonical <once >expected
	for filter in mergedevices flowlink utilization; do
		$filter once | canonical | diff expected -
	done
}

@test "export and then import loses nothing" {
	job "${SEEDS[0]}"
	trace2events rank?.json | analyse >real
	scramble "${SEEDS[0]}" | analyse -q >scrambled
	for stream in real scrambled; do
		events2trace $stream | trace2events >imported
		diff <(timed <$stream | canonical) <(timed <imported | canonical)
		diff <(view devices $stream) <(view devices imported)
	done
}

# A host and devices that break every habit: early and lost work, polls, late and tied fences,
# blocking copies, steps, a backward thread. No two scopes are alike, so their nesting is certain.
tangle() {
	python3 - "$1" <<-'END'
		import random, sys
		pick = random.Random(int(sys.argv[1]))
		for src in range(2):
		    lengths = iter(pick.sample(range(1, 400), 120))
		    def host(kind, ts, dur, name, *fields):
		        print(kind, ts, dur, name, f"src={src}", f"tid={pick.choice([1, 1, 2])}", *fields)
		    for step in range(5):
		        print("range", 1000 * step, 950, "step", f"src={src} marks_step=true scope=process")
		    for i, ts in enumerate(pick.sample(range(5000), 120)):
		        host(pick.choice(["op", "op", "range"]), ts, next(lengths), f"scope{i}",
		             pick.choice(["", "pass=backward", f"sequence={i % 9}", f"frame=true module=M{i}"]))
		    for corr in range(1, 300):
		        ts, dur = pick.randrange(5000), pick.choice([0, 2, 2, 90])
		        kind = pick.choice(["kernel", "kernel", "kernel", "copy", None])
		        if corr % 20:
		            host("api", ts, dur, "call", f"corr={corr}", f"action={kind}" if kind else "")
		        for _ in range(pick.choice([0, 1, 1, 1, 3]) if kind else 0):
		            print(kind, ts + pick.choice([-30, -1, 0, 5, 60, 700]), pick.choice([0, 1, 5, 40]), f"k{corr}",
		                  f"src={src} corr={corr} device={corr % 2} stream={corr % 3}")
		        if corr % 12 == 0:
		            host("fence", ts // 50 * 50, pick.choice([0, 30, 200]), "wait", pick.choice(["", f"corr={corr}"]))
	END
}

# Work and idle records are numbered as they are met, and ties are met in any order.
unnumbered() {
	jq -c 'if .kind == "idle" then del(.id, .parent) else del(.work_id, .for_work, .waiting_work) end' | canonical
}

usage_of() {
	utilization -q "$1" | unnumbered
}

@test "a sorted stream and a shuffled one get the same links and the same usage" {
	for seed in "${SEEDS[@]}"; do
		tangle "$seed" >lines
		sort -s -n -k2,2 lines | events | sed '1s/false/true/' | flowlink -q >sorted
		shuf --random-source=lines lines | events | flowlink -q --buffer-size 4K >shuffled
		same "$(count '.launch_ts > .ts and .fence_ts and .step and .op' <sorted | jq '. > 10')" true
		diff <(unnumbered <sorted) <(unnumbered <shuffled)
		diff <(usage_of sorted) <(usage_of shuffled)
	done
}
