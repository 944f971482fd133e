/* Lists a change's edits, and carries them out on the points. The edges stay as they were built. */
#include "analysis/graph/change.h"

void edit_work(struct change *c, const struct graph_source *s, enum edit_kind kind, int64_t work,
               double factor)
{
    const struct edit edit = {kind, (int32_t)map_index(s), NO_THREAD, work, NONE, factor};
    ARRAY_PUSH(&c->edits, edit);
}

void edit_host(struct change *c, const struct graph_source *s, enum edit_kind kind,
               const struct host_thread *group, int64_t from, int64_t to, double factor)
{
    const struct edit edit = {kind, (int32_t)map_index(s), thread_index(group), from, to, factor};
    if (group && (from < to || kind == EDIT_SKIP_WAITS))
        ARRAY_PUSH(&c->edits, edit);
}

void graph_reset(struct graph *g)
{
    for (int64_t index = 0; index < g->points.end; index++) {
        if (point_at(g, index)->factor == 1 && !point_at(g, index)->changes)
            continue;
        point_edit(g, index)->factor = 1;
        point_edit(g, index)->changes = 0;
    }
}

static int64_t apply_to_work(struct graph *g, const struct graph_source *s, const struct edit *edit)
{
    struct point *start = point_edit(g, start_point(s, edit->from));
    if (edit->kind == EDIT_JOIN_GRAPH)
        start->changes |= IS_IN_GRAPH;
    else if (edit->kind == EDIT_REMOVE_WORK)
        start->changes |= IS_REMOVED;
    start->factor = edit->kind == EDIT_LIMIT_WORK ? fmin(start->factor, edit->factor)
                                                  : start->factor * edit->factor;
    point_edit(g, end_point(s, edit->from))->factor = start->factor;
    return 1;
}

/* Neither a recorded wait nor a stall of the profiler is the host's own time. */
static bool scale_stretch(struct point *point, double factor)
{
    if (point->ends_recorded_wait || point->is_stall)
        return false;
    point->factor *= factor;
    return !(point->released & IN_BEST);
}

/* What a wait lasted beyond all recorded work, it would last without the fence too. */
static bool skip_wait(struct graph *g, struct point *point)
{
    bool has_wait = false;
    for (int64_t at = point->edges; at != NONE && !has_wait; at = edge_at(g, at)->next)
        has_wait = edge_at(g, at)->kind == EDGE_WAKE || edge_at(g, at)->kind == EDGE_COPY_RETURN;
    if (has_wait && !point->is_unexplained)
        point->changes |= SKIPS_WAITS;
    return has_wait && !point->is_unexplained;
}

static int64_t apply_to_thread(struct graph *g, struct graph_source *s, const struct edit *edit)
{
    const struct host_thread *group = thread_at(&s->activity, edit->thread);
    const int64_t first = graph_thread_point(g, s, group, edit->from);
    int64_t changed = 0;
    for (int64_t at = first;
         at != NONE && at < s->chains[edit->thread].end && point_at(g, at)->ts <= edit->to; at++) {
        struct point point = *point_at(g, at);
        /* A wait that took no time in this run is at the very start of its call. */
        if (edit->kind == EDIT_SKIP_WAITS &&
            (point.ts > edit->from || (point.ts == edit->from && !point.ends_wait)))
            changed += skip_wait(g, &point);
        else if (edit->kind == EDIT_SCALE_HOST && point.ts > edit->from)
            changed += scale_stretch(&point, edit->factor);
        *point_edit(g, at) = point;
    }
    return changed;
}

int64_t graph_apply(struct graph *g, struct change *c)
{
    int64_t changed = 0;
    for (int64_t i = 0; i < c->edits.end; i++) {
        const struct edit edit = *ARRAY_GET(struct edit, &c->edits, i);
        struct graph_source *s = source_at(g, edit.source);
        changed +=
            edit.thread == NO_THREAD ? apply_to_work(g, s, &edit) : apply_to_thread(g, s, &edit);
    }
    return changed;
}
