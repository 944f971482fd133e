# Idle time: its split, the host scopes that were open in it, and the advice that names its cause.

load helper

analyse() {
	events | mergedevices -q | flowlink -q | utilization -q | hostopfilter | nonempty >run.events
}

finds() {
	view advice -q run.events >findings
	same "$(row rule saving_ns <findings)" "$1"
	[ -z "${2-}" ] || has "$2" findings
}

finds_nothing() {
	empty "$(view advice -q run.events)"
}

# A gap from 1 ms to 11 ms, which ends with a prompt launch by aten::next.
GAP='api 0 10 launch corr=1
kernel 100 999900 a corr=1
op 10990000 5000 aten::next
api 10991000 1000 launch corr=2
kernel 11000000 1000000 b corr=2'

# tiny COUNT LEAD: kernels of 5 us every 15 us, each launched LEAD ns before it starts.
tiny() {
	for ((i = 0; i < $1; i++)); do
		echo "kernel $((i * 15000)) 5000 add launch_ts=$((i * 15000 - $2))"
	done
}

@test "a gap is the host's only until a launch that was not served had returned" {
	analyse <<<$'kernel 0 1000 a\nkernel 500000 1000 b launch_ts=3000 launch_dur=1000'
	same "$(view devices run.events | row idle_host_ns idle_device_ns)" "3000 496000"
	analyse <<<$'kernel 0 1000 a\nkernel 500000 1000 b launch_ts=3000 launch_dur=400000'
	same "$(view devices run.events | row idle_host_ns idle_device_ns)" "499000 0"
}

@test "the time between two windows is neither span nor idle" {
	analyse <<<$'kernel 0 10 a window=1\nkernel 15 10 b window=1\nkernel 900 10 c window=2'
	same "$(view devices run.events | row span_ns busy_ns idle_ns)" "35 30 5"
}

@test "gaps: a scope has the idle time in which it was open, and its own part of that" {
	analyse <<<"$GAP
		op 500000 6500000 outer
		op 2000000 3000000 inner
		op 5500000 1000000 inner"
	same "$(view gaps run.events | where '.idle_ns > 10000' | row name count idle_ns self_ns max_ns)" \
		"outer 1 6000000 2000000 6000000,inner 2 4000000 4000000 3000000,(no scope) null 3995000 3995000 null"
	report gaps run.events >text
	has '^  inner ' text
}

@test "gaps: not a thread that launches nothing, nor the time after the last work" {
	analyse <<<"$GAP
		op 2000000 3000000 elsewhere tid=2
		op 13000000 3000000 afterwards"
	same "$(view gaps run.events | cols name | sort | paste -sd,)" "(no scope),aten::next,launch"
}

@test "gaps: the autograd thread is nested in the range that waits for it" {
	analyse <<-EOF
		op 0 100 forward sequence=1
		api 10 10 launch corr=1
		kernel 100 900 a corr=1
		range 200 9000 back
		op 2000 7000 engine tid=2 pass=backward
		api 8000 100 launch corr=2 tid=2
		kernel 8500 100 b corr=2
	EOF
	same "$(view gaps run.events | row name idle_ns self_ns)" "back 7500 1000,engine 6500 6400,launch 100 100"
}

@test "gaps: a recursion counts once, and two devices each" {
	analyse <<<"$GAP
		op 2000000 4000000 f
		op 3000000 1000000 f
		api 20 10 launch corr=3
		kernel 100 999900 a corr=3 device=1
		api 10993000 1000 launch corr=4
		kernel 11000000 10 b corr=4 device=1"
	same "$(view gaps run.events | where '.name == "f"' | row idle_ns self_ns)" "8000000 8000000"
}

@test "gaps: a second utilization after hostopfilter keeps what the first found" {
	analyse <<<"$GAP"$'\nop 2000000 4000000 f\nrange 1500000 5000000 r'
	view gaps run.events | nonempty | diff - <(utilization -q run.events | view gaps)
}

@test "gaps: without host events, the view says what to record" {
	analyse <<<$'kernel 0 10 a\nkernel 50 10 b'
	report gaps run.events >text
	has 'with_stack' text
}

@test "host-starved names what the host was doing, not the work that came next" {
	analyse <<<"$GAP"$'\nop 1000000 9000000 "lib/train.py(3):\\u0020step" frame=true user_code=true\nop 1500000 8000000 aten::nonzero'
	finds "host-starved 8000000" "'aten::nonzero' under 'train.py\(3\): step' \(80%\).*--host '.aten::nonzero.=0'"
	lacks 'aten::next' findings
}

@test "host-starved says so where nothing was recorded" {
	analyse <<<"$GAP"
	finds "host-starved 9999000" 'No scope on that thread says why: .*one gap of 10.0 ms'
	lacks busy findings
	analyse <<<"$GAP"$'\nop 1000000 2500000 aten::nonzero'
	finds "host-starved 7490000" 'says why for most of the long gaps'
}

# gaps_in KIND NAME: three gaps of 2 ms, each spent in one call of NAME.
gaps_in() {
	for ((i = 0; i < 4; i++)); do
		echo "$1 $((i * 3000000)) 1900000 $2"
		echo "api $((i * 3000000 + 1990000)) 1000 launch corr=$((i + 1))"
		echo "kernel $((i * 3000000 + 2000000)) 1000000 k corr=$((i + 1))"
	done
}

@test "host-starved does not ask to shorten a call into the runtime" {
	gaps_in api malloc | analyse
	finds "host-starved 5700000" "'malloc'.*Make fewer such calls"
	gaps_in op 'pad(1)' | analyse
	finds "host-starved 5700000" "Shorten that.*--host '.pad..\(1..\).=0'"
}

@test "host-starved offers no test that would remove the scope's short gaps too" {
	{
		echo 'op 0 9000000 layer'
		for ((i = 0; i < 20; i++)); do
			ts=$((i * 300000 + (i > 9) * 1500000))
			printf 'api %d 1000 launch corr=%d\nkernel %d 5000 k corr=%d\n' $ts $((i + 1)) $((ts + 2000)) $((i + 1))
		done
	} | analyse
	finds "launch-bound 5345002,host-starved 1795000" "graph.*--graph .*launches"
	same "$(where '.rule == "host-starved"' <findings | cols change)" null
}

@test "a narrow terminal does not break the pattern of a test" {
	gaps_in op '"##\u0020a\u0020b\u0020c\u0020d\u0020e\u0020##"' | analyse
	for width in 60 64 68 72 76 80; do
		COLUMNS=$width report advice -q run.events | has "'.## a b c d e ##.=0'" -
	done
}

@test "data-loader takes the gaps in the loader from host-starved" {
	analyse <<<"$GAP"$'\nrange 1000000 7000000 loader loads_data=true\nop 1500000 6000000 resize'
	finds "data-loader 7000000,host-starved 2990000" "from 'loader', mostly in 'resize'"
}

@test "a finding under 1% of the span is not worth a line" {
	analyse <<<$'kernel 0 100000000 a\nkernel 100300000 100000 b launch_ts=100290000'
	finds_nothing
}

@test "blocking-sync claims no more than the wait's length, and only on the launching thread" {
	analyse <<<"$GAP"$'\nfence 500000 500100 streamSync cause=user'
	finds "host-starved 9989900,blocking-sync 500000" "'streamSync'"
	analyse <<<"$GAP"$'\nfence 500000 500100 streamSync cause=tool'
	finds "host-starved 9989900"
	analyse <<<"$GAP"$'\nfence 500000 500100 streamSync cause=user tid=2'
	finds "host-starved 9999000"
}

@test "launch-bound: many short gaps, each ended by a launch" {
	tiny 12 1000 | analyse
	finds "launch-bound 99000" "11 times.*graph"
	tiny 12 900000 | analyse
	finds_nothing
	tiny 4 1000 | analyse
	finds_nothing
}

@test "unexplained-idle: work that was launched and did not start, or has no launch" {
	analyse <<<$'kernel 0 100000 a\nkernel 400000 100000 b launch_ts=5'
	finds "unexplained-idle 300000" 'already launched'
	analyse <<<$'kernel 0 100000 a\nkernel 400000 100000 b'
	finds "unexplained-idle 300000" 'no recorded launch'
}

@test "the gaps that a selection made get no cause and no advice" {
	analyse <<<$'source - - - thinned=true\n'"$GAP"
	same "$(view devices run.events | row idle_host_ns idle_unknown_ns)" "0 10000000"
	finds_nothing
}

@test "copy-bound: copies that no kernel hides" {
	analyse <<<$'copy 0 600 "up(1)"\nkernel 600 400 k'
	finds "copy-bound 600" "60% of its busy time.*'up\(1\)'"
	analyse <<<$'kernel 0 600 copy-done class=memory category=copy-done\nkernel 600 400 k'
	finds "copy-bound 600" "'copy-done'.*name:.copy-done.=0"
	analyse <<<$'kernel 0 600 fillBuffer class=memory\nkernel 600 400 k'
	finds_nothing
	analyse <<<$'copy 0 600 up stream=8\nkernel 0 1000 k'
	finds_nothing
}

@test "idle time amid launches that lost their work has no cause" {
	replays() {
		for ((i = 0; i < 10; i++)); do
			echo "api $((i * 2000000)) 10 replay corr=$((i + 1)) action=graph"
			[[ $i != ["$1"] ]] || echo "kernel $((i * 2000000 + 20)) 1000 k corr=$((i + 1))"
		done | analyse
	}
	replays 09
	finds 'unexplained-idle 17999000' 'the capture lost work'
	same "$(view devices run.events | row idle_host_ns idle_unknown_ns)" '0 17999000'
	replays 45
	finds 'host-starved 1998000'
}

@test "a step's idle time before the first work is in the gaps, and stays when it is selected" {
	for step in 1 2 3; do
		echo "range $((step * 10000)) 10000 step marks_step=true step=$step"
		echo "op $((step * 10000)) 6000 load"
		echo "api $((step * 10000 + 6000)) 10 launch corr=$step"
		echo "kernel $((step * 10000 + 7000)) 3000 k corr=$step"
	done | events | flowlink >linked.events
	utilization linked.events >run.events
	same "$(view gaps run.events | total self_ns) $(view steps run.events | total idle_ns)" "21000 21000"
	same "$(view devices run.events | cols idle_ns lead_ns)" "14000 7000"
	same "$(where '.kind == "step"' <run.events | jq -c ". + .idle_in" | row step load)" "1 6000,2 6000,3 6000"
	eventselect -q --step 2 linked.events | utilization >one.events
	same "$(view steps one.events | cols wall_ns) $(view gaps one.events | total self_ns)" "10000 7000"
}

@test "a rank that is new to utilization is explained beside one that was reduced before" {
	analyse <<<"$GAP"$'\nop 2000000 4000000 old'
	events <<<"$GAP"$'\nop 2000000 3000000 new' | flowlink >new.events
	mergedevices -q run.events new.events | utilization | view gaps >rows
	same "$(where '.name == ("old", "new")' <rows | row name idle_ns) $(total self_ns <rows)" "old 4000000,new 3000000 20000000"
}

@test "no number of devices, open scopes or different scopes changes the answer" {
	awk 'BEGIN {
		for (i = 0; i < 5000; i++) print "range", 300000 + i, 9000000, "open" i, "scope=process"
		for (i = 0; i < 20000; i++) print "op", 20000 + i * 10, 5, "brief" i
		print "op 1000000 7000000 culprit"
		for (d = 0; d < 70; d++) for (k = 0; k < 2; k++) {
			print "api", 10000 + k * 8000000 + d, 1, "launch", "corr=" 2 * d + k + 1
			print "kernel", 11000 + k * 8000000, 100, "k", "corr=" 2 * d + k + 1, "device=" d
		}
	}' | events | flowlink -q >linked.events
	for size in 64K 1G; do
		utilization -q --buffer-size $size linked.events | view gaps --buffer-size $size |
			where '.name == "culprit"' | cols self_ns
	done >sums
	same "$(paste -sd, sums)" 490000000,490000000
}

@test "gaps before page migrations are not put down to a capture without calls" {
	events <<<'api 0 1000 launch corr=1 action=kernel
		kernel 2000 1000 k corr=1
		copy 9000000 1000 page unprompted=true' | flowlink -q | utilization -q | report -q >out
	has 'page$|page migrations' out
	lacks "CAPTURE|runtime's" out
}
