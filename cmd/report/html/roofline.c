#include "roofline.h"

#include "table/html/markup.h"

enum { MOST_POINTS = 60 };

static double figure(const struct table_cursor *row, const char *column)
{
    return cell_number(table_cell(row, column));
}

static bool is_point(const struct table_cursor *row)
{
    return figure(row, "tflops") > 0 && isfinite(figure(row, "tflops"));
}

bool roofline_has_points(struct table *kernels)
{
    bool found = false;
    for (struct table_cursor row = {.table = kernels, .rows = &kernels->rows}; table_next(&row);)
        found = found || is_point(&row);
    return found;
}

static void add_point(struct buf *out, const struct table_cursor *row)
{
    static const char *const copied[] = {"tflops",  "pct",         "flops_pct",
                                         "mem_pct", "peak_tflops", "peak_gbps"};
    const struct cell *name = table_cell(row, "name");
    json_open(out, '{');
    json_key(out, "name"), json_name(out, name->text, name->is_symbol);
    json_key(out, "intensity"), json_real(out, ratio(figure(row, "flops"), figure(row, "bytes")));
    for (size_t i = 0; i < COUNT(copied); i++)
        json_key(out, copied[i]), json_real(out, figure(row, copied[i]));
    buf_char(out, '}');
}

void roofline_print(struct table *kernels)
{
    int64_t points = 0;
    struct buf *out = figure_start("roofline");
    json_key(out, "points"), json_open(out, '[');
    for (struct table_cursor row = {.table = kernels, .rows = &kernels->rows}; table_next(&row);)
        if (is_point(&row) && points++ < MOST_POINTS)
            add_point(out, &row);
    buf_char(out, ']');
    json_key(out, "count"), json_int(out, points);
    figure_end();
}
