#!/usr/bin/env bats
# How the bytes of any input are unpacked and decoded.

load helper

# dribble SIZE: passes its input on in pieces, each once the reader has taken the one before.
dribble() {
	python3 -c '
import fcntl, os, sys, termios, time
while piece := sys.stdin.buffer.read(int(sys.argv[1])):
    os.write(1, piece)
    deadline = time.time() + 0.05
    while any(fcntl.ioctl(1, termios.FIONREAD, bytes(4))) and time.time() < deadline:
        time.sleep(0.0005)' "$1"
}

# member LENGTH: gzips its input under a header with every optional part, each of that length.
member() {
	python3 -c '
import gzip, struct, sys, zlib
n = int(sys.argv[1])
header = b"\x1f\x8b\x08\x1e" + bytes(6) + struct.pack("<H", n) + b"e" * n + b"n" * n + b"\0" + b"c" * n + b"\0"
sys.stdout.buffer.write(header + struct.pack("<H", zlib.crc32(header) & 0xffff) + gzip.compress(sys.stdin.buffer.read())[10:])' "$1"
}

@test "a gzip header of any length may arrive in any pieces" {
	events <<<'kernel 0 5 k' >plain
	member 3 <plain >short.gz
	member 60000 <plain >long.gz
	gzip -t short.gz long.gz
	same "$(cat short.gz short.gz | dribble 1 | hostopfilter -q | work | row dur)" 5,5
	same "$(cat long.gz long.gz | dribble 7001 | hostopfilter -q | work | row dur)" 5,5
	head -c 70000 long.gz >cut.gz
	exits 1 'gzip data is cut short' hostopfilter cut.gz
	sed s/nnn/nnm/ short.gz >bad.gz
	exits 1 'gzip data is corrupt' hostopfilter bad.gz
}

@test "UTF-32, and UTF-16 without its mark, are refused" {
	for encoding in UTF-32 UTF-32BE UTF-16LE UTF-16BE; do
		gentrace --steps 1 | iconv -t $encoding >trace.json
		exits 1 'trace.json' trace2events trace.json
		events <<<'kernel 0 5 k' | iconv -t $encoding >wide
		exits 1 'wide:1' hostopfilter wide
	done
}
