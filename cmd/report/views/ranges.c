/* One row for each name, and an outline with one for each path. */
#include "../fencing.h"
#include "../tree.h"
#include "analysis/nesting.h"
#include "ranges_by_rank.h"

#define COLUMNS(X)                                                                                 \
    X(name, "range", CELL_NAME, 0, 0)                                                              \
    X(count, "count", CELL_COUNT, 0, 0)                                                            \
    X(host_ns, "host", CELL_NS, 0, 0)                                                              \
    X(device_ns, "device", CELL_NS, 0, 0)                                                          \
    X(projected_ns, "projected", CELL_NS, 1, 0)                                                    \
    X(work, "work", CELL_COUNT, 2, 0)
DECLARE_ROWS(row, columns, COLUMNS);

/* One use of a range, during the sweep. */
struct instance {
    int64_t device_ns, work, first, last;
    uint64_t parent, path;
};

struct launch {
    int64_t dur, ts, waiting_tid;
};

enum { DEVICE_NS, PROJECTED_NS, WORK, SUM_COUNT };

struct ranges {
    struct sorter *intervals;
    struct sorter *by_rank; /* NULL unless that is asked for */
    struct tally *names;
    struct tree tree;
    void *fencing;
    bool is_linked;
    struct buf raw;
};

static void fold(void *row, const void *item)
{
    fold_sums(row, item, SUM_COUNT);
}

static void *start(struct report *r)
{
    const struct tally_extra sums = {.size = SUM_COUNT * sizeof(int64_t), .fold = fold};
    if (r->by && strcmp(r->by, "rank") != 0)
        die_usage("the ranges view takes only --by rank, not '%s'", r->by);
    struct ranges *v = xzalloc(sizeof *v);
    *v = (struct ranges){.intervals = sorter_new(),
                         .by_rank = r->by ? sorter_new() : NULL,
                         .names = tally_new(sums),
                         .tree = tree_new(sums),
                         .fencing = fencing_view.start(r)};
    return v;
}

static void see(void *state, const struct event *e)
{
    struct ranges *v = state;
    fencing_view.see(v->fencing, e);
    if (e->kind == KIND_RANGE && !event_flag(e, F_REPEATS_CALL)) {
        const struct instance fresh = {.first = INT64_MAX, .last = NONE};
        nesting_add_scope(v->intervals, host_interval(e), BYTES(fresh), unescape(e->name, &v->raw));
    } else if (is_work(e)) {
        const struct launch launch = {event_dur(e), e->ts, event_int(e, F_WAITING_TID)};
        nesting_add_query(v->intervals, launch_interval(e), BYTES(launch), NO_STR);
    }
}

static int64_t waiter(void *context, const struct nested *inner, struct nested *const *enclosing,
                      size_t count)
{
    (void)context, (void)enclosing, (void)count;
    return inner->is_scope ? NONE : ((const struct launch *)inner->data)->waiting_tid;
}

static void find_path(void *context, struct nested *range, struct nested *const *enclosing,
                      size_t count)
{
    struct instance *own = range->data;
    (void)context;
    own->parent = count ? ((const struct instance *)enclosing[count - 1]->data)->path : TREE_ROOT;
    own->path = tree_path(own->parent, range->text);
}

static void add_work(void *context, struct nested *launch, struct nested *const *enclosing,
                     size_t count)
{
    const struct launch *work = launch->data;
    (void)context;
    for (size_t i = 0; i < count; i++) {
        struct instance *range = enclosing[i]->data;
        range->device_ns += work->dur;
        range->work++;
        if (work->ts == NONE)
            continue;
        range->first = min64(range->first, work->ts);
        range->last = max64(range->last, work->ts + work->dur);
    }
}

static void leave(void *context, struct nested *range)
{
    struct ranges *v = context;
    const struct instance *own = range->data;
    const int64_t sums[SUM_COUNT] = {[DEVICE_NS] = own->device_ns,
                                     [PROJECTED_NS] =
                                         own->last == NONE ? 0 : own->last - own->first,
                                     [WORK] = own->work};
    if (v->by_rank) {
        ranges_by_rank_add(
            v->by_rank, range->text, range->at.src,
            (struct range_sums){1, range->at.dur, own->device_ns, sums[PROJECTED_NS], own->work});
        return;
    }
    tally_add(v->names, range->text, range->at.dur, sums);
    tree_add(&v->tree, own->parent, range->text, range->at.dur, sums);
}

static void make_row(void *context, const struct tally_row *sum, void *row)
{
    const bool is_linked = ((const struct ranges *)context)->is_linked;
    const int64_t *sums = sum->extra;
    *(struct row *)row = (struct row){.name = TEXT(sum->name),
                                      .count = INT(sum->count),
                                      .host_ns = INT(sum->total),
                                      .device_ns = INT(is_linked ? sums[DEVICE_NS] : NONE),
                                      .projected_ns = INT(is_linked ? sums[PROJECTED_NS] : NONE),
                                      .work = INT(is_linked ? sums[WORK] : NONE)};
}

static void add_rows(struct ranges *v, struct table *t)
{
    struct row row;
    TABLE_START(t, columns, 2 * USUAL_TOP);
    for (const struct tally_row *sum; (sum = tally_next(v->names));) {
        make_row(v, sum, &row);
        table_add(t, &row);
    }
    tree_finish(&v->tree, t, make_row, v);
}

static void finish(void *state, struct report *r, struct table *t)
{
    struct ranges *v = state;
    v->is_linked = r->overview.linked || stream_applied(r->in, "flowlink");
    nesting_sweep(v->intervals, (struct nesting_visitor){add_work, find_path, leave, v, waiter});
    if (v->by_rank) {
        ranges_by_rank_finish(v->by_rank, r->catalog, v->is_linked, t);
        sorter_free(v->by_rank);
        tree_free(&v->tree);
    } else {
        add_rows(v, t);
    }
    fencing_view.finish(v->fencing, r, t);
    if (!v->is_linked)
        report_lacks(r, "flowlink", "the device time of each range", false);
    sorter_free(v->intervals);
    tally_free(v->names);
    buf_free(&v->raw);
    free(v);
}

const struct view ranges_view = {
    "ranges",
    "host, device and projected time of each range",
    .start = start,
    .see = see,
    .finish = finish,
    .takes_by = true,
    .needs =
        "Label the program with record_function, NVTX (nsys -t nvtx) or ROCTx (--marker-trace)."};
