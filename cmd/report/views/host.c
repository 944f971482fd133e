#include "../view.h"
#include "analysis/nesting.h"
#include "analysis/scopes.h"

#define COLUMNS(X)                                                                                 \
    X(name, "on the host", CELL_NAME, 0, 0)                                                        \
    X(kind, "kind", CELL_TEXT, 2, 0)                                                               \
    X(count, "count", CELL_COUNT, 1, 0)                                                            \
    X(total_ns, "total", CELL_NS, 0, 0)                                                            \
    X(self_ns, "self", CELL_NS, 0, SUMMED)
DECLARE_ROWS(row, columns, COLUMNS);

/* One call of a scope, during the sweep. Its text is its kind, a space and its name. */
struct call {
    struct cover children;
    bool is_recursive;
};

struct host {
    struct sorter *intervals;
    struct tally *tally;
    struct buf key;
};

static void fold(void *row, const void *item)
{
    fold_sums(row, item, 1);
}

static void *start(struct report *r)
{
    struct host *h = xzalloc(sizeof *h);
    (void)r;
    h->intervals = sorter_new();
    h->tally = tally_new((struct tally_extra){.size = sizeof(int64_t), .fold = fold});
    return h;
}

static void see(void *state, const struct event *e)
{
    struct host *h = state;
    const struct call fresh = {0};
    if (!is_host_scope(e) || e->kind == KIND_RANGE)
        return;
    buf_text(buf_clear(&h->key), event_flag(e, F_FRAME) ? "frame" : kind_name(e->kind));
    buf_char(&h->key, ' ');
    buf_unescape(&h->key, scope_name(e));
    nesting_add_scope(h->intervals, host_interval(e), BYTES(fresh), buf_str(&h->key));
}

static void enter(void *context, struct nested *inner, struct nested *const *enclosing,
                  size_t count)
{
    struct call *call = inner->data;
    (void)context;
    if (count)
        cover_add(&((struct call *)enclosing[count - 1]->data)->children, inner->at.ts,
                  inner->at.ts + inner->at.dur);
    while (count-- && !call->is_recursive)
        call->is_recursive = str_equal(enclosing[count]->text, inner->text);
}

/* The outermost call of a recursion has all its time. */
static void leave(void *context, struct nested *scope)
{
    const struct call *call = scope->data;
    const int64_t total = call->is_recursive ? 0 : scope->at.dur;
    tally_add(((struct host *)context)->tally, scope->text, scope->at.dur - call->children.ns,
              &total);
}

static void finish(void *state, struct report *r, struct table *t)
{
    struct host *h = state;
    nesting_sweep(h->intervals,
                  (struct nesting_visitor){.enclosing_scope = enter, .leave = leave, .context = h});
    TABLE_START(t, columns, USUAL_TOP);
    for (const struct tally_row *row; (row = tally_next(h->tally));)
        table_add(t, &(struct row){.name = TEXT(str_after(row->name, " ")),
                                   .kind = TEXT(str_before(row->name, " ")),
                                   .count = INT(row->count),
                                   .total_ns = INT(*(const int64_t *)row->extra),
                                   .self_ns = INT(row->total)});
    if (t->rows.count)
        table_note(t, "Summed over all threads, waits included. For what held up a device, see: "
                      "report gaps.");
    if (r->alone && stream_applied(r->in, "hostopfilter"))
        warning("hostopfilter has dropped operators and calls; leave it out for this view");
    sorter_free(h->intervals);
    tally_free(h->tally);
    buf_free(&h->key);
    free(h);
}

const struct view host_view = {
    "host",
    "the host's own time, by operator, frame and call",
    .start = start,
    .see = see,
    .finish = finish,
    .needs = "Trace the host too: ProfilerActivity.CPU, nsys -t cuda, or rocprofv3 --hip-trace."};
