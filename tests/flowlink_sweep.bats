# flowlink streams, and stays exact and small while it does.

load helper

# sorted: a stream from lines as for `events`, which are in time order already.
sorted() {
	events | sed '1s/false/true/'
}

@test "work that starts before its launch is linked, however many others do the same" {
	awk 'BEGIN {
		for (i = 1; i <= 50; i++) print "kernel", i, 1, "k corr=" i
		for (i = 1; i <= 50; i++) print "api", 100 + i, 1, "launch corr=" i
	}' | sorted >in.events
	same "$(flowlink --horizon 4 in.events | count '.launch_ts == .ts + 100')" 50
}

# overtaken CORR: work with that id, then 9 launches with the ids from 11, and only then its call.
overtaken() {
	awk -v corr="$1" 'BEGIN {
		print "kernel 0 1 early corr=" corr
		for (i = 11; i <= 19; i++) print "api", 10 * i, 1, "launch corr=" i "\nkernel", 10 * i + 5, 1, "k corr=" i
		print "api 900 1 late corr=" corr
	}' | sorted
}

@test "work waits for its call for as long as the launches have lower ids" {
	same "$(overtaken 99 | flowlink --horizon 4 | count .launch)" 10
}

@test "a call that comes after its work was given up is an error, which names the horizon" {
	overtaken 1 >in.events
	exits 1 'corr 1 comes long after its work.* --horizon' flowlink --horizon 16 in.events
	same "$(flowlink --horizon 40 in.events | count .launch)" 10
}

@test "a launch is kept past the horizon until its work comes, and a graph's for good" {
	awk 'BEGIN {
		print "op 0 5 mm\napi 1 1 slow corr=1 action=kernel\napi 6 1 graph corr=2 action=graph\nkernel 8 1 a corr=2"
		for (i = 3; i <= 60; i++) {
			print "api", 10 * i, 1, "launch action=kernel corr=" i
			if (i != 5) print "kernel", 10 * i + 5, 1, "k corr=" i
			if (i % 25 == 0) print "kernel", 10 * i + 6, 1, "a corr=2"
			print "fence", 10 * i + 7, 1, "sync"
		}
		print "kernel 900 1 b corr=1"
	}' | sorted | flowlink --horizon 4 >out
	same "$(where '.name == ("a", "b")' <out | row launch op)" "graph null,graph null,graph null,slow mm"
	same "$(where .lost_launches <out | row lost_launches lost_replays has_holes)" "1 0 null"
}

@test "calls that name no action are all kept, and no source takes room from another" {
	awk 'BEGIN {
		for (i = 1; i <= 4200; i++) for (s = 0; s < 32; s++) {
			printf "{\"kind\":\"api\",\"ts\":%d,\"dur\":0,\"src\":%d,\"corr\":%d}\n", i, s, i
			if (i > 1) printf "{\"kind\":\"kernel\",\"ts\":%d,\"dur\":0,\"src\":%d,\"corr\":%d}\n", i, s, i
			printf "{\"kind\":\"fence\",\"ts\":%d,\"dur\":0,\"src\":%d}\n", i, s
		}
		for (s = 0; s < 32; s++) printf "{\"kind\":\"kernel\",\"ts\":9999,\"dur\":1,\"src\":%d,\"corr\":1}\n", s
	}' | flowlink | grep '"ts":9999' >out
	same "$(count '.launch_ts == 1' <out)" 32
}

@test "a fence is found however late it comes, and among many that are too short" {
	awk 'BEGIN {
		print "api 0 1 launch corr=1\nkernel 1 9000 long corr=1 stream=8"
		for (i = 2; i <= 2000; i++)
			print "api", 4 * i, 1, "launch corr=" i "\nkernel", 4 * i + 1, 1, "k corr=" i "\nfence", 4 * i + 1, 2, "short"
		print "fence 999999999999 5 last"
	}' | sorted | flowlink --horizon 4 | grep '^{"kind":"kernel"' >out
	same "$(where '.name == "long"' <out | row fence_ts) $(count '.fence_ts == .ts' <out)" "999999999999 1999"
}

@test "a source's promise of no more calls or fences changes no link, and a broken one is reported" {
	local trace=$'api 0 1 l corr=1\nkernel 2 1 a corr=1\nkernel 3 1 b corr=2\nfence 5 1 f\napi 9 1 l corr=2\nmark 20 - m'
	sorted <<<"source - - - calls_until_ts=9 fences_until_ts=5"$'\n'"$trace" >kept
	sorted <<<"source - - - calls_until_ts=0 fences_until_ts=0"$'\n'"$trace" >broken
	same "$(flowlink kept | work | row launch_ts fence_ts)" "0 5,9 null"
	exits 0 'a call comes after the last .* run mergedevices again' flowlink broken
	has 'a fence comes after the last' stderr
}

# open_ranges COUNT SLOPE: so many ranges around one launch. With a SLOPE of 0 they end together.
open_ranges() {
	awk -v count="$1" -v slope="$2" 'BEGIN {
		for (i = 1; i <= count; i++) print "range", i, 99999 - i + slope * i, "r" i
		print "api 20000 1 l corr=1\nkernel 20001 1 k corr=1"
	}' | sorted >in.events
}

@test "thousands of open ranges each own the launch, and past the limit is an error" {
	open_ranges 3000 1
	same "$(flowlink in.events | view ranges -q | count '.work == 1')" 3000
	same "$(flowlink in.events | work | jq '.ranges | length')" 256
	open_ranges 16385 1
	exits 1 'over 16384 ranges' flowlink in.events
}

@test "of a pile of ranges that were never closed, the outermost and innermost are kept" {
	open_ranges 1025 0
	exits 0 'never closed' flowlink in.events
	same "$(work <stdout | jq -r '.ranges | "\(length) \(first) \(last)"')" "256 r1 r1025"
}

@test "a range stays open while thousands of threads come and go" {
	{
		echo "range 0 99999 outer"
		seq 2 3000 | sed 's/.*/range & 1 brief tid=& pid=&/'
		printf 'api 5000 1 l corr=1\nkernel 5001 1 k corr=1\n'
	} | sorted >in.events
	same "$(flowlink in.events | grep '^{"kind":"kernel"' | row ranges)" '["outer"]'
}
