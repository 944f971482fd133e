/* Gives every point its new time, after those of the points that it waits for. */
#include "analysis/graph/graph.h"

static _Noreturn void refuse_length(void)
{
    die("the changed run would last longer than a stream can hold; use a smaller factor");
}

int64_t scaled(int64_t ns, double factor)
{
    if (factor == 1)
        return ns;
    const int64_t product = rounded((double)ns * factor);
    if (!is_time(product))
        refuse_length();
    return product;
}

/* How long after `from` the edge lets a point come that a change has marked; NONE if it is gone. */
static int64_t changed_distance(const struct point *to, const struct edge *edge, int64_t length,
                                int64_t slack)
{
    if (to->changes & IS_REMOVED)
        return edge->kind == EDGE_PROGRESS ? length : 0;
    if (to->changes & IS_IN_GRAPH)
        return edge->kind == EDGE_UNSEEN_LAUNCH || edge->kind == EDGE_AFTER_GAP
                   ? NONE
                   : length + min64(slack, 0);
    if (edge->kind == EDGE_WAKE || edge->kind == EDGE_COPY_RETURN)
        return NONE;
    return edge->kind == EDGE_WAITING ? length : length + slack;
}

/* An edge that closes a cycle counts from where its point was, which never makes a gain. */
INLINE int64_t arrival(struct graph *g, const struct point *to, const struct edge *edge,
                       uint8_t reading)
{
    const struct point *from = point_at(g, edge->from);
    const int64_t slack = edge->binds & reading || edge->slack < 0 ? edge->slack : 0;
    int64_t length = edge->length;
    if (edge->kind == EDGE_RUN || edge->kind == EDGE_HOST)
        length = scaled(length, to->factor);
    else if (edge->kind == EDGE_PROGRESS || (edge->kind == EDGE_COPY_RETURN && length < 0))
        length = scaled(length, from->factor);
    const int64_t distance =
        to->changes ? changed_distance(to, edge, length, slack) : length + slack;
    return distance == NONE ? NONE : (edge->closes_cycle ? from->ts : from->new_ts) + distance;
}

void graph_solve(struct graph *g, enum reading reading)
{
    const uint8_t bit = (uint8_t)(1 << reading);
    g->has_moved = false;
    for (int64_t i = 0; i < g->order.end; i++) {
        const int64_t index = *ARRAY_GET(int64_t, &g->order, i);
        const struct point point = *point_at(g, index);
        int64_t ts = point.pinned & bit && !point.changes ? point.ts : NONE;
        for (int64_t at = point.edges; at != NONE;) {
            const struct edge *edge = edge_at(g, at);
            at = edge->next;
            if (edge->readings & bit)
                ts = max64(ts, arrival(g, &point, edge, bit));
        }
        ts = or_else(ts, point.ts);
        if (ts != point.ts && !is_time(ts))
            refuse_length();
        if (ts != point.new_ts)
            point_edit(g, index)->new_ts = ts;
        g->has_moved |= ts != point.ts;
    }
}
