/* What holds each piece of work back: its launch, its stream, and other streams. */
#include "analysis/graph/build.h"

/* How far back the work before a gap is looked for, among work in the order of its starts. */
enum { NEIGHBOURS = 64 };

/*
 * Work can start before its call returns, so it counts from the call's start. But where the stream
 * stood idle through a long call, that time is the host's.
 */
int64_t hand_over_ts(struct activity *a, const struct work *w)
{
    const int64_t latest = w->ts - a->launch_latency;
    if (w->launch_ts == NONE)
        return min64(w->launched.ts, latest);
    if (w->issued_ts != NONE)
        return max64(w->issued_ts, w->launch_ts);
    const int64_t ready = min64(w->return_ts, latest);
    if (ready - w->launch_ts <= LONGEST_LATENCY_NS || w->previous == NONE)
        return ready - w->launch_ts > LONGEST_LATENCY_NS ? ready : w->launch_ts;
    return ready - work_at(a, w->previous)->end > LONGEST_LATENCY_NS ? ready : w->launch_ts;
}

/*
 * A kernel that starts while the one before still runs is a dependent launch: it prepares, and
 * can finish only after the other. Only that last part is its own. But the branches of one graph
 * may also share a stream's number and run side by side, each for all its length.
 */
static void link_overlap(struct graph *g, struct graph_source *s, int64_t work,
                         const struct work *w)
{
    const struct work before = *work_at(&s->activity, w->previous);
    const int64_t start = start_point(s, work), end = end_point(s, work),
                  own_ns = w->end - before.end;
    const bool is_same_launch = w->launched.corr == before.launched.corr;
    const uint8_t dependent = own_ns <= 0 || w->class == CLASS_COMM ? 0
                              : !is_same_launch                     ? IN_ALL
                              : before.end - w->ts <= CLOSE_NS      ? IN_BEST | IN_MOST
                                                                    : IN_MOST;
    graph_add_length(g, start_point(s, w->previous), start, EDGE_PROGRESS, NONE, IN_ALL);
    graph_add_length(g, start, end, EDGE_RUN, own_ns, dependent);
    graph_add_length(g, end_point(s, w->previous), end, EDGE_RUN, NONE, dependent);
    if (w->class != CLASS_COMM)
        graph_add_length(g, start, end, EDGE_RUN, NONE, IN_ALL & ~dependent);
}

/* The work of the source that ended last before this one began. */
static int64_t work_before(struct activity *a, int64_t rank, int64_t ts)
{
    int64_t best = NONE, best_end = NONE;
    for (int64_t other = rank - 1; other >= max64(rank - NEIGHBOURS, 0); other--) {
        const int64_t work = work_by_start(a, other), end = work_at(a, work)->end;
        if (end <= ts && end > best_end) {
            best = work;
            best_end = end;
        }
    }
    return best;
}

static bool is_waiting(struct graph *g, struct graph_source *s, const struct host_thread *group,
                       int64_t ts)
{
    const int64_t at = graph_thread_point(g, s, group, ts);

    return at != NONE && point_at(g, at)->ts < ts && at + 1 < s->chains[map_index(group)].end &&
           point_at(g, at + 1)->released & IN_BEST;
}

/*
 * Without a launch, the trace does not tell whether work could have started earlier. It could if
 * it follows its neighbour closely, if the device is kept fed, or if the host was waiting then.
 * Else it is taken to have been launched as late as it can have been. The other readings take each
 * case the other way.
 */
static void link_unlaunched(struct graph *g, struct graph_source *s, int64_t rank, bool is_kept_fed)
{
    struct activity *a = &s->activity;
    const int64_t work = work_by_start(a, rank), start = start_point(s, work);
    const struct work w = *work_at(a, work);
    const bool is_queued = w.previous != NONE && w.ts - work_at(a, w.previous)->end <= CLOSE_NS;
    const int64_t before = is_queued ? w.previous : work_before(a, rank, w.ts);
    const int64_t latest = hand_over_ts(a, &w);
    const bool follows =
        before != NONE && (is_kept_fed || is_waiting(g, s, launching_group(a, &w), latest) ||
                           w.ts - work_at(a, before)->end <= CLOSE_NS);
    const uint8_t held = before == NONE                           ? IN_ALL
                         : is_queued && a->has_estimated_launches ? 0
                         : follows                                ? IN_FEWEST
                                                                  : IN_FEWEST | IN_BEST;
    const int64_t launch =
        latest < s->host_start ? NONE : graph_thread_point(g, s, launching_group(a, &w), latest);
    if (before != w.previous && before != NONE)
        graph_add_latency(g, end_point(s, before), start, EDGE_AFTER_GAP, IN_ALL & ~held);
    if (launch != NONE)
        graph_add_latency(g, launch, start, EDGE_UNSEEN_LAUNCH, held);
    else
        point_edit(g, start)->pinned = held;
    g->has_other_readings |= held && held != IN_ALL;
}

/* A launch needs room in the queue, also where it had it in this run. */
static void link_queue(struct graph *g, struct graph_source *s, struct device_stream *stream)
{
    struct activity *a = &s->activity;
    for (int64_t entry = stream->queue_depth; stream->queue_depth && entry < stream->queue.end;
         entry++) {
        const struct work w = *work_at(a, queue_at(stream, entry)->work);
        const int64_t oldest = end_point(s, queue_tail(stream, entry + 1 - stream->queue_depth));
        const int64_t launch = w.launch_ts == NONE
                                   ? NONE
                                   : graph_thread_point(g, s, launching_group(a, &w), w.launch_ts);
        if (launch != NONE && point_at(g, oldest)->ts <= point_at(g, launch)->ts)
            graph_add_latency(g, oldest, launch, EDGE_ROOM, IN_ALL);
    }
}

static void link_stream_waits(struct graph *g, struct graph_source *s)
{
    struct activity *a = &s->activity;
    for (int64_t i = 0; i < a->waits.end; i++) {
        const struct wait wait = *ARRAY_GET(struct wait, &a->waits, i);
        if (wait.sort != WAIT_OF_WORK)
            continue;
        const int64_t lag = work_at(a, wait.waiting_work)->ts - work_at(a, wait.work)->end;
        graph_add_latency(g, end_point(s, wait.work), start_point(s, wait.waiting_work),
                          EDGE_STREAM_WAIT, readings_with(wait.evidence));
        if (lag <= CLOSE_NS)
            median_add(&s->samples[EDGE_STREAM_WAIT], lag);
    }
}

void work_edges_add(struct graph *g, struct graph_source *s)
{
    struct activity *a = &s->activity;
    const bool is_fed = a->unlinked && !a->main_thread && activity_is_kept_fed(a);
    for (int64_t rank = 0; rank < a->by_start.end; rank++) {
        const int64_t work = work_by_start(a, rank), start = start_point(s, work);
        const struct work w = *work_at(a, work);
        const bool overlaps = w.previous != NONE && work_at(a, w.previous)->end > w.ts;
        if (overlaps)
            link_overlap(g, s, work, &w);
        else if (w.class != CLASS_COMM)
            graph_add_length(g, start, end_point(s, work), EDGE_RUN, NONE, IN_ALL);
        if (w.previous != NONE && !overlaps)
            graph_add_latency(g, end_point(s, w.previous), start, EDGE_ORDER, IN_ALL);
        if (w.launch_ts == NONE)
            link_unlaunched(g, s, rank, is_fed);
        else
            graph_add_latency(g,
                              graph_thread_point(g, s, launching_group(a, &w), hand_over_ts(a, &w)),
                              start, EDGE_LAUNCH, IN_ALL);
    }
    link_stream_waits(g, s);
    map_each (struct device_stream, stream, &a->streams)
        link_queue(g, s, stream);
}
