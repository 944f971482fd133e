/* Adds points and edges to the graph, and finds a thread's points again. */
#include "analysis/graph/build.h"

#include "base/search.h"

int64_t graph_add_point(struct graph *g, const struct graph_source *s, int64_t ts,
                        enum point_kind kind, int32_t thread)
{
    const struct point point = {
        ts, ts, NONE, 1, (int32_t)map_index(s), thread, .kind = (uint8_t)kind};
    return ARRAY_PUSH(&g->points, point);
}

void graph_add_length(struct graph *g, int64_t from, int64_t to, enum edge_kind kind,
                      int64_t length, uint8_t readings)
{
    const int64_t from_ts = point_at(g, from)->ts;
    struct point *point = point_edit(g, to);
    const int64_t distance = point->ts - from_ts;
    const struct edge edge = {from,
                              point->edges,
                              or_else(length, distance),
                              distance - or_else(length, distance),
                              (uint8_t)kind,
                              .readings = readings};
    if (!readings)
        return;
    point->edges = ARRAY_PUSH(&g->edges, edge);
    g->has_other_readings |= readings != IN_ALL;
}

/* Its typical length is known only once all of its kind have been seen. */
void graph_add_latency(struct graph *g, int64_t from, int64_t to, enum edge_kind kind,
                       uint8_t readings)
{
    graph_add_length(g, from, to, kind, 0, readings);
}

uint8_t readings_with(enum wait_evidence evidence)
{
    return evidence == WAIT_RECORDED  ? IN_ALL
           : evidence == WAIT_GUESSED ? IN_BEST | IN_MOST
                                      : IN_MOST;
}

int64_t graph_thread_point(struct graph *g, struct graph_source *s, const struct host_thread *group,
                           int64_t ts)
{
    enum { NEAR = 4 };
    struct chain *chain = group ? &s->chains[map_index(group)] : NULL;
    if (!chain || chain->first == chain->end)
        return NONE;
    /* The times that are asked for mostly rise in small steps. */
    int64_t after = chain->last_found + 1;
    if (point_at(g, chain->last_found)->ts > ts)
        SEARCH_FIRST(after, chain->first, chain->last_found, point_at(g, after)->ts > ts);
    else if (after + NEAR < chain->end && point_at(g, after + NEAR)->ts <= ts)
        SEARCH_FIRST(after, after + NEAR, chain->end, point_at(g, after)->ts > ts);
    else
        while (after < chain->end && point_at(g, after)->ts <= ts)
            after++;
    return chain->last_found = max64(after - 1, chain->first);
}

struct host_thread *graph_group(struct graph_source *s, int64_t pid, int64_t tid)
{
    struct host_thread *t =
        tid == NONE ? s->activity.main_thread : activity_find_thread(&s->activity, pid, tid);
    return t && thread_group(t)->launches ? thread_group(t) : NULL;
}
