/*
 * A member waits until the member that it needs has arrived. The rest of its time is transfer.
 *
 *     all-reduce   |--- wait ---|====|       broadcast   |-- wait --|===|
 *                        |-wait-|====|                              |=|         the root
 *                               |====|                                     |==|
 *
 * Whom it needs depends on the operation and, as libraries differ, on what is seen to happen.
 */
#include "waits.h"

enum need { NEEDS_NOBODY, NEEDS_ROOT, NEEDS_ALL };

/* How a group lies in time. Only members with true times count. */
struct layout {
    enum operation operation;
    const struct piece *last, *shortest, *first_to_end, *root;
    int64_t timed;
    bool spans_sources, has_posted;
    bool names_root;    /* whether or not that is in the stream */
    bool is_chain_step; /* one send of a collective that is recorded send by send */
    bool is_estimated, clocks_disagree, clocks_unknown;
};

static void see_member(struct layout *l, const struct piece *m, const struct piece *first,
                       const struct clocks *clocks)
{
    const bool sends = m->direction == DIRECTION_SEND;
    l->spans_sources |= m->clock != first->clock;
    l->clocks_unknown |= clocks_may_differ(clocks, m->clock, first->clock);
    l->is_estimated |= m->clock->is_estimated;
    l->is_chain_step |= sends && l->operation != OPERATION_POINT_TO_POINT;
    l->names_root |= m->root_rank != NONE;
    if (sends || (m->root_rank != NONE && m->root_rank == m->clock->rank))
        l->root = m;
    if (!is_timed(m))
        return;
    l->timed++;
    l->has_posted |= is_posted(m);
    l->last = !l->last || m->arrival > l->last->arrival ? m : l->last;
    l->shortest = !l->shortest || m->dur < l->shortest->dur ? m : l->shortest;
    if (!l->first_to_end || piece_end(m) < piece_end(l->first_to_end))
        l->first_to_end = m;
}

static bool spreads_from_root(enum operation operation)
{
    return operation == OPERATION_BROADCAST || operation == OPERATION_SCATTER;
}

static bool all_overlap(const struct layout *l)
{
    return !l->timed || piece_end(l->first_to_end) >= l->last->arrival;
}

static struct layout lay_out(struct group group, const struct clocks *clocks)
{
    struct layout l = {.operation = group_operation(group)};
    vec_each (const struct piece, m, &group)
        see_member(&l, m, group.at, clocks);
    l.clocks_disagree = l.spans_sources && (l.clocks_unknown || group.at->clock->disagrees);
    /* Nobody can be done with a broadcast before its root is. */
    if (spreads_from_root(l.operation) && !l.names_root && !all_overlap(&l) && !l.clocks_unknown)
        l.root = l.first_to_end;
    if (l.operation == OPERATION_POINT_TO_POINT && group.n > 2)
        l.root = NULL;
    return l;
}

/* Whether it was running when the last arrived, and spent more time before that than after. */
static bool is_held_by_last(const struct layout *l, const struct piece *m, int64_t from)
{
    const int64_t rest = piece_end(m) - l->last->arrival;
    return rest >= 0 && l->last->arrival - from > rest;
}

static enum need need_of(const struct layout *l, const struct piece *m)
{
    const bool outlasts_last = piece_end(m) >= l->last->arrival;
    if (ends_together(l->operation))
        return NEEDS_ALL;
    if (!l->root || !is_timed(l->root))
        return outlasts_last ? NEEDS_ALL : NEEDS_NOBODY;
    if (l->operation == OPERATION_POINT_TO_POINT && m != l->root)
        return NEEDS_ROOT;
    if (l->operation == OPERATION_POINT_TO_POINT && !m->may_be_buffered)
        return outlasts_last ? NEEDS_ALL : NEEDS_NOBODY;
    /* Along a ring, a broadcast also holds those who pass it on until the next rank has come. */
    if (spreads_from_root(l->operation) && m != l->root)
        return is_held_by_last(l, m, max64(m->ts, l->root->arrival)) ? NEEDS_ALL : NEEDS_ROOT;
    if (l->operation == OPERATION_REDUCE || l->operation == OPERATION_GATHER)
        return m == l->root || is_held_by_last(l, m, m->ts) ? NEEDS_ALL : NEEDS_NOBODY;
    return is_held_by_last(l, m, m->ts) ? NEEDS_ALL : NEEDS_NOBODY;
}

struct wait {
    enum need need;
    int64_t ns; /* NONE if unknown */
    const struct piece *cause;
};

static struct wait wait_of(const struct layout *l, const struct piece *m)
{
    const bool is_symmetric = ends_together(l->operation) && !l->is_chain_step;
    const enum need by_design = is_symmetric ? NEEDS_ALL
                                : l->root && m != l->root && l->operation != OPERATION_REDUCE &&
                                        l->operation != OPERATION_GATHER
                                    ? NEEDS_ROOT
                                    : NEEDS_NOBODY;
    /* In a chain, each step waits for the one before it by design, and nobody is late. */
    if (l->timed < 2 || !is_timed(m) || l->is_estimated || l->is_chain_step ||
        (l->names_root && !l->root && spreads_from_root(l->operation)))
        return (struct wait){by_design, NONE, NULL};
    /* All end together, so whatever the clocks say, the shortest came last. */
    if (is_symmetric && !l->has_posted && (l->clocks_disagree || !all_overlap(l)))
        return (struct wait){NEEDS_ALL, m->dur - l->shortest->dur, l->shortest};
    const enum need need = need_of(l, m);
    const struct piece *cause = need == NEEDS_ALL ? l->last : need == NEEDS_ROOT ? l->root : m;
    if (l->clocks_unknown || cause->arrival > piece_end(m))
        return (struct wait){by_design, NONE, NULL};
    return (struct wait){need, max64(0, cause->arrival - m->ts), cause};
}

static int by_value(const void *left, const void *right)
{
    return compare64(*(const int64_t *)left, *(const int64_t *)right);
}

/* Ranks where there are any, else sources; within one source, its devices. */
static void name_members(struct waits *w, struct group group, const struct layout *l)
{
    size_t count = 0;
    w->ranks.n = 0;
    vec_each (const struct piece, m, &group)
        vec_push(&w->ranks, l->spans_sources || (group.n == 1 && w->clocks->all.values.n > 1)
                                ? or_else(m->clock->rank, m->clock->src)
                            : group.n > 1
                                ? m->device
                                : or_else(m->clock->rank, or_else(m->device, m->clock->src)));
    vec_sort(&w->ranks, by_value);
    vec_each (const int64_t, rank, &w->ranks)
        if (!count || *rank != w->ranks.at[count - 1])
            w->ranks.at[count++] = *rank;
    buf_ranks(buf_clear(&w->members), w->ranks.at, count);
}

static bool lacks_members(struct group group, const struct layout *l, const struct clocks *clocks)
{
    int64_t expected = group.expected;
    vec_each (const struct piece, m, &group)
        expected = group.at->is_alone ? 1 : max64(expected, m->comm_size);
    if (expected != NONE)
        return (int64_t)group.n < expected;
    return group.n < 2 ||
           (clocks->lacks_ranks && !(l->operation == OPERATION_POINT_TO_POINT && l->root));
}

static void put_wait(struct buf *patch, struct wait wait)
{
    put_word(patch, F_NEEDS,
             wait.need == NEEDS_ALL    ? "all"
             : wait.need == NEEDS_ROOT ? "root"
                                       : NULL);
    put_int(patch, F_WAIT_NS, wait.ns);
    if (wait.ns > 0) {
        put_int(patch, F_WAITS_FOR_SRC, wait.cause->clock->src);
        put_int(patch, F_WAITS_FOR_DEVICE, wait.cause->device);
    }
}

static void correct_times(struct group group)
{
    for (struct piece *m = group.at; m < group.at + group.n; m++) {
        m->arrival += m->ts == NONE ? 0 : m->clock->correction;
        m->ts += m->ts == NONE ? 0 : m->clock->correction;
    }
}

struct call_order {
    int64_t src, ts, minus_wait;
};

struct host_call {
    int64_t line_id, dur;
};

static void note_host_call(struct waits *w, const struct piece *m, int64_t wait_ns)
{
    const struct host_call call = {m->line_id, m->dur};
    if (m->device != NONE || m->ts == NONE)
        return;
    w->host_calls = w->host_calls ? w->host_calls : sorter_new();
    sorter_add(w->host_calls, KEY(m->clock->src, m->ts, -or_else(wait_ns, -1)), BYTES(call),
               NO_STR);
}

/* MPI_Waitall is one event for each request. Its time counts once, with the one that came last. */
void waits_mark_repeats(struct waits *w)
{
    struct call_order last = {NONE, NONE, 0};
    int64_t last_dur = NONE;
    put_flag(buf_clear(&w->patch), F_REPEATS_CALL, true);
    for (const struct item *item; w->host_calls && (item = sorter_next(w->host_calls));) {
        const struct call_order at = KEY_AS(struct call_order, item->key);
        const struct host_call *call = item->data;
        if (at.src == last.src && at.ts == last.ts && call->dur == last_dur)
            patches_add(w->patches, call->line_id, buf_str(&w->patch));
        last = at;
        last_dur = call->dur;
    }
}

void waits_write(struct waits *w, struct group group)
{
    static const char *const fields[] = {
        F_GROUP,         F_MEMBERS,          F_ROOT,          F_NEEDS,       F_WAIT_NS,
        F_WAITS_FOR_SRC, F_WAITS_FOR_DEVICE, F_LACKS_MEMBERS, F_REPEATS_CALL};
    correct_times(group);
    const struct layout l = lay_out(group, w->clocks);
    const bool lacks = lacks_members(group, &l, w->clocks);
    name_members(w, group, &l);
    group.at->clock->lone_collectives += lacks;
    vec_each (const struct piece, m, &group) {
        struct buf *patch = buf_clear(&w->patch);
        for (size_t i = 0; m->was_matched && i < COUNT(fields); i++)
            put_null(patch, fields[i]);
        put_int(patch, F_GROUP, group.number);
        put_escaped(patch, F_MEMBERS, as_escaped(buf_str(&w->members)));
        put_flag(patch, F_ROOT, m == l.root && group.n > 1);
        const struct wait wait = group.n > 1 ? wait_of(&l, m) : (struct wait){.ns = NONE};
        put_wait(patch, wait);
        note_host_call(w, m, wait.ns);
        put_flag(patch, F_LACKS_MEMBERS, lacks);
        patches_add(w->patches, m->line_id, buf_str(patch));
        m->clock->is_adrift |= l.clocks_unknown;
    }
}

void waits_free(struct waits *w)
{
    if (w->host_calls)
        sorter_free(w->host_calls);
    free(w->ranks.at);
    buf_free(&w->members);
    buf_free(&w->patch);
}
