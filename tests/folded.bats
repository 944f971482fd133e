# report --format folded, as flamegraph.pl reads it.

load helper

@test "a stack that ends in a number does not look like two weights" {
	jq -nc '"layer 1", "scale 0.5", "conv2", "7" | {kind: "kernel", ts: 0, dur: 9, name: .}' | report -q --format folded >out
	same "$(sort out | paste -sd,)" '7 9,conv2 9,layer_1 9,scale_0.5 9'
}
