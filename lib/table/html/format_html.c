#include "table/html/format_html.h"

#include "io/output.h"
#include "table/html/markup.h"
#include "table/names.h"
#include "table/page.h"

enum { SHORT_NAME_WIDTH = 72, LONGEST_WORD = 80, LONGEST_PROSE = 1000 };

static const char *const tones[] = {"", " dim", " good", " doubtful", " bad", " strong"};

static void add_name(struct buf *out, struct str shortened, struct str full,
                     struct html_allowance *left)
{
    struct buf escaped = {0};
    html_text(&escaped, full);
    const bool opens = !str_equal(shortened, full) && escaped.n <= left->full_names;
    buf_text(out, opens ? "<details><summary>" : "");
    html_text(out, shortened);
    if (opens) {
        left->full_names -= escaped.n;
        buf_text(out, "</summary><code>");
        buf_add(out, buf_str(&escaped));
        buf_text(out, "</code></details>");
    }
    buf_free(&escaped);
}

static void add_bar(struct buf *out, const struct cell *cell)
{
    buf_text(out, "<span class=bar>");
    for (size_t part = 0; part < BAR_PARTS; part++)
        if (cell->parts[part] > 0)
            buf_printf(out, "<i class=c%zu style=\"width:%.1f%%\"></i>", part,
                       (double)cell->parts[part]);
    buf_text(out, "</span>");
}

static const char *class_of(const struct column *column)
{
    return column->type == CELL_NAME    ? "name"
           : column->type == CELL_PROSE ? "prose"
           : column->type == CELL_TEXT  ? "word"
                                        : "num";
}

/* Most cells are plain numbers, which go without a class, and all go without their end tag. */
static void start_cell(struct buf *out, const struct column *column, const struct cell *cell)
{
    buf_text(out, "<td");
    if (cell->tone || strcmp(class_of(column), "num") != 0)
        buf_printf(out, " class=\"%s%s\"", class_of(column), tones[cell->tone]);
    if (isfinite(cell_number(cell)))
        buf_printf(out, cell->integer != NONE ? " data-v=%.0f" : " data-v=%.7g", cell_number(cell));
    buf_char(out, '>');
}

static void add_cell(struct printer *p, const struct column *column, const struct cell *cell,
                     struct buf *text)
{
    struct html_allowance *left = p->state;
    struct buf *out = output();
    const size_t before = out->n;
    start_cell(out, column, cell);
    if (column->type == CELL_NAME && cell->text.p) {
        add_name(out, buf_str(text), cell->text, left);
    } else if (column->type == CELL_BAR && cell_is_known(cell)) {
        add_bar(out, cell);
    } else if (cell_is_known(cell)) {
        buf_cell(buf_clear(text), column, cell);
        if (column->type == CELL_PROSE)
            html_prose(out, text_fit(buf_str(text), LONGEST_PROSE));
        else
            html_text(out, text_fit(buf_str(text), LONGEST_WORD));
    }
    left->bytes -= (int64_t)(out->n - before);
}

/* tables.js sums the rows that it hides, for which it needs each column's unit. */
static void print_heading(const struct column *column)
{
    static const char *const units[CELL_BAR + 1] = {[CELL_COUNT] = "count",
                                                    [CELL_NS] = "ns",
                                                    [CELL_BYTES] = "bytes",
                                                    [CELL_PERCENT] = "percent"};
    buf_printf(output(), "<th class=%s data-rank=%d", class_of(column), (int)column->rank);
    if (column->flags & SUMMED && units[column->type])
        buf_printf(output(), " data-sum=%s%s", units[column->type],
                   column->flags & SIGNED ? " data-signed" : "");
    buf_printf(output(), ">%s</th>", column->title);
}

/* The columns that are shown, with the sentences last. A command shares its sentence's cell. */
static size_t order_columns(const struct page *page, size_t order[MOST_COLUMNS])
{
    size_t count = 0;
    for (int32_t wants_prose = 0; wants_prose <= 1; wants_prose++)
        for (size_t c = 0; c < page->column_count; c++)
            if ((page->columns[c].type == CELL_PROSE) == wants_prose && column_is_shown(page, c))
                order[count++] = c;
    return count;
}

static void print_page(struct printer *p, const struct page *page)
{
    const size_t rows = page_rows(page);
    struct buf *texts = xzalloc(page->cells.n * sizeof *texts);
    size_t order[MOST_COLUMNS];
    const size_t count = order_columns(page, order);
    buf_text(output(), "<div class=scroll><table><thead><tr>");
    for (const size_t *c = order; c < order + count; c++) {
        if (!(page->columns[*c].flags & UNBROKEN))
            print_heading(&page->columns[*c]);
        if (page->columns[*c].type == CELL_NAME)
            page_short_names(page, *c, SHORT_NAME_WIDTH, true, &texts[*c * rows]);
    }
    buf_text(output(), "</tr></thead><tbody>\n");
    for (size_t row = 0; row < rows; row++) {
        buf_text(output(), row + page->footers == rows ? "</tbody><tfoot><tr>" : "<tr>");
        for (const size_t *c = order; c < order + count; c++) {
            if (page->columns[*c].flags & UNBROKEN)
                html_command(output(), page_cell(page, row, *c)->text);
            else
                add_cell(p, &page->columns[*c], page_cell(page, row, *c), &texts[*c * rows + row]);
            buf_free(&texts[*c * rows + row]);
        }
        buf_text(output(), "</tr>\n");
    }
    buf_text(output(), page->footers ? "</tfoot></table></div>\n" : "</tbody></table></div>\n");
    free(texts);
}

static void print_legend(struct printer *p, const struct table *t)
{
    (void)p;
    buf_text(output(), "<p class=legend>");
    for (size_t part = 0; part <= BAR_PARTS; part++)
        if (t->legend[part])
            buf_printf(output(), "<span><i class=c%zu></i>%s</span>", part, t->legend[part]);
    buf_text(output(), "</p>\n");
}

static void print_note(struct printer *p, struct str text)
{
    (void)p;
    html_paragraph("note", text_fit(text, LONGEST_PROSE));
}

const struct table_format format_html = {
    .page = print_page, .legend = print_legend, .note = print_note};
