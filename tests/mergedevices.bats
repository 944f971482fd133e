# One timeline from many sources; folding; aligning clocks.

load helper

# sequence DEVICE NAME...: kernels in a row. Each takes 10 ns more on the next device.
sequence() {
	local device=$1 ts=0 name
	for name in "${@:2}"; do
		echo "kernel $((ts += 1000)) $((100 + 10 * device)) $name device=$device"
	done
}

# rank N ORIGIN LATE: three collectives that end at 2, 4 and 6 us, by a clock LATE ns ahead.
rank() {
	events <<-END
		source - - - rank=$1 origin="$2"
		kernel $((1000 + $3 + 100 * $1)) $((1000 - 100 * $1)) allreduce class=comm
		kernel $((3000 + $3 + 300 * $1)) $((1000 - 300 * $1)) allreduce class=comm
		kernel $((5000 + $3)) 1000 allreduce class=comm
	END
}

merged() {
	work | jq -c '. + .merged' | row "$@"
}

@test "events come out in time order, and begin says so" {
	events <<<$'kernel 30 1 c\nop 10 1 a\nmark 20 - b' | mergedevices >out
	same "$(timed <out | row name)" a,b,c
	same "$(head -1 out | row sorted)" true
}

@test "sources move to the earliest origin, with every field that is a time" {
	events <<<$'source - - - origin="1700000000000000500"\nkernel 10 7 late launch_ts=4 fence_ts=20 launch_dur=3' >a
	events <<<$'source - - - origin="1700000000000000001"\nkernel 505 7 early' >b
	mergedevices a b >out
	same "$(work <out | row name ts dur launch_ts fence_ts launch_dur)" "early 505 7 null null null,late 509 7 503 519 3"
	same "$(where '.kind == "source"' <out | row origin)" 1700000000000000001,1700000000000000001
}

@test "sorted inputs interleave" {
	events <<<$'kernel 1 1 a\nkernel 4 1 d' | mergedevices >one
	events <<<$'kernel 2 1 b\nkernel 3 1 c\nkernel 5 1 e' | mergedevices >two
	same "$(mergedevices one two | work | row name src)" "a 0,b 1,c 1,d 0,e 1"
}

@test "work with no start is not dropped" {
	same "$(events <<<$'kernel 5 1 a\nkernel - 9 b' | mergedevices -q | work | total dur)" 10
}

@test "sources on unrelated clocks start together, with a warning" {
	events <<<$'source - - - origin="1700000000000000000"\nkernel 0 1 a\nkernel 50 1 b' >epoch
	events <<<$'source - - - origin="900"\nkernel 7 1 c\nkernel 27 1 d' >uptime
	exits 0 'unrelated clocks' mergedevices epoch uptime
	same "$(work <stdout | row name ts)" "a 0,c 0,d 20,b 50"
}

@test "sources minutes apart keep their distance" {
	events <<<$'source - - - origin="1700000000000000000"\nkernel 0 1 a' >a
	events <<<$'source - - - origin="1700000120000000000"\nkernel 0 1 b' >b
	same "$(mergedevices a b 2>&1 | work | row ts)" 0,120000000000
}

@test "the members of each collective share a group, and other work has none" {
	(rank 0 1000 0 && rank 1 1000 0 && events <<<$'source - - - origin="1000"\nkernel 0 1 gemm') | mergedevices -q >out
	same "$(work <out | jq -sc 'group_by(.group) | map(map(.ts)) | sort')" '[[0],[1000,1100],[3000,3300],[5000,5000]]'
	same "$(where '.name == "gemm"' <out | row group)" null
}

@test "--fold keeps the slowest device's time, with the spread" {
	(sequence 0 a && sequence 1 a && sequence 5 a) | events | mergedevices --fold >out
	same "$(merged dur devices of min mean max slowest <out)" "150 3 3 100 120 150 5"
}

@test "--fold gives a collective its mean, or what --collective says" {
	events <<<$'kernel 0 100 allreduce class=comm\nkernel 0 300 allreduce class=comm device=1' >in.events
	same "$(mergedevices --fold in.events | work | row dur)" 200
	same "$(mergedevices --fold --collective min in.events | work | row dur)" 100
	same "$(mergedevices --fold --collective max in.events | work | row dur)" 300
	exits 2 'goes with --fold' mergedevices --collective min in.events
}

@test "--fold names an op that a device lacks, and its neighbours still pair" {
	for short in 0 1; do
		(sequence $short a c d && sequence $((1 - short)) a b c d) | events >in.events
		exits 0 "'b' ran on only 1 of 2" mergedevices --fold in.events
		same "$(work <stdout | jq -sc 'sort_by(.name)[]' | merged name devices of)" "a 2 2,b 1 2,c 2 2,d 2 2"
	done
}

@test "--fold realigns within a repeating pattern" {
	(sequence 0 a b c a b c a b c && sequence 1 a b c a c a b c) | events | mergedevices -q --fold >out
	same "$(work <out | count)" 9
	same "$(work <out | where '.merged.devices == 1' | row name ts)" "b 5000"
}

@test "--fold leaves each device's busy and idle time true" {
	(sequence 0 a b && sequence 1 a b) | events | mergedevices --fold | utilization >out
	same "$(view devices out | row device span_ns busy_ns)" "0 1100 200,1 1110 220"
}

@test "--fold twice is --fold once" {
	(sequence 0 a b && sequence 1 a b) | events | mergedevices --fold | mergedevices -q --fold >out
	same "$(merged name dur devices min <out)" "a 110 2 100,b 110 2 100"
}

@test "--align finds a clock's error from when collectives end" {
	(rank 0 1000 0 && rank 1 1000 777) >in.events
	exits 0 'aligned 2 sources' mergedevices --align collectives in.events
	same "$(work <stdout | jq '.ts + .dur' | paste -sd, -)" 2000,2000,4000,4000,6000,6000
	same "$(where '.kind == "source"' <stdout | row offset_ns)" 0,-777
}

@test "--align is not misled by one late end" {
	(rank 0 1000 0 && rank 1 1000 5000 | sed 's/"dur":1000/"dur":9000/') | mergedevices -q --align collectives >out
	same "$(where '.kind == "source"' <out | row offset_ns)" 0,-5000
}

@test "--align leaves a source with no collective alone, and says so" {
	(rank 0 1000 0 && rank 1 1000 50 && events <<<$'source - - - origin="1000"\nkernel 1234 1 gemm') >in.events
	exits 0 'source 2 shares no collective' mergedevices --align collectives in.events
	same "$(where '.name == "gemm"' <stdout | row ts)" 1234
}
