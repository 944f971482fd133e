/*
 * A rank that comes late may only have been kept waiting itself.
 *
 *     rank 0   |============ compute ============|x|
 *     rank 1   |=== compute ===|..... waits .....|x|= compute =|y|
 *     rank 2   |=== compute ===|= compute =|...... waits ......|y|       0 is the root of both
 *
 * So take the stretch since the two last met. As far as the late rank stalled for longer in it
 * than the early one, it only passes a delay on, and that much goes to the calls that it stalled
 * in. The rest is its own. Collectives are taken from the last to the first, so each call has
 * all that is passed to it when its turn comes. No two clocks are compared.
 */
#include "root_causes.h"

/* A delay is spread over at most so many of the latest calls of a stretch. */
enum { CALLS_LOOKED_BACK = 1024 };

struct call_order {
    int64_t minus_group, row, index;
};

struct participant {
    struct rank_time *rank;
    struct array *calls;
    int64_t index;
    struct rank_call call;
    double caused_ns;
};

typedef VEC(struct participant) participant_list;

static struct rank_call call_at(const struct participant *m, int64_t index)
{
    return *ARRAY_GET(struct rank_call, m->calls, index);
}

static int64_t stall_in_stretch(const struct participant *m)
{
    return m->call.stalled_before - call_at(m, m->call.stretch_start).stalled_before;
}

/* Ranks that make as many calls are compared call by call, so what both suffer gets no share. */
static int64_t extra_stall(const struct participant *late, const struct participant *early,
                           int64_t back)
{
    const struct rank_call call = call_at(late, late->index - back);
    const bool are_alike =
        late->index - late->call.stretch_start == early->index - early->call.stretch_start;
    if (call.group >= late->call.group || !call.stall_ns)
        return 0;
    return max64(0, call.stall_ns - (are_alike ? call_at(early, early->index - back).stall_ns : 0));
}

/* Returns how much of `ns` the late rank has passed to its own earlier calls. */
static double pass_on(const struct participant *late, const struct participant *early, double ns)
{
    const int64_t longer = stall_in_stretch(late) - stall_in_stretch(early),
                  count = min64(late->index - late->call.stretch_start, CALLS_LOOKED_BACK);
    double all = 0;
    for (int64_t back = 1; back <= count && longer > 0; back++)
        all += (double)extra_stall(late, early, back);
    if (all <= 0)
        return 0;
    const double passed = ns * fmin(1, (double)longer / (double)early->call.wait_ns);
    for (int64_t back = 1; back <= count; back++) {
        const double share = (double)extra_stall(late, early, back) / all;
        if (share > 0)
            ARRAY_EDIT(struct rank_call, late->calls, late->index - back)->passed_on +=
                passed * share;
    }
    return passed;
}

static int by_device(const void *left, const void *right)
{
    const struct participant *a = left, *b = right;
    return a->rank->src != b->rank->src ? compare64(a->rank->src, b->rank->src)
                                        : compare64(a->call.device, b->call.device);
}

static struct participant *awaited_by(const struct participant *m, const participant_list *group)
{
    const struct participant wanted = {.rank = &(struct rank_time){.src = m->call.awaited_src},
                                       .call.device = m->call.awaited_device};
    return m->call.wait_ns > 0 ? bsearch(&wanted, group->at, group->n, sizeof wanted, by_device)
                               : NULL;
}

/*
 * Whoever waited took that much longer than the last, whatever the clocks say. And if the last that
 * we see takes long itself, it may be waiting for one that we do not see.
 */
static bool is_surely_late(const struct rank_call *late, const struct rank_call *early)
{
    return early->dur - late->dur >= early->wait_ns / 2 &&
           (!late->lacks_members || late->dur <= early->wait_ns);
}

static void settle(participant_list *group)
{
    vec_sort(group, by_device);
    vec_each (const struct participant, early, group) {
        struct participant *late = awaited_by(early, group);
        if (!late)
            continue;
        const double all = (double)early->call.wait_ns + early->call.passed_on,
                     own = all - pass_on(late, early, all);
        late->caused_ns += own;
        if (is_surely_late(&late->call, &early->call))
            late->rank->certain_ns += own;
    }
    vec_each (const struct participant, m, group) {
        m->rank->caused_ns += m->caused_ns;
        m->rank->worst_ns = fmax(m->rank->worst_ns, m->caused_ns);
        m->rank->times_late += m->caused_ns > 0;
    }
}

void root_causes_find(struct rank_times *r, struct array *calls)
{
    struct sorter *order = sorter_new();
    participant_list group = {0};
    for (size_t row = 0; row < r->rows.n; row++) {
        for (int64_t i = 0; i < calls[row].end; i++) {
            const int64_t number = ARRAY_GET(struct rank_call, &calls[row], i)->group;
            if (number != NONE)
                sorter_add(order, KEY(-number, (int64_t)row, i), NO_STR, NO_STR);
        }
    }
    for (const struct item *item; (item = sorter_next(order));) {
        const struct call_order at = KEY_AS(struct call_order, item->key);
        struct participant m = {&r->rows.at[at.row], &calls[at.row], .index = at.index};
        m.call = call_at(&m, at.index);
        vec_push(&group, m);
        if ((item = sorter_peek(order)) &&
            KEY_AS(struct call_order, item->key).minus_group == at.minus_group)
            continue;
        settle(&group);
        group.n = 0;
    }
    sorter_free(order);
    free(group.at);
}
