# critpath and whatif. Times are written in microseconds, and come back in them.

load helper
load replay

stretches() {
	jq -r 'select(.kind == "path") | "\(.cause) \(.name // "-") \(.critical_ns / 1000)"'
}

two_streams() {
	trace <<-END
		range 0 1100 step marks_step=true
		op 0 10 both
		api 0 5 launch corr=1
		api 5 5 launch corr=2
		kernel 10 1000 long corr=1
		kernel 15 595 short corr=2 stream=8
		fence 10 1005 sync corr=3 sync=device
		op 1015 45 after
		api 1050 5 launch corr=4
		kernel 1060 10 last corr=4
	END
}

# The second rank is late by 200, on a clock that is ahead by $1.
two_ranks() {
	trace <<-END
		api 0 2 launch corr=1
		kernel 10 100 gemm corr=1
		api 4 2 launch corr=2
		kernel 110 250 AllReduce corr=2 class=comm match=a
		api $1 2 launch corr=1 src=1
		kernel $(($1 + 10)) 300 slow corr=1 src=1
		api $(($1 + 4)) 2 launch corr=2 src=1
		kernel $(($1 + 310)) 50 AllReduce corr=2 class=comm match=a src=1
	END
}

@test "the path goes through the work that a fence waited for, and covers the run" {
	two_streams | critpath >path.events
	same "$(stretches <path.events)" "launch (from a launch to its work) 10
compute long 1000
launch sync 5
host after 35
launch (from a launch to its work) 10
compute last 10"
	same "$(timed <path.events | where .critical_ns | row name critical_ns)" \
		'sync 5000,long 1000000,after 35000,last 10000'
	same "$(critpath path.events | hostopfilter | view path | total critical_ns)" 1070000
	same "$(view path path.events | row cause count critical_ns)" \
		'compute 1 1000000,host 1 35000,launch 2 20000,compute 1 10000,launch 1 5000'
	two_streams >plain.events
	exits 1 'add critpath' report path plain.events
}

@test "a loader names all that it does, and time that nothing explains is unknown" {
	trace <<-END | critpath | stretches >path
		range 0 3000 step marks_step=true
		range 100 500 loader loads_data=true
		op 200 100 decode
		api 600 5 launch corr=1
		kernel 2600 10 late corr=1
	END
	same "$(cat path)" "host step 100
host loader 500
unknown late 2000
compute late 10"
}

@test "time before the host's capture began is not the host's" {
	trace <<-END | critpath -q | stretches >path
		kernel 0 100 earlier corr=1
		api 5000 5 launch corr=2
		kernel 5010 10 later corr=2
	END
	same "$(head -1 path)" "unknown (before the thread's first traced call) 5000"
}

@test "with no change no time moves, and work off the path gains nothing" {
	two_streams >run.events
	diff <(whatif -q run.events | timed) <(timed <run.events | nonempty)
	same "$(whatif -q --work name:short=0 run.events | spans short last)" '15-15 1060-1070'
}

@test "a gain ends where another stream takes over, and calls and links move along" {
	two_streams >run.events
	exits 0 'whole run: 1.07 ms recorded, 670 us predicted \(-37.4%\)' \
		whatif --work name:long=0.1 run.events
	has 'median step: 1.07 ms recorded, 670 us predicted' stderr
	same "$(spans step sync after last <stdout)" '0-700 10-615 615-660 660-670'
	same "$(work <stdout | row name launch_ts fence_dur)" 'long 0 605000,short 5000 605000,last 650000 null'
	same "$(whatif -q --work name:short=2 --work stream:8=2 run.events | spans last)" '2445-2455'
}

@test "--host scales a scope once, but not the waits in it" {
	two_streams >run.events
	same "$(whatif -q --host after=0 run.events | spans after last)" '1015-1015 1025-1035'
	same "$(whatif -q --host 'step|after|sync=2' run.events | spans sync last)" '20-1015 1095-1105'
}

@test "a wait between streams that did not bind holds after a change, recorded or guessed" {
	cat >rows <<-END
		api 0 5 launch corr=1
		kernel 10 100 producer corr=1 stream=8
		api 20 1 record corr=2 action=record
		api 30 5 launch corr=3
		kernel 111 10 unrelated corr=3 stream=8
		api 200 1 wait corr=4 action=wait
		api 210 5 launch corr=5
		kernel 220 10 consumer corr=5
	END
	trace <rows >guessed.events
	exits 0 'guessed 1 wait ' whatif --work 'name:producer|unrelated=10' guessed.events
	same "$(spans consumer <stdout)" 1011-1021
	echo 'other 200 1 note corr=4 sync=wait stream=7 record_stream=8 record_corr=2' >>rows
	trace <rows | whatif --work 'name:producer|unrelated=10' >stdout 2>stderr
	same "$(spans consumer <stdout)" 1011-1021
	lacks guessed stderr
	same "$(grep -v -e wait -e record rows | trace | whatif -q --work name:producer=10 | spans consumer)" 220-230
}

@test "a stream hands its recorded wait on to a stream or a fence that waits for it" {
	trace >run.events <<-END
		api 0 5 launch corr=1
		kernel 10 100 producer corr=1 stream=8
		api 10 5 launch corr=2
		kernel 20 200 own corr=2
		api 20 1 record corr=3 action=record
		api 22 1 wait corr=4 action=wait
		other 22 1 note corr=4 sync=wait stream=7 record_stream=8 record_corr=3
		api 24 1 record corr=5 action=record
		api 26 1 wait corr=6 action=wait
		other 26 1 note corr=6 sync=wait stream=9 record_stream=7 record_corr=5
		api 30 5 launch corr=7
		kernel 222 1000 consumer corr=7 stream=9
		fence 40 185 sync corr=8 sync=stream
		other 40 185 note corr=8 sync=stream stream=7
	END
	same "$(whatif -q --work name:own=0 run.events | spans sync consumer)" '40-115 112-1112'
}

@test "time before the first step and launch is no part of the run, and a change to it says so" {
	trace >run.events <<-END
		range 0 100 setup
		api 100 5 launch corr=1
		kernel 110 10 early corr=1
	END
	exits 0 'moves nothing: .* before the first launch' whatif --host setup=2 run.events
}

@test "streams that lack events or facts get a warning that names the cure" {
	two_streams >run.events
	gentrace --rank 0 | trace2events | flowlink | hostopfilter -q >thin.events
	exits 1 'hostopfilter has dropped; put whatif before it' whatif --host cudaLaunchKernel=0 thin.events
	eventselect -q --where name:long run.events >part.events
	exits 0 'eventselect has dropped' whatif part.events
	exits 0 'do not say who waited for whom.*put mergedevices first' whatif "$ROOT/tests/compat/v1.analysed.events"
	gentrace --rank 0 | trace2events | flowlink | critpath >/dev/null 2>stderr
	lacks 'who waited|has dropped|no launches' stderr
}

@test "a fence waits for its own stream, also where the note numbers the device otherwise" {
	trace >run.events <<-END
		api 0 5 launch corr=1
		kernel 10 500 awaited corr=1 device=1
		api 5 5 launch corr=2
		kernel 15 100 beside corr=2 stream=8 device=1
		fence 20 495 sync corr=3 sync=stream
		other 20 495 note corr=3 sync=stream device=0 stream=7
	END
	same "$(whatif -q --work name:beside=10 --work name:awaited=0.5 run.events | spans sync)" 20-265
}

@test "a blocking copy, and a slow call that drains the device, return with their work" {
	trace >run.events <<-END
		api 0 5 launch corr=1
		kernel 10 1000 first corr=1
		api 10 1015 memcpy corr=2 action=copy
		copy 1011 10 download corr=2
		api 1030 5 launch corr=3
		kernel 1040 1000 second corr=3
		api 1050 995 free corr=4
	END
	same "$(whatif -q --work 'name:first|second=0.5' run.events | spans memcpy free)" '10-525 10-525 550-1045'
}

@test "a launch into a full queue is the device's time" {
	# Kernels of 100, launches of 5, and room for 8.
	awk 'BEGIN { for (i = 0; i < 40; i++) {
		end = i < 8 ? ts + 5 : 10 + 100 * (i - 7) + 2
		print "api", ts + 0, end - ts, "launch" i, "corr=" i + 1
		print "kernel", 10 + 100 * i, 100, "k" i, "corr=" i + 1
		ts = end } }' | trace >run.events
	same "$(whatif -q --work name:.=0.5 run.events | spans launch39 k39)" '1562-1612 1960-2010'
	same "$(whatif -q --work name:.=0 run.events | spans launch39)" 195-200
}

@test "a backward thread goes with its waiter, whether operators say so or only its turns" {
	awk 'BEGIN { print "range 0 2000 step marks_step=true\nrange 0 1000 loader"
		for (i = 0; i < 32; i++) {
			print "api", 1000 + 20 * i, 5, "launch corr=" i + 1, "tid=" (i >= 8 && i < 24 ? 2 : 1)
			print "kernel", 1010 + 20 * i, 1, "k" i, "corr=" i + 1 } }' | trace >turns.events
	same "$(whatif -q --host loader=0 turns.events | spans k31)" 630-631
	trace >marked.events <<-END
		range 0 2000 step marks_step=true
		range 0 1000 loader
		op 1100 100 grad pass=backward tid=2
		api 1150 5 launch corr=1 tid=2
		kernel 1160 10 k corr=1
	END
	same "$(whatif -q --host loader=0 marked.events | spans step grad k)" '0-1000 100-200 160-170'
}

@test "a collective waits for its last member, even on clocks that disagree" {
	two_ranks 0 >run.events
	same "$(critpath run.events | where '.kind == "path" and .cause != "launch"' | row src name critical_ns)" \
		'1 slow 300000,0 AllReduce 50000'
	same "$(whatif -q --work class:comm=0.5 run.events | spans AllReduce)" '110-335 310-335'
	same "$(whatif -q --work name:gemm=0.5 run.events | spans AllReduce)" '60-360 310-360'
	two_ranks 5000 >skewed.events
	same "$(whatif -q --work name:gemm=0.5 skewed.events | spans AllReduce)" '60-360 5310-5360'
	same "$(whatif -q --work name:gemm=4 skewed.events | spans AllReduce)" '410-460 5310-5460'
	same "$(whatif -q --work name:slow=0.5 skewed.events | spans AllReduce)" '110-210 5160-5210'
}

@test "one rank of many says that waiting and transfer are one" {
	printf 'source - - -\nkernel 0 50 reduce class=comm comm_size=8\n' | trace >run.events
	exits 0 'cannot be told apart' critpath run.events
	report path stdout >text
	has 'Ranks are missing' text
}

@test "without launches, work that followed closely moves, and a long gap holds the rest" {
	printf 'kernel 0 100 a\nkernel 101 100 b\nkernel 500 100 c\n' | trace >run.events
	exits 0 'no launches' whatif --work name:.=0.5 run.events
	same "$(spans a b c <stdout)" '0-50 51-101 500-550'
	same "$(predicted --work name:.=0.5 run.events)" '550 450 550'
	same "$(whatif -q --work name:a=2 run.events | spans c)" 600-700
	same "$(critpath -q run.events | view path | where '.cause == "unknown"' | row name critical_ns)" 'c 299000'
}

@test "collectives in crossed order make a cycle, which neither hangs nor gains" {
	events >run.events <<-END
		kernel 0 0 a class=comm group=1 needs=all wait_ns=0
		kernel 0 0 b class=comm group=2 needs=all wait_ns=0
		kernel 0 0 b class=comm group=2 needs=all wait_ns=0 src=1
		kernel 0 0 a class=comm group=1 needs=all wait_ns=0 src=1
		kernel 10000 10000 c src=1
	END
	exits 0 'form cycles' whatif run.events
	same "$(spans c <stdout)" 10-20
	same "$(critpath -q run.events | view path | total critical_ns)" 20000
}

@test "the transfers of one MPI_Waitall end together, when the last partner has come" {
	trace >run.events <<-END
		source - - - rank=0 host_only=true
		source - - - rank=1 src=1 host_only=true
		source - - - rank=2 src=2 host_only=true
		range 0 1010 step marks_step=true
		range 100 905 MPI_Waitall class=comm collective=recv peer=1 tag=0 comm_size=3 comm_group=world posted_ts=0
		range 100 905 MPI_Waitall class=comm collective=recv peer=2 tag=0 comm_size=3 comm_group=world posted_ts=1000
		range 0 1000 pack src=1
		range 1000 2 MPI_Send class=comm collective=send peer=0 tag=0 comm_size=3 comm_group=world src=1
		range 0 400 solve src=2
		range 400 2 MPI_Send class=comm collective=send peer=0 tag=0 comm_size=3 comm_group=world src=2
	END
	same "$(whatif -q --host pack=0.5 run.events | spans MPI_Waitall)" '100-505 100-505'
	same "$(whatif -q --host pack=0.1 run.events | spans MPI_Waitall)" '100-405 100-405'
}

@test "--graph leaves the host one launch, and closes the gaps" {
	trace >run.events <<-END
		range 0 300 model
		api 0 5 launch corr=1
		kernel 10 20 a corr=1
		api 100 5 launch corr=2
		kernel 110 20 b corr=2
		api 200 5 launch corr=3
		kernel 210 20 c corr=3
		range 300 10 single
		api 300 5 launch corr=4
		kernel 310 20 d corr=4
	END
	same "$(whatif -q --graph model run.events | spans c)" 52-72
	exits 0 'moves nothing: no matching scope has more than one launch' whatif --graph single run.events
}

@test "--fuse keeps the longest of each run of neighbours, and --roof shortens only what is rated" {
	trace >run.events <<-END
		api 0 1 launch corr=1
		kernel 10 30 add corr=1
		api 1 1 launch corr=2
		kernel 40 50 mul corr=2
		api 2 1 launch corr=3
		kernel 90 400 gemm corr=3 flops=1e8
		api 3 1 launch corr=4
		kernel 490 20 add corr=4
	END
	same "$(whatif -q --fuse 'name:add|mul' run.events | work | row name dur)" 'mul 50000,gemm 400000,add 20000'
	same "$(predicted --fuse 'name:add|mul' run.events)" '480 480 480'
	same "$(utilization -q --peak-tflops 1 run.events | predicted --roof name:.)" '210 210 210'
	exits 0 'moves nothing: .* is utilization before whatif' whatif --roof name:. run.events
}

@test "--no-wait lets the host go on beside the work, and --host says that it cannot" {
	two_streams >run.events
	same "$(whatif -q --no-wait sync run.events | spans last)" 1011-1021
	exits 0 'moves nothing: it matches only waits' whatif --host sync=0 run.events
}

@test "--balance gives each piece its median time among the ranks" {
	for rank in 0 1 2; do
		echo "api 0 2 launch corr=1 src=$rank"
		echo "kernel 10 $((rank == 2 ? 300 : 100)) gemm corr=1 src=$rank"
		echo "api 4 2 launch corr=2 src=$rank"
		echo "kernel $((rank == 2 ? 310 : 110)) $((rank == 2 ? 50 : 250)) AllReduce corr=2 class=comm match=a src=$rank"
	done | trace >run.events
	same "$(predicted --balance run.events)" '160 160 160'
	two_streams >one.events
	exits 0 'moves nothing: no two ranks' whatif --balance one.events
}

@test "with no device, --balance evens out the operators" {
	for rank in 0 1 2; do
		echo "source - - - rank=$rank host_only=true src=$rank"
		echo "op 0 $((rank == 2 ? 300 : 100)) gemm class=compute src=$rank"
		echo "range $((rank == 2 ? 300 : 100)) $((rank == 2 ? 50 : 250)) MPI_Allreduce class=comm match=a src=$rank"
	done | trace >run.events
	same "$(predicted --balance run.events)" '150 150 150'
}

@test "a prediction says so, and carries no figure of the recorded times" {
	two_streams | critpath | utilization >run.events
	whatif -q --work name:long=0.5 run.events | whatif -q --host after=0 >twice.events
	same "$(where '.kind == "source"' <twice.events | cols predicted | sort -u)" '--work name:long=0.5 --host after=0'
	has 'idle_before' run.events
	lacks 'critical_ns|idle_before|"kind":"(usage|idle|path)"' twice.events
}

@test "a change that is malformed, or matches nothing, is refused with a cure" {
	two_streams >run.events
	exits 1 "matches nothing; the nearest names are 'short'" whatif --work name:shorty=0.5 run.events
	exits 1 "nearest names are 'after'" whatif --host aftr=0 run.events
	exits 1 'no work has the key module; the trace needs Python stacks' whatif --work module:x=1 run.events
	exits 2 'KEY:REGEX=FACTOR' whatif --work name:long run.events
	exits 2 'factor from 0' whatif --host after=-1 run.events
	printf 'api 0 5 launch corr=1\nkernel 10 5 k corr=1\n' | events >unlinked.events
	exits 1 'put flowlink before critpath' critpath unlinked.events
}

@test "a small buffer gives the same answers" {
	gentrace --rank 0 | trace2events | flowlink >run.events
	whatif -q --work name:.=0.3 run.events | critpath -q >roomy
	whatif -q --work name:.=0.3 --buffer-size 64K run.events | critpath -q --buffer-size 64K | cmp - roomy
	has '"kind":"path"' roomy
}

@test "work whose launch was lost while the host waited moves with the work before it" {
	trace >run.events <<-END
		api 0 500 graphLaunch corr=1 action=graph
		kernel 10 100 first corr=1
		kernel 110 10 copyBuffer corr=1 class=memory
		kernel 120 59880 long corr=1
		kernel 60300 5 lost corr=7 stream=8
		api 60400 5 launch corr=2 action=kernel
		kernel 60410 10 last corr=2 stream=8
	END
	same "$(predicted --work name:long=0.5 run.events | cut -d' ' -f1)" 30480
	same "$(count '.kind == "wait" and .in == "copy"' <run.events)" 0
}

@test "a thread that wakes a fifth of its wait late, round after round, waits all the same" {
	for ((i = 0; i < 8; i++)); do
		echo "api $((i * 1700)) 5 launch corr=$((i + 1))"
		echo "kernel $((i * 1700 + 10)) 1350 k corr=$((i + 1))"
	done | trace >run.events
	same "$(predicted --work name:k=0.5 run.events)" "7860 7860 12585"
}

@test "streams that take turns on a full device are one chain" {
	trace >run.events <<-END
		api 0 5 launch corr=1
		api 10 5 launch corr=2
		api 20 5 launch corr=3
		kernel 10 7000 a corr=1 stream=1
		kernel 7040 7000 b corr=2 stream=2
		kernel 14070 7000 c corr=3 stream=3
	END
	same "$(predicted --work name:.=0.5 run.events)" "10570 10570 17570"
}
