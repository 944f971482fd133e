/* The last part of building: which edge binds each point, and an order in which to solve them. */
#include "analysis/graph/build.h"

/* For a trace that shows none: a synchronizing call takes about this long when all is done. */
enum { USUAL_WAKE_NS = 5000 };

/* While the points are sorted, their `new_ts` holds one of these. */
#define UNVISITED NONE
#define ON_THE_STACK (NONE + 1)

struct visit {
    int64_t point, edge;
};

static void settle_latencies(struct graph_source *s)
{
    int64_t *latency = s->latency;
    latency[EDGE_LAUNCH] = latency[EDGE_UNSEEN_LAUNCH] = s->activity.launch_latency;
    latency[EDGE_ORDER] = latency[EDGE_AFTER_GAP] = s->activity.order_latency;
    latency[EDGE_STREAM_WAIT] = median_take(&s->samples[EDGE_STREAM_WAIT], latency[EDGE_ORDER]);
    latency[EDGE_WAKE] = median_take(&s->samples[EDGE_WAKE], USUAL_WAKE_NS);
    latency[EDGE_WAITING] =
        min64(median_take(&s->samples[EDGE_WAITING], latency[EDGE_WAKE]), latency[EDGE_WAKE]);
    latency[EDGE_ROOM] = median_take(&s->samples[EDGE_ROOM], 0);
}

static void settle_edges(struct graph *g, int64_t index)
{
    const struct point point = *point_at(g, index);
    const struct graph_source *s = source_at(g, point.source);
    struct edge binding[READINGS];
    int64_t chosen[READINGS] = {NONE, NONE, NONE};
    for (int64_t at = point.edges; at != NONE; at = edge_at(g, at)->next) {
        struct edge *edge = ARRAY_EDIT(struct edge, &g->edges, at);
        /* What is typical of fences says nothing of other waits, such as a free's or a spin's. */
        const bool is_of_wait = edge->kind == EDGE_WAITING || edge->kind == EDGE_WAKE;
        if (edge->kind < LATENCY_KINDS && (!is_of_wait || point.ends_fence)) {
            edge->length = min64(edge->slack, s->latency[edge->kind]);
            edge->slack -= edge->length;
        }
        for (enum reading r = 0; r < READINGS; r++) {
            if (edge->readings & 1 << r &&
                (chosen[r] == NONE || edge_binds_more(edge, &binding[r]))) {
                chosen[r] = at;
                binding[r] = *edge;
            }
        }
    }
    for (enum reading r = 0; r < READINGS; r++)
        if (chosen[r] != NONE)
            ARRAY_EDIT(struct edge, &g->edges, chosen[r])->binds |= (uint8_t)(1 << r);
}

/* The stack is as deep as the longest chain, so it is paged too. */
static void enter(struct graph *g, struct array *stack, int64_t *depth, int64_t index)
{
    struct point *point = point_edit(g, index);
    const struct visit visit = {index, point->edges};
    point->new_ts = ON_THE_STACK;
    if (*depth == stack->end)
        ARRAY_PUSH(stack, visit);
    *ARRAY_EDIT(struct visit, stack, (*depth)++) = visit;
}

static void visit_from(struct graph *g, struct array *stack, int64_t index)
{
    int64_t depth = 0;
    for (enter(g, stack, &depth, index); depth;) {
        struct visit *visit = ARRAY_EDIT(struct visit, stack, depth - 1);
        if (visit->edge == NONE) {
            const int64_t done = visit->point;
            point_edit(g, done)->new_ts = point_at(g, done)->ts;
            ARRAY_PUSH(&g->order, done);
            depth--;
            continue;
        }
        const int64_t at = visit->edge, from = edge_at(g, at)->from,
                      state = point_at(g, from)->new_ts;
        visit->edge = edge_at(g, at)->next;
        if (state == UNVISITED) {
            enter(g, stack, &depth, from);
        } else if (state == ON_THE_STACK) {
            ARRAY_EDIT(struct edge, &g->edges, at)->closes_cycle = true;
            g->cycles++;
        }
    }
}

void graph_settle(struct graph *g)
{
    struct array stack = {0};
    map_each (struct graph_source, s, &g->sources)
        settle_latencies(s);
    for (int64_t index = 0; index < g->points.end; index++) {
        settle_edges(g, index);
        point_edit(g, index)->new_ts = UNVISITED;
    }
    for (int64_t index = 0; index < g->points.end; index++)
        if (point_at(g, index)->new_ts == UNVISITED)
            visit_from(g, &stack, index);
    array_free(&stack);
}
