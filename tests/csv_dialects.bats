# CSV as people, Windows and spreadsheets save it: the same events, or a message.

load helper

# table [DELIMITER] [STATEMENT]: an ops table, after Python has changed its `rows`.
table() {
	python3 - "${1:-,}" "${2-}" <<-'END'
		import csv, sys
		rows = [["OP CODE", "OP TYPE", "DEVICE ID", "CORE COUNT", "HOST START TS", "HOST END TS",
		         "OP TO OP LATENCY [ns]", "DEVICE KERNEL DURATION [ns]"],
		        ["Add", "tt_dnn_device", 0, 8, 1000000, 1002000, 0, 1234],
		        ['Caf\xe9, "b"; c', "tt_dnn_device", 0, 64, 2000000, 2002000, 700, 1234567]]
		quoting = csv.QUOTE_MINIMAL
		numbers = lambda spell: [[spell(c) if isinstance(c, int) else c for c in row] for row in rows]
		exec(sys.argv[2])
		sys.stdout.reconfigure(encoding="utf-8")
		csv.writer(sys.stdout, delimiter=sys.argv[1], lineterminator="\n", quoting=quoting).writerows(rows)
	END
}

reads_clean() {
	same "$(trace2events -q | view ops -q | row name dur_ns cores)" 'Add 1234 8,Café, "b"; c 1234567 64'
}

@test "commas, semicolons and tabs separate cells" {
	table , | reads_clean
	table ';' | reads_clean
	table $'\t' | reads_clean
}

@test "every cell may be quoted" {
	table , 'quoting = csv.QUOTE_ALL' | reads_clean
}

@test "lines may end in CRLF or CR, and the last in nothing" {
	table | sed 's/$/\r/' | reads_clean
	table | tr '\n' '\r' | reads_clean
	printf %s "$(table)" | reads_clean
}

@test "a byte order mark, UTF-16, Latin-1 and gzip are read" {
	for encoding in UTF-8 UTF-16LE UTF-16BE; do
		(printf '\xef\xbb\xbf' && table $'\t') | iconv -f UTF-8 -t $encoding | reads_clean
	done
	table | iconv -f UTF-8 -t ISO-8859-1 | reads_clean
	table | gzip | reads_clean
}

@test "headers match in any case and with spaces around them" {
	table , 'rows[0] = [name.lower() for name in rows[0]]' | reads_clean
	table , 'rows[0] = [f" {name.title()} " for name in rows[0]]' | reads_clean
}

@test "columns are found by name, whatever stands beside them" {
	table , 'rows = [row[::-1] + ["", ""] for row in rows]' | reads_clean
	table , 'rows = [[i - 1 if i else ""] + row for i, row in enumerate(rows)]' | reads_clean
}

@test "title lines and empty rows are passed over, and id is still the line" {
	table , 'rows = [["Run of Tuesday"], [], rows[0], [""] * 8, rows[1], [], rows[2]]' >in.csv
	reads_clean <in.csv
	same "$(trace2events -q in.csv | work | row id)" 5,7
	(echo 'sep=;' && table ';') | reads_clean
}

@test "a header repeated by concatenation is no row" {
	table , 'rows.insert(2, rows[0])' | reads_clean
}

@test "whole numbers may have a decimal point or comma" {
	table , 'rows = numbers(lambda n: f"{n}.0")' | reads_clean
	table ';' 'rows = numbers(lambda n: f"{n},00")' | reads_clean
}

@test "thousands may be grouped as any locale does" {
	table , 'rows = numbers(lambda n: f"{n:,}")' | reads_clean
	for mark in . ' ' "'" '\xa0' '\u202f'; do
		table ';' "rows = numbers(lambda n: f'{n:,}'.replace(',', \"$mark\"))" | reads_clean
	done
}

@test "a decimal comma keeps its fraction" {
	printf '%s\n' 'Start (us);Duration (us);CorrId;GrdX;Device;Ctx;Strm;Name' '10,5;1,234;1;1;GPU (0);1;7;a' \
		'1.000,25;0,5;2;1;GPU (0);1;7;b' >in.csv
	same "$(trace2events in.csv | work | row ts dur)" "0 1234,989750 500"
}

@test "a quoted cell may span lines" {
	same "$(table , 'rows[1][0] = "two\nlines"' | trace2events -q | work | jq -c .name | sed -n 1p)" '"two\nlines"'
}

@test "a time that a spreadsheet rounded is refused" {
	table , 'rows[1][4] = "1.62068E+14"' >in.csv
	exits 1 'in.csv:2: .*lost its last digits' trace2events in.csv
}

@test "an odd cell blanks its own figure, with a warning, and the row stays" {
	table , 'rows[1][3] = "#VALUE!"' >in.csv
	exits 0 'in.csv:2: .*#VALUE!' trace2events in.csv
	same "$(view ops -q stdout | row dur_ns cores)" "1234 null,1234567 64"
}

@test "a file cut inside a row fails, and --salvage keeps the rows before" {
	printf %s "$(table | sed '3s/,64,.*//')" >cut.csv
	exits 1 'cut.csv:3: .*--salvage' trace2events cut.csv
	same "$(trace2events -q --salvage cut.csv | work | row name)" Add
}

@test "a quote that never closes is refused at 16 MiB" {
	exits 1 '16 MiB' trace2events < <(table && printf '"' && tr '\0' x </dev/zero)
}

@test "a spreadsheet's rows of units and totals are skipped, and not counted as work" {
	printf '%s\n' 'Kernel_Name,Agent_Id,Start_Timestamp,End_Timestamp' '-,-,ns,ns' '" add ",1,10,15' 'add,1,20,27' 'Total,2,30,42' >sheet.csv
	same "$(trace2events sheet.csv 2>said | view kernels | cols name count total_ns)" 'add 2 12'
	grep -q 'sheet.csv:2: a row of totals.*first of 2' said
}
