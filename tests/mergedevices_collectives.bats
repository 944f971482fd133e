# Which collectives are one, which of them set clocks, and what report makes of them.

load helper

# comm: lines of "SRC TS DUR NAME [FIELD=VALUE]..." in microseconds become kernels, for events.
comm() {
	awk '{ src = $1; $1 = "kernel"; $2 *= 1000; $3 *= 1000; print $0, "class=comm src=" src }'
}

# groups: the starts of the members of each group, in microseconds.
groups() {
	where .group | jq -sc 'group_by(.group) | map(map(.ts / 1000)) | sort'
}

offsets() {
	events | mergedevices -q --align collectives | where '.kind == "source"' | row offset_ns
}

ranks() {
	local src=0 rank
	for rank; do echo "source - - - src=$((src++)) rank=$rank ${WORLD:+world_size=$WORLD}"; done
}

# loop COUNT LINE...: the lines again and again, 1 ms apart.
loop() {
	printf '%s\n' "${@:2}" | awk -v n="$1" '{ for (i = 0; i < n; i++) { print; $2 += 1000 } }' | comm
}

advice() {
	events | mergedevices -q | flowlink -q | utilization -q | nonempty | view advice -q |
		where '.rule | test("comm|straggler|collectives")'
}

@test "where one capture lacks a collective, the rest are paired by their time" {
	same "$(comm <<-END | events | mergedevices | groups
		0 0 10 AllReduce
		0 300 90 AllReduce
		0 1000 50 AllReduce
		0 1200 10 AllReduce
		1 350 40 AllReduce
		1 990 60 AllReduce
		1 1205 5 AllReduce
		1 5000 10 AllReduce
	END
	)" '[[0],[300,350],[990,1000],[1200,1205],[5000]]'
}

@test "where a clock is off, they are paired by their order, even if others then overlap" {
	same "$(loop 4 '0 0 50 AllReduce' '1 1010 50 AllReduce' | events | mergedevices | groups)" \
		'[[0,1010],[1000,2010],[2000,3010],[3000,4010]]'
}

@test "different operations with one kernel's name are not paired" {
	comm <<<$'0 0 10 Generic collective=all_to_all\n1 1 9 Generic collective=allreduce' | events >in.events
	same "$(mergedevices -q --align collectives in.events | groups)" '[[0],[1]]'
}

@test "two captures of one rank are not paired, however near or far" {
	same "$({ ranks 0 0 && comm <<<$'0 0 10 AllReduce\n1 1 9 AllReduce'; } | events | mergedevices | groups)" '[[0],[1]]'
	{
		printf 'source - - - src=%d rank=%d origin="%d"\n' 0 0 0 1 1 0 2 0 9000000000000 3 1 9000000000000
		comm <<<$'0 0 10 AllReduce\n1 8 2 AllReduce\n2 0 10 AllReduce\n3 5 5 AllReduce'
	} | events >in.events
	same "$(mergedevices -q in.events | where .group | jq -sc 'group_by(.group) | map(map(.src)) | sort')" '[[0,1],[2,3]]'
}

@test "a member that lacks its arguments joins the others" {
	same "$(comm <<-END | events | mergedevices | groups
		0 0 10 AllReduce collective=allreduce comm_group=a match=k1
		1 2 8 AllReduce collective=allreduce comm_group=a match=k1
		2 4 6 AllReduce
		0 20 10 AllReduce collective=allreduce comm_group=a match=k2
		2 24 6 AllReduce collective=allreduce comm_group=a match=k2
	END
	)" '[[0,2,4],[20,24]]'
}

@test "--align goes by collectives that end together, and never by a broadcast" {
	same "$({ ranks 0 1 && loop 3 '0 0 10 Broadcast' '1 500 10 Broadcast' && comm <<<$'0 5000 100 AllReduce\n1 5750 50 AllReduce'; } | offsets)" 0,-700000
	same "$({ ranks 0 1 && loop 3 '0 0 10 Broadcast' '1 500 10 Broadcast'; } | offsets)" null,null
}

@test "--align goes by sends and receives only if they are seen to wait for each other" {
	same "$({ ranks 0 1 && loop 9 '0 0 10 SendRecv' '1 500 10 SendRecv'; } | offsets)" null,null
	same "$({ ranks 0 1 && for i in {1..9}; do
		echo "0 ${i}000 100 SendRecv" && echo "1 $((i * 1010 + 300)) $((100 - i * 10)) SendRecv"
	done | comm; } | offsets)" 0,-300000
}

@test "comm: the straggler caused most of the waiting, and was not last most often" {
	{ loop 3 '0 1 99 AllReduce' '1 0 100 AllReduce' && comm <<<$'0 9000 100 AllReduce\n1 9090 10 AllReduce'; } |
		events | mergedevices >in.events
	same "$(view comm in.events | row wait_ns straggler straggler_count)" "93000 1 1"
}

@test "comm: clocks that disagree give waits by length, estimated ones none, and a broadcast accuses none" {
	loop 3 '0 0 40 AllReduce' '1 530 10 AllReduce' >lines
	events <lines | mergedevices >in.events
	exits 0 'clocks disagree' view comm in.events
	same "$(row wait_ns straggler <stdout)" "90000 1"
	sed s/AllReduce/Broadcast/ lines | events | mergedevices | view comm 2>stderr | has '"count":6' -
	empty "$(<stderr)"
	{ echo 'source - - - launch_estimated=true' && loop 3 '0 0 10 AllReduce' '0 5 10 AllReduce device=1'; } |
		events | mergedevices | report comm | has 'Waiting is unknown' -
}

@test "comm: suspect work adds no time, bandwidth or waiting" {
	comm <<<$'0 0 900 AllReduce bytes=1000 suspect=true\n1 899 1 AllReduce bytes=1000' | events | mergedevices >in.events
	same "$(view comm -q in.events | row total_ns gbps wait_ns)" "1000 1 null"
}

@test "advice tells waiting from transfer, and says when it cannot" {
	loop 3 '0 0 900 AllReduce' '1 800 100 AllReduce' | advice >out
	has '80% of it is waiting' out
	has 'wait for src 1 dev 0, which caused 2.40 ms' out
	loop 3 '0 0 900 AllReduce' '1 0 900 AllReduce' | advice | has 'Most of it is transfer' -
	loop 3 '0 0 900 AllReduce' | advice | has 'capture every rank' -
}

@test "advice blames no rank that may itself be waiting for one outside the capture" {
	same "$({ ranks 0 1 && loop 3 '0 0 900 AllReduce' '1 100 800 AllReduce'; } | advice | row rule)" exposed-comm,straggler
	same "$({ WORLD=8 ranks 0 1 && loop 3 '0 0 900 AllReduce' '1 100 800 AllReduce'; } | advice | row rule)" exposed-comm
}

@test "advice: many tiny collectives, but not a few, nor large ones" {
	same "$(loop 30 '0 0 30 AllReduce bytes=64' | advice | where '.rule == "tiny-collectives"' | row saving_ns)" 900000
	same "$(loop 10 '0 0 30 AllReduce bytes=64' | advice | row rule)" exposed-comm
	same "$(loop 30 '0 0 30 AllReduce bytes=9000000' | advice | row rule)" exposed-comm
}

@test "advice: a collective delays nothing if the device then waits for the host" {
	for i in {1..30}; do
		echo "api ${i}000000 5000 launch corr=$i"
		echo "kernel ${i}010000 30000 AllReduce class=comm corr=$i"
		echo "fence ${i}006000 35000 cudaDeviceSynchronize corr=$((i + 100))"
	done >lines
	advice <lines | has tiny-collectives -
	empty "$(grep -v ^fence lines | advice)"
}

@test "--align leaves clocks alone that agree, where one capture starts a collective late" {
	same "$({
		ranks 0 1
		loop 6 '0 0 100 AllReduce'
		loop 5 '1 1030 70 AllReduce'
	} | offsets)" 0,0
}
