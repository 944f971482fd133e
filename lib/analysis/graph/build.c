/* Makes the points and edges, with the recorded lengths and no change in them. */
#include "analysis/graph/build.h"

#include "analysis/graph/change.h"

static void add_moments_of_edits(struct graph *g, struct array *edits, struct sorter *moments)
{
    for (int64_t i = 0; i < edits->end; i++) {
        const struct edit edit = *ARRAY_GET(struct edit, edits, i);
        const struct graph_source *s = source_at(g, edit.source);
        if (edit.kind != EDIT_SCALE_HOST)
            continue;
        moment_add(moments, s, thread_at(&s->activity, edit.thread), edit.from);
        moment_add(moments, s, thread_at(&s->activity, edit.thread), edit.to);
    }
}

static void consider_last(struct graph *g, int64_t point)
{
    if (point != NONE &&
        (g->last_point == NONE || point_at(g, point)->ts > point_at(g, g->last_point)->ts))
        g->last_point = point;
}

static void build_source(struct graph *g, struct graph_source *s, struct sorter *moments)
{
    struct activity *a = &s->activity;
    s->first_point = g->points.end;
    for (int64_t work = 0; work < a->work.end; work++) {
        const struct work w = *work_at(a, work);
        graph_add_point(g, s, w.is_suspect ? 0 : w.ts, POINT_START, NO_THREAD);
        const int64_t end = graph_add_point(g, s, w.is_suspect ? 0 : w.end, POINT_END, NO_THREAD);
        if (!w.is_suspect && (s->is_host_only || !detail_at(s, work)->is_on_host))
            consider_last(g, end);
    }
    thread_edges_add(g, s, moments);
    work_edges_add(g, s);
    if (s->last_host_work != NONE) {
        const struct graph_scope last = *scope_at(s, s->last_host_work);
        consider_last(g, graph_thread_point(g, s, graph_group(s, last.pid, last.tid), last.end));
    }
}

void graph_build(struct graph *g, struct array *const *edits, size_t count)
{
    struct sorter *moments = sorter_new();
    struct array members = collective_members(g, moments);
    for (size_t i = 0; i < count; i++)
        add_moments_of_edits(g, edits[i], moments);
    map_each (struct graph_source, s, &g->sources) {
        moments_of_source(s, moments);
        if (s->activity.main_thread && g->start != INT64_MAX)
            moment_add(moments, s, s->activity.main_thread,
                       max64(g->start, or_else(s->first_step, s->host_start)));
    }
    map_each (struct graph_source, s, &g->sources)
        build_source(g, s, moments);
    sorter_free(moments);
    collective_edges_add(g, &members);
    array_free(&members);
    graph_settle(g);
}
