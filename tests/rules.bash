# A project that uses traceweir.mk, for the tests on one machine and on Slurm.

# make_project RANKS
make_project() {
	local rank
	mkdir traces
	for ((rank = 0; rank < $1; rank++)); do
		gentrace --rank "$rank" --ranks "$1" --steps 2 -o "traces/rank$rank.json.gz"
	done
	# shellcheck disable=SC2016 # make expands it
	printf 'TRACES := $(sort $(wildcard traces/*.gz))\ninclude %s\n' "$ROOT/cmd/traceweir.mk" >Makefile
}

same_as_one_pipeline() {
	local name
	trace2events traces/*.gz | mergedevices | flowlink | utilization | hostopfilter | critpath >whole
	for name in devices kernels ranges launches fences comm advice path plan; do
		same "$(view "$name" traceweir-out/merged.events.gz)" "$(view "$name" whole)"
	done
	traceweir traces/*.gz | cmp - traceweir-out/report.txt
	traceweir --format html traces/*.gz | cmp - traceweir-out/report.html
}

# only_the_failed_rank_is_redone [MAKE ARGUMENT]...
only_the_failed_rank_is_redone() {
	mv traces/rank1.json.gz whole.gz
	head -c 900 whole.gz >traces/rank1.json.gz
	run -2 make -k -j4 "$@"
	same "$(cd traceweir-out && echo ranks/*.gz* merged* report*)" \
		'ranks/traces+rank0.json.gz.events.gz ranks/traces+rank2.json.gz.events.gz ranks/traces+rank3.json.gz.events.gz merged* report*'
	cp whole.gz traces/rank1.json.gz
	make -j4 "$@" >log
	same "$(grep -o 'trace2events *traces/[^ ]*' log | tr -s ' ')" 'trace2events traces/rank1.json.gz'
	same_as_one_pipeline
}
