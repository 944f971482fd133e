# What hostopfilter drops and keeps.

load helper

sample() {
	events <<-'END'
		source - - - rank=2
		op 0 9 aten::mm
		api 1 1 launch corr=1
		range 0 20 step
		mark 2 - here
		fence 3 1 mine cause=user
		fence 4 1 library cause=runtime
		fence 5 1 profiler cause=tool
		kernel 10 5 gemm corr=1
	END
}

kept() {
	sample | hostopfilter "$@" | timed | row name
}

@test "operators, calls and a tool's fences go, and the rest stays" {
	same "$(kept)" step,here,mine,library,gemm
}

@test "--invert keeps only what would go, and the records" {
	same "$(kept --invert)" aten::mm,launch,profiler
	same "$(sample | hostopfilter --invert | where '.kind == "source"' | row rank)" 2
}

@test "--fences says which fences stay" {
	same "$(kept --fences all)" step,here,mine,library,profiler,gemm
	same "$(kept --fences user)" step,here,mine,gemm
	same "$(kept --fences none)" step,here,gemm
}

@test "--keep spares names that match, and may be repeated" {
	same "$(kept --fences none --keep '^aten::(mm|add)$' --keep prof)" aten::mm,step,here,profiler,gemm
	same "$(kept --invert --keep aten)" launch,profiler
}

@test "links survive it" {
	same "$(sample | flowlink | hostopfilter | view kernels --by op | row name total_ns)" "aten::mm 5"
	same "$(sample | flowlink | hostopfilter | view launches | row name count call_ns queue_ns)" "launch 1 1 8"
}

@test "a bad pattern or choice is bad usage" {
	exits 2 'no regular expression' hostopfilter --keep '('
	exits 2 'all.*user.*none' hostopfilter --fences some
}

@test "the times of a scope with idle time stay for whatif, and a scope that is gone is an error" {
	awk 'BEGIN {
		print "api 0 10 launch corr=1\nkernel 100 900 a corr=1\nop 1000 5000000 slow"
		print "api 6000000 10 launch corr=2\nkernel 6000100 900 b corr=2"
		for (i = 0; i < 3000; i++) print "op", 5500000 + i * 10, 5, "brief"
	}' | events | flowlink | utilization | hostopfilter >small.events
	same "$(count '.kind == "op"' <small.events) $(jq -r '.dropped[]?' small.events | matches brief)" "0 1"
	same "$(whatif -q --host slow=0 small.events | view prediction | cols predicted_ns)" 1001000
	exits 1 "brief" whatif --host brief=0 small.events
}
