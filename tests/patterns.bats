#!/usr/bin/env bats
# Regular expressions, which every tool reads through one module.

load helper

# matching PATTERN NAME...: those of the names that match. A name is the inside of a JSON string.
matching() {
	printf '{"kind":"kernel","ts":1,"dur":1,"name":"%s"}\n' "${@:2}" | eventselect -q --name "$1" | work | row name
}

@test "the shorthands for digits, spaces and words work outside brackets" {
	same "$(matching 'step\d+$' step12 stepd step)" step12
	same "$(matching '^\D+$' abc a1 D)" abc,D
	same "$(matching '^\w+\s\S\W$' 'a_1 b!' 'a_1 bb' wsSW)" 'a_1 b!'
	same "$(matching '\bmm\b' aten::mm aten::bmm)" aten::mm
}

@test "they work inside brackets, beside escaped punctuation and POSIX's own forms" {
	same "$(matching '^[\d.]+$' 1.5 d.d "\\\\")" 1.5
	same "$(matching '^[^\d\s]+$' ds 'a b' a1)" ds
	same "$(matching '^[a\-z\]]+$' 'a-z]' b)" 'a-z]'
	same "$(matching '^[][:alpha:]\d]+\d$' 'a]12' 'a]1d')" 'a]12'
	same "$(matching '^[\\]\\d$' '\\\\d' '\\\\1')" '\\d'
	same "$(matching '^\[\d]$' '[1]' '[d]')" '[1]'
}

@test "an escape that has no meaning here is refused by name" {
	exits 2 '\\p is not supported' eventselect --name '\p{L}' /dev/null
	exits 2 '\\x is not supported' eventselect --name '\xg1' /dev/null
	exits 2 '\\D is not supported inside brackets' eventselect --name '[\D]' /dev/null
	exits 2 'is no regular expression' eventselect --name '[[:alpha' /dev/null
	exits 2 'is no regular expression' eventselect --name "a\\" /dev/null
}

@test "any character can be named by its bytes" {
	same "$(matching '^a\x1b\t\x00\x2e$' 'a\u001b\t\u0000.' 'a\u001b\t\u0000b' 'a\u001b\t' | wc -c)" 6
	same "$(matching '^\xc3\xa9$' é e)" é
	same "$(matching '^a$' 'a\u0000b' a)" a
}

@test "a character is one of UTF-8 under any locale" {
	for locale in C C.UTF-8; do
		same "$(LC_ALL=$locale matching '^.据+$' 数据据 数数据 '\u6570\u636e')" 数据据,数据
		same "$(LC_ALL=$locale matching '[加载]' 加 数据)" 加
	done
}
