# report memory, and the holders that flowlink gives to allocations.

load helper

# 1,000 bytes were there before, of which 100 are released. The peak is at 50.
sample() {
	events <<-'END'
		device - - GPU device=0 memory_bytes=8000
		range 0 100 Step marks_step=true step=4
		op 5 40 Block_0 frame=true module=Block_0
		op 10 10 mm
		op 11 3 empty allocator=true
		alloc 12 - m device=0 bytes=300 address="0xa" allocated_bytes=1300 reserved_bytes=2000
		alloc 15 - m device=0 bytes=50 address="0xb" allocated_bytes=1350 reserved_bytes=2000
		alloc 22 - m device=0 bytes=-50 address="0xb" allocated_bytes=1300 reserved_bytes=2000
		alloc 23 - m device=0 bytes=-100 address="0xc" allocated_bytes=1200 reserved_bytes=2000
		alloc 24 - m bytes=99999 address="0xd" allocated_bytes=99999
		op 49 5 add
		alloc 50 - m device=0 bytes=500 address="0xb" allocated_bytes=1700 reserved_bytes=2000
		alloc 60 - m device=0 bytes=-300 address="0xa" allocated_bytes=1400 reserved_bytes=2000
		alloc 70 - m device=0 bytes=10 address="0xa" allocated_bytes=1410 reserved_bytes=3000
	END
}

@test "the peak is the allocator's own, and the host's memory has no row" {
	same "$(sample | flowlink | view memory | row device peak_bytes peak_ts reserved_bytes before_bytes memory_bytes step peak_from)" \
		"0 1700 50 3000 900 8000 4 totals"
}

@test "the holders add up to the peak, also after hostopfilter" {
	sample | flowlink | hostopfilter >in.events
	same "$(view memory --by op in.events | row name count bytes)" "(before the capture) null 900,add 1 500,mm 1 300"
	same "$(view memory --by module in.events | row name bytes)" "(before the capture) 900,(none) 500,Block 300"
}

@test "PyTorch's allocators pass their memory to the operator around them" {
	for name in empty empty_strided resize_ new_empty clone; do
		jq -n --arg name "aten::$name" '[
			{ph: "X", cat: "cpu_op", name: "aten::outer", ts: 1, dur: 9}, {ph: "X", cat: "cpu_op", name: $name, ts: 2, dur: 5},
			{ph: "i", cat: "cpu_instant_event", name: "[memory]", ts: 3, args: {"Device Type": 1, "Device Id": 0, Bytes: 8}}
			| .pid = 1 | .tid = 1]' | trace2events | flowlink | where '.kind == "alloc"'
	done >out
	same "$(row op <out)" aten::outer,aten::outer,aten::outer,aten::outer,aten::clone
}

@test "holders need flowlink, and a stream without allocations names the capture option" {
	sample >in.events
	exits 1 'add flowlink' report memory --by op in.events
	events <<<'kernel 0 1 k' | report memory >out
	has 'profile_memory=True' out
}

@test "without totals the peak is the growth, and without addresses its holder is unknown" {
	printf 'alloc %d - m device=0 bytes=%d\n' 4 -70 1 -20 2 50 3 70 | events | flowlink >in.events
	same "$(view memory in.events | row peak_bytes peak_ts before_bytes peak_from)" "100 3 null growth"
	same "$(view memory --by op in.events | row name bytes)" "(unknown) 100"
	report memory in.events >out
	has 'only the growth' out
}

@test "a second tracer's events do not count beside the allocator's totals" {
	events >in.events <<-'END'
		alloc 1 1 echo device=0 bytes=4000
		alloc 2 - m device=0 bytes=40 address="0x1" allocated_bytes=40
		alloc 3 1 echo device=0 bytes=4000
		alloc 1 - m device=1 bytes=7
	END
	same "$(view memory in.events | row device peak_bytes)" "0 40,1 7"
}

@test "the fullest device's holders come first" {
	printf 'alloc 1 - m src=%d device=0 bytes=%d address="0x1" op=%s\n' 0 10 small 1 90 large | events >in.events
	same "$(view memory --by op in.events | row src name pct)" "1 large 100,0 small 100"
}

@test "missing events put the holders in doubt" {
	sample | report memory >whole
	lacks 'are missing' whole
	sample | grep -v '"ts":22,' | report memory >out
	has 'are missing' out
}

@test "a request that failed is told, and is in no total" {
	{ sample && events <<<'alloc 80 - m device=0 bytes=7000000 failed=true op=cat allocated_bytes=1410'; } | grep -v '"begin"\|"end"' >in.events
	same "$(view memory in.events | row peak_bytes allocations failures failed_bytes)" '1700 4 1 7000000'
	report memory --by op in.events >out
	has 'Out of memory on dev 0: a request for 7 MB by cat failed, with 1.41 kB in use' out
}

@test "blocks that share an address are told apart by their sizes, with no doubt where totals agree" {
	printf 'alloc %d - m device=0 address="0x1" bytes=%d allocated_bytes=%d op=%s\n' \
		1 10 10 first 2 20 30 second 3 -10 20 none 4 20 40 third | events >in.events
	same "$(view memory --by op in.events | row name bytes)" 'second 20,third 20'
	report memory in.events >out
	lacks 'missing' out
	jq -c 'del(.allocated_bytes)' in.events | report memory >out
	has 'allocated again with no release' out
}

@test "a run with no device has the host's memory" {
	events >in.events <<-'END'
		alloc 1 - m bytes=40 address="0x1" allocated_bytes=40 reserved_bytes=0
		alloc 1 - m src=1 bytes=70 address="0x1" allocated_bytes=70
		source - - - host_only=true
	END
	same "$(view memory in.events | row src device peak_bytes reserved_bytes)" '0 null 40 null'
	report memory in.events >out
	has 'host +40 B' out
	lacks profile_memory out
}

@test "the summary shows memory only for a run that went out of it, or has nothing else" {
	used='alloc 1 - m device=0 bytes=100 address=1 allocated_bytes=100 reserved_bytes=200'
	events <<<"$used"$'\nkernel 0 10 k' | report -q >fine
	lacks 'reserved' fine
	events <<<"$used"$'\nkernel 0 10 k\nalloc 5 - m device=0 bytes=9000 failed=true' | hostopfilter | report -q >failed
	has '^Out of memory on dev 0: a request for 9 kB failed' failed
	events <<<"$used"$'\nalloc 900 - m device=0 bytes=-100 address=1 allocated_bytes=0' | report -q >alone
	has '^dev 0 +100 B' alone
	lacks 'no device work|The run takes' alone
}
