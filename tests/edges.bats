# Which waits are found, as edges of the graph. tests/edges/main.c explains its lines.

load helper
load replay

# kinds KIND...: the edges of these kinds, without their kind, in one line.
kinds() {
	trace | edges | awk -v kinds=" $* " 'index(kinds, " " $1 " ") { $1 = ""; print substr($0, 2) }' | paste -sd, -
}

# rounds COUNT PERIOD: repeats the rows on standard input. Each round has its own times and ids,
# and a # in a name becomes the round's number.
rounds() {
	awk -v count="$1" -v period="$2" '{ rows[NR] = $0 } END {
		for (round = 0; round < count; round++) for (row = 1; row <= NR; row++) {
			$0 = rows[row]; $2 += round * period; sub(/#/, round, $4)
			for (i = 5; i <= NF; i++) if ($i ~ /^corr=/) $i = "corr=" substr($i, 6) + 100 * round
			print } }'
}

@test "a launch, a stream and a fence make one chain" {
	trace <<-END | edges >found
		api 0 5 launch corr=1
		kernel 10 100 a corr=1
		api 5 5 launch corr=2
		kernel 111 100 b corr=2
		fence 20 195 sync corr=3 sync=device
	END
	same "$(sort found)" "host thread1@0 thread1@5 all binds
host thread1@5 thread1@20 all binds
launch thread1@0 a.start all binds
launch thread1@5 b.start all
order a.end b.start all binds
run a.start a.end all binds
run b.start b.end all binds
waiting thread1@20 thread1@215 all
wake b.end thread1@215 all binds"
}

@test "a thread that goes on just after its work, round after round, is guessed to wait" {
	same "$(printf 'api 0 5 launch corr=1\nkernel 10 5000 k# corr=1\n' | rounds 3 5050 | kinds wake)" \
		'k0.end thread1@5050 best binds,k1.end thread1@10100 best binds'
}

@test "so is one that goes on just before the end of a kernel, which has set a flag for it" {
	same "$(printf 'api 0 5 launch corr=1\nkernel 70 5000 k# corr=1\n' | rounds 3 5010 | kinds wake)" \
		'k0.end thread1@5010 best binds,k1.end thread1@10020 best binds'
}

@test "a thread that is slower than its device waits for nothing" {
	printf 'api 0 5 launch corr=1\nkernel 10 3000 k# corr=1\n' | rounds 4 5050 >rows
	same "$(kinds wake launch <rows | tr , '\n' | matches 'k[0-3].start all binds')" 4
	empty "$(kinds wake <rows)"
}

@test "a thread that stays one round ahead of a busy stream is guessed to wait" {
	same "$(printf 'api 0 5 launch corr=1\nkernel 4950 4999 k# corr=1\n' | rounds 7 5000 | kinds wake | cut -d, -f1,2)" \
		'k0.end thread1@10000 best binds,k1.end thread1@15000 best binds'
}

@test "polls are a wait, but not those of an allocator between operators, nor a watchdog's" {
	printf 'api 0 5 launch corr=1\nkernel 10 1000 a corr=1\napi 1030 5 launch corr=2\nkernel 1040 5 b corr=2\n' >rows
	echo 'api 10 2 query action=poll' | rounds 11 101 >polls
	same "$(cat rows polls | kinds wake)" 'a.end thread1@1022 all binds'
	empty "$(echo 'op 5 10 empty' | rounds 11 101 | cat rows polls - | kinds wake)"
	same "$(sed 's/$/ tid=2/' polls | cat rows - | kinds wake | matches 'all')" 0
}

@test "a free waits for every stream, and the rest of its time is its own" {
	cat >rows <<-END
		api 0 5 launch corr=1
		kernel 10 1000 a corr=1 stream=8
		api 10 5 launch corr=2
		kernel 20 10 b corr=2
		api 20 1490 free corr=3 action=free
		api 1510 5 launch corr=4
		kernel 1520 10 c corr=4
	END
	same "$(kinds wake <rows)" 'a.end thread1@1010 all binds,b.end thread1@1010 all'
	same "$(trace <rows | predicted --work name:a=0.5)" '1030 1030 1030'
}

@test "work on the legacy default stream follows a blocking stream's, and no other's" {
	cat >rows <<-END
		api 0 5 launch corr=1
		kernel 10 100 a corr=1 stream=8 stream_role=blocking
		api 10 5 launch corr=2
		kernel 20 50 b corr=2 stream=9
		api 200 5 launch corr=3
		kernel 210 10 c corr=3 stream_role=default
	END
	same "$(kinds stream-wait <rows)" 'a.end c.start all'
}

@test "a dependent launch ends after the kernel that it overlaps" {
	same "$(printf 'api 0 3 launch corr=1\nkernel 10 1000 a corr=1\napi 4 3 launch corr=2\nkernel 15 1005 b corr=2\n' |
		kinds progress run | tr , '\n' | grep ' b\.' | sort | paste -sd, -)" \
		'a.end b.end all binds,a.start b.start all binds,b.start b.end all'
}

@test "where every launch holds its kernel, each waits for it" {
	same "$(printf 'api 0 1015 launch corr=1\nkernel 10 1000 k# corr=1\n' | rounds 3 1020 | kinds wake)" \
		'k0.end thread1@1015 all binds,k1.end thread1@2035 all binds,k2.end thread1@3055 all binds'
}

@test "a loader's thread that is ahead follows the main one, until its own time is the limit" {
	rounds 20 10000 <<-END | trace >run.events
		range 0 9999 step marks_step=true
		api 0 5 launch corr=1
		kernel 10 9900 gemm corr=1
		api 5 5 launch corr=2
		kernel 9911 10 last corr=2
		fence 10 9915 sync corr=3 sync=stream
		range 50 3000 decode tid=2
		api 3050 5 launch corr=4 tid=2
		kernel 3060 10 crop corr=4 stream=8
	END
	step() { whatif -q "$@" run.events | where '.what == "step"' | jq '.predicted_ns / 1e5 | round / 10'; }
	same "$(step --work name:gemm=0.5) $(step --work name:gemm=0.1)" '5.1 3'
}

@test "a loader's thread that the main one waits for is at work, however quiet it is" {
	rounds 6 10000 <<-END >rows
		range 0 9900 decode tid=2
		api 9900 5 launch corr=1 tid=2
		kernel 9910 60 crop corr=1 stream=8
		range 4000 6000 next_batch
		api 10000 5 launch corr=2
		kernel 10010 1000 gemm corr=2
		api 10005 5 launch corr=3
		kernel 11011 1000 gemm corr=3
		fence 10010 2005 sync corr=4 sync=stream
	END
	trace <rows >run.events
	same "$(critpath -q run.events | view path | head -1 | cols cause name)" 'host decode'
	same "$(predicted --work name:gemm=0.5 run.events | cut -d' ' -f1)" 51111
}

@test "the threads of a pool are idle between their jobs, if the device is kept fed" {
	pool() {
		for job in {0..23}; do
			echo "api $((1000 * job + job * job % 7 * 100)) 5 launch corr=$((job + 1)) tid=$((job % 4))"
			echo "kernel $((1000 * job + 1010)) $1 k corr=$((job + 1)) stream=$((job % 4))"
		done | trace
	}
	same "$(pool 990 | predicted --work name:k=0.5 | jq -sc 'map(. / 1000 | round) | [.[0] < 20, .[2]]')" '[true,25]'
	same "$(pool 300 | predicted --work name:k=0.5 | jq -s '.[0] / 1000 | round')" 24
}

@test "work that by chance ends inside a fence that returns at once is not what it waited for" {
	same "$(
		kinds wake <<-END
			api 0 5 launch corr=1
			kernel 10 100 a corr=1
			api 10 1 record corr=2 action=record
			api 20 5 launch corr=3
			kernel 111 891 b corr=3
			api 30 5 launch corr=4
			kernel 1003 500 c corr=4
			fence 1000 5 sync corr=5 sync=event
		END
	)" 'a.end thread1@1005 best'
}

@test "two rounds show a thread that goes on when the work of the round before ends" {
	same "$(printf 'api 0 5 launch corr=1\nkernel 7000 2950 k# corr=1\n' | rounds 4 5000 | kinds wake)" \
		'k0.end thread1@10000 best binds,k1.end thread1@15000 best binds'
}
