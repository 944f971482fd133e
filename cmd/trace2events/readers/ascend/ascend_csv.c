/*
 * torch_npu's kernel_details.csv, and msprof's op_summary, which has the same rows under other
 * column names.
 *
 *   Stream ID,Name,Type,Accelerator Core,Start Time(us),Duration(us),...,aic_cube_fops
 *   16,MatMul91,MatMul,AI_CORE,1699529623118495.2,1478.18,...,473250242560
 *   -> {"kind":"kernel","ts":...,"dur":1478180,"stream":16,"name":"MatMul91","op":"MatMul",...}
 *
 * Times are microseconds from 1970. Any cell may be N/A.
 */
#include "ascend.h"
#include "containers/csv_file.h"
#include "readers/readers.h"

static const char name_column[] = "Name|Op Name", type_column[] = "Type|OP Type",
                  core_column[] = "Accelerator Core|Task Type",
                  start_column[] = "Start Time|Task Start Time",
                  duration_column[] = "Duration|Task Duration",
                  flops_column[] = "aic_cube_fops|cube_fops";

struct table {
    struct source *source;
    struct buf extra, core;
};

static bool is_header(struct csv *csv)
{
    return csv_has(csv, core_column) && csv_has(csv, start_column) &&
           csv_has(csv, duration_column) && csv_has(csv, name_column);
}

bool ascend_csv_probe(struct str head)
{
    return csv_probe(head, is_header);
}

static struct str known(struct csv *csv, const char *column)
{
    const struct str cell = csv_text(csv, column);
    return str_is_nocase(cell, "N/A") ? NO_STR : cell;
}

static int64_t id_in(struct csv *csv, const char *column)
{
    const int64_t id = known(csv, column).p ? csv_int(csv, column) : NONE;
    return id == ASCEND_NO_ID ? NONE : id;
}

static int64_t time_in(struct csv *csv, const char *column)
{
    const struct str unit = csv_unit(csv, column);
    const int32_t scale =
        time_unit_scale(unit.p && !str_is_nocase(unit, "us") ? unit : str_of("us"));
    if (scale < 0)
        die(CSV_AT "the unit of time is '%.*s', not ns, us, ms or s; keep the units as the "
                   "profiler wrote them",
            CSV_HERE(csv), SHOW(unit));
    return known(csv, column).p ? csv_time(csv, column, scale) : NONE;
}

/* Chips with one kind of core leave out the prefix. */
static bool is_counter(struct str column)
{
    return str_has_any(str_head(column, 3), "aic|aiv") || str_ends(column, "_ratio") ||
           str_ends(column, "_fops") || str_starts(column, "cube_utilization");
}

static void put_counters(struct buf *extra, struct csv *csv)
{
    const size_t mark = put_object(extra, F_COUNTERS);
    vec_each (char *const, column, &csv->columns.names) {
        const struct str name = str_of(*column);
        const bool is_first =
            columns_find(&csv->columns, *column) == column - csv->columns.names.at;
        if (is_counter(name) && is_first && is_escaped_text(name) && known(csv, *column).p)
            put_real(extra, *column, csv_real(csv, *column));
    }
    put_object_end(extra, mark);
}

/* A shape keeps a pair of quotes inside its cell. */
static struct str bare(struct str cell)
{
    return str_without_suffix(str_from(cell, str_starts(cell, "\"")), "\"");
}

static void put_details(struct buf *extra, struct csv *csv)
{
    static const char *const texts[] = {"Input Shapes", "Input Data Types", "Output Shapes",
                                        "Output Data Types"};
    /* The cube unit does the matrix products; a kernel that it had no part in stays unknown. */
    const double flops = known(csv, flops_column).p ? csv_real(csv, flops_column) : 0;
    put_text(extra, F_OP, known(csv, type_column));
    put_int(extra, F_STEP, id_in(csv, "Step Id"));
    if (flops > 0) {
        put_real(extra, F_FLOPS, flops);
        put_word(extra, F_FLOPS_FROM, "counters");
    }
    put_counters(extra, csv);
    const size_t mark = put_object(extra, F_ARGS);
    put_text(extra, "Task Type", known(csv, core_column));
    for (size_t i = 0; i < COUNT(texts); i++)
        put_text(extra, texts[i], bare(known(csv, texts[i])));
    put_int(extra, "Block Dim", id_in(csv, "Block Dim|Block Num"));
    put_object_end(extra, mark);
}

static void take_row(void *context, struct csv *csv)
{
    struct table *t = context;
    const struct str core = csv_text(csv, core_column);
    buf_escape(buf_clear(&t->core), core);
    const struct escaped name = source_name(t->source, csv_text(csv, name_column));
    struct event e = ascend_task(csv->path, name, buf_escaped(&t->core));
    t->extra.n = 0;
    if (str_choice(core, "HCCL|COMMUNICATION") >= 0 && !str_ends(name.bytes, "Kernel")) {
        e.kind = KIND_KERNEL;
        e.class = CLASS_COMM;
    }
    if (e.class == CLASS_COMM)
        put_collective_name(&t->extra, name);
    e.id = (int64_t)csv->line;
    e.ts = time_in(csv, start_column);
    e.dur = time_in(csv, duration_column);
    e.device = or_else(id_in(csv, "Device_id"), 0);
    e.stream = id_in(csv, "Stream ID");
    if (e.ts == NONE || e.dur == NONE)
        warning_counted(CSV_AT "this row lacks its start or duration; it stays, without them",
                        CSV_HERE(csv));
    put_details(&t->extra, csv);
    source_emit(t->source, e, buf_str(&t->extra));
}

static void read_table(struct trace *const *slices, size_t count)
{
    static const struct csv_dialect dialect = {.is_header = is_header, .row = take_row};
    struct table t = {.source = source_open(trace_input(*slices)->name, "ascend-csv")};
    for (size_t i = 0; i < count; i++)
        csv_read(trace_input(slices[i]), &dialect, &t);
    ascend_settle_clock(t.source);
    source_close(t.source);
    buf_free(&t.extra);
    buf_free(&t.core);
}

void ascend_csv_read(struct trace *files, size_t count)
{
    ascend_read_fullest(files, count, read_table);
}
