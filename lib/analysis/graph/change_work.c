/* The changes that pick work by a key: --work, --roof and --fuse. */
#include "analysis/graph/change.h"

#include "base/search.h"

/* A launch costs the host up to this many of its usual intervals. The rest is other work. */
enum { INTERVALS_OF_A_LAUNCH = 2 };

/* Operators that run side by side in one group of threads change its time once. */
static void select_host_work(struct graph_source *s, struct change *c)
{
    const size_t threads = s->activity.threads.values.n;
    int64_t *changed_until = xzalloc(threads * sizeof *changed_until);

    for (size_t i = 0; i < threads; i++)
        changed_until[i] = NONE;
    for (int64_t i = 0; i < s->scopes.end; i++) {
        const struct graph_scope scope = *scope_at(s, i);
        const struct host_thread *group =
            scope.description != NO_DESCRIPTION && change_matches(c, scope.description)
                ? graph_group(s, scope.pid, scope.tid)
                : NULL;
        if (!group)
            continue;
        int64_t *until = &changed_until[map_index(group)];
        edit_host(c, s, EDIT_SCALE_HOST, group, max64(scope.ts, *until), scope.end, c->factor);
        *until = max64(*until, scope.end);
    }
    free(changed_until);
}

void select_work(struct graph *g, struct graph_source *s, struct change *c)
{
    (void)g;
    for (int64_t work = 0; work < s->details.end; work++)
        if (change_matches(c, detail_at(s, work)->description))
            edit_work(c, s, EDIT_SCALE_WORK, work, c->factor);
    if (s->is_host_only)
        select_host_work(s, c);
}

void select_roof(struct graph *g, struct graph_source *s, struct change *c)
{
    (void)g;
    for (int64_t work = 0; work < s->details.end; work++) {
        const struct work_detail detail = *detail_at(s, work);
        if (detail.roof_share < 1 && change_matches(c, detail.description))
            edit_work(c, s, EDIT_LIMIT_WORK, work, (double)detail.roof_share);
    }
}

struct fusion {
    struct graph_source *source;
    struct change *change;
    struct array wait_ends; /* of the host's waits for a device, in order */
    int64_t launch_cost;
};

struct wait_order {
    int64_t end;
};

static struct array sorted_wait_ends(struct activity *a)
{
    struct sorter *sorter = sorter_new();
    struct array ends = {0};
    for (int64_t i = 0; i < a->waits.end; i++) {
        const struct wait *wait = ARRAY_GET(struct wait, &a->waits, i);
        if ((wait->sort == WAIT_IN_FENCE || wait->sort == WAIT_IN_COPY) &&
            wait->evidence != WAIT_POSSIBLE)
            sorter_add(sorter, KEY(wait->to, 0, 0), NO_STR, NO_STR);
    }
    for (const struct item *item; (item = sorter_next(sorter));) {
        const int64_t end = KEY_AS(struct wait_order, item->key).end;
        ARRAY_PUSH(&ends, end);
    }
    sorter_free(sorter);
    return ends;
}

static int64_t usual_interval(struct activity *a)
{
    struct median_sampler intervals = {0};
    for (int64_t rank = 0; rank < a->by_start.end; rank++) {
        const struct work w = *work_at(a, work_by_start(a, rank));
        const int64_t before = w.previous == NONE ? NONE : work_at(a, w.previous)->launch_ts;
        if (before != NONE && w.launch_ts > before)
            median_add(&intervals, w.launch_ts - before);
    }
    return median_take(&intervals, LONGEST_LATENCY_NS);
}

static bool is_fusible(const struct fusion *f, int64_t work)
{
    return work_at(&f->source->activity, work)->class != CLASS_COMM &&
           change_matches(f->change, detail_at(f->source, work)->description);
}

/* No kernel reaches across the end of a step, or across a wait in which the host read a result. */
static bool continues(struct fusion *f, int64_t earlier, int64_t later)
{
    struct activity *a = &f->source->activity;
    const struct work first = *work_at(a, earlier), second = *work_at(a, later);
    int64_t wait;
    if (!is_fusible(f, later) ||
        detail_at(f->source, earlier)->step != detail_at(f->source, later)->step ||
        launching_group(a, &first) != launching_group(a, &second))
        return false;
    if (second.launched.ts <= first.end)
        return true;
    SEARCH_FIRST(wait, 0, f->wait_ends.end, *ARRAY_GET(int64_t, &f->wait_ends, wait) >= first.end);
    return wait == f->wait_ends.end ||
           *ARRAY_GET(int64_t, &f->wait_ends, wait) > second.launched.ts;
}

/* The longest stays, and the host is spared the time from each launch to the next. */
static void fuse(struct fusion *f, struct device_stream *stream, int64_t from, int64_t to)
{
    struct activity *a = &f->source->activity;
    int64_t longest = NONE, longest_ns = -1, last_launch = NONE;
    for (int64_t entry = from; entry < to; entry++) {
        const int64_t work = queue_at(stream, entry)->work,
                      ns = work_at(a, work)->end - work_at(a, work)->ts;
        longest = ns > longest_ns ? work : longest;
        longest_ns = max64(longest_ns, ns);
    }
    for (int64_t entry = from; entry < to; entry++) {
        const int64_t work = queue_at(stream, entry)->work;
        const struct work w = *work_at(a, work);
        const struct edit removal = {
            EDIT_REMOVE_WORK, (int32_t)map_index(f->source), NO_THREAD, work, longest, 0};
        if (work != longest)
            ARRAY_PUSH(&f->change->edits, removal);
        if (last_launch != NONE && w.launch_ts > last_launch)
            edit_host(f->change, f->source, EDIT_SCALE_HOST, launching_group(a, &w), last_launch,
                      w.launch_ts,
                      fmax(0, 1 - (double)f->launch_cost / (double)(w.launch_ts - last_launch)));
        last_launch = w.launch_ts;
    }
}

void select_fuse(struct graph *g, struct graph_source *s, struct change *c)
{
    struct fusion f = {s, c, sorted_wait_ends(&s->activity),
                       INTERVALS_OF_A_LAUNCH * usual_interval(&s->activity)};
    (void)g;
    map_each (struct device_stream, stream, &s->activity.streams) {
        for (int64_t from = 0, to; from < stream->queue.end; from = to) {
            to = from + 1;
            if (!is_fusible(&f, queue_at(stream, from)->work))
                continue;
            while (to < stream->queue.end &&
                   continues(&f, queue_at(stream, to - 1)->work, queue_at(stream, to)->work))
                to++;
            if (to - from > 1)
                fuse(&f, stream, from, to);
        }
    }
    array_free(&f.wait_ends);
}
