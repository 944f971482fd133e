# Each rule fires on its evidence, and is silent without it.

load helper

# Writes the advice for the lines of `events` to the file findings; options go to mergedevices.
advise() {
	events | mergedevices -q "$@" | flowlink -q | utilization -q --peak-tflops 1 --peak-gbps 1 | nonempty |
		view advice -q >findings
}

finds() {
	same "$(row rule saving_ns <findings)" "$1"
	[ -z "${2-}" ] || has "$2" findings
}

finds_nothing() {
	empty "$(<findings)"
}

# collectives LAST...: at each, the rank given comes 400 ns after the other.
collectives() {
	local ts=0 last
	printf 'source - - - src=%d rank=%d\n' 0 6 1 7
	for last; do
		echo "kernel $((ts += 1000)) 500 allreduce class=comm src=$((1 - last))"
		echo "kernel $((ts - 500)) 500 gemm src=$((1 - last))" && echo "kernel $((ts - 500)) 900 gemm src=$last"
		echo "kernel $((ts + 400)) 100 allreduce class=comm src=$last"
	done
}

@test "a device that is always busy gets no advice" {
	advise <<<$'kernel 0 100000 a\nkernel 100000 100000 b launch_ts=5'
	finds_nothing
}

@test "exposed-comm: communication with no compute alongside" {
	advise <<<$'kernel 0 600 gemm\nkernel 500 400 allreduce class=comm stream=8'
	finds "exposed-comm 300" '400 ns, .* only 25%'
	advise <<<$'kernel 0 900 gemm\nkernel 500 400 allreduce class=comm stream=8'
	finds_nothing
}

@test "straggler: one rank is last more often than chance would have it" {
	collectives 1 1 1 1 | advise
	finds "straggler 800,exposed-comm 400" 'rank 7, which caused 1.60 us .* computes for 3.60 us against a typical 2.00 us'
	collectives 1 0 1 0 | advise
	finds "exposed-comm 1200"
}

@test "straggler: a late start is no evidence if nobody took longer for it" {
	collectives 1 1 1 1 | sed 's/ 100 allreduce/ 500 allreduce/' | advise
	same "$(row rule <findings)" exposed-comm
}

@test "straggler: waiting that compute hides costs nothing" {
	{ collectives 1 1 1 1 && printf 'kernel 0 10000 gemm src=%d stream=8\n' 0 1; } | advise
	finds_nothing
}

@test "pageable-copy: a copy through pageable memory" {
	advise <<<'copy 0 500 HtoD pageable=true'
	finds "copy-bound 500,pageable-copy 250" 'Pin'
	advise <<<'copy 0 500 HtoD'
	finds "copy-bound 500"
}

@test "far-from-roof: a kernel well under both peaks" {
	advise <<<'kernel 0 1000 skinny flops=100000 bytes=200'
	finds "far-from-roof 800" "'skinny'"
	advise <<<'kernel 0 1000 streaming flops=100000 bytes=900'
	finds_nothing
}

@test "far-from-roof: a long kernel is not told to grow" {
	advise <<<'kernel 0 5000000 huge flops=1e9 bytes=200 launch_ts=0'
	finds "far-from-roof 4000000" "large already.*--roof 'name:.huge.'"
}

@test "exposed-comm: one call that outweighs all others is named" {
	for ((i = 0; i < 20; i++)); do
		echo "kernel $((i * 1000000)) $((i ? 1000000 : 57000000)) allreduce class=comm stream=$i"
	done | advise
	has 'One of 20 calls takes 75%' findings
}

@test "imbalance: one device is slower at the same op" {
	advise --fold <<<$'kernel 0 100 gemm\nkernel 0 300 gemm device=1'
	finds "imbalance 100" "'gemm'"
	advise --fold <<<$'kernel 0 300 gemm\nkernel 0 300 gemm device=1'
	finds_nothing
}

@test "host-fallback: an op that ran on the host" {
	advise <<<$'kernel 0 100 a\nop 100 5000 torch.roll fallback=true'
	finds "host-fallback 5000" "'torch.roll'"
	events <<<$'kernel 0 100 a\nop 100 5000 torch.roll fallback=true' | hostopfilter | view advice -q | diff findings -
	advise <<<$'kernel 0 100 a\nop 100 5000 torch.roll'
	finds_nothing
}

@test "op-to-op-gap and long-gap: the latency above what dispatch needs" {
	advise <<<$'kernel 0 100 a gap_ns=6500\nkernel 16100 100 b gap_ns=16000\nkernel 2000022200 100 c gap_ns=2000006000'
	finds "long-gap 2000000000,op-to-op-gap 10000" 'long-gap.*cannot be replayed'
	advise <<<'kernel 0 100 a gap_ns=6500'
	finds_nothing
}

@test "a hint on the gap does not hide a slow kernel, and goes when a selection cuts the gap" {
	advise <<<$'kernel -20 10 first\nkernel -10 10 second\nkernel 6600 1000 a gap_ns=6600 flops=100000 bytes=100'
	finds "op-to-op-gap 6600,far-from-roof 900"
	events <<<'kernel 0 100 a hints=[{"rule":"r","field":"gap_ns","text":"T.","saving_ns":9}]' | view advice -q >findings
	finds_nothing
}

@test "a model's hints are grouped, and point at the op with most to gain" {
	printf 'kernel %d 100 mm id=%d hints=[{"rule":"widen","text":"Widen.","saving_ns":%d}]\n' 0 4 10 100 9 30 |
		events | view advice -q >findings
	finds "widen 40" '2 ops.*id 9.*Widen'
}

@test "findings are ranked by saving, and are for one device" {
	printf 'copy 0 200 HtoD pageable=true device=%d\nkernel 200 700 allreduce class=comm device=%d\n' 0 0 1 1 | advise
	finds "exposed-comm 700,pageable-copy 100"
}
