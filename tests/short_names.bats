#!/usr/bin/env bats
# Names that are too long for their column.

load helper

# shown KIND NAME...: the names as an 80-column table has them, in the same order.
shown() {
	jq -nc --arg kind "$1" '$ARGS.positional | to_entries[]
		| {kind: $kind, ts: (.key * 1000), dur: (900 - .key), pid: 1, tid: 1, name: .value}' --args "${@:2}" |
		LC_ALL=C.UTF-8 COLUMNS=80 report -q "$1s" | sed -n "2,$#{s/  .*//;p}"
}

@test "a generic kernel shows its operation, and then its type" {
	outer='void at::native::elementwise_kernel<(int)128, (int)4, void at::native::gpu_kernel_impl_nocast<at::native::BinaryFunctor<'
	shown kernel "$outer"{'float, float','c10::Half, c10::Half'}', at::native::'{Mul,Div}'Functor<float> > >(at::TensorIteratorBase&)::{lambda(int)#1}>(int)' >out
	same "$(sed -E 's/^elementwis.*…(float|Half).*…(Mul|Div)Functor.*/\1 \2/' out | paste -sd, -)" 'float Mul,float Div,Half Mul,Half Div'
}

@test "a name that is one long word shows the piece that differs" {
	shown kernel Cijk_Alik_Bljk_BBS_BH_Bias_HA_S_SAV_UserArgs_MT{128x256x32,128x224x64}_MI16x16x1_SN_LDSB1_AFC1 >out
	same "$(grep -oE '…MT[0-9x]+…' out | paste -sd, -)" '…MT128x256x32…,…MT128x224x64…'
}

@test "a path shows its last piece, and a mangled name its function" {
	shown kernel Default/network-WithLossCell/backbone-Net/{conv1/Conv2D,fc3/Cast}-op8 \
		_ZN5outer5inner14rmsnorm_kernelIDF16bLi256ELi16ELb1ELb0ELb1ELi1EEEvPT0_ >out
	same "$(grep -oE 'Conv2D-op8$|Cast-op8$|^rmsnorm_kernel' out | paste -sd, -)" Conv2D-op8,Cast-op8,rmsnorm_kernel
}

@test "a name that starts with a file and line keeps its end, in any language" {
	folder=/very/long/path/to/the/place/where/the/sources/of/this/program/are/kept
	same "$(shown range "$folder/llama.py(12): forward" "$folder/solve.f90:310 sweep" 'train/forward')" \
		$'llama.py(12): forward\nsolve.f90:310 sweep\ntrain/forward'
}

@test "wide characters are never split, and the column keeps its width" {
	shown kernel "void ns::$(printf '数据%.0s' {1..20})<ns::$(printf '加载%.0s' {1..9})"{甲,乙}'<int> >(int)' >out
	iconv -f UTF-8 -t UTF-8 out >/dev/null
	same "$(grep -oE '甲|乙' out | paste -sd, -)" 甲,乙
	same "$(LC_ALL=C.UTF-8 wc -L <out | jq '. < 40')" true
}

@test "no page holds a home folder, even in a name that is cut or broken" {
	long=$(printf 'word%d_' {1..60})
	events <<-END | flowlink -q | utilization -q >in
		source - - - path=/home/alice/run.json
		range 0 9000 /home/alice/${long}a
		op 10 5000 /home/alice/falcon/train.py(12):prepare frame=true user_code=true
		api 0 5 launch corr=1 action=kernel
		api 6000 5 launch corr=2 action=kernel
		kernel 5 10 $long/at/:/home/alice/a.cu corr=1
		kernel 6010 10 $long/at/:/home/alice/b.cu corr=2
	END
	for view in summary ranges kernels host; do report -q "$view" --format html in; done >pages
	has 'falcon/train' pages
	lacks alice pages
}
