# The HTML report in Chromium. Each start of it costs a second, so each test asks much.

load helper
load html

# browse <PYTHON: see browser.py.
browse() {
	python3 "$ROOT/tests/browser.py"
}

needs_browser() {
	command -v chromium || command -v chromium-browser || skip "Chromium is not installed"
}

@test "tables sort and filter, the flame graph zooms, and a selection's command cuts it out" {
	needs_browser
	events >in.events <<-END
		mark 1000 - start
		kernel 101000 9000 k10 op=add step=1 launch_ts=2000
		kernel 201000 200000 k2 op=mm step=1 launch_ts=3001
		kernel 501000 30000 k9 op=mm step=2 launch_ts=4002
		kernel 801000 100 j1 op=add step=2 launch_ts=600000
		kernel 1100990 10 j2 op=add step=2 launch_ts=700000
	END
	report --format html -o page.html in.events
	browse >seen <<-'END'
		page.open("page.html")
		rows = 'all("#kernels ~ .pane:not([hidden]) tbody tr:not([hidden])").map((r) => r.cells[0].textContent).join(" ")'
		for column in 3, 3, 1:
		    page.js(f'one("#kernels ~ .pane th:nth-child({column})").focus()')
		    page.press("Enter")
		    print(page.js(rows))
		page.js('one("#kernels ~ .pane input").focus()')
		page.press("K")
		print(page.js(rows))
		print(page.js(f'all("#kernels ~ .choice button")[1].click(); {rows}'))

		page.js('one(".frames button").focus()')
		page.press("ArrowDown", "Enter")
		print(page.js('all(".frames button").map((b) => `${b.firstChild.data} ${parseInt(b.style.width)}`).join()'))

		width = page.js('one(".lanes canvas").clientWidth') - 132
		start, end = page.js('const d = JSON.parse(one(".timeline script").textContent); [d.from, d.to]')
		at = lambda ns, y: page.point(".lanes canvas", 132 + width * (ns - start) / (end - start), y)
		page.mouse("Moved", at(300000, 78))
		print(page.js('one(".tip").innerText.split("\\n").join("|")'))
		page.drag(at(300000, 78), at(600000, 78))
		print(page.js('one(".selection code").textContent'))
		page.press("+", "+", "ArrowRight", "ArrowRight", "ArrowRight", "Enter")
		print(page.js('one(".selection code").textContent'))
		page.click(page.point(".steps canvas", 300, 100))
		print(page.js('one(".selection button:last-child").click(); one(".selection code").textContent'))
	END
	diff - seen <<-END
		k2 k9 k10 j1 j2
		j2 j1 k10 k9 k2
		j1 j2 k2 k9 k10
		k2 k9 k10
		mm add
		all device work 100,mm 100,k2 86,k9 13
		k2|200 us, compute|in mm|launched 198 us before it began
		eventselect --from 2.001us --to 3.003us
		eventselect --from 599us --to 599.001us
		eventselect --step 2
	END
	same "$($(sed -n 8p seen) -q in.events | work | row name)" k2,k9
}

@test "a long run: selections lose no work, hidden rows have a row for the rest, and a tall bar is broken" {
	needs_browser
	# Step 900 is the slowest. Step 2 is the median. Each begins with a kernel that outlasts a bin.
	awk 'BEGIN { for (step = 1; step <= 1000; step++) for (i = 0; i < 25; i++) {
		dur = i ? 100 + (step == 900) : 7600; print "kernel", ts + 50, dur, "k" i, "step=" step, "launch_ts=" ts + 0; ts += dur } }' |
		events >in.events
	report --top 20 --format html -o page.html in.events
	browse >seen <<-'END'
		page.open("page.html")
		for start, end in (17710, 17890), (5003000, 5003001):
		    print(*page.js(f'cutOf(JSON.parse(one(".timeline script").textContent), {{from: {start}, to: {end}}})'), sep="\n")
		footer = 'all("#kernels ~ .pane tfoot tr:not([hidden])").map((r) => `${r.cells[0].textContent} ${r.cells[1].textContent}`).join()'
		print(page.js(footer), page.js(f'one("#kernels ~ .pane .more button").click(); {footer}'))
		for walls in (9, 10, 11), (9000, 10, 10):
		    print(page.js(f'new StepBars({{steps: {list(walls)}.map((wall) => ({{cells: [[0, wall]]}}))}}).most'))
	END
	same "$(sed -n 1p seen | xargs eventselect -q in.events | work | row name)" k2,k3
	sed -n 3p seen | xargs eventselect -q in.events | work >kept
	has '"k0".*"step":501' kept
	same "$(grep -n 'on either side' seen | cut -d: -f1)" 4
	same "$(sed -n '5,$p' seen | paste -sd'|' -)" "(13 more) 13,000,total 25,000 (5 more) 5,000,total 25,000|11|13"
}

@test "the page fits a dark phone and a laptop, its labels lie apart, and hostile names stay text" {
	needs_browser
	hostile 9 2
	mv page.html hostile.html
	demo
	browse >seen <<-'END'
		layout = """
		    const boxes = all(".labels span").map((label) => label.getBoundingClientRect());
		    const meet = (a, b) => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
		    ["overflow", document.documentElement.scrollWidth - innerWidth,
		     all(".scroll").filter((e) => e.scrollWidth > e.clientWidth).length,
		     "wrapped", all("td.name").filter((e) => (e.querySelector("summary") || e).clientHeight > 32).length,
		     "labels", boxes.length > 2, boxes.some((a) => boxes.some((b) => meet(a, b))),
		     "dark", getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 64].join(" ")"""
		page.open("page.html", 390, scheme="dark")
		print(page.js(layout))
		hidden = 'all("#kernels ~ .pane:not([hidden]) th[hidden]").length'
		print(page.js(hidden) > 0, page.js(f'one("#kernels ~ .pane .more :last-child").click(); {hidden}'))
		print(page.js('one(".prose .command").textContent'))
		page.open("hostile.html")
		print(page.js(layout))
		page.js('one(".steps canvas").focus()')
		page.press("ArrowRight")
		print(page.js('one(".tip b").textContent'))
		print(page.js('[document.images.length, ...["td.name", ".frames", ".roofline li"].map((s) => all(s).some((e) =>'
		              'e.textContent.includes("<!--<script></title><img src=x")))]'))
	END
	diff - seen <<-END
		overflow 0 0 wrapped 0 labels true false dark true
		True 0
		whatif $(view advice demo.events | cols change | sed -n 1p)
		overflow 0 0 wrapped 0 labels true false dark false
		step 0, all ranks, outlier
		[0, True, True, True]
	END
}

@test "the timeline leaves out the frames that only wrap" {
	needs_browser
	events <<-END | report --format html -o page.html
		op 0 1000 main frame=true user_code=true
		op 100 400 decorator frame=true user_code=true
		op 101 398 Net frame=true module=Net
		op 102 396 forward frame=true user_code=true
		op 110 100 helper frame=true user_code=true
		op 120 20 aten::mm
		kernel 130 800 gemm
	END
	same "$(browse <<-'END'
		page.open("page.html")
		print(page.js('tracksOf(JSON.parse(one(".timeline script").textContent), "host")[0].slices.map((s) => s.name).join()'))
	END
	)" Net,helper,aten::mm
}
