#include "../view.h"

#define COLUMNS(X)                                                                                 \
    X(rank, NULL, CELL_ID, 0, 0)                                                                   \
    X(src, NULL, CELL_ID, 0, 0)                                                                    \
    X(label, "rank", CELL_TEXT, 0, FOR_PEOPLE)                                                     \
    X(compute_ns, "compute", CELL_NS, 0, 0)                                                        \
    X(transfer_ns, "transfer", CELL_NS, 1, 0)                                                      \
    X(wait_ns, "waiting", CELL_NS, 0, SUMMED)                                                      \
    X(bubble_ns, "bubble", CELL_NS, 2, SUMMED | UNLESS_ZERO)                                       \
    X(idle_ns, "idle", CELL_NS, 3, 0)                                                              \
    X(caused_ns, "caused", CELL_NS, 0, SUMMED)                                                     \
    X(unsplit_ns, "unsplit", CELL_NS, 5, UNLESS_ZERO)                                              \
    X(stall_ns, NULL, CELL_NS, 0, 0)                                                               \
    X(device, NULL, CELL_ID, 0, 0)                                                                 \
    X(bar, "", CELL_BAR, 4, FOR_PEOPLE)
DECLARE_ROWS(row, columns, COLUMNS);

enum { RANKS_SHOWN = 16 };

static void *start(struct report *r)
{
    r->wants_ranks = true;
    return NULL;
}

static void add_rank(const struct report *r, const struct rank_time *rank, struct table *t)
{
    const struct comm_split *c = &rank->comm;
    const bool is_split = c->transfer_ns || c->wait_ns || !c->unsplit_ns;
    const int64_t compute = or_else(rank->compute_ns, 0),
                  whole = max64(rank->span_ns, compute + rank->exposed_ns);
    struct buf label = {0};
    buf_rank_label(&label, &r->ranks, r->catalog, rank);
    table_add(t, &(struct row){.rank = INT(rank->rank),
                               .src = INT(rank->src),
                               .label = TEXT(buf_str(&label)),
                               .compute_ns = INT(rank->compute_ns),
                               .transfer_ns = INT(is_split ? c->transfer_ns : NONE),
                               .wait_ns = INT(is_split ? c->wait_ns : NONE),
                               .bubble_ns = INT(is_split ? c->bubble_ns : NONE),
                               .idle_ns = INT(rank->idle_ns),
                               .caused_ns = INT(is_split ? rounded(rank->caused_ns) : NONE),
                               .unsplit_ns = INT(c->unsplit_ns),
                               .stall_ns = INT(is_split ? c->stall_ns : NONE),
                               .device = INT(rank->device),
                               .bar = BAR(percent(compute, whole), percent(c->stall_ns, whole),
                                          percent(rank->exposed_ns - c->stall_ns, whole))});
    buf_free(&label);
}

static int by_blame(const void *left, const void *right)
{
    const struct rank_time *a = *(const struct rank_time *const *)left,
                           *b = *(const struct rank_time *const *)right;
    return a->caused_ns > b->caused_ns ? -1 : a->caused_ns < b->caused_ns ? 1 : a < b ? -1 : a > b;
}

static int by_rank(const void *left, const void *right)
{
    const struct rank_time *a = *(const struct rank_time *const *)left,
                           *b = *(const struct rank_time *const *)right;
    return a->rank != b->rank ? compare64(a->rank, b->rank) : a < b ? -1 : a > b;
}

static void finish(void *state, struct report *r, struct table *t)
{
    static const char *const legend[] = {"compute", "waiting", "other communication", "the rest"};
    VEC(const struct rank_time *) order = {0};
    (void)state;
    vec_each (const struct rank_time, rank, &r->ranks.rows)
        vec_push(&order, rank);
    vec_sort(&order, order.n > RANKS_SHOWN ? by_blame : by_rank);
    TABLE_START(t, columns, RANKS_SHOWN);
    vec_each (const struct rank_time *, rank, &order)
        add_rank(r, *rank, t);
    memcpy(t->legend, legend, sizeof legend);
    if (r->alone)
        rank_times_note_split(&r->ranks, t);
    if (r->ranks.total.wait_ns)
        table_note(t,
                   "Caused is the others' waiting that starts with a rank, not what it passes on.");
    if (r->overview.folded)
        table_note(t, "For each rank's communication, leave out mergedevices --fold.");
    if (r->alone)
        rank_times_tell_limits(&r->ranks, r->catalog, t);
    if (r->ranks.communicating > 1)
        report_lacks(r, "mergedevices", "waiting time and stragglers", false);
    free(order.at);
}

const struct view ranks_view = {"ranks",
                                "compute, transfer and waiting of each rank, and who causes it",
                                .start = start, .finish = finish};
