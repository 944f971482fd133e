#include "../view.h"

#define COLUMNS(X)                                                                                 \
    X(name, "copy", CELL_NAME, 0, 0)                                                               \
    X(count, "count", CELL_COUNT, 0, SUMMED)                                                       \
    X(total_ns, "total", CELL_NS, 0, SUMMED)                                                       \
    X(bytes, "bytes", CELL_BYTES, 1, SUMMED)                                                       \
    X(gbps, "GB/s", CELL_REAL, 1, 0)                                                               \
    X(exposed_ns, "exposed", CELL_NS, 0, SUMMED)
DECLARE_ROWS(row, columns, COLUMNS);

/*
 * The kernel time under a copy is the device's kernel time up to its end, less that up to its
 * start. Each end adds its term, and the sum wraps around to the right value.
 */
struct figures {
    uint64_t hidden_ns;
    int64_t count, timed_ns, sized_ns;
    double bytes;
};

struct moment_key {
    int64_t ts, src, device;
};

struct moment {
    int64_t kernel_end;
    enum { KERNEL, COPY_START, COPY_END } is;
};

struct copies {
    struct sorter *moments;
    struct tally *tally;
    bool has_any;
    struct buf raw;
};

static void fold(void *row, const void *item)
{
    struct figures *into = row;
    const struct figures *from = item;
    into->hidden_ns += from->hidden_ns;
    into->count += from->count;
    into->timed_ns = add_ns(into->timed_ns, from->timed_ns);
    into->sized_ns = add_ns(into->sized_ns, from->sized_ns);
    accumulate(&into->bytes, from->bytes);
}

static void *start(struct report *r)
{
    struct copies *c = xzalloc(sizeof *c);
    (void)r;
    c->moments = sorter_new();
    c->tally = tally_new((struct tally_extra){.size = sizeof(struct figures), .fold = fold});
    return c;
}

static void add_moment(struct copies *c, const struct event *e, struct moment m, struct str name)
{
    const int64_t ts = m.is == COPY_END ? event_end_ts(e) : e->ts;
    if (ts != NONE)
        sorter_add(c->moments, KEY(ts, e->src, or_else(e->device, 0)), BYTES(m), name);
}

static void see(void *state, const struct event *e)
{
    struct copies *c = state;
    if (e->kind == KIND_KERNEL || e->kind == KIND_GRAPH)
        add_moment(c, e, (struct moment){event_end_ts(e), KERNEL}, NO_STR);
    if (e->kind != KIND_COPY)
        return;
    const struct str name = unescape(e->name.n ? e->name : e->kind_name, &c->raw);
    const double bytes = event_real(e, F_BYTES);
    const struct figures figures = {0, 1, e->ts == NONE ? 0 : event_dur(e),
                                    isnan(bytes) ? 0 : event_dur(e), bytes};
    tally_add(c->tally, name, e->dur, &figures);
    add_moment(c, e, (struct moment){NONE, COPY_START}, name);
    add_moment(c, e, (struct moment){NONE, COPY_END}, name);
    c->has_any = true;
}

static void find_hidden_time(struct copies *c)
{
    struct map kernel_time = MAP_OF(struct cover);
    for (const struct item *item; c->has_any && (item = sorter_next(c->moments));) {
        const struct moment *m = item->data;
        const struct moment_key at = KEY_AS(struct moment_key, item->key);
        struct cover *cover = map_intern(&kernel_time, IDS(at.src, at.device), NULL);
        if (m->is == KERNEL) {
            cover_add(cover, at.ts, m->kernel_end);
            continue;
        }
        const int64_t until_now = cover->ns ? cover->ns - max64(0, cover->end - at.ts) : 0;
        const struct figures term = {
            .hidden_ns = (uint64_t)(m->is == COPY_END ? until_now : -until_now), .bytes = NAN};
        tally_add(c->tally, item->text, NONE, &term);
    }
    map_free(&kernel_time);
}

static void finish(void *state, struct report *r, struct table *t)
{
    struct copies *c = state;
    find_hidden_time(c);
    TABLE_START(t, columns, USUAL_TOP);
    for (const struct tally_row *row; (row = tally_next(c->tally));) {
        const struct figures *f = row->extra;
        table_add(t, &(struct row){.name = TEXT(row->name),
                                   .count = INT(f->count),
                                   .total_ns = INT(row->total),
                                   .bytes = REAL(f->bytes),
                                   .gbps = REAL(ratio(f->bytes, (double)f->sized_ns)),
                                   .exposed_ns = INT(f->timed_ns || !row->total
                                                         ? f->timed_ns - (int64_t)f->hidden_ns
                                                         : NONE)});
    }
    if (c->has_any && r->alone)
        table_note(t, "A copy is exposed while no kernel runs on its device.");
    sorter_free(c->moments);
    tally_free(c->tally);
    buf_free(&c->raw);
    free(c);
}

const struct view copies_view = {
    "copies",
    "copies by direction and kind of memory",
    .start = start,
    .see = see,
    .finish = finish,
    .is_of_device = true,
    .needs = "If the run made copies, trace them: nsys -t cuda, or rocprofv3 --memory-copy-trace."};
