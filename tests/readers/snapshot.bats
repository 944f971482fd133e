#!/usr/bin/env bats
# PyTorch's memory snapshots, and the pickles that hold them.

load ../helper
load ../fixtures

pipeline() {
	trace2events | mergedevices | flowlink | utilization | hostopfilter
}

@test "the peak counts what was there before the history, and a block until its release is complete" {
	snapshot | pipeline 2>said >events
	same "$(view memory events | row device peak_bytes peak_ts reserved_bytes before_bytes failures failed_bytes)$(cat said)" \
		'1 1800 50000 4096 0 1 9000'
	same "$(where '.name == "start"' <events | cols allocated_bytes reserved_bytes)" '100 2048'
}

@test "a block's holder is the user's innermost frame, or else the node of autograd" {
	snapshot | trace2events >events
	same "$(view memory --by caller events | row name bytes)" \
		'/work/model.py(10): build 1000,/work/model.py(57): forward 500,MmBackward0 300'
	same "$(view memory --by op,pass events | row name)" '(none),aten::mm | (none),(none) | backward'
}

@test "the view names the failed request and the holders" {
	snapshot | trace2events | report memory | paste -sd' ' >out
	has 'Out of memory on dev 1: a request for 9 kB by model.py\(57\): forward failed, with 1.3 kB in use and 4.1 kB reserved' out
	has 'was held: 56% by model.py\(10\): build; 28% by model.py\(57\): forward; 17% by MmBackward0' out
}

@test "a history with no times keeps its order" {
	snapshot --timeless | pipeline >events
	same "$(view memory events | row peak_bytes peak_ts failed_bytes)" '1800 null 9000'
	same "$(view memory --by caller events | row bytes)" 1000,500,300
	same "$(events2trace -q events | jq '[.traceEvents[] | select(.ph == "C")] | length')" 0
}

@test "an old snapshot with no history gives its end state, and says so" {
	snapshot --old >old.pickle
	exits 0 'no history.*_record_memory_history' trace2events old.pickle
	same "$(view memory --by caller stdout | row name bytes)" '/work/model.py(10): build 1000,MmBackward0 300'
}

@test "every binary protocol, compression and a small buffer give the same events" {
	snapshot | trace2events >plain
	same "$(count '.kind == "alloc"' <plain)" 7
	for protocol in 2 3 5; do snapshot --protocol=$protocol | trace2events | cmp - plain; done
	snapshot | gzip | trace2events --buffer-size 1K | cmp - plain
}

@test "a pickle that would import or call is refused by the opcode's name, and nothing is run" {
	printf '\x80\x02cos\nmkdir\nX\x03\0\0\0ran\x85R.' >call.pickle
	exits 1 'call.pickle: this pickle would import or call something \(opcode GLOBAL\)' trace2events call.pickle
	{ snapshot | head -c -1 && printf '\x8c\x02os\x8c\x05mkdir\x93\x8c\x03ran\x85R.'; } >late.pickle
	exits 1 'late.pickle: offset [0-9]+: .*opcode STACK_GLOBAL' trace2events --salvage late.pickle
	[ ! -e ran ]
}

@test "another pickle in the folder is skipped, and a cut snapshot is refused" {
	mkdir run
	snapshot >run/rank0.pickle
	printf '\x80\x04].' >run/data.pkl
	exits 0 'data.pkl: skipped: this pickle is no memory snapshot' trace2events run
	snapshot | head -c 900 >run/rank1.pickle
	exits 1 'rank1.pickle: offset [0-9]+: the pickle is cut short' trace2events run
	same "$(trace2events -q --salvage run | where .partial | cols path)" run/rank1.pickle
}

@test "a pickle that holds itself ends, and one past a limit is refused" {
	printf '\x80\x04}\x94(\x8c\x08segments]\x94h\x01a\x8c\x0ddevice_tracesh\x01u.' >circle.pickle
	exits 0 'no history' trace2events circle.pickle
	python3 -c 'import pickle; pickle.dump([{"total_size": 1, "device": 0, "blocks": [{}] * 999}] * 999, open("shared.pickle", "wb"))'
	exits 1 'more blocks and entries than objects' trace2events shared.pickle
	{ printf '\x80\x04\x8c\x0ddevice_traces' && head -c 1100000 /dev/zero | tr '\0' N; } >tall.pickle
	exits 1 'past the limit' trace2events tall.pickle
}
