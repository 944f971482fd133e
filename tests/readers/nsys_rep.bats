#!/usr/bin/env bats
# Nsight Systems' own report. Each is made from an export, which says what it must read as.

load ../helper
load ../fixtures

# report_of [STATEMENT] [<SQL]: run.nsys-rep, from profile.sqlite, which is made if need be.
report_of() {
	[[ -e profile.sqlite ]] || nsys_export profile.sqlite <"$FIXTURES/nsys_profile.sql"
	python3 -IS "$FIXTURES/nsys_rep.py" profile.sqlite "${1-}" >run.nsys-rep
}

# comparable [OPTION]... FILE: its lines in order, with times from the first.
comparable() {
	trace2events -q "$@" | jq -sc '(map(.ts // empty) | min) as $zero | .[] |
		select(.kind | IN("begin", "end", "source") | not) | if .ts then .ts -= $zero else . end' | sort
}

reads_as_export() {
	same "$(comparable "$@")" "$(comparable profile.sqlite)"
}

@test "work, calls, ranges, waits, threads and devices are those of the export" {
	cat "$FIXTURES"/nsys_{profile,waits}.sql | nsys_export profile.sqlite
	report_of
	reads_as_export run.nsys-rep
	trace2events run.nsys-rep 2>said | flowlink >events
	same "$(view devices events | cols name span_ns busy_ns)" 'NVIDIA A100-SXM4-80GB 3460000 2500000'
	same "$(work <events | count .launch) $(count .record_corr <events) $(wc -c <said)" '8 2 0'
}

@test "the order of the records does not matter, and neither do a pipe, gzip or a small buffer" {
	report_of 'events.reverse(); batch = 1'
	reads_as_export run.nsys-rep
	reads_as_export --buffer-size 1K - < <(gzip <run.nsys-rep)
}

@test "processes, late domains, and ranges that are negative, handed over or never closed" {
	nsys_export profile.sqlite <<-END
		CREATE TABLE ANALYSIS_DETAILS AS SELECT 1000000000 AS duration, 5000000000000 AS startTime;
		CREATE TABLE TARGET_INFO_CUDA_DEVICE AS SELECT 2 AS gpuId, 0 AS cudaId, 200 AS pid;
		INSERT INTO TARGET_INFO_GPU (id, name) VALUES (2, 'third');
		INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET (start, end, bytes) VALUES (10, 20, 64);
		INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET (start, end, bytes, globalPid) VALUES (10, 20, 64, 200 << 24);
		INSERT INTO NVTX_EVENTS (start, end, eventType, text, domainId, endGlobalTid) VALUES
		(100, 5001000000000, 60, 'open', 0, NULL), (-50, 900, 59, 'early', 1, NULL), (5, NULL, 75, 'MPI', 1, NULL),
		(200, 300, 60, 'handed', 0, 1 << 48 | 100 << 24 | 102);
	END
	report_of
	reads_as_export run.nsys-rep
	trace2events -q run.nsys-rep >events
	same "$(where '.kind == "range"' <events | from_first | row name dur domain unclosed end_tid)" \
		'early 950 MPI null null,open 800 null true null,handed 100 null null 102'
	same "$(where '.kind == "device"' <events | row src name)" '0 NVIDIA A100-SXM4-80GB,1 third'
}

@test "times are on the wall clock, or in an older report on a clock of its own" {
	report_of
	same "$(trace2events run.nsys-rep | where '.kind == "source"' | cols origin clock | tail -1)" '1760000000001250000 null'
	report_of 'has_clocks = False'
	same "$(trace2events run.nsys-rep | where '.kind == "source"' | cols origin clock | tail -1)" '1250000 run.nsys-rep'
}

@test "the environment, other processes and threads without events stay out" {
	nsys_export profile.sqlite <"$FIXTURES/nsys_profile.sql"
	database profile.sqlite <<<'INSERT INTO ThreadNames VALUES (0, 20, 1 << 48 | 100 << 24 | 102), (0, 20, 7 << 24);'
	report_of
	grep -aq not-for-the-stream run.nsys-rep
	trace2events run.nsys-rep >all 2>&1
	lacks not-for-the-stream all
	same "$(where '.kind == "track"' <all | row name)" python
}

@test "a report counts once beside its export, and its CSV once beside it" {
	report_of
	mkdir out && mv run.nsys-rep out && cp profile.sqlite out/run.sqlite
	exits 0 'run.nsys-rep: skipped: out/run.sqlite holds the same run' trace2events out
	same "$(work <stdout | count)" 8
	rm out/run.sqlite && cp "$ROOT/tests/fuzz/seeds/nsys.csv" out/run_cuda_gpu_trace.csv
	exits 0 'csv: skipped: out/run.nsys-rep holds the same run' trace2events out
	same "$(work <stdout | count)" 8
}

@test "a GPU record of an unknown kind is counted, and makes the stream partial" {
	report_of 'events += [{107: {1: 5, 2: 9, 8: 1 << 48 | 100 << 24, 109: {1: 3}}}] * 2'
	exits 0 'unknown kind \(109\).*nsys export -t sqlite run.nsys-rep.*first of 2' trace2events run.nsys-rep
	same "$(work <stdout | count) $(count .partial <stdout)" '8 1'
}

@test "other unknown records and frames are named" {
	report_of 'events += [{140: {1: 3}}]'
	exits 0 'unknown kind \(140\).*nsys export' trace2events run.nsys-rep
	report_of 'after = packed(message({1: 260}))'
	same "$(trace2events run.nsys-rep 2>&1 >/dev/null | wc -c)" 0
	report_of 'after = packed(b"a") + packed(b"b")'
	exits 0 'not known was skipped.*nsys export' trace2events run.nsys-rep
}

@test "what departs from the layout is refused, with the command that helps" {
	while IFS=: read -r pattern statement; do
		report_of "$statement"
		exits 1 "run.nsys-rep: offset [0-9]+: .*$pattern.*nsys export -t sqlite run.nsys-rep" trace2events run.nsys-rep
	done <<-'END'
		not packed with lz4:codec = "zstd"
		(not in the order|cannot be unpacked):packed = plain
		string that is not there:strings = strings[:10]
		not in the order:packed = lambda body: b"\1" + varint(1 << 40) + b"x"
		too large:packed = lambda body: varint(1 << 20) + varint(250 << 20) + bytes(1 << 20)
	END
}

@test "a cut report says so, and --salvage goes on with the others" {
	report_of
	head -c -5 run.nsys-rep >cut.nsys-rep
	exits 1 'cut.nsys-rep:.* the report is cut short.*--salvage' trace2events cut.nsys-rep run.nsys-rep
	exits 0 'cut short.*marked partial' trace2events --salvage cut.nsys-rep run.nsys-rep
	same "$(work <stdout | count) $(where .partial <stdout | cols path | uniq)" '8 cut.nsys-rep'
	report_of 'codec = "zstd"'
	exits 0 'not packed with lz4.*marked partial' trace2events --salvage run.nsys-rep
	same "$(work <stdout | count) $(wc -l <stderr)" '0 1'
}

@test "a graph that was traced as a whole is work" {
	nsys_export profile.sqlite <<<'INSERT INTO CUPTI_ACTIVITY_KIND_GRAPH_TRACE (start, end, correlationId, graphId) VALUES (10, 50, 3, 2);'
	report_of
	reads_as_export run.nsys-rep
	same "$(trace2events run.nsys-rep | where '.kind == "graph" or .partial' | cols dur corr bytes args)" '40 3 null {"graph":2}'
}

@test "GPU metrics are read in the size and form that the catalog gives, for the GPU of their type" {
	nsys_export profile.sqlite <<-END
		INSERT INTO TARGET_INFO_GPU_METRICS VALUES (1 << 32 | 1, 0, 'SM Active'), (1 << 32 | 1, 1, 'GPC Clock Frequency');
		INSERT INTO GPU_METRICS VALUES (100, 1 << 32 | 1, 0, 80), (100, 1 << 32 | 1, 1, -2000000000),
		(300, 1 << 32 | 1, 0, 20), (300, 1 << 32 | 1, 1, 1065353216);
	END
	values() { trace2events "$@" run.nsys-rep | where '.kind == "sample"' | row device dur value; }
	report_of
	reads_as_export run.nsys-rep
	report_of 'catalog[14][1][3][0][3] = 1; catalog[14][1][3][1][3] = 4'
	same "$(values)" '1 200 80,1 200 2294967296,1 200 20,1 200 1065353216'
	report_of 'catalog[14][1][3][1].update({3: 4, 4: 2}); del samples[1]'
	same "$(values)" '1 null 20,1 null 1'
	report_of 'catalog[14][1][3][1][2] = 12'
	same "$(values -q)" '1 200 80,1 200 20'
}

@test "--salvage goes on after a damaged batch" {
	report_of 'whole = packed; packed = lambda body: b"\2\x09\xff\xff" if body == message({1: [{1: 0, **e} for e in events[:2]]}) else whole(body); batch = 2'
	exits 1 'events are damaged.*nsys export.*--salvage' trace2events run.nsys-rep
	exits 0 'marked partial' trace2events --salvage run.nsys-rep
	same "$(work <stdout | count) $(count .partial <stdout)" '6 1'
	lacks 'partial.*partial' stdout
}

@test "work on the legacy default stream and on blocking streams says so, where a context has both" {
	nsys_export profile.sqlite <<-END
		CREATE TABLE TARGET_INFO_CUDA_STREAM (streamId, processId, contextId, flag);
		INSERT INTO TARGET_INFO_CUDA_STREAM VALUES (7, 100, 1, 3), (8, 100, 1, 1), (9, 100, 1, 2), (20, 100, 2, 3), (21, 200, 2, 1);
		ALTER TABLE CUPTI_ACTIVITY_KIND_MEMSET ADD contextId;
		INSERT INTO CUPTI_ACTIVITY_KIND_MEMSET (start, end, contextId, streamId) VALUES
		(10, 20, 1, 7), (30, 40, 1, 8), (50, 60, 1, 9), (70, 80, 2, 20), (90, 95, 1, 7);
	END
	report_of
	reads_as_export run.nsys-rep
	same "$(trace2events run.nsys-rep | work | row stream_role)" default,blocking,null,null,default
}

@test "a copy is direct among devices or with pinned memory, and a migration has no launch" {
	nsys_export profile.sqlite <<-END
		INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY (start, end, copyKind, srcKind, dstKind) VALUES
		(10, 20, 1, 0, 2), (20, 30, 2, 2, 1), (30, 40, 8, 2, 2), (40, 50, 10, 2, 2), (50, 60, 9, 1, 1), (60, 70, 1, 4, 2), (70, 80, 11, 7, 7);
	END
	report_of
	reads_as_export run.nsys-rep
	same "$(trace2events run.nsys-rep | work | jq -r 'keys - (keys - ["pageable", "direct", "unprompted"]) | join("+")' | paste -sd,)" \
		pageable,direct,direct,direct,,,unprompted
}

@test "the profiler's stalls are those of threads with events, and not the driver's time" {
	nsys_export profile.sqlite <<-END
		INSERT INTO StringIds VALUES (7, 'TLS allocation'), (8, 'Unknown'), (9, 'Command Buffer Full');
		INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME (start, end, correlationId, nameId) VALUES (100, 200, 1, 1);
		CREATE TABLE PROFILER_OVERHEAD (start, end, nameId, globalTid DEFAULT (1 << 48 | 100 << 24 | 101));
		INSERT INTO PROFILER_OVERHEAD (start, end, nameId) VALUES (110, 150, 7), (150, 160, 8), (160, 170, 9);
		INSERT INTO PROFILER_OVERHEAD VALUES (110, 150, 7, 1 << 48 | 100 << 24 | 102), (110, 150, 7, 300 << 24);
	END
	report_of
	reads_as_export run.nsys-rep
	trace2events run.nsys-rep >events
	same "$(where '.kind == "other"' <events | row ts dur pid tid name overhead) $(count '.src > 0' <events)" \
		'10 40 100 101 TLS allocation true 0'
}
