# Operator instances, and what flowlink writes on the host's own work.

load helper

linear() {
	cat <<-END
		op 0 50 linear $1
		op 1 2 t $1
		op 10 30 addmm $1
		api 11 2 fill corr=1 action=memset $1
		api 15 9 runtime corr=2 action=kernel $1
		api 16 2 driver corr=3 action=kernel $1
		api 30 2 runtime corr=4 action=kernel $1
		op 60 9 addmm $1
		api 61 2 runtime corr=5 action=kernel $1
		memset 70 1 a corr=1 $1
		kernel 71 1 b corr=3 $1
		kernel 72 1 c corr=4 $1
		kernel 73 1 d corr=5 $1
	END
}

@test "work names its operator's instance, whose line has its parent and its kernel launches" {
	linear | events | flowlink >out
	same "$(work <out | row op_id)" 2,2,2,3
	same "$(where '.kind == "op"' <out | row op_id parent_op_id launches)" "1 null null,null null null,2 1 2,3 null 1"
}

@test "the ids depend on no other source, nor on the order of lines" {
	(linear && linear src=1) | tac | events >in.events
	same "$(flowlink in.events | work | where '.src == 1' | row op_id)" 3,2,2,2
	same "$(mergedevices in.events | flowlink | work | where '.src == 1' | row op_id)" 2,2,2,3
}

@test "a second run keeps the ids, and gives them to a stream that was linked without" {
	linear | events | flowlink >once
	jq -c 'select(.name != "a" and .ts != 11 and .ts != 0)' once >fewer
	same "$(flowlink fewer | where .op_id | row op_id)" 2,3,2,2,3
	same "$(jq -c 'del(.op_id, .parent_op_id, .launches)' once | flowlink | work | row op_id)" 2,2,2,3
}

laptop() {
	events <<-END
		source - - - $1
		range 0 100 Step marks_step=true step=3
		op 1 40 main frame=true user_code=true
		op 2 30 frame frame=true module=Linear_0
		op 5 20 linear shape=outer sequence=1
		op 5 20 addmm shape=inner
		op 50 20 node pass=backward sequence=1
		op 55 5 mm
		op 55 5 collate tid=2
	END
}

@test "with no device, each thread's outermost operators are the work" {
	laptop host_only=true | flowlink >out
	same "$(where .class <out | row name class op op_id step pass modules caller shape)" \
		'linear compute linear 1 3 forward ["Linear_0"] main outer,node compute node 2 3 backward ["Linear_0"] null null,collate compute collate 3 3 forward null null null'
	same "$(flowlink out | timed)" "$(timed <out)"
	same "$(laptop rank=0 | flowlink | count .class)" 0
}

@test "host communication has the step, pass and ranges of its launch, though those have ended" {
	events <<-'END' | flowlink >out
		range 0 100 Step marks_step=true step=3
		op 1 2 mm sequence=1
		range 10 30 backward
		op 12 10 node pass=backward
		op 14 2 allreduce
		range 50 40 later
		range 100 100 Step marks_step=true step=4
		range 110 5 gloo class=comm tid=5 launch_ts=14 launch_dur=2 launch_pid=1 launch_tid=1
		range 120 50 halo
		range 130 9 waitall class=comm
		range 130 9 waitall class=comm
	END
	same "$(where .class <out | row step pass ranges)" \
		'3 backward ["Step","backward"],4 forward ["Step","halo"],4 forward ["Step","halo"]'
	same "$(flowlink out | timed)" "$(timed <out)"
}
