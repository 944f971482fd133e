# Steps from repetition.

load helper

# A stream of kernels, one for each letter. Capitals are on a second stream, and a dot is a pause.
letters() {
	fold -w1 <<<"$1" | awk '{ ts += $1 == "." ? 1000 : 10 }
		$1 != "." { print "kernel", ts, 9, $1, "stream=" ($1 ~ /[A-Z]/) }' | events
}

repeat() {
	local i
	for ((i = 0; i < $1; i++)); do printf %s "$2"; done
}

# The names in order, with a space between steps, and brackets around what is in none.
spelled() {
	work | jq -rs 'reduce .[] as $e ([]; if length > 0 and .[-1].step == $e.step
		then .[-1].name += $e.name else . + [$e] end)
		| map(if .step then .name else "[\(.name)]" end) | join(" ")'
}

guess() {
	letters "$1" | findsteps -q "${@:2}" | spelled
}

@test "steps count from 1, are marked as a guess, and the period is told" {
	letters abcabcabc >in.events
	exits 0 'dev 0: guessed 3 steps from a period of 3 pieces of work, or 30' findsteps in.events
	same "$(work <stdout | cols step step_guessed | uniq -c | xargs)" '3 1 true 3 2 true 3 3 true'
}

@test "no step is invented where nothing repeats" {
	same "$(guess abcdefghijklmnop)" '[abcdefghijklmnop]'
	same "$(guess abcdabcdefghijklmnopq)" '[abcdabcdefghijklmnopq]'
	awk 'BEGIN { for (x = 1; n++ < 3000;) print "kernel", n, 1, "k" (x = x * 75 % 65537) % 5 }' | events >random
	exits 0 'no step was set' findsteps random
	same "$(work <stdout | count '.step | not')" 3000
}

@test "warm-up and tail are in no step, and are counted" {
	same "$(guess "wxyz$(repeat 4 abcde)uv")" '[wxyz] abcde abcde abcde abcde [uv]'
	letters "wxyz$(repeat 4 abcde)uv" >in.events
	exits 0 '6 of 26 pieces are in no step' findsteps in.events
}

@test "in a capture that is cut at both ends, the pause tells where steps begin" {
	same "$(guess def.abcdef.abcdef.abcdef.ab)" '[def] abcdef abcdef abcdef [ab]'
	same "$(guess def.abcdef.abcdef.abcdef.abc)" '[def] abcdef abcdef abcdef [abc]'
}

@test "the optimizer's end says more than a pause" {
	letters "c.de$(repeat 3 abc.de)a" |
		jq -c 'if .name then .pass = ({c: "backward", d: "backward", e: "optimizer"}[.name] // "forward") else . end' >in.events
	same "$(findsteps -q in.events | spelled)" '[cde] abcde abcde abcde [a]'
}

@test "the step wins over its layers, and --about chooses" {
	step=e$(repeat 8 abcd)hl
	same "$(guess "$(repeat 3 "$step")")" "$step $step $step"
	same "$(guess "$(repeat 2 "$step")")" "$step $step"
	same "$(letters "$(repeat 3 "$step")" | findsteps -q --about 20 | work | cols step | grep -v null | tail -n 1)" 24
}

@test "what may be the layers of one step gets no step, unless --about asks" {
	for tail in yz abc; do
		letters "wx$(repeat 12 abcdefg)$tail" >in.events
		exits 0 'no step was set.*layers.*--about 12 takes them' findsteps in.events
		same "$(work <stdout | count .step)" 0
		same "$(findsteps -q --about 12 in.events | work | count .step)" 84
	done
}

@test "a loop between other kernels is the steps if each returns to the host, or if it is too long for layers" {
	same "$(guess "wx$(repeat 3 .abcdefg)yz")" '[wx] abcdefg abcdefg abcdefg [yz]'
	letters "wx$(repeat 3 abcdefg)yz" | jq -c 'if .ts then .fence_ts = ((.ts + 40) / 70 | floor) else . end' >fenced
	same "$(findsteps -q fenced | spelled)" '[wx] abcdefg abcdefg abcdefg [yz]'
	same "$(letters "wx$(repeat 200 abcdefg)yz" | findsteps -q | work | count .step)" 1400
}

# trained LETTERS: f to i are the forward pass, a to e the backward pass, and o is the optimizer.
trained() {
	letters "$1" | jq -c 'if .name then .pass = if .name == "o" then "optimizer"
		elif .name < "f" then "backward" else "forward" end else . end' | findsteps -q | spelled
}

@test "a step holds every pass: not a micro-batch, and not a layer of the backward pass" {
	batches=$(repeat 4 fghifghiabcdeabcde)
	same "$(trained "$(repeat 3 "${batches}o")")" "${batches}o ${batches}o ${batches}o"
	same "$(trained "${batches}o")" "[${batches}o]"
	same "$(trained "fgh$(repeat 4 abcde)")" "[fgh$(repeat 4 abcde)]"
	same "$(trained fgabofgabo)" 'fgabo fgabo'
}

@test "loops are weighed by their compute time, not by their pieces or their copies" {
	letters "$(repeat 9 pqrstu)$(repeat 6 ab)" >plain
	jq -c 'if .ts then .ts *= 100 | .dur = if .name < "c" then 900 else 9 end else . end' plain >trials
	same "$(findsteps -q trials | spelled)" "[$(repeat 9 pqrstu)] ab ab ab ab ab ab"
	jq -c 'if .name > "c" then .kind = "copy" | .class = "memory" else . end' plain >copies
	same "$(findsteps -q copies | spelled)" "[$(repeat 9 pqrstu)] ab ab ab ab ab ab"
}

@test "a minor device's own loop is not the source's step" {
	{
		letters abcdefghijklmnopqrstuvwxyz | work
		letters abcabcabc | work | jq -c '.device = 1'
	} >in.events
	exits 0 'dev 1: no step was set.*busiest device' findsteps in.events
	same "$(work <stdout | count .step)" 0
}

@test "a step needs no name of its own" {
	same "$(guess "$(repeat 3 abababaabb)")" 'abababaabb abababaabb abababaabb'
}

@test "steps may differ a little, and a little work now and then makes no longer step" {
	step=abcdefghijkl
	same "$(guess "$step${step/e/}$step${step/g/gx}${step/k/y}$step")" "$step ${step/e/} $step ${step/g/gx} ${step/k/y} $step"
	same "$(letters "$(repeat 3 "$step.${step}x.$step.")" | findsteps -q | work | cols step | uniq | xargs)" "$(seq 9 | xargs)"
}

@test "a long interruption is in no step" {
	same "$(guess "$(repeat 4 abcde)mnopqrstuvwx$(repeat 3 abcde)")" 'abcde abcde abcde abcde [mnopqrstuvwx] abcde abcde abcde'
}

@test "streams may interleave differently in each step" {
	steps='abcdefABCDEF ABCDEFabcdef aAbBcCdDeEfF AaBCbcDEdeFf abABCcdeDEFf'
	same "$(guess "${steps// /}")" "$steps"
}

@test "work goes by its launch, and what was launched before the capture is in no step" {
	events >in.events <<-'END'
		kernel 100 1 b stream=2
		kernel 90 1 a launch_ts=1
		kernel 120 1 a launch_ts=3
		kernel 130 1 b launch_ts=2 stream=2
		kernel 140 1 a launch_ts=5
		kernel 150 1 b launch_ts=4 stream=2
		kernel 160 1 b launch_ts=6 stream=2
	END
	same "$(findsteps -q in.events | work | row step)" null,1,2,1,3,2,3
}

@test "layers inside one graph replay are no steps, but replays are" {
	letters "$(repeat 3 abcabcabcabd)" >plain
	jq -c 'if .ts then .corr = 1 else . end' plain >one
	jq -c 'if .ts then .corr = ((.ts - 10) / 120 | floor) else . end' plain >three
	same "$(findsteps -q one | work | count '.step | not')" 36
	same "$(findsteps -q three | spelled)" 'abcabcabcabd abcabcabcabd abcabcabcabd'
}

@test "in a source that goes by row, the row decides, on each device" {
	{
		echo 'source - - - order=row'
		for id in {0..17}; do echo "kernel $((id * 7 % 5)) 1 k$((id % 3)) id=$id device=$((id / 9))"; done
	} | events >in.events
	same "$(findsteps -q in.events | work | cols step | tr -d '\n')" 111222333111222333
}

@test "markers' steps are kept, and an earlier guess is replaced" {
	letters abcabcabc | jq -c 'if .ts then .step = 7 else . end' >marked
	exits 0 'kept the steps that markers gave' findsteps marked
	same "$(work <stdout | count '.step == 7 and (.step_guessed | not)')" 9
	letters abcdef | jq -c 'if .ts then .step = 7 | .step_guessed = true else . end' >guessed
	same "$(findsteps -q guessed | spelled)" '[abcdef]'
}

@test "markers that flowlink has not read, and devices that disagree, get a warning" {
	events <<<$'range 0 9 ProfilerStep marks_step=true\nkernel 1 1 a' >unread
	exits 0 'put flowlink first' findsteps unread
	printf 'kernel %s 1 a device=%s\n' 1 0 2 0 3 0 1 1 2 1 3 1 4 1 | events >uneven
	exits 0 'differ in their number of steps' findsteps uneven
}

@test "each source has its own steps, and spilling changes nothing" {
	gentrace --steps 4 | trace2events | jq -c 'del(.marks_step, .step)' | flowlink -q >one
	findsteps -q one one >roomy
	same "$(work <roomy | cols src step | sort | uniq -c | awk '{ print $1 }' | uniq -c | awk '{ print $1 }')" 8
	findsteps -q --buffer-size 4K one one | cmp - roomy
}

@test "a source's steps do not depend on the other sources" {
	n=0
	for text in abcabcabc "wx$(repeat 12 abcdefg)yz" "$(repeat 7 abcde)" abcdefgh; do
		letters "$text" | work | jq -c ".src = $n" >source$n
		n=$((n + 1))
	done
	for file in source?; do findsteps -q "$file" | work | cols step; done >apart
	cat source? | jq -sc 'sort_by(.ts)[]' | findsteps -q | work | jq -sc 'sort_by(.src)[]' | cols step | diff - apart
	same "$(sort -u apart | xargs)" '1 2 3 4 5 6 7 null'
}

@test "--unless-marked keeps any steps, guesses the others, and is quiet about finding none" {
	letters abcabcabc | jq -c 'if .ts then .step = 7 | .step_guessed = true else . end' >guessed
	letters abcdefgh >none
	{ echo 'range 0 1 step marks_step=true' | events | timed && letters abcabcabc | work; } >marker
	for file in guessed none marker; do
		findsteps --unless-marked $file 2>stderr | timed | cmp - <(timed <$file | nonempty)
		empty "$(cat stderr)"
	done
	letters abcabcabc >plain
	same "$(findsteps -q --unless-marked guessed plain | spelled)" 'abcabcabc abc abc abc'
}

@test "once a source is known to have steps, its lines are written while more are to come" {
	mkfifo in out
	findsteps --unless-marked <in >out &
	exec 7>in 8<out
	echo '{"kind":"kernel","ts":1,"dur":1,"name":"early"}' >&7
	echo '{"kind":"kernel","ts":2,"dur":1,"name":"marked","step":1}' >&7
	for _ in 1 2 3; do read -r -t 20 -u 8 line && echo "$line"; done >got
	exec 7>&-
	cat <&8 >/dev/null
	wait $!
	same "$(work <got | row name)" early,marked
}
