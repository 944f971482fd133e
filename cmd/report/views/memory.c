#include "memory.h"

#include "../view.h"
#include "memory_failures.h"
#include "memory_peaks.h"
#include "table/names.h"

enum { HOLDERS_NAMED = 3 };

#define DEVICE_COLUMNS(X)                                                                          \
    X(src, NULL, CELL_ID, 0, 0)                                                                    \
    X(rank, NULL, CELL_ID, 0, 0)                                                                   \
    X(device, NULL, CELL_ID, 0, 0)                                                                 \
    X(label, "device", CELL_TEXT, 0, FOR_PEOPLE)                                                   \
    X(peak_bytes, "peak", CELL_BYTES, 0, 0)                                                        \
    X(peak_ts, "at", CELL_NS, 1, 0)                                                                \
    X(reserved_bytes, "reserved", CELL_BYTES, 0, 0)                                                \
    X(before_bytes, "from before", CELL_BYTES, 0, 0)                                               \
    X(memory_bytes, "capacity", CELL_BYTES, 2, 0)                                                  \
    X(step, "in step", CELL_ID, 3, 0)                                                              \
    X(allocations, "allocations", CELL_COUNT, 4, 0)                                                \
    X(peak_from, NULL, CELL_TEXT, 0, 0)                                                            \
    X(failures, NULL, CELL_COUNT, 0, 0)                                                            \
    X(failed_bytes, "failed request", CELL_BYTES, 0, 0)
DECLARE_ROWS(device_row, device_columns, DEVICE_COLUMNS);

#define HOLDER_COLUMNS(X)                                                                          \
    X(name, "holder", CELL_NAME, 0, 0)                                                             \
    X(label, "device", CELL_TEXT, 0, FOR_PEOPLE)                                                   \
    X(count, "blocks", CELL_COUNT, 2, 0)                                                           \
    X(bytes, "held", CELL_BYTES, 0, 0)                                                             \
    X(pct, "of peak", CELL_PERCENT, 1, 0)                                                          \
    X(bar, "", CELL_BAR, 3, FOR_PEOPLE)                                                            \
    X(src, NULL, CELL_ID, 0, 0)                                                                    \
    X(rank, NULL, CELL_ID, 0, 0)                                                                   \
    X(device, NULL, CELL_ID, 0, 0)
DECLARE_ROWS(holder_row, holder_columns, HOLDER_COLUMNS);

struct memory {
    const struct catalog *catalog;
    struct footprint footprint;
    struct memory_failures failures;
    struct grouping by; /* the table of devices has `caller`, for its note */
    bool lists_holders, has_device;
    struct buf label;
    bool lacks_totals, lacks_addresses, has_holes, may_lack_releases;
};

struct holder {
    struct memory_peak peak;
    int64_t count, bytes;
};

static void *start(struct report *r)
{
    struct memory *m = xzalloc(sizeof *m);
    *m = (struct memory){.catalog = r->catalog,
                         .footprint = footprint_new(),
                         .failures = memory_failures_new(),
                         .by = grouping_parse("by", r->by ? r->by : "caller"),
                         .lists_holders = r->by != NULL};
    m->footprint.catalog = r->catalog;
    return m;
}

static void see(void *state, const struct event *e)
{
    struct memory *m = state;
    if (e->kind != KIND_ALLOC)
        return;
    m->has_device |= e->device != NONE;
    memory_failures_see(&m->failures, e);
    const bool is_held = event_int(e, F_BYTES) > 0;
    const struct str key = is_held ? grouping_value(&m->by, m->catalog, e) : str_of("");
    footprint_add(&m->footprint, e, key.p ? key : str_of("(none)"));
}

static bool next_peak(struct memory *m, struct memory_peak *peak, struct tally *holders)
{
    if (!memory_peak_next(&m->footprint, peak, holders))
        return false;
    m->lacks_totals |= !peak->has_totals;
    m->lacks_addresses |= !peak->has_addresses;
    m->has_holes |= peak->has_holes;
    m->may_lack_releases |= peak->repeats_addresses && !peak->has_totals;
    return true;
}

static struct cell label_of(struct memory *m, const struct memory_peak *peak)
{
    buf_memory_label(&m->label, m->catalog, peak->src, peak->device);
    return TEXT(buf_str(&m->label));
}

static struct cell rank_of(const struct memory *m, const struct memory_peak *peak)
{
    return INT(event_int(catalog_source(m->catalog, peak->src), F_RANK));
}

static void add_device(struct memory *m, struct table *t, const struct memory_peak *p)
{
    const struct memory_failure *failure = memory_failure_of(&m->failures, p->src, p->device);
    const int64_t capacity =
        p->device == NONE
            ? NONE
            : event_int(catalog_device(m->catalog, p->src, p->device), F_MEMORY_BYTES);
    table_add(t, &(struct device_row){
                     .src = INT(p->src),
                     .rank = rank_of(m, p),
                     .device = INT(p->device),
                     .label = label_of(m, p),
                     .peak_bytes = toned(INT(p->bytes), p->has_totals ? TONE_PLAIN : TONE_DOUBTFUL),
                     .peak_ts = INT(p->ts),
                     .reserved_bytes = INT(p->reserved),
                     .before_bytes = INT(p->before),
                     .memory_bytes = INT(capacity),
                     .step = INT(p->step),
                     .allocations = INT(p->allocations),
                     .peak_from = WORD(p->has_totals ? "totals" : "growth"),
                     .failures = INT(failure ? failure->count : NONE),
                     .failed_bytes = INT(failure ? failure->bytes : NONE)});
}

static bool say_share(struct buf *text, int64_t bytes, const struct memory_peak *peak,
                      const char *whose)
{
    const double share = percent(bytes, peak->bytes);
    if (share >= 0.5)
        buf_printf(text, "%s%.0f%% %s", text->n ? "; " : "", share, whose);
    return share >= 0.5;
}

/* As "40% by model.py(57): forward; 12% by ...". Empty where no allocation has a caller. */
static void name_callers(struct buf *text, const struct memory_peak *peak, struct tally *callers)
{
    size_t named = 0;
    say_share(buf_clear(text), peak->before, peak, "since before the capture");
    for (const struct tally_row *row; named < HOLDERS_NAMED && (row = tally_next(callers));) {
        if (str_is(row->name, "(none)")) {
            say_share(text, row->total, peak, "with no caller");
        } else if (say_share(text, row->total, peak, "by ")) {
            buf_printable(text, without_folders(row->name));
            named++;
        }
    }
    text->n = named ? text->n : 0;
}

static void list_devices(struct memory *m, struct table *t)
{
    struct memory_peak peak, fullest = {.bytes = NONE};
    struct buf callers = {0};
    TABLE_START(t, device_columns, USUAL_TOP);
    struct tally *holders;
    for (; next_peak(m, &peak, holders = tally_new((struct tally_extra){0})); tally_free(holders)) {
        add_device(m, t, &peak);
        if (peak.bytes > fullest.bytes) {
            fullest = peak;
            name_callers(&callers, &peak, holders);
        }
    }
    tally_free(holders);
    memory_failures_note(&m->failures, m->catalog, t);
    if (callers.n)
        table_note(t, "The peak of %.*s was held: %s.", SHOW(label_of(m, &fullest).text),
                   buf_cstr(&callers));
    if (fullest.allocations && !m->lacks_addresses)
        table_note(t, "For who held the peak: report memory --by %s.",
                   callers.n ? "caller, or --by op" : "op, or --by module");
    buf_free(&callers);
}

/* The fullest device comes first, since it is the one that runs out. */
static void add_holder(struct sorter *rows, int64_t turn, struct holder h, struct str name)
{
    sorter_add(rows, KEY(-h.peak.bytes, turn, -h.bytes), BYTES(h), name);
}

static bool sort_holders(struct memory *m, struct sorter *rows, int64_t turn)
{
    struct tally *holders = tally_new((struct tally_extra){0});
    struct memory_peak peak;
    const bool has_device = next_peak(m, &peak, holders);
    for (const struct tally_row *row; has_device && (row = tally_next(holders));)
        add_holder(rows, turn, (struct holder){peak, row->count, row->total}, row->name);
    if (has_device && peak.before > 0)
        add_holder(rows, turn, (struct holder){peak, NONE, peak.before},
                   str_of("(before the capture)"));
    if (has_device && !peak.has_addresses)
        add_holder(rows, turn, (struct holder){peak, NONE, peak.bytes}, str_of("(unknown)"));
    tally_free(holders);
    return has_device;
}

static void list_holders(struct memory *m, struct table *t)
{
    struct sorter *rows = sorter_new();
    for (int64_t turn = 0; sort_holders(m, rows, turn);)
        turn++;
    TABLE_START(t, holder_columns, USUAL_TOP);
    table_set_title(t, buf_str(&m->by.title));
    for (const struct item *item; (item = sorter_next(rows));) {
        const struct holder *h = item->data;
        const double share = percent(h->bytes, h->peak.bytes);
        table_add(t, &(struct holder_row){.name = TEXT(item->text),
                                          .label = label_of(m, &h->peak),
                                          .count = INT(h->count),
                                          .bytes = INT(h->bytes),
                                          .pct = REAL(share),
                                          .bar = BAR(share, 0, 0),
                                          .src = INT(h->peak.src),
                                          .rank = rank_of(m, &h->peak),
                                          .device = INT(h->peak.device)});
    }
    sorter_free(rows);
    memory_failures_note(&m->failures, m->catalog, t);
}

static void note_missing_key(const struct memory *m, const struct report *r, struct table *t)
{
    const struct work_key *key = grouping_missing(&m->by);
    if (key && !stream_applied(r->in, "flowlink") && r->alone)
        die("for the holder of each allocation, add flowlink to the pipeline before report");
    if (key && key->capture)
        table_note(t, "No allocation has the key %s: the trace needs %s.", key->name, key->capture);
}

static void note_doubts(const struct memory *m, struct table *t)
{
    if (m->lacks_totals)
        table_note(t, "The trace lacks the allocator's totals, so a peak is only the growth since "
                      "the capture began.");
    if (m->lacks_addresses)
        table_note(t, "The trace lacks addresses, so nothing tells who held the peak.");
    if (m->has_holes)
        table_note(t, "Some allocations or releases before the peak are missing from the stream. "
                      "The peak is right, but its holders may not be.");
    if (m->may_lack_releases)
        table_note(t, "Some addresses are allocated again with no release between. If releases "
                      "are missing from the trace, the peak is too high.");
    if (m->footprint.unusable)
        table_note(t, "Allocations and releases with no time or size (%" PRId64 ") are left out.",
                   m->footprint.unusable);
}

static void memory_free(struct memory *m)
{
    footprint_free(&m->footprint);
    memory_failures_free(&m->failures);
    grouping_free(&m->by);
    buf_free(&m->label);
    free(m);
}

static void finish(void *state, struct report *r, struct table *t)
{
    struct memory *m = state;
    (m->lists_holders ? list_holders : list_devices)(m, t);
    if (m->lists_holders && t->rows.count)
        note_missing_key(m, r, t);
    note_doubts(m, t);
    memory_free(m);
}

static void finish_for_summary(void *state, struct report *r, struct table *t)
{
    struct memory *m = state;
    if (m->failures.by_device.values.n || (m->has_device && !r->overview.work))
        finish(m, r, t);
    else
        memory_free(m);
}

const struct view memory_summary_view = {"memory", NULL, .start = start, .see = see,
                                         .finish = finish_for_summary};

const struct view memory_view = {
    "memory",
    "the peak of memory; --by caller, op or module, who held it",
    .start = start,
    .see = see,
    .finish = finish,
    .needs = "Record allocations: profile_memory=True in torch.profiler, or rocprofv3 "
             "--memory-allocation-trace. A selection keeps only those within it.",
    .takes_by = true};
