#include "../view.h"

#define DIM_BELOW_PCT 0.5

#define COLUMNS(X)                                                                                 \
    X(id, "id", CELL_ID, 0, 0)                                                                     \
    X(kind, NULL, CELL_TEXT, 0, 0)                                                                 \
    X(name, "op", CELL_NAME, 0, 0)                                                                 \
    X(device, "dev", CELL_ID, 6, 0)                                                                \
    X(dur_ns, NULL, CELL_NS, 0, 0)                                                                 \
    X(device_ns, "time", CELL_NS, 0, SUMMED | FOR_PEOPLE)                                          \
    X(host_ns, "on host", CELL_NS, 1, SUMMED | FOR_PEOPLE)                                         \
    X(pct, "share", CELL_PERCENT, 1, SUMMED)                                                       \
    X(gap_ns, NULL, CELL_NS, 0, 0)                                                                 \
    X(true_gap_ns, "gap", CELL_NS, 1, SUMMED | FOR_PEOPLE)                                         \
    X(cores, "cores", CELL_COUNT, 3, 0)                                                            \
    X(tflops, "TFLOP/s", CELL_REAL, 7, 0)                                                          \
    X(flops_pct, "FLOP%", CELL_PERCENT, 2, OF_PEAK)                                                \
    X(gbps, "GB/s", CELL_REAL, 7, 0)                                                               \
    X(mem_pct, "DRAM%", CELL_PERCENT, 3, OF_PEAK)                                                  \
    X(bound, "bound", CELL_TEXT, 2, 0)                                                             \
    X(shape, "shape", CELL_TEXT, 4, 0)                                                             \
    X(math, NULL, CELL_TEXT, 0, 0)                                                                 \
    X(fidelity, "math", CELL_TEXT, 4, FOR_PEOPLE)                                                  \
    X(types, "types", CELL_TEXT, 5, FOR_PEOPLE)                                                    \
    X(imbalance_pct, "imbalance", CELL_PERCENT, 6, 0)                                              \
    X(suspect, "suspect", CELL_TEXT, 1, 0)                                                         \
    X(slowest, NULL, CELL_ID, 0, 0)                                                                \
    X(src, NULL, CELL_ID, 0, 0)                                                                    \
    X(ts, NULL, CELL_NS, 0, 0)                                                                     \
    X(input_memory, NULL, CELL_TEXT, 0, 0)                                                         \
    X(peak_from, NULL, CELL_TEXT, 0, 0)                                                            \
    X(advice, "advice", CELL_PROSE, 0, 0)
DECLARE_ROWS(row, columns, COLUMNS);

struct op_order {
    int64_t goes_by_time, row_or_ts, src;
};

struct ops {
    const struct catalog *catalog;
    struct sorter *lines;
    int64_t device_ns, device_ops, host_ops, suspects;
    struct buf raw; /* the texts of one row */
};

static void *start(struct report *r)
{
    struct ops *o = xzalloc(sizeof *o);
    *o = (struct ops){.catalog = r->catalog, .lines = sorter_new()};
    return o;
}

static bool is_listed_work(const struct event *e)
{
    return is_work(e) || counts_as_kernel(e);
}

/* One impossible duration would dwarf the shares of all the others. */
static int64_t device_time(const struct event *e)
{
    return is_listed_work(e) && !event_has(e, F_SUSPECT) ? e->dur : NONE;
}

static void see(void *state, const struct event *e)
{
    struct ops *o = state;
    if (!is_listed_work(e) && !(e->kind == KIND_OP && event_flag(e, F_FALLBACK)))
        return;
    const bool by_row = goes_by_row(o->catalog, e);
    sorter_add(o->lines, KEY(!by_row, by_row ? e->id : e->ts, e->src), NO_STR, e->line);
    o->device_ns = add_ns(o->device_ns, or_else(device_time(e), 0));
    o->suspects += is_listed_work(e) && event_has(e, F_SUSPECT);
    *(is_listed_work(e) ? &o->device_ops : &o->host_ops) += 1;
}

static enum tone tone_of_bound(struct str bound)
{
    return str_is(bound, "HOST") ? TONE_BAD : str_is(bound, "SLOW") ? TONE_DOUBTFUL : TONE_GOOD;
}

/* Unescaping never lengthens, so with room for the line, no later text moves an earlier one. */
static struct cell text_cell(struct ops *o, struct escaped text)
{
    const size_t from = o->raw.n;
    buf_unescape(&o->raw, text);
    return TEXT(text.p ? str_from(buf_str(&o->raw), from) : NO_STR);
}

/* A vendor's model says which figures deserve a look. */
static enum tone tone_of_field(const struct event *e, const char *field)
{
    struct str concerns = event_json(e, F_CONCERNS), concern;
    while (element_next(&concerns, &concern))
        if (str_is(unquoted(concern).bytes, field))
            return TONE_BAD;
    return TONE_PLAIN;
}

/* A hint on another figure, such as the gap, shows as the colour of that. */
static struct cell advice_cell(struct ops *o, const struct event *e)
{
    const size_t from = o->raw.n;

    for (struct str hints = event_json(e, F_HINTS), hint; element_next(&hints, &hint);) {
        if (member_find(hint, F_FIELD).p)
            continue;
        buf_text(&o->raw, o->raw.n > from ? " " : "");
        buf_unescape(&o->raw, member_string(hint, F_TEXT));
    }
    return TEXT(o->raw.n > from ? str_from(buf_str(&o->raw), from) : NO_STR);
}

static void add_op(struct ops *o, const struct event *e, struct table *t)
{
    const bool on_host = !is_listed_work(e);
    const double share = percent(device_time(e), o->device_ns), ns = real_of(device_time(e));
    const int64_t gap = or_else(event_time(e, F_GAP_NS), event_time(e, F_IDLE_BEFORE));
    const struct str merged = event_json(e, F_MERGED);
    const bool is_spread = parse_int(member_find(merged, F_OF)) > 1;
    const double imbalance = 100 * (ratio(parse_real(member_find(merged, F_MAX)),
                                          parse_real(member_find(merged, F_MEAN))) -
                                    1);
    buf_room(buf_clear(&o->raw), e->line.n + 1);
    const struct cell bound = on_host ? WORD("HOST") : text_cell(o, event_string(e, F_BOUND));
    const struct cell math = text_cell(o, event_string(e, F_MATH));
    const struct cell fidelity = text_cell(o, event_string(e, F_FIDELITY));
    union {
        struct row row;
        struct cell cells[COUNT(columns)];
    } u = {
        {.id = INT(e->id),
         .kind = TEXT(e->kind_name.bytes),
         .name = symbol_if(!on_host, toned(text_cell(o, e->name), on_host ? TONE_BAD : TONE_PLAIN)),
         .device = INT(e->device),
         .dur_ns = INT(e->dur),
         .device_ns = INT(device_time(e)),
         .host_ns = INT(on_host ? e->dur : NONE),
         .pct = REAL(share),
         .gap_ns = INT(gap),
         .true_gap_ns = toned(INT(gap < 0 ? NONE : gap), tone_of_field(e, F_GAP_NS)),
         .cores = toned(INT(event_int(e, F_CORES)), tone_of_field(e, F_CORES)),
         .tflops = REAL(ratio(event_real(e, F_FLOPS), ns) / 1000),
         .flops_pct = REAL(event_real(e, F_FLOPS_PCT)),
         .gbps = REAL(ratio(event_real(e, F_BYTES), ns)),
         .mem_pct = REAL(event_real(e, F_MEM_PCT)),
         .bound = toned(bound, tone_of_bound(bound.text)),
         .shape = text_cell(o, event_string(e, F_SHAPE)),
         .math = math,
         .fidelity = fidelity,
         .types = fidelity.text.p ? TEXT(str_after(math.text, " ")) : math,
         .imbalance_pct = REAL(is_spread ? imbalance : (double)NAN),
         .suspect = toned(text_cell(o, event_string(e, F_SUSPECT)), TONE_BAD),
         .slowest = INT(parse_int(member_find(merged, F_SLOWEST))),
         .src = INT(or_else(e->src, 0)),
         .ts = INT(e->ts),
         .advice = advice_cell(o, e),
         .input_memory = text_cell(o, event_string(e, F_INPUT_MEMORY)),
         .peak_from = text_cell(o, event_string(e, F_PEAK_FROM))}};
    for (size_t c = 0; share < DIM_BELOW_PCT && c < COUNT(columns); c++)
        u.cells[c].tone = TONE_DIM;
    table_add(t, &u.row);
}

static void finish(void *state, struct report *r, struct table *t)
{
    struct ops *o = state;
    struct event e = {0};
    const struct item *first = sorter_peek(o->lines);
    const bool by_row = first && !KEY_AS(struct op_order, first->key).goes_by_time;
    /* A table of rows is the program itself, and is read whole; a trace has too many for that. */
    TABLE_START(t, columns, by_row ? ALL_ROWS : 2 * USUAL_TOP);
    /* There an op's name is one of a few dozen, and its shape tells more. */
    t->columns[offsetof(struct row, name) / sizeof(struct cell)].flags |= by_row ? BRIEF : 0;
    for (const struct item *item; (item = sorter_next(o->lines));) {
        event_parse(&e, item->text);
        add_op(o, &e, t);
    }
    if (t->rows.count && r->overview.work)
        table_note(t,
                   "%" PRId64 " on the device, %" PRId64
                   " on the host. Shares are of device time, without the gaps.",
                   o->device_ops, o->host_ops);
    if (o->suspects)
        table_note(t,
                   "Suspect ops (%" PRId64 ") have no time, share or rate here; CSV and JSON "
                   "keep the recorded dur_ns.",
                   o->suspects);
    overview_note_peaks(&r->overview, t);

    report_lacks(r, "utilization", "gaps, rates and bounds", false);
    event_free(&e);
    sorter_free(o->lines);
    buf_free(&o->raw);
    free(o);
}

const struct view ops_view = {"ops", "every piece of work and host fallback, in order",
                              .start = start, .see = see, .finish = finish};
