#include "flame.h"

#include "../tree.h"
#include "table/html/markup.h"

enum { MOST_FRAMES = 4000, MOST_BYTES = 192 << 10 };

#define COLUMNS(X)                                                                                 \
    X(name, "frame", CELL_NAME, 0, 0)                                                              \
    X(total_ns, "total", CELL_NS, 0, 0)
DECLARE_ROWS(row, columns, COLUMNS);

static void add_frame(struct buf *out, const struct table_cursor *row, const char *column)
{
    const struct cell *name = table_cell(row, "name");
    json_open(out, '[');
    json_int(out, name->indent);
    json_int(out, or_else(table_cell(row, column)->integer, 0));
    json_name(out, name->text, name->is_symbol);
    buf_char(out, ']');
}

/* How many of the widest frames fit the allowance. */
static int64_t affordable_rank(struct table *t, const char *column)
{
    size_t *bytes = xzalloc(MOST_FRAMES * sizeof *bytes), spent = 0;
    struct buf frame = {0};
    int64_t rank = 0;
    for (struct table_cursor row = {.table = t, .rows = &t->outline}; table_next(&row);) {
        if (row.rank < MOST_FRAMES) {
            add_frame(buf_clear(&frame), &row, column);
            bytes[row.rank] += frame.n;
        }
    }
    while (rank < MOST_FRAMES && (spent += bytes[rank]) < MOST_BYTES)
        rank++;
    buf_free(&frame);
    free(bytes);
    return rank;
}

void flame_print_outline(struct table *t, const char *column, const char *title, int64_t whole)
{
    const int64_t cut = affordable_rank(t, column);
    int64_t left_out = 0;
    struct buf *out = figure_start("flame");
    json_key(out, "title"), json_text(out, str_of(title));
    json_key(out, "whole"), json_int(out, whole);
    json_key(out, "frames"), json_open(out, '[');
    for (struct table_cursor row = {.table = t, .rows = &t->outline}; table_next(&row);) {
        if (row.rank < cut)
            add_frame(out, &row, column);
        left_out += row.rank >= cut;
    }
    buf_char(out, ']');
    json_key(out, "leftOut"), json_int(out, left_out);
    figure_end();
}

static void make_row(void *context, const struct tally_row *sum, void *row)
{
    (void)context;
    *(struct row *)row =
        (struct row){.name = symbol_if(true, TEXT(sum->name)), .total_ns = INT(sum->total)};
}

void flame_print_stacks(struct table *stacks, const char *title)
{
    struct tree tree = tree_new((struct tally_extra){0});
    struct table frames = {0};
    int64_t whole = 0;
    for (struct table_cursor row = {.table = stacks, .rows = &stacks->rows}; table_next(&row);) {
        const int64_t ns = or_else(table_cell(&row, "total_ns")->integer, 0);
        uint64_t parent = TREE_ROOT;
        for (struct str rest = table_cell(&row, "stack")->text, name; str_split(&rest, ';', &name);
             parent = tree_path(parent, name))
            tree_add(&tree, parent, name, ns, NULL);
        whole = add_ns(whole, ns);
    }
    TABLE_START(&frames, columns, ALL_ROWS);
    tree_finish(&tree, &frames, make_row, NULL);
    flame_print_outline(&frames, "total_ns", title, whole);
    table_free(&frames);
}
