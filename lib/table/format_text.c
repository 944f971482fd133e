/* Tables for a terminal: aligned, and fitted to its width by dropping columns and cutting names. */
#include "base/escape.h"
#include "io/output.h"
#include "table/names.h"
#include "table/page.h"
#include "table/print.h"

enum {
    GAP = 2,
    BAR_WIDTH = 12,
    WIDE_BAR_WIDTH = 24,
    NAME_WANTED = 30,
    BRIEF_NAME_WANTED = 20,
    SIDE_NAME_WANTED = 16,
    NAME_AT_LEAST = 12,
    LONGEST_WORD = 40,
    PROSE_INDENT = 2,
    PROSE_WIDTH = 100
};

static const char *const tones[] = {"", "\033[2m", "\033[32m", "\033[33m", "\033[31m", "\033[1m"};
static const char *const glyphs[2][BAR_PARTS + 1] = {{"#", "=", "+", "."}, {"█", "▓", "▒", "·"}};
static const char reset[] = "\033[0m";

struct sheet {
    const struct printer *printer;
    const struct page *page;
    size_t rows;
    struct buf *texts;           /* column by column */
    size_t widths[MOST_COLUMNS]; /* 0: not shown */
    size_t natural[MOST_COLUMNS];
};

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

static void measure_column(struct sheet *s, size_t c)
{
    const struct column *column = &s->page->columns[c];
    struct buf *texts = &s->texts[c * s->rows];
    size_t width = strlen(column->title);
    if (column->type == CELL_NAME)
        page_short_names(s->page, c, s->printer->width, s->printer->unicode, texts);
    for (size_t row = 0; row < s->rows; row++) {
        if (column->type != CELL_NAME)
            buf_cell(&texts[row], column, page_cell(s->page, row, c));
        if (column->type == CELL_TEXT)
            texts[row].n = text_fit(buf_str(&texts[row]), LONGEST_WORD).n;
        if (text_width(buf_str(&texts[row])) > width)
            width = text_width(buf_str(&texts[row]));
    }
    if (column->type == CELL_BAR)
        width = s->printer->width >= 120 ? WIDE_BAR_WIDTH : BAR_WIDTH;
    s->natural[c] = width;
    const size_t wanted = column->rank                          ? SIDE_NAME_WANTED
                          : column->flags & BRIEF               ? BRIEF_NAME_WANTED
                          : s->printer->width / 3 > NAME_WANTED ? s->printer->width / 3
                                                                : NAME_WANTED;
    s->widths[c] = column->type == CELL_PROSE  ? 0
                   : column->type == CELL_NAME ? least(width, wanted)
                                               : width;
}

static size_t used_width(const struct sheet *s)
{
    size_t used = 0;
    for (size_t c = 0; c < s->page->column_count; c++)
        used += s->widths[c] ? s->widths[c] + (used ? GAP : 0) : 0;
    return used;
}

static void drop_column(struct sheet *s, size_t c)
{
    s->widths[c] = 0;
    if (s->page->columns[c].flags & TIED)
        drop_column(s, c - 1);
}

static void fit(struct sheet *s)
{
    const struct page *page = s->page;
    const size_t room = s->printer->width;
    for (uint8_t rank = 9; rank; rank--)
        for (size_t c = page->column_count; c--;)
            if (page->columns[c].rank == rank && s->widths[c] && used_width(s) > room)
                drop_column(s, c);
    for (size_t c = 0; c < page->column_count; c++) {
        if (page->columns[c].type != CELL_NAME || !s->widths[c])
            continue;
        const size_t others = used_width(s) - s->widths[c];
        s->widths[c] =
            least(s->natural[c], room > others + NAME_AT_LEAST ? room - others : NAME_AT_LEAST);
        page_short_names(page, c, s->widths[c], s->printer->unicode, &s->texts[c * s->rows]);
    }
}

static void paint(struct buf *out, const struct printer *printer, const char *color,
                  struct str text)
{
    const bool colored = printer->color && *color && text.n;
    buf_text(out, colored ? color : "");
    buf_add(out, text);
    buf_text(out, colored ? reset : "");
}

static void print_bar(struct buf *out, const struct printer *printer, const struct cell *cell,
                      size_t width)
{
    static const char *const colors[BAR_PARTS + 1] = {"\033[34m", "\033[35m", "\033[36m",
                                                      "\033[2m"};
    struct buf run = {0};
    double reach = 0;
    for (size_t part = 0, drawn = 0; part <= BAR_PARTS; part++) {
        reach = part < BAR_PARTS ? reach + fmax(0, cell->parts[part]) : 100;
        const size_t until = (size_t)lround(fmin(reach, 100) * (double)width / 100);
        buf_repeat(buf_clear(&run), glyphs[printer->unicode][part], until - drawn);
        paint(out, printer, colors[part], buf_str(&run));
        drawn = until;
    }
    buf_free(&run);
}

static void print_aligned(const struct sheet *s, size_t c, struct str text, enum tone tone)
{
    struct buf *out = output();
    const size_t padding = s->widths[c] - least(s->widths[c], text_width(text));
    const bool is_number =
        s->page->columns[c].type > CELL_PROSE && s->page->columns[c].type != CELL_BAR;
    buf_repeat(out, " ", is_number ? padding : 0);
    paint(out, s->printer, tones[tone], text);
    buf_repeat(out, " ", is_number ? GAP : padding + GAP);
}

static void end_line(void)
{
    struct buf *out = output();
    while (out->n && out->p[out->n - 1] == ' ')
        out->n--;
    buf_char(out, '\n');
}

/* The last space within `room` bytes; outside quotes if can be, so that a name stays whole. */
static size_t line_break(struct str text, size_t room)
{
    size_t anywhere = 0, unquoted = 0;
    bool is_quoted = false;
    for (size_t n = 0; n <= room; n++) {
        if (text.p[n] == '\'')
            is_quoted = !is_quoted && (!n || text.p[n - 1] == ' ');
        anywhere = text.p[n] == ' ' ? n : anywhere;
        unquoted = text.p[n] == ' ' && !is_quoted ? n : unquoted;
    }
    return unquoted ? unquoted : anywhere ? anywhere : room;
}

static void print_wrapped(const struct printer *printer, struct str text, size_t indent,
                          enum tone tone)
{
    while ((text = str_trim(text)).n) {
        struct str line = text_fit(text, least(printer->width, PROSE_WIDTH) - indent);
        if (line.n < text.n)
            line.n = line_break(text, line.n);
        buf_repeat(output(), " ", indent);
        paint(output(), printer, tones[tone], line);
        end_line();
        text = str_from(text, line.n);
    }
}

static void print_prose(const struct sheet *s, size_t row, size_t c)
{
    const struct str text = buf_str(&s->texts[c * s->rows + row]);
    const enum tone tone = page_cell(s->page, row, c)->tone;

    if (!(s->page->columns[c].flags & UNBROKEN)) {
        print_wrapped(s->printer, text, PROSE_INDENT, tone);
        return;
    }
    buf_repeat(output(), " ", PROSE_INDENT);
    paint(output(), s->printer, tones[tone], text);
    end_line();
}

static void print_row(const struct sheet *s, size_t row, bool is_footer)
{
    const struct page *page = s->page;

    for (size_t c = 0; c < page->column_count; c++) {
        const struct cell *cell = page_cell(page, row, c);
        const struct str text = buf_str(&s->texts[c * s->rows + row]);
        const bool is_known = cell_is_known(cell), is_bar = page->columns[c].type == CELL_BAR;

        if (!s->widths[c])
            continue;
        if (is_bar && is_known) {
            print_bar(output(), s->printer, cell, s->widths[c]);
            buf_repeat(output(), " ", GAP);
        } else {
            print_aligned(s, c, is_known || !(is_footer || is_bar) ? text : NO_STR,
                          is_known ? cell->tone : TONE_DIM);
        }
    }
    end_line();
    for (size_t c = 0; c < page->column_count; c++)
        if (page->columns[c].type == CELL_PROSE && column_is_shown(page, c) &&
            cell_is_known(page_cell(page, row, c)))
            print_prose(s, row, c);
}

static void print_page(struct printer *p, const struct page *page)
{
    struct sheet s = {.printer = p,
                      .page = page,
                      .rows = page_rows(page),
                      .texts = xzalloc(page->cells.n * sizeof(struct buf))};
    for (size_t c = 0; c < page->column_count; c++)
        if (column_is_shown(page, c))
            measure_column(&s, c);
    fit(&s);
    buf_text(output(), p->has_printed ? "\n" : "");
    p->has_printed = true;
    for (size_t c = 0; c < page->column_count; c++)
        if (s.widths[c])
            print_aligned(&s, c, str_of(page->columns[c].title), TONE_STRONG);
    end_line();
    for (size_t row = 0; row < s.rows; row++)
        print_row(&s, row, row + page->footers >= s.rows);
    for (size_t i = 0; i < page->cells.n; i++)
        buf_free(&s.texts[i]);
    free(s.texts);
}

static void note(struct printer *p, struct str text)
{
    struct buf printable = {0};
    buf_printable(&printable, text);
    print_wrapped(p, buf_str(&printable), 0, p->has_printed ? TONE_DIM : TONE_STRONG);
    p->has_printed = true;
    buf_free(&printable);
}

static void legend(struct printer *p, const struct table *t)
{
    struct buf line = {0};
    for (size_t part = 0; part <= BAR_PARTS; part++)
        if (t->legend[part])
            buf_printf(&line, "%s %s  ", glyphs[p->unicode][part], t->legend[part]);
    note(p, buf_str(&line));
    buf_free(&line);
}

const struct table_format format_text = {
    .page = print_page, .legend = legend, .note = note, .draws_trees = true};
