# Ties from device work to its launch, operator, ranges and fence.

load helper

linked() {
	events | flowlink -q | work | row "$@"
}

@test "work finds the call with its corr, whichever comes first in file or time" {
	events >in.events <<-'END'
		kernel 50 5 a corr=1
		api 10 3 anyName corr=1
		api 70 4 drifted corr=2
		kernel 60 5 b corr=2
	END
	same "$(flowlink in.events | work | row launch launch_ts launch_dur)" "anyName 10 3,drifted 70 4"
}

@test "one launch owns many events, and the earliest call is the launch" {
	same "$(linked launch <<<'api 12 1 driver corr=1
		api 10 5 graphLaunch corr=1
		kernel 20 1 a corr=1
		copy 21 1 b corr=1
		memset 22 1 c corr=1')" graphLaunch,graphLaunch,graphLaunch
}

@test "corr links only within a source, and 0 links nothing" {
	events >in.events <<-'END'
		api 10 1 mine corr=1
		api 11 1 zero corr=0
		kernel 20 1 a corr=1
		kernel 20 1 b corr=1 src=1
		kernel 20 1 c corr=0
	END
	exits 0 '2 of 3 .* no launch' flowlink in.events
	same "$(work <stdout | row launch)" mine,null,null
}

@test "op is the innermost operator on the launching thread, never a Python frame" {
	same "$(linked op <<<'op 0 100 linear
		op 10 50 addmm
		op 11 5 finished
		op 18 10 forward.py frame=true
		op 19 5 elsewhere tid=2
		api 20 2 launch corr=1
		api 70 2 launch corr=2
		api 200 2 launch corr=3
		kernel 300 1 a corr=1
		kernel 301 1 b corr=2
		kernel 302 1 c corr=3')" addmm,linear,null
}

@test "ranges hold the launch, not the work, and come outermost first" {
	same "$(linked ranges <<<'range 10 20 inner
		range 10 90 outer
		range 0 100 beside tid=2
		range 40 50 later
		api 12 2 launch corr=1
		kernel 50 1 a corr=1')" '["outer","inner"]'
}

@test "a step holds launches from every thread of its process" {
	same "$(linked ranges <<<'range 0 100 step scope=process
		api 12 2 launch corr=1 tid=2
		api 12 2 launch corr=2 pid=2
		kernel 50 1 a corr=1
		kernel 51 1 b corr=2')" '["step"],null'
}

@test "the fence is the first to begin after the launch and outlast the work" {
	same "$(linked fence_ts fence_dur <<<'fence 0 500 before tid=2
		api 10 2 launch corr=1
		fence 20 10 short
		fence 35 500 foreign src=1
		fence 40 70 right
		fence 120 5 later
		kernel 50 50 a corr=1')" "40 70"
}

@test "a fence with the work's corr wins" {
	same "$(linked fence_ts <<<'api 10 2 launch corr=1
		fence 20 100 first tid=2
		fence 30 100 own corr=1
		kernel 50 10 a corr=1')" 30
}

@test "--rename names a kernel by its innermost range, if it has one" {
	events <<<$'range 0 20 solve\nrange 5 9 axpy\napi 6 1 l corr=1\napi 30 1 l corr=2\nkernel 40 1 a corr=1\nkernel 41 1 b corr=2' >in.events
	same "$(flowlink --rename in.events | work | row name)" axpy,b
}

@test "after hostopfilter it keeps old links, and says why it cannot make new ones" {
	events <<<$'op 0 9 mm\napi 1 1 launch corr=1\nkernel 10 1 a corr=1' >in.events
	same "$(flowlink in.events | hostopfilter | flowlink 2>&1 | work | row launch op)" "launch mm"
	hostopfilter in.events >bare
	exits 0 'put flowlink before hostopfilter' flowlink bare
}

@test "a fence with a recorded target waits only for that stream, device or event" {
	same "$(linked name fence_ts <<<'api 1 1 l corr=1
		api 3 1 l corr=2
		api 5 1 record corr=3 action=record
		api 7 1 l corr=4
		api 9 1 l corr=5
		kernel 10 1 main corr=1
		kernel 11 1 recorded corr=2 stream=8
		kernel 12 1 later corr=4 stream=8
		kernel 13 1 elsewhere corr=5 stream=9 device=1
		fence 20 5 a corr=6 sync=stream
		other 22 2 a corr=6 sync=stream device=0 stream=7
		other 30 5 b corr=7 sync=event device=0 record_stream=8 record_corr=3
		fence 30 5 b corr=7 sync=event
		fence 40 5 c corr=8 sync=device
		other 41 2 c corr=8 sync=device device=0
		fence 50 5 d corr=9 sync=stream')" "main 20,recorded 30,later 40,elsewhere 50"
}

@test "a wrong device in a fence's record, or a graph's own streams, lose no fence" {
	same "$(linked fence_ts <<<'api 1 1 l corr=1 action=graph
		api 3 1 l corr=2
		api 5 1 l corr=3
		kernel 10 1 replayed corr=1 device=1 stream=99
		kernel 11 1 a corr=2 device=1
		kernel 12 1 b corr=3 device=1 stream=8
		fence 20 5 a corr=6 sync=stream
		other 20 5 a corr=6 sync=stream device=0 stream=7
		fence 40 5 c corr=8 sync=device
		other 40 5 c corr=8 sync=device device=0')" 20,20,40
}

@test "--step, which drops the steps that were there, does not replace its input" {
	events <<<'range 0 9 a marks_step=true' >in.events
	cp in.events kept
	exits 1 'also the output' flowlink --step typo -o in.events in.events
	cmp in.events kept
	flowlink --rename -o in.events in.events
	same "$(where .marks_step <in.events | row step)" 1
}

@test "work that no call prompts is not counted as unlinked" {
	events <<<$'copy 1 1 migration unprompted=true\nkernel 5 1 k corr=1' >in.events
	exits 0 ' 1 of 1 pieces' flowlink in.events
}
