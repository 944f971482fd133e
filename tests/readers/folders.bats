#!/usr/bin/env bats
# Folders and several files: nothing is lost in silence, and nothing counts twice.

load ../helper
load ../fixtures
load pytorch

# A folder with the trace of one rank.
one_rank() {
	mkdir run && on 0 7 kernel k 10 5 '"correlation":1' | wrap >run/rank0.json
}

kernels() {
	count '.kind == "kernel"' <stdout
}

# broken NAME <CONTENT: with that file in the folder the tool fails, and salvages a partial run.
broken() {
	[[ -L run/$1 ]] || cat >"run/$1"
	exits 1 "run/$1.*--salvage" trace2events run
	exits 0 "run/$1.*partial" trace2events --salvage run
	same "$(kernels) $(where .partial <stdout | cols path | uniq)" "1 run/$1"
	rm "run/$1"
}

@test "a file that was meant to be a trace fails the folder, or is a partial source" {
	one_rank
	broken rank1.json.gz </dev/null
	broken rank1.gz </dev/null
	broken 1_kernel_trace.csv </dev/null
	gzip <run/rank0.json >whole.gz
	head -c 15 whole.gz | broken rank1.json.gz
	(head -c 10 whole.gz && head -c 90 /dev/zero | tr '\0' '\377') | broken rank1.json.gz
	echo Killed | broken rank1.json.gz
	printf '{"schemaV' | broken rank1.json
	head -c 4096 /dev/zero | broken rank1.json
	printf 'OP CODE,OP T' | broken ops_perf_results.csv
	echo 'version https://git-lfs.github.com/spec/v1' | broken rank1.json
	printf 'SQLite format 3\0' | broken rank1.sqlite
	ln -s nowhere run/rank1.json && broken rank1.json
	echo Killed | broken rank1.json
	echo '{}' | gzip | broken rank12.json.gz
}

@test "the report of a salvaged folder names the rank that it lacks" {
	one_rank
	echo '<html>403</html>' >run/rank1.json
	trace2events -q --salvage run | mergedevices | flowlink -q | utilization -q | hostopfilter | report >said
	has 'PARTIAL.*run/rank1.json' said
}

@test "a cut database is salvaged as a partial source" {
	one_rank
	rocpd_database whole.db
	head -c 20000 whole.db | broken 1_results.db
}

@test "what was never meant to be a trace is only noted" {
	one_rank
	(cd run && touch notes.txt empty.log r_nvtx_pushpop_trace.csv && echo '{"lr": 0.1}' >config.json &&
		echo a,b >loss.csv && ln -s nowhere latest && echo x | gzip | head -c 12 >log.txt.gz)
	exits 0 'config.json: skipped' trace2events run
	same "$(kernels) $(grep -c skipped stderr) $(count .partial <stdout)" '1 7 0'
}

@test "a trace that is named twice, by any path, counts once" {
	one_rank
	ln -s run/rank0.json link.json
	ln run/rank0.json hard.json
	for again in run/rank0.json ./run/../run/rank0.json link.json hard.json run -; do
		# shellcheck disable=SC2094
		exits 0 'the same file as run/rank0.json' trace2events run/rank0.json "$again" <run/rank0.json
		same "$(kernels)" 1
	done
}

@test "a trace beside its own compressed copy counts once, and beside another run's twice" {
	one_rank
	gzip -k run/rank0.json
	printf '\x28\xb5\x2f\xfd' >run/rank0.json.zst
	exits 0 'rank0.json.gz: skipped: run/rank0.json is the same trace.*first of 2' trace2events run
	same "$(kernels)" 1
	rm run/rank0.json.zst
	sed 's/"ts":10/"ts":99/' run/rank0.json | gzip >run/rank0.json.gz
	trace2events run >stdout
	same "$(kernels)" 2
}

@test "two ranks with equal content are two" {
	one_rank
	cp run/rank0.json run/rank1.json
	trace2events run >stdout
	same "$(kernels)" 2
}

@test "our export counts once beside its trace, and is read when alone" {
	one_rank
	trace2events run | events2trace -o run/export.json
	exits 0 'export.json: skipped: it was made from' trace2events run
	same "$(kernels)" 1
	exits 0 'export.json: skipped: it was made from' trace2events run/*.json
	same "$(kernels)" 1
	rm run/rank0.json
	trace2events run >stdout
	same "$(kernels)" 1
}

@test "the output and its draft are passed over quietly" {
	one_rank
	trace2events -o run/out.events run 2>said
	trace2events -o run/out.events run 2>>said
	same "$(cat said)$(count '.kind == "kernel"' <run/out.events)" 1
}

# killed_writer FILE <SQL: a database whose rows are still in its log.
killed_writer() {
	python3 -c 'import os, sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.executescript("pragma journal_mode=wal;" + sys.stdin.read())
os._exit(0)' "$1"
}

@test "a database's log is read through a link, and in a read-only folder, and is left as it was" {
	mkdir db
	sed 's/_UUID/_a/g' "$FIXTURES/rocpd.sql" | killed_writer db/1_results.db
	ln -s db/1_results.db link.db
	trace2events link.db >stdout
	same "$(kernels)" 2
	rm db/*-shm
	cksum db/* >before
	chmod a-w db db/*
	trace2events db >stdout 2>said
	chmod u+w db
	same "$(kernels)$(cat said)" 2
	same "$(cksum db/*)" "$(cat before)"
}

@test "files that are unpacked side by side give the same bytes and warnings" {
	one_rank
	for rank in 1 2 3 4 5; do
		gentrace --rank "$rank" --steps 6 | sed '0,/"dur": [0-9.]*/s//"dur": inf/; 9000,9020s/^  },$/  }/' | gzip >"run/rank$rank.json.gz"
	done
	truncate -s -2000 run/rank3.json.gz
	exits 0 'repaired.*first of' trace2events --salvage --jobs 1 run
	for jobs in 2 3 8; do
		TMPDIR=/nonexistent "${TRACEWEIR_READER:-trace2events}" --salvage --jobs "$jobs" run >out 2>said
		cmp out stdout
		cmp said stderr
	done
}

# trickle FILE: writes all of it but its end, and waits until the output has every kernel so far.
trickle() {
	local tries
	head -n -2 "$1"
	for ((tries = 0; tries < 200; tries++)); do
		[[ $(grep -c '"name":"k"' out) -lt 19990 ]] || break
		sleep 0.05
	done
	echo "$tries" >tries
	tail -n 2 "$1"
}

@test "what a slow pipe has given is sent on before more is awaited" {
	seq 20000 | awk 'BEGIN { print "[" } { printf "{\"ph\":\"X\",\"name\":\"k\",\"ts\":%d,\"dur\":1},\n", $1 } END { print "{}]" }' >t.json
	seq 20000 | awk 'BEGIN { print "Domain,Function,Start_Timestamp,End_Timestamp" } { print "HIP_RUNTIME_API_EXT,k," $1 "," $1 + 1 }' >t.csv
	for file in t.json t.csv; do
		: >out
		trickle "$file" | trace2events >out
		same "$(($(cat tries) < 200)) $(grep -c '"name":"k"' out)" '1 20000'
		: >out
		trace2events <(trickle "$file") >out
		same "$(($(cat tries) < 200))" 1
	done
}

@test "an export that is older than the report of its name is not read in its place" {
	nsys_export r.sqlite <"$FIXTURES/nsys_waits.sql"
	python3 -IS "$FIXTURES/nsys_rep.py" r.sqlite >r.nsys-rep
	touch -r r.nsys-rep r.sqlite
	exits 0 'r.nsys-rep: skipped: r.sqlite holds the same run' trace2events r.*
	touch -d '1 minute ago' r.sqlite
	exits 0 'r.sqlite: skipped: it is older than the run in r.nsys-rep' trace2events r.*
	same "$(where .format <stdout | cols format | uniq)" nsys-rep
}

# kernel_csv START: a CSV of one kernel, of the run named out.
kernel_csv() {
	lines Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp "1,from_csv,$1,$(($1 + 9))" >out_kernel_trace.csv
}

format_read() {
	trace2events -q out_* | where .format | cols format | uniq
}

@test "rocprofv3's forms are of one run only if their times agree, and else the later file is read" {
	rocpd_database out_results.db a
	database out_results.db <<<'ALTER TABLE rocpd_info_process_a ADD init DEFAULT 1000; ALTER TABLE rocpd_info_process_a ADD fini DEFAULT 9000'
	touch -d yesterday out_results.db
	kernel_csv 5000
	same "$(format_read)" rocpd
	kernel_csv 60000000000
	same "$(format_read)" rocprof-csv
	touch -r out_results.db out_kernel_trace.csv
	exits 0 'out_kernel_trace.csv: skipped: it is of another run than out_results.db' trace2events out_*
	rm out_results.db
	sed 's/"metadata": *{/&"init_time":1000,"fini_time":9000,/' "$FIXTURES/rocprof_results.json" >out_results.json
	touch -d '3 days ago' out_results.json
	same "$(format_read)" rocprof-csv
}

@test "a Perfetto file gives way to its run's CSV, but not to an agent table or an earlier run" {
	perfetto <<<'span(60000000000, 60000000009, 1, "k", "kernel_dispatch")' >out_results.pftrace
	cp "$FIXTURES/rocprof/4100_agent_info.csv" out_agent_info.csv
	same "$(format_read)" perfetto
	kernel_csv 60000000000
	same "$(format_read)" rocprof-csv
	kernel_csv 5000
	touch -d yesterday out_*.csv
	same "$(format_read)" perfetto
}

@test "a database whose columns are not known is refused, and not read as empty" {
	for change in 'pid TO track_id' 'start TO start_id' 'end TO end_id'; do
		rm -f results.db && rocpd_database results.db a
		database results.db <<<"ALTER TABLE rocpd_kernel_dispatch_a RENAME ${change/#end/\"end\"}"
		exits 1 "results.db: .*schema that is not known, with no column '${change%% *}'" trace2events results.db
	done
	nsys_export r.sqlite <"$FIXTURES/nsys_profile.sql"
	database r.sqlite <<<'ALTER TABLE CUPTI_ACTIVITY_KIND_KERNEL RENAME start TO began'
	exits 1 "no column 'start'" trace2events r.sqlite
}

@test "nvprof's summary of metrics is not taken for Nsight Compute's" {
	lines 'Device,Kernel,Invocations,Metric Name,Metric Description,Min,Max,Avg' 'V100,k,3,ipc,Executed IPC,1,1,1' >a.csv
	exits 1 "nvprof's summary" trace2events a.csv
}
