#include "path.h"

struct walk {
    struct graph *graph;
    struct array path;
    int64_t now;  /* the path is known from here on */
    int64_t work; /* the last point of work that it met */
};

/* Some edges limit a replay, but are no evidence of where the time went. */
static bool is_evidence(struct graph *g, const struct edge *edge)
{
    const struct point from = *point_at(g, edge->from);
    if (edge->closes_cycle || edge->kind == EDGE_UNSEEN_LAUNCH ||
        (from.kind == POINT_OF_COLLECTIVE && edge_at(g, from.edges)->kind == EDGE_OTHER_CLOCK))
        return false;
    return edge->readings & IN_BEST || edge->kind == EDGE_AFTER_GAP;
}

static struct edge binding_edge(struct graph *g, const struct point *point)
{
    struct edge binding = {.from = NONE};
    for (int64_t at = point->edges; at != NONE;) {
        const struct edge edge = *edge_at(g, at);
        if (is_evidence(g, &edge) && (binding.from == NONE || edge_binds_more(&edge, &binding)))
            binding = edge;
        at = edge.next;
    }
    return binding;
}

static enum cause cause_of(struct graph *g, int64_t index, const struct point *point,
                           const struct edge *edge)
{
    struct graph_source *s = source_at(g, point->source);
    const int64_t ns = edge->length + edge->slack;
    switch (edge->kind) {
    case EDGE_RUN:
    case EDGE_PROGRESS:
        return cause_of_class(
            work_at(&s->activity, work_of_point(s, edge->kind == EDGE_RUN ? index : edge->from))
                ->class);
    case EDGE_HOST:
        return point->is_stall ? CAUSE_PROFILER : CAUSE_HOST;
    case EDGE_THREAD:
    case EDGE_COPY_RETURN:
        return CAUSE_HOST;
    case EDGE_WAITING:
    case EDGE_NEEDLESS_WAIT:
        return ns <= LONGEST_LATENCY_NS ? CAUSE_HOST : CAUSE_UNKNOWN;
    default:
        /* Without its launch, work that is late may as well have waited for the host. */
        if (point->kind == POINT_START &&
            work_at(&s->activity, work_of_point(s, index))->launch_ts == NONE)
            return ns <= CLOSE_NS ? CAUSE_LAUNCH : CAUSE_UNKNOWN;
        return ns <= LONGEST_LATENCY_NS ? CAUSE_LAUNCH : CAUSE_UNKNOWN;
    }
}

/* Overlaps and skewed clocks make edges that run backward. Those add nothing. */
static void reach_back(struct walk *w, const struct point *point, int64_t from, enum cause cause,
                       enum edge_kind edge)
{
    struct graph *g = w->graph;
    const bool is_on_thread = point->kind == POINT_ON_THREAD;
    const int32_t source = is_on_thread ? point->source : point_at(g, w->work)->source;
    const struct stretch stretch = {max64(from, g->start),
                                    w->now,
                                    is_on_thread ? NONE
                                                 : work_of_point(source_at(g, source), w->work),
                                    source,
                                    point->thread,
                                    cause,
                                    edge};
    if (stretch.from >= stretch.to)
        return;
    w->now = stretch.from;
    struct stretch *next =
        w->path.end ? ARRAY_EDIT(struct stretch, &w->path, w->path.end - 1) : NULL;
    if (next && next->work == stretch.work && next->source == source &&
        next->thread == stretch.thread && next->cause == cause)
        next->from = stretch.from;
    else
        ARRAY_PUSH(&w->path, stretch);
}

/* Gives the point that this one waited for, or NONE where the trace tells no more. */
static int64_t step_back(struct walk *w, int64_t index)
{
    struct graph *g = w->graph;
    const struct point point = *point_at(g, index);
    const struct edge edge = binding_edge(g, &point);
    if (edge.from != NONE && edge.kind == EDGE_PROGRESS)
        w->work = edge.from;
    else if (point.kind == POINT_START || point.kind == POINT_END)
        w->work = index;
    if (edge.from == NONE)
        reach_back(w, &point, g->start, CAUSE_UNKNOWN, EDGE_NOT_BEFORE);
    else
        reach_back(w, &point, point_at(g, edge.from)->ts, cause_of(g, index, &point, &edge),
                   edge.kind);
    return edge.from;
}

struct array path_find(struct graph *g)
{
    struct walk w = {g, .now = NONE};
    if (g->last_point == NONE)
        return w.path;
    w.now = point_at(g, g->last_point)->ts;
    for (int64_t at = g->last_point; at != NONE && w.now > g->start;)
        at = step_back(&w, at);
    return w.path;
}
