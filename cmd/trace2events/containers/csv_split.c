#include "csv_split.h"

enum { BLOCK_SIZE = 32 << 10, LONG_CELL = 32 };

static void take_cell(void *text, size_t length, void *context)
{
    struct splitter *s = context;
    vec_push(&s->cells, s->skipped.p ? s->skipped : (struct str){s->text.p + s->text.n, length});
    buf_add(&s->text, (struct str){text, length});
    s->skipped = NO_STR;
}

static void close_parser(struct splitter *s)
{
    if (s->is_open)
        csv_free(&s->parser);
    s->is_open = false;
}

void splitter_reset(struct splitter *s, size_t size)
{
    s->cells.n = 0;
    buf_room(buf_clear(&s->text), size + 1);
}

static bool feed(struct splitter *s, struct str text)
{
    return csv_parse(&s->parser, text.p, text.n, take_cell, NULL, s) == text.n;
}

/*
 * libcsv takes a byte at a time, and long cells are most of some files. In a row with no quote
 * they hold nothing for it to find, so it is shown each as empty. Returns the rest of the row.
 */
static struct str skip_long_cells(struct splitter *s, struct str row, char delimiter)
{
    for (size_t at = LONG_CELL; at + LONG_CELL <= row.n; at += LONG_CELL) {
        const size_t end = at + str_find_either(str_from(row, at), delimiter, delimiter);
        size_t start = at;
        while (end >= at + LONG_CELL && start && row.p[start - 1] != delimiter)
            start--;
        if (end < at + LONG_CELL || !start)
            continue;
        feed(s, str_head(row, start));
        s->skipped = str_trim(str_between(row.p + start, row.p + end));
        row = str_from(row, end);
        at = 0;
    }
    return row;
}

bool splitter_split(struct splitter *s, struct str row, char delimiter)
{
    const size_t cells = s->cells.n, text = s->text.n;
    if (!s->is_open) {
        csv_init(&s->parser, CSV_STRICT | CSV_STRICT_FINI);
        csv_set_realloc_func(&s->parser, xrealloc);
        csv_set_blk_size(&s->parser, BLOCK_SIZE);
        s->is_open = true;
    }
    csv_set_delim(&s->parser, (unsigned char)delimiter);
    if (str_find_either(row, '"', '\r') == row.n)
        row = skip_long_cells(s, row, delimiter);
    /* After a failed parse csv_fini() would hide the error, so the parser starts afresh. */
    if (feed(s, row) && csv_fini(&s->parser, take_cell, NULL, s) == 0)
        return true;
    close_parser(s);
    s->cells.n = cells;
    s->text.n = text;
    return false;
}

void splitter_free(struct splitter *s)
{
    close_parser(s);
    buf_free(&s->text);
    free(s->cells.at);
    *s = (struct splitter){0};
}

/* A quote ends a cell only before a delimiter or the row's end. False for an open cell. */
static bool find_cell_end(struct str row, char delimiter, size_t *at)
{
    const size_t start = *at;
    const bool quoted = start < row.n && row.p[start] == '"';
    for (;; ++*at) {
        const bool at_break = *at == row.n || row.p[*at] == delimiter;
        if (at_break && (!quoted || (*at > start + 1 && row.p[*at - 1] == '"')))
            return true;
        if (*at == row.n)
            return false;
    }
}

static void add_strict_cell(struct buf *out, struct str cell)
{
    if (cell.n >= 2 && cell.p[0] == '"' && cell.p[cell.n - 1] == '"')
        cell = (struct str){cell.p + 1, cell.n - 2};
    buf_char(out, '"');
    for (size_t i = 0; i < cell.n; i++)
        buf_add(out, cell.p[i] == '"' ? str_of("\"\"") : (struct str){cell.p + i, 1});
    buf_char(out, '"');
}

bool csv_requote(struct str row, char delimiter, size_t width, const int32_t free_text[2],
                 struct buf *out)
{
    size_t found = 0;
    for (size_t at = 0; at <= row.n; at++, found++)
        if (!find_cell_end(row, delimiter, &at))
            return false;
    /* Two free columns hold the same text, as a name and its place in a tree do. */
    const size_t sharers = (size_t)(free_text[0] >= 0) + (size_t)(free_text[1] >= 0);
    const size_t surplus = found > width && sharers ? (found - width) / sharers : 0;
    int32_t column = 0;
    for (size_t at = 0; at <= row.n; at++, column++) {
        const size_t start = at;
        find_cell_end(row, delimiter, &at);
        for (size_t i = 0;
             i < surplus && at < row.n && (column == free_text[0] || column == free_text[1]); i++) {
            at++;
            find_cell_end(row, delimiter, &at);
        }
        if (column)
            buf_char(out, delimiter);
        add_strict_cell(out, str_between(row.p + start, row.p + at));
    }
    return true;
}
