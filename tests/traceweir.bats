# The command that starts the filters.
# shellcheck disable=SC2016 # names and scripts hold $

load helper
load fixtures

# ranks N: that many traces, in the folder job.
ranks() {
	local rank
	mkdir -p job
	for ((rank = 0; rank < $1; rank++)); do
		gentrace --rank "$rank" --ranks "$1" --steps 3 -o "job/rank$rank.json.gz"
	done
}

one_pipeline() {
	trace2events "$@" | mergedevices | flowlink | utilization
}

# The tools of a printed pipeline, and their arguments that are options.
stages() {
	traceweir -n "$@" | tr -d '|<()' | tr -s ' ' '\n' | grep -v '[./]' | paste -sd' ' -
}

# replace TOOL <SCRIPT: a copy of the tools in the folder bin, in which a script stands for one.
replace() {
	mkdir -p bin
	cp "$BUILD"/bin/* bin
	{ echo '#!/bin/bash' && cat; } >"bin/$1"
}

@test "every view gives the figures of one pipeline, for any number of jobs" {
	ranks 3
	one_pipeline job -q | critpath -q >whole
	for name in steps devices kernels ops ranges copies gaps host launches fences comm advice path plan; do
		same "$(traceweir "$name" --format json job)" "$(view "$name" whole)"
	done
	one_pipeline job | hostopfilter | report >expected
	has straggler expected
	for jobs in 1 2 7; do
		traceweir --jobs "$jobs" job | cmp - expected
	done
}

@test "the files of one run stay together, and what trace2events leaves out is left out" {
	ranks 2
	cp -R "$FIXTURES/rocprof" job
	gzip -dk job/rank0.json.gz
	echo notes >job/README
	same "$(trace2events -q --list job | jq '.files | length' | xargs)" '1 1 5'
	exits 0 'README: skipped' traceweir devices --format json job
	same "$(cat stdout)" "$(one_pipeline -q job | view devices)"
	same "$(matches 'the same trace' stderr)" 1
}

@test "a pipe, a name that is not UTF-8 and a salvaged rank are read too" {
	ranks 2
	one_pipeline job | view devices >expected
	traceweir devices --format json job/rank0.json.gz - <job/rank1.json.gz | cmp - expected
	same "$(traceweir devices --format json <job/rank1.json.gz | row rank)" 1
	if mv job/rank1.json.gz job/$'rank1\xff.gz'; then
		traceweir devices --format json job | cmp - expected
	fi
	: >job/rank2.json.gz
	exits 0 'rank2.*partial' traceweir devices --format json --salvage job
	cmp stdout expected
}

@test "it picks the stages that a question needs" {
	ranks 1
	start='trace2events --lean mergedevices flowlink findsteps --unless-marked'
	same "$(stages job/)" "$start utilization hostopfilter report"
	same "$(stages host job/)" "$start utilization report host"
	same "$(stages path job/)" "$start utilization critpath report path"
	same "$(stages --format html job/)" "$start utilization critpath report --format html"
	same "$(stages events job/)" "${start/--lean /} utilization critpath"
	same "$(stages whatif --host x=0 job/)" "$start utilization whatif --host x=0 report prediction"
	same "$(stages steps --host x=0 --step 2 job/)" \
		"$start eventselect --step 2 utilization whatif --host x=0 utilization hostopfilter report steps"
}

@test "an option goes to the last filter that has it, or to the one that it names" {
	ranks 2
	same "$(traceweir steps --format json --step 3 job | row step)" 3,3
	same "$(traceweir devices --format=json --rank 1 job | row rank)" 1
	same "$(traceweir steps --format json --flowlink-step DataLoader job)" \
		"$(trace2events job | mergedevices | flowlink --step DataLoader | utilization | view steps)"
	same "$(traceweir kernels --format json --peak-tflops 100 --by op job)" \
		"$(trace2events job | mergedevices | flowlink | utilization --peak-tflops 100 | view kernels --by op)"
	same "$(traceweir counters --format json --interval 7ms job)" \
		"$(trace2events job | mergedevices | flowlink | utilization --interval 7ms | view counters)"
	exits 1 'no trace was found' traceweir --trace2events-format rocpd job
	exits 2 'stems goes with diff' traceweir --stems job
	exits 2 'top is for a table' traceweir events --top 3 job
	exits 2 "'kernls' is neither a view nor a file" traceweir kernls job
	exits 2 'unknown option --frobnicate' traceweir --frobnicate job
	exits 2 'wants a change' traceweir whatif job
	exits 2 'two runs' traceweir diff job
}

@test "a filter's new option needs no change in the command" {
	ranks 1
	replace hostopfilter <<-'END'
		[[ $1 != --help ]] || exec printf '  --novel WHAT   a new option\n  -o, --output FILE\n'
		echo "$*" >given
		exec cat
	END
	bin/traceweir devices --novel 'a b' job >/dev/null
	same "$(cat given)" '--novel a b'
}

@test "the printed pipeline gives the same, whatever the files are called" {
	ranks 2
	mv job/rank0.json.gz ./'-a b;$(>RAN)'\''.gz'
	traceweir events job -o 'saved *'
	traceweir -n devices -- -a* 'saved *' >printed
	same "$(bash -o pipefail printed)" "$(traceweir devices -- -a* 'saved *')"
	traceweir -n diff job 'saved *' >printed
	same "$(bash -o pipefail printed)" "$(traceweir diff job 'saved *')"
	[ ! -e RAN ]
}

@test "steps are guessed only where nothing marks them" {
	gentrace --steps 6 -o marked.json
	sed 's/ProfilerStep#/Other/' marked.json | jq -c 'del(.traceEvents[] | select(.name | test("^Other")))' >bare.json
	same "$(traceweir events marked.json | work | count .step_guessed)" 0
	exits 0 'guessed 6 steps' traceweir steps --format json bare.json
	same "$(count <stdout)" 6
}

@test "a saved stream is a trace, and skips what it has been through" {
	ranks 2
	traceweir events job -o all.zst
	trace2events job/rank0.json.gz -o raw.events
	same "$(stages gaps all.zst)" 'mergedevices hostopfilter report gaps'
	same "$(stages gaps --peak-gbps 9 all.zst)" 'mergedevices utilization --peak-gbps 9 hostopfilter report gaps'
	for name in gaps host comm; do
		same "$(traceweir "$name" all.zst)" "$(traceweir "$name" job)"
	done
	same "$(traceweir comm raw.events job/rank1.json.gz)" "$(traceweir comm job)"
	whatif -q --work class:compute=0.5 all.zst -o faster.events
	same "$(traceweir devices --format json faster.events)" "$(utilization faster.events | view devices)"
}

@test "diff compares folders, and passes the gate's status on" {
	ranks 2
	traceweir events --work class:compute=0.5 -q job -o faster.events
	same "$(traceweir diff --format json --by op job faster.events)" \
		"$(eventdiff --format json --by op <(one_pipeline job) faster.events)"
	traceweir diff --fail-above 5 job faster.events >/dev/null
	exits 3 '^eventdiff: .*above the limit' traceweir diff --fail-above 5 faster.events job
	has gemm stdout
	exits 3 'over the budget' traceweir diff --budget 1us job
	echo '[{"ph":"X","cat":"kernel","name":"k","pid":0,"tid":7,"ts":1,"dur":5}]' >lone.json
	exits 1 '^eventdiff: lone.json: .*no steps' traceweir diff --per step lone.json lone.json
}

@test "a Tenstorrent run is shown by op, folded across its devices" {
	tenstorrent_csv version=2.1 <"$FIXTURES/tenstorrent.rows" >ops.csv
	trace2events ops.csv | mergedevices --fold | utilization | view ops >folded
	traceweir --format json ops.csv | cmp - folded
	traceweir events ops.csv -o saved
	same "$(traceweir --format json saved | row id name)" "$(row id name <folded)"
	same "$(traceweir --format json --no-fold ops.csv | count)" "$(trace2events ops.csv | view ops | count)"
	same "$(stages kernels ./ops.csv | matches -e --fold) $(stages kernels --by device ./ops.csv | matches -e --fold)" '1 0'
}

@test "a failure gives the first cause alone, with its status, and leaves no file" {
	ranks 4
	mkdir tmp
	export TMPDIR=tmp
	gentrace --steps 40 -o long.json
	head -c 1500000 long.json >job/rank9.json
	for operand in job job/rank9.json; do
		exits 1 '^trace2events: job/rank9.json' traceweir "$operand" -o out
		same "$(wc -l <stderr) $(ls tmp) $(echo out*)" '1  out*'
	done
	rm job/rank9.json
	for operand in job job/rank0.json.gz; do
		exits 2 '^report: .*nonsense' traceweir kernels --by nonsense "$operand"
		same "$(wc -l <stderr) $(ls tmp)" '1 '
	done
	TMPDIR=nowhere exits 1 'nowhere.*set TMPDIR' traceweir job
}

@test "a stage that fails or is killed is named, with its rank" {
	ranks 2
	replace utilization <<<'head -c 2000; echo "utilization: no good" >&2; exit 5'
	exits 5 '^utilization: no good \(in job/rank[01].json.gz\)$' bin/traceweir job
	same "$(wc -l <stderr)" 1
	replace flowlink <<<'head -c 2000; kill -KILL $$'
	exits 137 '^traceweir: flowlink was ended by a signal' bin/traceweir job/rank0.json.gz
	same "$(wc -l <stderr)" 1
	rm bin/findsteps
	exits 127 'bin/findsteps: cannot start it' bin/traceweir --top 3 job
}

@test "a mistyped option is found before any rank is read" {
	ranks 2
	replace flowlink <<<'[[ $1 == --help ]] || touch started'
	exits 2 'color' bin/traceweir --color sometimes job
	[ ! -e started ]
}

@test "no more than --jobs ranks are read at once" {
	ranks 5
	replace hostopfilter <<-'END'
		[[ $1 != --help ]] || exit 0
		touch "running.$$" && sleep 0.3
		ls running.* | wc -l >>counts
		rm "running.$$"
		exec cat
	END
	bin/traceweir -j 2 job >/dev/null
	same "$(wc -l <counts) $(sort -n counts | tail -1)" '5 2'
}

@test "a warning names its rank, and is not repeated for each" {
	mkdir job
	for rank in 0 1 2 3 4; do
		events <<<"kernel 0 10 orphan corr=$((rank + 1))" >"job/$rank.events"
	done
	exits 0 'other traces gave 3 more messages' traceweir devices job/*
	same "$(matches '^flowlink: .*found no launch.*(in job/[0-4].events)$' stderr)" 2
	empty "$(traceweir -q devices job/* 2>&1 >/dev/null)"
}

@test "a signal leaves no process and no file" {
	ranks 3
	mkdir tmp
	replace flowlink <<<'echo $$ >>pids; exec sleep 100'
	TMPDIR=tmp python3 - <<-'END'
		import os, pathlib, signal, subprocess, time
		pids = pathlib.Path("pids")
		for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
		    pids.write_text("")
		    child = subprocess.Popen(["bin/traceweir", "-j2", "job", "-o", "tmp/out"], start_new_session=True,
		                             preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
		    while len(pids.read_text().split()) < 2 and child.poll() is None:
		        time.sleep(0.01)
		    assert os.listdir("tmp")
		    child.send_signal(number)
		    assert child.wait(20) == -number and os.listdir("tmp") == [], (number, child.returncode)
		    try:
		        os.killpg(child.pid, 0)
		    except ProcessLookupError:
		        continue
		    raise AssertionError("a process is left")
	END
}

@test "a closed pipe ends it quietly" {
	ranks 2
	mkdir tmp
	gentrace --steps 40 -o job/rank0.json.gz
	same "$(TMPDIR=tmp bash -c 'traceweir -q events job | head -c 1; echo "${PIPESTATUS[0]}"' 2>&1) $(ls tmp)" '{141 '
}

@test "-o never replaces a trace" {
	ranks 2
	cp job/rank1.json.gz copy
	exits 1 'also the output' traceweir events job/rank1.json.gz -o job/rank1.json.gz
	exits 1 'rank1.json.gz: this input is also the output' traceweir job -o job/rank1.json.gz
	cmp copy job/rank1.json.gz
}

@test "it finds the filters beside itself, under any prefix and through a link" {
	ranks 2
	mkdir 'my tools' links
	for tool in "$BUILD"/bin/*; do
		cp "$tool" "my tools/tw-${tool##*/}"
	done
	ln -s "$PWD/my tools/tw-traceweir" links/tw
	same "$(PATH=$PWD/links:/usr/bin:/bin tw comm --top 2 job)" "$(traceweir comm --top 2 job)"
	links/tw -n job | has "^'.*/my tools/tw-trace2events' --lean job \|" -
	PATH="$PWD/my tools:$PATH" links/tw -n job | has '^tw-trace2events --lean job \| tw-mergedevices' -
}

@test "a filter that is given a raw trace names traceweir and trace2events" {
	gentrace -o trace.json
	jq '{run: {kind: "training"}} + .' trace.json >indented.json
	jq -c '[.traceEvents[] | .args.kind = 1]' trace.json >array.json
	for file in trace.json indented.json array.json "$FIXTURES/ascend/kernel_details.csv"; do
		exits 1 'to traceweir, or .* trace2events' report "$file"
	done
}

@test "completion offers the forms, the views, and the filters' options and values" {
	offers() {
		bash -c 'source "$0"; COMP_CWORD=1; _traceweir traceweir "$@"; echo "${COMPREPLY[*]}"' "$ROOT/cmd/completion.bash" "$@"
	}
	same "$(offers d traceweir)" 'diff devices'
	traceweir --help >help
	has diff help
	same "$(offers --no-f traceweir) $(offers --peak-g traceweir) $(offers --flowlink-s traceweir)" '--no-fold --peak-gbps --flowlink-step'
	same "$(offers f --format) $(offers op,sh --by) $(offers mod --work)" 'folded op,shape module:'
	same "$(offers rocpd --trace2events-format) $(offers s --per)" 'rocpd step'
}

@test "--lean leaves out only args that change no report" {
	ranks 2
	trace2events --lean job | where .args | jq -r '.args | keys[]' | sort -u >kept
	has 'Input Dims' kept
	lacks 'External id' kept
	same "$(one_pipeline --lean job | jq -c 'del(.args)')" "$(one_pipeline job | jq -c 'del(.args)')"
}

@test "--lean keeps every arg that the models of PyTorch's operators read" {
	sed -n 's/.*str_is(m.key.bytes, \("[^"]*"\)).*/\1/p' "$ROOT"/cmd/utilization/models/torch/*.c | sort -u >wanted
	jq -s '[{ph: "X", cat: "cpu_op", name: "op", pid: 1, tid: 1, ts: 1, dur: 1, args: (map({(.): 1}) | add)}]' wanted >trace.json
	same "$(trace2events --lean trace.json | where .args | jq '.args | keys[]' | sort)" "$(cat wanted)"
}
