/* Each group of threads is a chain of points. Between two of them it either waits or works. */
#include "analysis/graph/build.h"

/* A wait that goes on for this share of its length after its work has ended, waits for more. */
enum { UNEXPLAINED_FROM_PCT = 10 };

struct moment_order {
    int64_t source_and_thread, ts, until; /* the last is later for the start of a wait */
};

static void add_stretch(struct sorter *moments, const struct graph_source *s,
                        const struct host_thread *group, int64_t from, int64_t to)
{
    if (group)
        sorter_add(moments, KEY((int64_t)(map_index(s) << 32 | map_index(group)), from, to), NO_STR,
                   NO_STR);
}

void moment_add(struct sorter *moments, const struct graph_source *s,
                const struct host_thread *group, int64_t ts)
{
    add_stretch(moments, s, group, ts, ts);
}

static struct host_thread *group_at(const struct activity *a, int32_t thread)
{
    return thread == NO_THREAD ? NULL : thread_group(thread_at(a, thread));
}

/* A stall that names no thread of the program held the main one. */
static struct host_thread *group_of_scope(struct graph_source *s, const struct graph_scope *scope)
{
    const bool is_known = activity_find_thread(&s->activity, scope->pid, scope->tid);
    return graph_group(s, scope->pid, scope->sort == SCOPE_STALL && !is_known ? NONE : scope->tid);
}

void moments_of_source(struct graph_source *s, struct sorter *moments)
{
    struct activity *a = &s->activity;
    for (int64_t rank = 0; rank < a->by_start.end; rank++) {
        const struct work w = *work_at(a, work_by_start(a, rank));
        const int64_t ts = hand_over_ts(a, &w);
        if (ts >= s->host_start)
            add_stretch(moments, s, launching_group(a, &w), ts, w.stream == NO_STREAM ? w.end : ts);
    }
    for (int64_t i = 0; i < a->waits.end; i++) {
        const struct wait wait = *ARRAY_GET(struct wait, &a->waits, i);
        add_stretch(moments, s, group_at(a, wait.thread), wait.from, wait.to);
        moment_add(moments, s, group_at(a, wait.other_thread), wait.other_ts);
    }
    for (int64_t i = 0; i < s->scopes.end; i++) {
        const struct graph_scope scope = *scope_at(s, i);
        if (scope.sort != SCOPE_STALL && scope.description == NO_DESCRIPTION &&
            (scope.sort != SCOPE_STEP || !s->is_host_only))
            continue;
        moment_add(moments, s, group_of_scope(s, &scope), scope.ts);
        moment_add(moments, s, group_of_scope(s, &scope), scope.end);
    }
}

/* Waits that overlap become one, and no point lies inside a wait. */
static void add_points(struct graph *g, struct graph_source *s, struct sorter *moments)
{
    for (const struct item *item; (item = sorter_peek(moments)); sorter_next(moments)) {
        const struct moment_order at = KEY_AS(struct moment_order, item->key);
        if ((size_t)(at.source_and_thread >> 32) != map_index(s))
            return;
        const int32_t thread = (int32_t)(at.source_and_thread & INT32_MAX);
        struct chain *chain = &s->chains[thread];
        if (chain->first == chain->end)
            *chain = (struct chain){g->points.end, g->points.end, g->points.end};
        struct point *last = chain->first < chain->end ? point_edit(g, chain->end - 1) : NULL;
        if (last && at.ts < last->ts) {
            last->ts = last->new_ts = max64(last->ts, at.until);
            continue;
        }
        if (!last || at.ts > last->ts)
            graph_add_point(g, s, at.ts, POINT_ON_THREAD, thread);
        if (at.until > at.ts)
            point_edit(g, graph_add_point(g, s, at.until, POINT_ON_THREAD, thread))->ends_wait =
                true;
        chain->end = g->points.end;
    }
}

/* The point at which a wait is over. Until the chain is linked, `new_ts` has when it was released.
 */
static int64_t wait_until(struct graph *g, struct graph_source *s, const struct wait *wait,
                          int64_t awaited)
{
    const int64_t start =
        graph_thread_point(g, s, group_at(&s->activity, wait->thread), wait->from);
    if (wait->from == wait->to)
        return start;
    const int64_t start_ts = point_at(g, start)->ts,
                  released_ts = awaited == NONE ? start_ts : point_at(g, awaited)->ts;
    struct point *end = point_edit(g, start + 1);
    if (!end->ends_recorded_wait && !end->released)
        end->new_ts = start_ts;
    end->new_ts = wait->sort == WAIT_IN_FENCE ? max64(end->new_ts, released_ts) : end->ts;
    end->ends_fence |= wait->sort == WAIT_IN_FENCE;
    end->ends_recorded_wait |= wait->evidence == WAIT_RECORDED;
    end->released |= released_ts > start_ts ? readings_with(wait->evidence) : 0;
    return start + 1;
}

static void link_wait(struct graph *g, struct graph_source *s, const struct wait *wait)
{
    const int64_t awaited =
        wait->sort == WAIT_FOR_THREAD
            ? graph_thread_point(g, s, group_at(&s->activity, wait->other_thread), wait->other_ts)
        : wait->work == NONE ? NONE
                             : end_point(s, wait->work);
    const int64_t end = wait_until(g, s, wait, awaited);
    if (awaited == NONE || awaited == end)
        return;
    const int64_t lag = point_at(g, end)->ts - point_at(g, awaited)->ts;
    const enum edge_kind kind = wait->sort == WAIT_FOR_THREAD ? EDGE_THREAD
                                : wait->sort == WAIT_IN_QUEUE ? EDGE_ROOM
                                                              : EDGE_WAKE;
    if (wait->sort == WAIT_IN_COPY)
        graph_add_length(g, awaited, end, EDGE_COPY_RETURN, NONE, IN_ALL);
    else if (lag >= 0 || wait->from < wait->to)
        graph_add_latency(g, awaited, end, kind, readings_with(wait->evidence));
    if (lag < wait->to - wait->from && (wait->sort == WAIT_IN_FENCE || wait->sort == WAIT_IN_QUEUE))
        median_add(&s->samples[kind], lag);
}

/* Communication that runs on the calling thread, such as MPI_Recv, is a wait for its own work. */
static void link_blocking_calls(struct graph *g, struct graph_source *s)
{
    struct activity *a = &s->activity;
    for (int64_t rank = 0; rank < a->by_start.end; rank++) {
        const int64_t work = work_by_start(a, rank);
        const struct work w = *work_at(a, work);
        if (w.stream == NO_STREAM && w.thread != NO_THREAD && w.end > w.ts)
            link_wait(g, s,
                      &(struct wait){WAIT_IN_OTHER, WAIT_RECORDED, w.thread, NO_NAME, w.ts, w.end,
                                     .work = work});
    }
}

static void mark_stalls(struct graph *g, struct graph_source *s)
{
    for (int64_t i = 0; i < s->scopes.end; i++) {
        const struct graph_scope stall = *scope_at(s, i);
        const struct host_thread *group =
            stall.sort == SCOPE_STALL ? group_of_scope(s, &stall) : NULL;
        if (!group)
            continue;
        const int64_t last = graph_thread_point(g, s, group, stall.end);
        for (int64_t at = graph_thread_point(g, s, group, stall.ts) + 1; at <= last; at++)
            point_edit(g, at)->is_stall = !point_at(g, at)->ends_wait;
    }
}

/* In a reading without its waits, a stretch is the host's own time. */
static void link_stretch(struct graph *g, struct graph_source *s, int64_t at)
{
    const int64_t from_ts = point_at(g, at - 1)->ts;
    struct point *point = point_edit(g, at);
    const int64_t length = point->ts - from_ts, after_release = point->ts - point->new_ts;
    const uint8_t released = point->released, others = IN_ALL & ~released;
    const bool is_recorded = point->ends_recorded_wait;
    point->is_unexplained =
        after_release > max64(LONGEST_LATENCY_NS, length / 100 * UNEXPLAINED_FROM_PCT);
    point->new_ts = point->ts;
    graph_add_latency(g, at - 1, at, EDGE_WAITING, released);
    graph_add_length(g, at - 1, at, is_recorded ? EDGE_NEEDLESS_WAIT : EDGE_HOST, NONE, others);
    if (is_recorded && !released)
        median_add(&s->samples[EDGE_WAITING], length);
}

void thread_edges_add(struct graph *g, struct graph_source *s, struct sorter *moments)
{
    struct activity *a = &s->activity;
    s->chains = xzalloc(a->threads.values.n * sizeof *s->chains);
    add_points(g, s, moments);
    for (int64_t i = 0; i < a->waits.end; i++) {
        const struct wait wait = *ARRAY_GET(struct wait, &a->waits, i);
        if (wait.thread != NO_THREAD)
            link_wait(g, s, &wait);
    }
    link_blocking_calls(g, s);
    mark_stalls(g, s);
    for (const struct chain *chain = s->chains; chain < s->chains + a->threads.values.n; chain++) {
        for (int64_t at = chain->first + 1; at < chain->end; at++)
            link_stretch(g, s, at);
    }
}
