#!/usr/bin/env bats
# `make deps` on systems that are played by stand-ins: a compiler that finds the headers in
# include/, and a package manager that adds those of the packages that it has.
# bats file_tags=no-tool

load helper

stand_in() {
	printf '#!/bin/bash\n%s\n' "$2" >"bin/$1"
	chmod +x "bin/$1"
}

# system MANAGER UNAME PACKAGE:HEADER...
system() {
	mkdir -p bin include
	touch include/{stdio,zlib,sqlite3}.h
	for name in bats jq sqlite3 python3 zstd; do stand_in $name :; done
	stand_in id 'echo 0'
	stand_in uname "[[ \$1 ]] && echo aarch64 || echo $2"
	stand_in cc "echo \"\$*\" >>compiled; [[ -e include/\${*: -4:1} ]]"
	stand_in "$1" "[[ \$1 == --prefix ]] && echo /opt/homebrew && exit
		echo \"\$*\" >>asked
		for offer in ${*:3}; do [[ \" \$* \" != *\" \${offer%:*} \"* ]] || : >include/\${offer#*:}; done"
}

deps() {
	env -i PATH="$PWD/bin" OS_RELEASE="$PWD/os-release" /bin/sh "$ROOT/.ci/deps"
}

BASE=(lz4-devel:lz4.h libzstd-devel:zstd.h)

@test "dnf installs what is missing, and then nothing" {
	system dnf Linux "${BASE[@]}" jsmn-devel:jsmn.h libcsv-devel:csv.h
	deps
	deps
	same "$(cat asked)" 'install -y --setopt=strict=0 jsmn-devel libcsv-devel lz4-devel libzstd-devel'
}

@test "what the repositories lack is named, with that system's way to EPEL" {
	system dnf Linux "${BASE[@]}"
	while read -r id version pattern; do
		printf 'ID="%s"\nVERSION_ID="%s"\n' "$id" "$version" >os-release
		exits 1 '^Still missing: jsmn-devel libcsv-devel$' deps
		has "$pattern" stderr
		has '^  export CPPFLAGS="-isystem .HOME/.local/include"' stderr
	done <<-'END'
		rocky 9.4 epel-release.*enabled crb$
		rocky 8.10 enabled powertools$
		rhel 9.4 codeready-builder-for-rhel-9-aarch64-rpms
		fedora 42 ^Without root
	END
}

@test "where the other libraries are missing, a cluster user is pointed to the modules" {
	system dnf Linux jsmn-devel:jsmn.h libcsv-devel:csv.h
	exits 1 'zstd, lz4 and SQLite are needed.*module avail' deps
	lacks curl stderr
}

@test "Homebrew's folder is searched on macOS, and a missing compiler is Apple's to install" {
	system brew Darwin jsmn:jsmn.h libcsv:csv.h lz4:lz4.h zstd:zstd.h
	deps
	same "$(cat asked)" 'install jsmn libcsv lz4 zstd'
	has '^-isystem /opt/homebrew/include .*csv.h' compiled
	rm include/stdio.h
	exits 1 'xcode-select --install' deps
}

@test "the Makefile names Homebrew's folders too" {
	system brew Darwin
	rm bin/cc
	PATH=$PWD/bin:$PATH MAKEFLAGS='' make -n V=1 -C "$ROOT" BUILD="$PWD/build" "$PWD/build/bin/flowlink" >planned
	has '-isystem /opt/homebrew/include .* -c ' planned
	has '-L/opt/homebrew/lib .*-liconv' planned
}

@test "a user without sudo gets the command for the administrator" {
	system dnf Linux
	stand_in id 'echo 1000'
	exits 1 'As root, run: dnf install jsmn-devel' deps
}
