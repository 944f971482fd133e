# The manual tells the truth. An example is a line that starts with "$ ", and
# goes on while its lines end in "|" or "\". What needs hardware or a vendor's
# tool is shown without the "$ ".

load helper
load fixtures

setup_file() {
	mkdir "$BATS_FILE_TMPDIR/inputs"
	make_fixtures "$BATS_FILE_TMPDIR/inputs"
	gentrace --ranks 1 -o "$BATS_FILE_TMPDIR/inputs/trace.json.gz"
}

# Prints the examples of a page as a script.
examples() {
	sed -e "s/\\\\(aq/'/g; s/\\\\(ha/^/g; s/\\\\(ti/~/g; s/\\\\e/\\\\/g" "$1" |
		awk 'continues || sub(/^\$ /, "") { print; continues = /[|\\]$/ }'
}

# Runs them in order, in a folder of their own that has the inputs.
run_examples() {
	local folder=${1##*/}
	cp -R "$BATS_FILE_TMPDIR/inputs" "$folder"
	examples "$1" >"$folder.sh"
	(cd "$folder" && bash -euxo pipefail "../$folder.sh" </dev/null >/dev/null 2>../log) || {
		echo "an example of $1 failed:"
		tail log
		return 1
	}
}

@test "the README's examples run" {
	[ -n "$(examples "$ROOT/README.md")" ]
	run_examples "$ROOT/README.md"
	has '"cat":"kernel"' README.md/step.json
}

@test "the examples of every man page run" {
	for page in "$ROOT"/man/*.[157]; do
		run_examples "$page"
	done
}

@test "the README shows what the demo prints, but for the cuts that it marks" {
	cp "$BATS_FILE_TMPDIR/inputs/trace.json.gz" .
	awk '/^```$/ && is_open { exit } is_open; /^```console$/ { is_open = 1 }' "$ROOT/README.md" >shown
	grep '^\$ ' shown | while read -r line; do
		grep -F "'${line#??}'" "$ROOT/Makefile" >/dev/null
		echo "$line"
		COLUMNS=100 LC_ALL=C.UTF-8 bash -o pipefail -c "${line#??}" </dev/null 2>&1
	done >printed
	python3 -IS - <<-'EOF' || diff shown printed
		import re, sys
		shown, printed = (open(name, encoding="utf-8").read() for name in ("shown", "printed"))
		sys.exit(not re.fullmatch("(.*\n)+".join(map(re.escape, shown.split("[...]\n"))), printed))
	EOF
}

@test "each tool's page has an example, and all that its --help lists" {
	sed -n '/^\.Sh OPTIONS OF ALL TOOLS/,/^\.El/p' "$ROOT/man/traceweir.7" >common
	for folder in "$ROOT"/cmd/*/; do
		tool=$(basename "$folder")
		page=$ROOT/man/$tool.1
		examples "$page" | grep -w "$tool" >/dev/null
		"$tool" --help >help
		# Options, and the names under "Formats:" and "Views:".
		sed -nE -e 's/^  (-[a-z], )?-(-[a-z-]+).*/^\\.It .*Fl \2( |$)/p' \
			-e 's/^  ([a-z][a-z-]*)   .*/^\\.(It Li|Ss) (.* )?\1( |$)/p' help >patterns
		[ "$(wc -l <patterns)" -ge 5 ]
		while read -r pattern; do
			grep -Eq "$pattern" "$page" common || {
				echo "$page has no line like $pattern"
				return 1
			}
		done <patterns
	done
}

@test "report(1) has the columns of each view, in their order" {
	cd "$BATS_FILE_TMPDIR/inputs"
	trace2events aiu.json | utilization --compiler-log compiler.log -o "$BATS_TEST_TMPDIR/aiu"
	trace2events rank0.json.gz | flowlink | critpath | utilization -o "$BATS_TEST_TMPDIR/gpu"
	cd "$BATS_TEST_TMPDIR"
	report --help | sed -n '/^Views:/,/^$/s/^  \([a-z]*\) .*/\1/p' | grep -vx summary >views
	while read -r name; do
		awk -v start=".Ss $name" '$0 == start { found = 1 } found && /^\.Ed/ { exit }
			shown; found && /^\.Bd/ { shown = 1 }' "$ROOT/man/report.1" | paste -sd, - | tr ' ' , >shown
		same "$(cat shown)" "$(report -q "$name" --format csv gpu aiu | sed -n 1p)"
	done <views
}

# bats test_tags=no-tool
@test "report(1) names each rule of advice" {
	cat "$ROOT"/cmd/report/advice/*.c |
		sed -nE 's/.*(finding_add\(f, str_of\(|\(f, state, )"([a-z-]+)".*/\2/p' | sort -u >rules
	[ "$(wc -l <rules)" -ge 10 ]
	sed -nE 's/^\.(It )?Li //p' "$ROOT/man/report.1" | tr ' ' '\n' | sort -u >named
	empty "$(comm -23 rules named)"
}

# bats test_tags=no-tool
@test "the options of all tools stand on one page" {
	same "$(grep -l '^\.It Fl -buffer-size' "$ROOT"/man/*.[157])" "$ROOT/man/traceweir.7"
}

# bats test_tags=no-tool
@test "the README lists every man page" {
	for page in "$ROOT"/man/*.[157]; do
		grep -F "(man/${page##*/}.md)" "$ROOT/README.md" >/dev/null || {
			echo "the README does not link to $page"
			return 1
		}
	done
}

# bats test_tags=no-tool
@test "every link of the README and of the Markdown manual leads to a file" {
	for page in "$ROOT"/README.md "$ROOT"/man/*.md; do
		grep -o ']([^#)]*)' "$page" | tr -d '()]' >links
		(cd "${page%/*}" && xargs ls) <links >/dev/null
	done
}
