#!/usr/bin/env bats

load helper
load rules

@test "the rules give what one pipeline gives, and then have nothing to do" {
	make_project 3
	make -j3
	same_as_one_pipeline
	grep -q 'rank 2 dev 2' traceweir-out/report.txt
	grep -q '<h1>' traceweir-out/report.html
	same "$(make | matches 'trace2events\|mergedevices\|report ')" 0
}

@test "a failed rank fails the build, and is the only one redone" {
	make_project 4
	only_the_failed_rank_is_redone
}

@test "new flags and a removed trace redo only what they affect" {
	make_project 3
	make
	same "$(make MERGEDEVICES_FLAGS=--fold | matches trace2events)" 0
	same "$(gzip -dc traceweir-out/merged.events.gz | work | count '.merged | not')" 0
	same "$(make HOSTOPFILTER_FLAGS="--keep 'aten::(mm|add)\$\$'" | matches trace2events)" 3
	same "$(gzip -dc traceweir-out/merged.events.gz | where '.kind == "op"' | cols name | sort -u | xargs)" 'aten::add aten::mm'
	rm traces/rank2.json.gz
	make
	same "$(view devices traceweir-out/merged.events.gz | cols rank | xargs)" '0 1'
}

@test "the gate passes against itself, and fails a slower run" {
	make_project 2
	make
	cp traceweir-out/merged.events.gz baseline.gz
	make traceweir-gate BASELINE=baseline.gz
	gentrace --rank 1 --steps 3 -o traces/rank1.json.gz
	run -2 make traceweir-gate BASELINE=baseline.gz
	[[ $output == *'above the limit of 5%'* ]]
}

@test "the gate watches step time unless GATE=work, and GATE=step not the length of the run" {
	make_project 1
	make
	cp traceweir-out/merged.events.gz baseline.gz
	gzip -dc baseline.gz | jq -c 'if .ts then .ts = (.ts / 2 | floor) else . end | del(.launch_ts)' >faster
	make traceweir-gate BASELINE=faster GATE=work
	exits 2 'step time grew' make traceweir-gate BASELINE=faster
	gzip -dc baseline.gz | jq -c 'del(.step)' >stepless
	exits 2 'no steps' make traceweir-gate BASELINE=stepless GATE=step
	gentrace --rank 0 --ranks 1 --steps 3 -o traces/rank0.json.gz
	make traceweir-gate BASELINE=baseline.gz GATE=step FAIL_ABOVE=20
}

@test "BUDGET holds the step to a time, and needs no baseline" {
	make_project 2
	make traceweir-gate BUDGET=10s
	exits 2 'over the budget of 1.00 us' make traceweir-gate BUDGET=1us
}

@test "GNU parallel can run the ranks" {
	parallel --version 2>/dev/null | grep -q GNU || skip 'GNU parallel is not installed'
	make_project 2
	mv traces/rank1.json.gz 'traces/{}{.}{=die=}(1)&.gz'
	HOME=$PWD make -j2 RUN='parallel -qN0 -a <(echo)'
	same_as_one_pipeline
}
