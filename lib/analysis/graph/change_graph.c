/*
 * --graph: the launches in a scope go as one. The scope then costs the host as much as its first
 * launch did, and its work follows without gaps. The waits and data loaders in it stay, since no
 * graph can hold them. Where the launches are only estimates, this is Tenstorrent's trace replay.
 */
#include "analysis/graph/change.h"

#include "base/search.h"

struct launch_order {
    int64_t group, ts, work;
};

struct capture {
    struct graph_source *source;
    struct change *change;
    struct array launches;   /* of struct launch_order, sorted */
    struct array loaders;    /* indexes of scopes */
    int64_t *captured_until; /* by group, after one for none */
};

static struct launch_order launch_at(struct capture *c, int64_t index)
{
    return *ARRAY_GET(struct launch_order, &c->launches, index);
}

static int64_t launch_time(struct graph_source *s, int64_t work)
{
    return or_else(detail_at(s, work)->launch_ts, work_at(&s->activity, work)->launched.ts);
}

static void sort_launches(struct capture *c)
{
    struct activity *a = &c->source->activity;
    struct sorter *sorter = sorter_new();
    for (int64_t rank = 0; rank < a->by_start.end; rank++) {
        const int64_t work = work_by_start(a, rank);
        if (!detail_at(c->source, work)->is_on_host)
            sorter_add(sorter,
                       KEY(thread_index(launching_group(a, work_at(a, work))),
                           launch_time(c->source, work), work),
                       NO_STR, NO_STR);
    }
    for (const struct item *item; (item = sorter_next(sorter));) {
        const struct launch_order launch = KEY_AS(struct launch_order, item->key);
        ARRAY_PUSH(&c->launches, launch);
    }
    sorter_free(sorter);
}

static int64_t launches_before(struct capture *c, int64_t group, int64_t ts)
{
    int64_t at;
    SEARCH_FIRST(at, 0, c->launches.end,
                 launch_at(c, at).group != group ? launch_at(c, at).group > group
                                                 : launch_at(c, at).ts >= ts);
    return at;
}

static struct graph_scope loader_at(struct capture *c, int64_t index)
{
    return *scope_at(c->source, *ARRAY_GET(int64_t, &c->loaders, index));
}

static void spare_host(struct capture *c, const struct host_thread *group, int64_t from, int64_t to,
                       double factor)
{
    int64_t at;
    SEARCH_FIRST(at, 0, c->loaders.end, loader_at(c, at).ts >= from);
    for (; at < c->loaders.end && loader_at(c, at).ts < to; at++) {
        const struct graph_scope loader = loader_at(c, at);
        if (graph_group(c->source, loader.pid, loader.tid) != group)
            continue;
        edit_host(c->change, c->source, EDIT_SCALE_HOST, group, from, loader.ts, factor);
        from = max64(from, loader.end);
    }
    edit_host(c->change, c->source, EDIT_SCALE_HOST, group, from, to, factor);
}

/* A match inside another counts once. */
static void capture_scope(struct capture *c, const struct host_thread *group, int64_t from,
                          int64_t to)
{
    struct activity *a = &c->source->activity;
    int64_t *until = &c->captured_until[1 + thread_index(group)];
    c->change->matches++;
    from = max64(from, *until);
    const int64_t first = launches_before(c, thread_index(group), from),
                  end = launches_before(c, thread_index(group), to);
    if (end - first < 2 || launch_at(c, first).ts == launch_at(c, end - 1).ts)
        return;
    *until = to;
    for (int64_t at = first; at < end; at++) {
        const int64_t work = launch_at(c, at).work, previous = work_at(a, work)->previous;
        if (previous != NONE && launch_time(c->source, previous) >= from)
            edit_work(c->change, c->source, EDIT_JOIN_GRAPH, work, 1);
    }
    const struct work w = *work_at(a, launch_at(c, first).work);
    const int64_t one_launch = w.launch_ts == NONE ? 0 : min64(w.return_ts - w.launch_ts, CLOSE_NS);
    spare_host(c, group, from, to, fmin(1, (double)one_launch / (double)(to - from)));
}

/* Where the host is this far ahead of its device, launching is not what holds the run up. */
static bool is_queued_long(struct capture *c, int64_t index)
{
    const struct launch_order launch = launch_at(c, index);

    return work_at(&c->source->activity, launch.work)->ts - launch.ts >= LONG_GAP_NS;
}

/* In a long pause the host did something else than launch, and no graph would hold that. */
static void capture_runs_of_launches(struct capture *c)
{
    /* Without real launches, nothing ties a pause to the host, and all goes as one. */
    const bool has_launches = c->source->activity.main_thread != NULL;

    for (int64_t from = 0, to; from < c->launches.end; from = to) {
        const struct launch_order first = launch_at(c, from);
        const struct work_detail step = *detail_at(c->source, first.work);
        for (to = from + 1; to < c->launches.end && launch_at(c, to).group == first.group; to++) {
            const struct work_detail *next = detail_at(c->source, launch_at(c, to).work);
            if (has_launches && (next->step != step.step || next->is_in_step != step.is_in_step ||
                                 launch_at(c, to).ts - launch_at(c, to - 1).ts >= LONG_GAP_NS ||
                                 is_queued_long(c, to)))
                break;
        }

        capture_scope(
            c,
            first.group == NO_THREAD ? NULL : thread_at(&c->source->activity, (int32_t)first.group),
            first.ts, launch_at(c, to - 1).ts + 1);
    }
}

/* A mark, such as a signpost, begins a scope that lasts until the next. */
static void capture_scopes(struct capture *c)
{
    struct graph_source *s = c->source;
    int64_t marked_from = NONE;
    for (int64_t i = 0; i < s->scopes.end; i++) {
        const struct graph_scope scope = *scope_at(s, i);
        const bool matches = change_matches(c->change, scope.name);
        if (scope.sort == SCOPE_MARK) {
            if (marked_from != NONE)
                capture_scope(c, s->activity.main_thread, marked_from, scope.ts);
            marked_from = matches ? scope.ts : NONE;
        } else if (matches && (scope.sort == SCOPE_PLAIN || scope.sort == SCOPE_STEP)) {
            capture_scope(c, graph_group(s, scope.pid, scope.tid), scope.ts, scope.end);
        }
    }
    if (marked_from != NONE && c->launches.end)
        capture_scope(
            c, s->activity.main_thread, marked_from,
            launch_at(c, launches_before(c, thread_index(s->activity.main_thread), INT64_MAX) - 1)
                    .ts +
                1);
}

void select_graph(struct graph *g, struct graph_source *s, struct change *change)
{
    const size_t groups = 1 + s->activity.threads.values.n;
    struct capture c = {s, change, .captured_until = xzalloc(groups * sizeof(int64_t))};
    (void)g;
    for (size_t i = 0; i < groups; i++)
        c.captured_until[i] = NONE;
    for (int64_t i = 0; i < s->scopes.end; i++)
        if (scope_at(s, i)->loads_data)
            ARRAY_PUSH(&c.loaders, i);
    sort_launches(&c);
    /* This name is meant only where it is spelt out, so that "launch" picks ranges alone. */
    if (str_has(change->regex, "launches\\)") &&
        pattern_matches_raw(&change->pattern, str_of(RUNS_OF_LAUNCHES)))
        capture_runs_of_launches(&c);
    else
        capture_scopes(&c);
    array_free(&c.launches);
    array_free(&c.loaders);
    free(c.captured_until);
}
