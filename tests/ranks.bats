# Jobs of many ranks: groups that no kernel names, who waits for whom, and the views of that.

load helper

hybrid() {
	python3 "$ROOT/tests/fixtures/hybrid.py" "$@"
}

# calls: lines of "RANK TS DUR NAME [FIELD=VALUE]..." in microseconds become a merged stream.
# A name that starts with MPI_ is a host's call, gemm is compute, and any other a collective.
calls() {
	awk '!seen[$1]++ { print "source - - - src=" $1, "rank=" $1, $4 ~ /^MPI_/ ? "host_only=true" : "" }
	{ src = $1; $1 = $4 ~ /^MPI_/ ? "range" : "kernel"; $2 *= 1000; $3 *= 1000
	  print $0, "src=" src, $4 == "gemm" ? "" : "class=comm" }' | events | mergedevices -q
}

# waits: rank, wait in microseconds and the rank waited for, of each call in the stream.
waits() {
	where .group | jq -sr 'sort_by(.src, .ts)[] | "\(.src) \(.wait_ns | if . then . / 1000 else . end) \(.waits_for_src)"' | paste -sd, -
}

# error_pct: how far all waits are from those that the generator knows, in percent of their sum.
error_pct() {
	where .group | jq -s '100 * (map((.wait_ns // 0) - .true_wait_ns | fabs) | add) / (map(.true_wait_ns) | add) | round'
}

rules() {
	view advice -q | where '.rule | IN("straggler", "bubble")'
}

@test "tensor, pipeline and data parallel groups are found, on clocks that agree or not" {
	for options in '' '--schedule gpipe' '--skew 5000' '--tp 1 --dp 1 --skew 9000 --host 1' '--tp 4 --dp 4'; do
		# shellcheck disable=SC2086
		hybrid $options | mergedevices -q >out
		same "$options $(count '.group and (.members != .true_members or .lacks_members)' <out) $(error_pct <out)" "$options 0 0"
	done
}

@test "where messages are batched or captures are ragged, the waits are nearly right" {
	(($(hybrid --schedule interleaved | mergedevices | error_pct) <= 5))
	(($(hybrid --ragged | mergedevices | error_pct) <= 5))
}

@test "the result does not depend on the buffer" {
	hybrid --slow 5 --factor 1.5 >in
	cmp <(mergedevices in | view ranks | nonempty) <(mergedevices --buffer-size 1M in | view ranks --buffer-size 1M)
}

@test "--align leaves a hybrid job's true clocks alone, and corrects false ones" {
	same "$(hybrid | mergedevices -q --align collectives | count '.kind == "source" and .offset_ns != 0')" 0
	hybrid --skew 5000 | mergedevices -q >out
	same "$(count .clocks_disagree <out)" 16
	mergedevices -q --align collectives out | mergedevices >again
	same "$(count .clocks_disagree <again) $(error_pct <again)" "0 0"
}

@test "--align corrects a steady offset that long collectives hide" {
	for i in 1 2 3 4; do
		echo "0 ${i}0000 5000 AllReduce" && echo "1 $((i * 10100 + 80)) $((5000 - i * 100)) AllReduce"
	done | calls | mergedevices -q --align collectives >out
	same "$(where '.kind == "source"' <out | row offset_ns)" 0,-80000
}

@test "a receive waits for its own send, and a small send on the host for nobody" {
	same "$(calls <<-END | waits
		0 500 10 MPI_Send peer=1 tag=1 bytes=8
		0 900 10 MPI_Send peer=2 tag=1 bytes=8
		1 100 420 MPI_Recv peer=0 tag=1 bytes=8
		2 950 5 MPI_Recv peer=0 tag=1 bytes=8
	END
	)" '0 0 null,0 0 null,1 400 0,2 0 null'
}

@test "a long send waits for its receive, and a non-blocking call arrives when it is posted" {
	same "$(calls <<<$'0 100 500 MPI_Send peer=1 bytes=9000000\n1 400 200 MPI_Recv peer=0 bytes=9000000' | waits)" '0 300 1,1 0 null'
	same "$(calls <<-END | waits
		0 900 1 MPI_Wait collective=send peer=1 bytes=8 posted_ts=300000
		1 100 210 MPI_Wait collective=recv peer=0 bytes=8 posted_ts=50000
	END
	)" '0 0 null,1 200 0'
}

@test "a broadcast waits for its root, which may be done before another starts" {
	printf '%s Broadcast comm_group=g root_rank=1\n' '0 100 310' '1 400 10' '2 530 10' | calls >out
	same "$(waits <out)" '0 300 1,1 0 null,2 0 null'
	same "$(count '.clocks_disagree or .lacks_members' <out)" 0
}

@test "separate runs share no collective, and what lacks members is counted" {
	events <<-END | mergedevices -q >out
		source - - - src=0 rank=0 run=a
		source - - - src=1 rank=1 run=b
		kernel 0 100 AllReduce class=comm comm_size=2
		kernel 50 50 AllReduce class=comm comm_size=2 src=1
	END
	same "$(waits <out) $(total lone_collectives <out)" '0 null null,1 null null 2'
	report ranks out | has '2 of 2 calls lack partners' -
}

@test "ranks: the columns, and blame that goes past the rank that passes a delay on" {
	calls >in <<-END
		0 0 900 gemm
		0 900 10 AllReduce comm_group=a
		1 0 300 gemm
		1 300 610 AllReduce comm_group=a
		1 910 100 gemm
		1 1010 10 Send comm_group=b peer=2
		2 0 350 gemm
		2 350 670 Recv comm_group=b peer=1
	END
	same "$(view ranks in | jq -c 'map_values(if . > 999 then . / 1000 else . end)' |
		row rank compute_ns transfer_ns wait_ns bubble_ns idle_ns caused_ns)" \
		'0 900 10 0 0 0 1200,1 400 20 600 0 0 60,2 350 10 660 660 0 0'
}

@test "ranks: waiting that compute hides is no stall, and passes nothing on" {
	calls >in <<-END
		0 900 10 AllReduce comm_group=a
		1 0 1010 gemm stream=8
		1 300 610 AllReduce comm_group=a
		1 1010 10 Send comm_group=b peer=2
		2 350 670 Recv comm_group=b peer=1
	END
	same "$(view ranks in | row stall_ns caused_ns)" '0 600000,0 660000,660000 0'
}

@test "one slow rank of 64 is named on one screen, after hostopfilter too, and balancing cures it" {
	hybrid --tp 4 --dp 4 --slow 21 --factor 1.3 --traces job
	trace2events job | mergedevices | flowlink | utilization -q >full
	hostopfilter full >reduced
	cmp <(view ranks full | nonempty) <(view ranks reduced)
	COLUMNS=80 report ranks reduced >out
	(($(wc -l <out) <= 24))
	same "$(sed -n 2p out | cut -c1-7)" 'rank 21'
	same "$(view ranks reduced | jq -s '(map(.caused_ns) | add) / (map(.wait_ns) | add) * 1000 | round')" 1000
	rules <reduced | where '.rule == "straggler"' >out
	has 'wait for rank 21,.*"change":"--balance"' out
	lacks 'Also slow' out
}

@test "a healthy pipeline has a bubble and no straggler, and mere noise has neither" {
	same "$(hybrid | mergedevices | rules | row rule)" bubble
	empty "$(hybrid --tp 1 --pp 1 --dp 32 --noise 0.1 | mergedevices | rules)"
}

@test "comm: by members and by size, with bandwidths that leave the waiting out" {
	calls >in <<-END
		0 0 1100 AllReduce comm_group=a bytes=1000000
		1 1000 100 AllReduce comm_group=a bytes=1000000
		0 2000 200 AllReduce comm_group=a bytes=1000000
		1 2000 200 AllReduce comm_group=a bytes=1000000
		0 3000 500 AllReduce comm_group=a bytes=1000000
		1 3000 500 AllReduce comm_group=a bytes=1000000
		0 4000 10 AllReduce comm_group=b bytes=8
		2 4000 10 AllReduce comm_group=b bytes=8
	END
	same "$(view comm --by members in | row name count)" '0,1 6,0,2 2'
	same "$(view comm --by size in | head -1 | row name wait_ns transfer_ns best_bus_gbps median_bus_gbps)" '1000000 1000000 1600000 10 5'
	same "$(eventselect --where 'members:^0,2$' in | work | row src)" 0,2
}

@test "ranges --by rank puts the most uneven range first" {
	events >in <<-END
		source - - - src=0 rank=4
		source - - - src=1 rank=5
		range 0 900 solve
		range 0 910 solve src=1
		range 1000 300 pack src=1
	END
	same "$(view ranges -q --by rank in | row name rank host_ns above_mean_ns)" 'pack 5 300 150,solve 5 910 5,solve 4 900 -5'
	exits 2 'only --by rank' report ranges --by op in
}

@test "a call that completes several requests counts once, with its longest wait" {
	calls >in <<-END
		0 100 810 MPI_Waitall collective=recv peer=1 posted_ts=10000
		0 100 810 MPI_Waitall collective=recv peer=2 posted_ts=20000
		1 400 5 MPI_Send peer=0 bytes=8
		2 900 5 MPI_Send peer=0 bytes=8
	END
	same "$(view ranks in | row wait_ns transfer_ns caused_ns)" '800000 10000 0,0 5000 0,0 5000 800000'
	same "$(view ranges -q in | head -1 | row name count host_ns)" 'MPI_Waitall 1 810000'
}

@test "a stage that posts its sends and completes them later still only passes a delay on" {
	for t in 1 2 3; do
		echo "0 ${t}900 5 MPI_Send peer=1 bytes=8"
		echo "1 ${t}000 905 MPI_Recv peer=0 bytes=8"
		echo "1 $((5000 + t)) 1 MPI_Wait collective=send peer=2 bytes=8 posted_ts=${t}905000"
		echo "2 ${t}005 905 MPI_Recv peer=1 bytes=8"
	done | calls >in
	same "$(view ranks in | row caused_ns)" 5400000,0,0
}

@test "a host's transfers are communication for advice too" {
	printf '%s MPI_Allreduce\n' '0 0 900' '1 0 900' '0 1000 900' '1 1000 900' | calls | flowlink -q | view advice -q >out
	has '"exposed-comm".*A rank communicates for 1.80 ms.*Most of it is transfer' out
}
