# What flowlink tells of a launch's surroundings: step, pass, modules, caller, shape and graph.

load helper

# launches "TS [FIELD=VALUE]..."...: for each, a call with those fields and its kernel.
launches() {
	local corr=0 call
	for call; do
		corr=$((corr + 1))
		echo "api ${call%% *} 1 launch corr=$corr action=kernel ${call#"${call%% *}"}"
		echo "kernel $((5000 + corr)) 1 k$corr corr=$corr"
	done
}

# context FIELDS [OPTION]...: those fields of the work, for the events on standard input.
context() {
	local fields
	read -ra fields <<<"$1"
	events | flowlink "${@:2}" | work | row "${fields[@]}"
}

@test "work takes the step that holds its launch, on any thread of the process" {
	same "$(context step <<<"range 10 10 a marks_step=true step=551
		range 30 10 b marks_step=true
		$(launches 5 12 '15 tid=2' '15 pid=2' 25 30 40)")" null,551,551,null,null,552,null
}

@test "nested markers are one step, whose phases combine" {
	same "$(context 'step phase' <<<"range 0 20 outer marks_step=true
		range 5 5 inner marks_step=true phase=decode
		range 30 20 outer marks_step=true phase=prefill
		range 35 5 inner marks_step=true phase=decode
		$(launches 2 32)")" "1 decode,2 mixed"
}

@test "--step replaces the trace's steps with ranges or marks of the user's own" {
	trace="range 0 100 profiler marks_step=true step=9
		range 10 10 iter_a
		range 30 10 iter_b
		mark 11 - tick
		mark 50 - tick
		$(launches 5 12 25 32 60)"
	same "$(context step --step ^iter_ <<<"$trace")" null,1,null,2,null
	same "$(context step --step tick <<<"$trace")" null,1,1,1,2
	same "$(events <<<"$trace" | flowlink --step ^iter_ | where .marks_step | row name step)" "iter_a 1,iter_b 2"
	same "$(events <<<"$trace" | flowlink | flowlink --step tick | work | row step)" null,1,1,1,2
	events <<<"$trace" >in.events
	exits 0 'no range or mark matches --step' flowlink --step tock in.events
}

@test "the step that a reader gave the work stays, unless --step is given" {
	local trace=$'range 0 9 mine marks_step=true\napi 1 1 l corr=1\nkernel 20 1 k corr=1 step=40'
	same "$(context step <<<"$trace") $(context step --step mine <<<"$trace")" "40 1"
}

@test "the pass is forward unless a scope says otherwise, and unknown without operators" {
	same "$(context pass <<<"op 0 9 mm
		op 10 9 node pass=backward
		range 20 19 step pass=optimizer
		op 30 5 closure pass=backward
		$(launches 1 11 21 31 50)")" forward,backward,optimizer,backward,forward
	same "$(launches 1 | context pass)" null
}

@test "work whose operator the reader named is not called forward for want of better" {
	same "$(context pass <<<'op 0 9 executor
		api 1 1 l corr=1
		api 3 1 l corr=2
		kernel 20 1 a corr=1 op=ReluGrad
		kernel 21 1 b corr=2 op=ReluGrad pass=backward')" null,backward
}

@test "a backward thread is nested in the thread that waits, also after its last operator" {
	same "$(context 'pass ranges waiting_tid' <<<"op 0 9 mm sequence=1
		range 10 90 backward
		op 20 10 node pass=backward tid=2
		op 40 10 callback sequence=7 tid=2
		op 40 10 unrelated tid=3
		$(launches '22 tid=2' '42 tid=2' '42 tid=3')")" \
		'backward ["backward"] 1,backward ["backward"] 1,forward null null'
}

@test "the waiting thread's own backward nodes own nothing of the worker's, nor make it a worker" {
	same "$(context 'op pass ranges' <<<"op 0 9 mm sequence=1
		range 10 90 backward
		op 20 50 on_device pass=backward tid=2
		op 25 20 on_cpu pass=backward
		range 26 18 hook
		op 110 9 mm sequence=2
		$(launches '30 tid=2' 112)")" 'on_device backward ["backward"],mm forward null'
}

@test "backward work has the modules of its forward operator" {
	same "$(context modules <<<"op 0 50 frame frame=true module=Net_0
		op 1 9 frame frame=true module=Cast_0
		op 2 1 to sequence=4
		op 10 20 frame frame=true module=Linear_3
		op 12 10 mm sequence=4
		op 60 10 node pass=backward sequence=4 tid=2
		op 80 10 node pass=backward sequence=5 tid=2
		$(launches 14 '62 tid=2' '82 tid=2')")" '["Net_0","Linear_3"],["Net_0","Linear_3"],null'
}

@test "a recomputed operator and one of the forward pass may share a number" {
	same "$(context modules <<<"op 0 9 frame frame=true module=Embedding_0
		op 1 5 embedding sequence=5
		op 10 9 checkpoint sequence=6
		op 20 50 checkpoint pass=backward sequence=6 tid=2
		op 21 9 frame frame=true module=MLP_0 tid=2
		op 22 5 mm sequence=5 tid=2
		op 40 9 node pass=backward sequence=5 forward_tid=2 tid=2
		op 80 9 node pass=backward sequence=5 tid=2
		$(launches '42 tid=2' '82 tid=2')")" '["MLP_0"],["Embedding_0"]'
}

@test "the caller is the user's innermost frame, and the shape that of the innermost operator" {
	same "$(context 'caller shape' <<<"op 0 90 main frame=true user_code=true
		op 5 50 attend frame=true user_code=true
		op 8 40 framework frame=true
		op 10 30 linear shape=outer
		op 12 5 mm shape=inner
		op 20 5 add
		op 60 9 old caller=stack
		$(launches 13 21 61)")" "attend inner,attend null,stack null"
}

@test "a call that outlasts its copy gains a fence, once" {
	events >in.events <<-'END'
		api 0 50 blocking corr=1 action=copy
		copy 10 20 a corr=1
		api 60 5 asynchronous corr=2 action=copy
		copy 63 20 b corr=2
		api 90 50 slow corr=3 action=kernel
		kernel 95 1 c corr=3
	END
	flowlink in.events | flowlink >out
	same "$(where '.kind == "fence"' <out | row name ts dur sync)" "blocking 0 50 copy"
	same "$(work <out | row fence_ts)" 0,null,null
}

@test "a pageable copy holds its call until it is on its way, and an asynchronous direct one never" {
	events <<-'END' | flowlink 2>said >out
		api 0 50 staged corr=1 action=copy async=true
		copy 10 50 a corr=1 pageable=true
		api 100 50 direct corr=2 action=copy async=true
		copy 110 20 b corr=2 direct=true
		api 200 50 drained corr=3 action=copy
		mark 255 - m
		copy 260 5 c corr=3 pageable=true
		api 300 50 small corr=4 action=copy async=true
		copy 349 5 d corr=4 pageable=true
		api 400 50 queued corr=5 action=copy
		copy 90000 5 e corr=5 pageable=true
		fence 90010 1 last
	END
	same "$(where '.sync == "copy"' <out | row name)" staged,drained
	same "$(work <out | row launch_async)" true,true,null,true,null
	same "$(work <out | count '.fence_ts == 90010')$(<said)" 5
}

@test "launches and replays that started nothing are counted, but not captured or inner calls" {
	events >in.events <<-'END'
		api 0 1 lost corr=1 action=kernel
		api 2 1 lost corr=2 action=graph
		api 4 1 query corr=3
		api 6 5 runtime corr=4 action=kernel
		api 7 1 driver corr=5 action=kernel
		api 20 1 begin corr=6 action=capture
		api 22 1 captured corr=7 action=kernel
		api 24 1 end corr=8 action=capture-end
		kernel 30 1 k corr=5
	END
	same "$(flowlink in.events | where .lost_launches | row lost_launches lost_replays)" "1 1"
}

@test "a kernel that outlasts 32 later ones on its stream is suspect" {
	overrun() {
		{
			echo "kernel 0 9999 long"
			seq "$1" | sed "s/.*/kernel & 1 short $2/"
		} | events | flowlink -q | count .suspect
	}
	same "$(overrun 32 '') $(overrun 31 '') $(overrun 32 stream=8) $(overrun 32 'args={"context":2}')" "1 0 0 0"
}

# capture [FIELD]: a graph of the kernels a, b and a. With `symbol`, the calls name them.
capture() {
	events >capture.events <<-END
		api 0 1 begin corr=1 action=capture
		op 10 9 mm shape=small
		api 11 1 l corr=2 action=kernel $1=a
		op 20 9 relu
		api 21 1 l corr=3 action=kernel $1=b
		op 30 9 addmm
		api 31 1 l corr=4 action=kernel $1=a
		api 40 1 end corr=5 action=capture-end
	END
}

# replay KERNEL...
replay() {
	local at=10 name
	{
		echo "api 0 1 replay corr=1 action=graph"
		for name; do echo "kernel $((at++)) 1 $name corr=1"; done
	} | events >replay.events
}

@test "--capture pairs a replay's kernels with the captured calls by name" {
	capture symbol
	replay b a a
	same "$(flowlink --capture capture.events replay.events | work | row op shape op_from)" \
		"relu null capture,mm small capture,addmm null capture"
	same "$(flowlink --capture capture.events replay.events | work | row op_id)" 2,1,3
	replay a b c
	exits 0 '1 of 1 graph replays match no graph' flowlink --capture capture.events replay.events
	same "$(work <stdout | row op)" null,null,null
}

@test "--capture goes by order where calls name no kernel, and says that it guesses" {
	capture unused
	replay x y z
	exits 0 'a guess' flowlink --capture capture.events replay.events
	same "$(work <stdout | row op op_from)" "mm capture-order,relu capture-order,addmm capture-order"
	exits 1 'no graph is captured' flowlink --capture replay.events replay.events
}

@test "steps stay apart where their numbers start again" {
	{
		printf 'range %s 10 step marks_step=true step=%s\n' 0 5 20 6 40 5 60 9
		launches 1 21 41 61
	} | events >in.events
	exits 0 'number, 5, does not rise' flowlink in.events
	same "$(work <stdout | row step)" 5,6,7,9
}
