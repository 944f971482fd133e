#!/usr/bin/env bats
# Zstandard, in and out.

load helper

@test "a trace is read from a file, a pipe, and several frames" {
	gentrace --steps 20 >trace.json
	trace2events trace.json | timed >expected
	zstd -q trace.json
	trace2events trace.json.zst | timed | cmp - expected
	{
		printf '\x50\x2a\x4d\x18\1\0\0\0x'
		head -c 1000 trace.json | zstd -q
		tail -c +1001 trace.json | zstd -q
	} | trace2events | timed | cmp - expected
	same "$(work <expected | count '.dur > 0' | jq '. > 100')" true
}

@test "every tool writes a name that ends in .zst, and reads it" {
	gentrace --steps 20 | trace2events >plain
	zstd -q plain
	for tool in mergedevices flowlink utilization hostopfilter events2trace; do
		$tool -q plain >expected
		$tool -q plain.zst -o out.zst
		zstd -dc out.zst | cmp - expected
	done
	report kernels --format csv plain.zst -o out.zst
	same "$(zstd -dc out.zst)" "$(report kernels --format csv plain)"
}

@test "cut or corrupt data fails, and leaves no output" {
	gentrace --steps 20 | trace2events -o whole.zst
	head -c -3 whole.zst >cut.zst
	exits 1 'cut.zst.*zstd data is cut short' flowlink cut.zst -o out.zst
	cat cut.zst - <<<xx >bad.zst
	exits 1 'bad.zst.*zstd data is corrupt' flowlink bad.zst -o out.zst
	same "$(echo out.*)" 'out.*'
}

@test "--salvage keeps what a cut trace has" {
	gentrace --steps 20 | zstd -q >whole.zst
	head -c $(($(wc -c <whole.zst) / 2)) whole.zst >cut.zst
	exits 0 'zstd data is cut short.*marked partial' trace2events --salvage cut.zst
	same "$(work <stdout | count | jq '. > 0')" true
}

@test "a window that would not fit in memory gets the command that unpacks it" {
	gentrace --steps 1 | zstd -q --long=30 >long.zst
	exits 1 'zstd -dc --long=31' trace2events long.zst
}

@test "a file may open with any kind of skippable frame" {
	gentrace --steps 1 | zstd -q >trace.zst
	trace2events <trace.zst >expected
	for kind in 1 7 e f; do
		cat <(printf "%b" "\x5$kind\x2a\x4d\x18\x01\0\0\0x") trace.zst | trace2events | cmp - expected
	done
	same "$(work <expected | count | jq '. > 0')" true
}
