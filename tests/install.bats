#!/usr/bin/env bats
# Each way of getting traceweir ends with the main job running outside the checkout.

load helper

# The build under test, as it is: -o keeps make from rebuilding it with other flags.
make_built() {
	make -s -C "$ROOT" -o all BUILD="$BUILD" "$@"
}

# main_job [PREFIX_OF_THE_PROGRAMS]
main_job() {
	"${1-}"trace2events rank?.json.gz | "${1-}"mergedevices | "${1-}"flowlink | "${1-}"utilization |
		"${1-}"hostopfilter | "${1-}"report
}

# Comes first, so that broken tools cost no build.
prepare_job() {
	gentrace --rank 0 -o rank0.json.gz
	gentrace --rank 1 -o rank1.json.gz
	main_job >expected
	has '^Communication: .* waiting for other ranks' expected
}

@test "install puts everything under DESTDIR, and uninstall takes it all away" {
	prepare_job
	make_built install DESTDIR="$PWD/root" PREFIX=/opt/tw
	main_job root/opt/tw/bin/ | cmp - expected
	ls root/opt/tw/share/{man/man1/report.1,man/man5/traceweir.5,man/man7/traceweir.7,bash-completion/completions/report,traceweir/traceweir.mk}
	for folder in "$ROOT"/cmd/*/; do
		tool=$(basename "$folder")
		ls root/opt/tw/{bin/"$tool",share/man/man1/"$tool".1,share/bash-completion/completions/"$tool"}
	done
	make_built uninstall DESTDIR="$PWD/root" PREFIX=/opt/tw
	empty "$(find root -type f)"
}

@test "a program prefix reaches the tools, their pages, completion and the rules" {
	prepare_job
	make_built install PREFIX="$PWD/tw" PROGRAM_PREFIX=tw-
	main_job tw/bin/tw- | cmp - expected
	ls tw/share/man/man1/tw-report.1
	PATH=$PWD/tw/bin:/usr/bin:/bin make -f tw/share/traceweir/traceweir.mk TRACES='rank0.json.gz rank1.json.gz' >log
	grep -q tw-flowlink log
	grep -q 'waiting for other ranks' traceweir-out/report.txt
	same "$(bash -c 'source tw/share/bash-completion/completions/tw-report && complete -p tw-report')" 'complete -o default -F _traceweir tw-report'
}

@test "completion offers options, views and values" {
	offers() {
		bash -c 'source "$0"; COMP_CWORD=1; _traceweir "$@"; echo "${COMPREPLY[*]}"' "$ROOT/cmd/completion.bash" "$@"
	}
	same "$(offers report co report)" 'copies comm counters'
	same "$(offers report --fo report)" --format
	same "$(offers report f --format)" folded
	same "$(offers report c --by)" 'class category caller'
	same "$(offers eventdiff op,sh --by)" op,shape
	same "$(offers eventdiff '' --per) $(offers eventdiff '' --gate)" 'run step call work step'
	same "$(offers eventselect p --where) $(offers whatif mod --work)" 'phase: pass: module:'
	same "$(offers findsteps --a findsteps) $(offers critpath --b critpath)" '--about --buffer-size'
	same "$(offers trace2events '' --input-agent-index)" 'absolute relative'
	same "$(offers trace2events rocpd --format)" rocpd
	events </dev/null >empty.events
	for name in $(offers report '' report | nonempty); do
		report -q "$name" empty.events >/dev/null
	done
}

@test "the tarball builds with the vector code and ISA-L off, with clang where there is one" {
	prepare_job
	make -s -C "$ROOT" dist BUILD="$PWD/dist"
	tar -xzf dist/traceweir-*.tar.gz
	make -s -j4 -C traceweir-*/ install PREFIX="$PWD/tw" CC="$(command -v clang || echo cc)" CFLAGS='-O0 -Werror' VECTOR=0 ISAL=0
	main_job tw/bin/ | cmp - expected
	head -c 2000 rank0.json.gz >cut.gz
	run -1 tw/bin/trace2events cut.gz
	[[ $output == *'gzip data is cut short'* ]]
}

@test "a clone builds and installs" {
	git -C "$ROOT" rev-parse HEAD >/dev/null 2>&1 || skip 'this is no git checkout'
	prepare_job
	git clone -q "file://$ROOT" clone
	make -s -j4 -C clone install PREFIX="$PWD/tw" CFLAGS=-O0
	main_job tw/bin/ | cmp - expected
}

@test "the Debian package names its libraries, and its tools run" {
	command -v dpkg-shlibdeps >/dev/null || skip 'dpkg-dev is not installed'
	prepare_job
	mkdir build
	cp -Rp "$BUILD/bin" build
	make -s -C "$ROOT" -o all deb BUILD="$PWD/build"
	dpkg-deb --field build/traceweir_*.deb Depends >depends
	grep libcsv depends | grep libsqlite3 | grep -q zlib1g
	dpkg-deb --extract build/traceweir_*.deb root
	main_job root/usr/bin/ | cmp - expected
}

# bats test_tags=no-tool
@test "a missing header is one line that names it and the cure" {
	mkdir include
	echo '#error absent' | tee include/{csv,lz4,zstd}.h
	run -2 make -s -C "$ROOT" BUILD="$PWD/build" CPPFLAGS="-I$PWD/include"
	same "${#lines[@]}" 1
	[[ $output == *"csv.h lz4.h zstd.h; run \`make deps\`"* ]]
}
