#!/usr/bin/env bats
# MPI in Nsight Systems. Each case is read from an export and from its report, which must agree.

load ../helper
load ../fixtures

# in_order FILE: the ranges and the ranks, with times from each process's MPI_Init.
in_order() {
	trace2events "$1" | jq -sc 'group_by(.src) | .[] | (map(.ts // empty) | min) as $zero |
		(map(select(.kind == "source")) | last // empty | {rank, world_size}),
		(map(select(.kind == "range") | .ts -= $zero | if .posted_ts then .posted_ts -= $zero else . end) |
			sort_by(.ts, .posted_ts, .collective)[] | del(.src))'
}

# calls [SQL] <ROWS: writes `events`. A row is "TABLE START END NAME COLUMN=VALUE...", with the
# table's first letter, and times from MPI_Init's start.
calls() {
	{
		cat "$FIXTURES/nsys_mpi.sql"
		awk 'BEGIN { table["P"] = "P2P"; table["C"] = "COLLECTIVES"; table["S"] = "START_WAIT"; table["O"] = "OTHER" }
		{
			columns = values = ""
			for (i = 5; i <= NF; i++) { split($i, pair, "="); columns = columns "," pair[1]; values = values "," pair[2] }
			printf "INSERT INTO MPI_%s_EVENTS (start, end, textId%s) SELECT 1000 + %s, 1000 + %s, id%s", table[$1], columns, $2, $3, values
			printf " FROM StringIds WHERE value = \047MPI_%s\047;\n", $4
		}' | sed 's/,peer/,remoteRank/; s/,root/,rootRank/; s/,request/,requestHandle/; s/,comm/,commHandle/'
		echo "${1-}"
	} | nsys_export run.sqlite
	python3 -IS "$FIXTURES/nsys_rep.py" run.sqlite >run.nsys-rep
	in_order run.sqlite >events
	same "$(in_order run.nsys-rep)" "$(cat events)"
}

comm() {
	where '.class == "comm"' <events | row "$@"
}

plain() {
	where '.kind == "range" and .class == null' <events | row name
}

@test "sends and receives are communication, and a source has its rank" {
	calls <<-END
		P 10 20 Send peer=2 tag=7 size=64
		P 30 90 Recv peer=0 tag=0 size=32
	END
	same "$(comm ts dur name domain collective peer tag bytes comm_size comm_group)" \
		'10 10 MPI_Send MPI send 2 7 64 4 MPI_COMM_WORLD,30 60 MPI_Recv MPI recv 0 0 32 4 MPI_COMM_WORLD'
	same "$(plain) $(head -1 events | cols rank world_size)" 'MPI_Init 1 4'
}

@test "a collective has its root, and the size of its message where nsys's count tells it" {
	calls <<-END
		C 10 20 Barrier
		C 30 40 Bcast root=1 size=400 recvSize=100
		C 50 60 Reduce root=3 size=100
		C 70 75 Allreduce size=32 recvSize=32
		C 80 85 Allreduce size=6 recvSize=6
		C 90 95 Allreduce size=24 recvSize=24
	END
	same "$(comm collective root_rank bytes)" \
		'barrier null null,broadcast 1 100,reduce 3 100,allreduce null 8,allreduce null 2,allreduce null null'
}

@test "a wait is the communication of each request that it completes" {
	calls <<-END
		P 10 11 Irecv peer=0 tag=1 size=8 request=5
		P 12 13 Isend peer=2 tag=2 size=8 request=6
		C 14 15 Iallreduce size=32 recvSize=32 request=7
		S 20 50 Waitall request=5
		S 20 50 Waitall request=99
		S 20 50 Waitall request=6
		P 60 61 Irecv peer=3 tag=3 size=8 request=5
		C 62 63 Ibcast root=2 recvSize=8 request=6
		P 64 65 Irecv peer=3 tag=4 size=8 request=8
		S 70 71 Test request=5
		S 72 80 Waitany request=7
		S 81 90 Waitsome request=6
		S 81 90 Waitsome request=8
		S 95 96 Wait request=5
	END
	same "$(comm name ts dur posted_ts collective tag)" "$(paste -sd, <<-END
		MPI_Waitall 20 30 10 recv 1
		MPI_Waitall 20 30 12 send 2
		MPI_Test 70 1 60 recv 3
		MPI_Waitany 72 8 14 allreduce null
		MPI_Waitsome 81 9 62 broadcast null
		MPI_Waitsome 81 9 64 recv 4
	END
	)"
	same "$(plain)" MPI_Init,MPI_Irecv,MPI_Isend,MPI_Iallreduce,MPI_Irecv,MPI_Ibcast,MPI_Irecv,MPI_Wait
}

@test "sends that share a handle all count, and so does one that nothing waits for" {
	calls <<-END
		P 10 11 Isend peer=0 tag=1 size=8 request=5
		P 20 21 Isend peer=0 tag=2 size=8 request=5
		P 22 23 Isend peer=2 tag=3 size=8 request=5
		S 30 40 Waitall request=5
		S 30 40 Waitall request=5
		P 50 51 Irecv peer=0 tag=4 size=8 request=6
	END
	same "$(comm ts dur posted_ts tag)" '11 0 10 1,30 10 20 2,30 10 22 3'
}

@test "a persistent request is posted by each start" {
	calls <<-END
		P 10 11 Recv_init peer=0 tag=1 size=8 request=5
		S 12 13 Wait request=5
		S 20 21 Start request=5
		S 22 30 Wait request=5
		S 40 41 Start request=5
		S 42 50 Wait request=5
	END
	same "$(comm ts posted_ts collective peer)" '22 20 recv 0,42 40 recv 0'
}

@test "MPI_Sendrecv is a send and a receive, less a half with MPI_PROC_NULL" {
	calls <<-END
		P 10 10 Sendrecv peer=2 tag=1 size=8
		P 10 20 Sendrecv peer=0 tag=2 size=16
		P 30 40 Sendrecv peer=3 tag=3 size=8
		P 50 50 Sendrecv peer=2 tag=4 size=8
		P 50 60 Sendrecv size=0
		P 70 70 Sendrecv size=0
		P 70 80 Sendrecv peer=0 tag=5 size=8
	END
	same "$(comm dur collective peer tag bytes)" \
		'10 recv 0 2 16,10 send 2 1 8,10 recv 3 3 8,10 send 3 3 8,10 send 2 4 8,10 recv 0 5 8'
}

@test "in an old export, a single row of MPI_Sendrecv has no direction" {
	calls <<<'P 30 40 Sendrecv peer=3 tag=3 size=8'
	database run.sqlite <<<'DROP TABLE META_DATA_EXPORT;'
	in_order run.sqlite >events
	same "$(comm collective peer)" 'sendrecv null'
}

@test "a wildcard leaves the peer unknown, and MPI_PROC_NULL is no communication" {
	calls <<-END
		P 10 11 Irecv peer=-1 size=8 request=5
		S 20 30 Wait request=5
		O 40 41 Send
	END
	same "$(comm collective peer tag) $(plain)" 'recv null null MPI_Init,MPI_Irecv,MPI_Send'
}

@test "a communicator has one name in all members, and its ranks become the world's" {
	other=globalTid=$((1 << 48 | 200 << 24 | 201))
	calls "INSERT INTO MPI_RANKS VALUES (${other#*=}, 3);
		INSERT INTO NVTX_EVENTS (start, eventType, text, domainId, globalTid) VALUES (1, 75, 'MPI', 1, ${other#*=});
		INSERT INTO MPI_COMMUNICATORS (rank, timestamp, commHandle, parentHandle, localRank, size, groupRoot, groupRootUid)
		VALUES (3, 1006, 90, 0, 3, 4, NULL, NULL), (1, 1007, 81, 80, 1, 3, 2, 0), (3, 1007, 91, 90, 2, 3, 2, 0);" <<-END
			P 10 20 Send comm=81 peer=2 tag=1 size=8
			P 30 40 Send comm=81 peer=0 tag=1 size=8
			P 10 20 Recv comm=91 peer=1 tag=1 size=8 $other
		END
	same "$(comm peer comm_size comm_rank comm_peer)" '3 3 1 2,2 3 1 0,1 3 2 1'
	same "$(where .class <events | cols comm_group | uniq | matches -v WORLD)" 1
}

@test "a member that the file does not name has only its rank in the communicator, unless all are listed" {
	calls "INSERT INTO MPI_COMMUNICATORS VALUES
		(1, 1007, 81, 80, 1, 3, 2, 0, NULL), (1, 1008, 82, 80, 1, 3, NULL, NULL, '2,1,0');" <<-END
			C 10 20 Bcast comm=81 root=2 recvSize=8
			C 30 40 Bcast comm=82 root=2 recvSize=8
		END
	same "$(comm root_rank comm_peer)" 'null 2,0 2'
}

@test "duplicates differ, also under a handle that is used again, and an unknown one matches nothing" {
	calls "INSERT INTO MPI_COMMUNICATORS (rank, timestamp, commHandle, parentHandle) VALUES (1, 1025, 81, 80), (1, 1045, 81, 80);" <<-END
		C 10 20 Bcast root=3 recvSize=8
		C 30 40 Bcast comm=81 root=3 recvSize=8
		C 50 60 Bcast comm=81 root=3 recvSize=8
		C 70 80 Bcast comm=99 root=0 recvSize=8
	END
	same "$(comm root_rank comm_size match)" '3 4 null,3 4 null,3 4 null,null null '
	same "$(where .comm_group <events | cols comm_group | sort -u | wc -l)" 3
}

@test "a call that never returned is an unclosed range" {
	calls 2>said <<-END
		P 10 NULL Recv peer=0 tag=1 size=8
		O 40 50 Init
	END
	same "$(where .unclosed <events | cols name dur class)" 'MPI_Recv 40 null'
	has 'MPI_Recv.*never closed' said
}

@test "without parameters, blocking calls are communication by their names" {
	nsys_export old.sqlite <<-END
		INSERT INTO NVTX_EVENTS (start, end, eventType, text, domainId) VALUES
		(10, 20, 59, 'MPI_Send', 1), (30, 40, 59, 'MPI_Allreduce', 1), (50, 60, 59, 'MPI_Isend', 1),
		(70, 80, 59, 'MPI_Recv', 0), (1, NULL, 75, 'MPI', 1), (2, NULL, 39, 'MPI Rank 5', 0);
	END
	in_order old.sqlite >events
	same "$(comm collective peer match) $(plain) $(head -1 events | cols rank)" \
		'send null null,allreduce null null MPI_Isend,MPI_Recv 5'
}

@test "parameters that the report holds in another form are named, with the way out" {
	calls <<<'P 10 20 Send peer=2 tag=7 size=64'
	for change in '[1] += 500' '[2] = b"short"'; do
		python3 -IS "$FIXTURES/nsys_rep.py" run.sqlite "next(e[102][8] for e in events if e.get(102, {}).get(8))[9]$change" >run.nsys-rep
		exits 0 'parameters of MPI_Send .* not known.*nsys export' trace2events run.nsys-rep
	done
}
