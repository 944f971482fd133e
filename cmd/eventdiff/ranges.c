#include "ranges.h"

#include "analysis/scopes.h"

struct range_order {
    int64_t src, ts, negated_dur;
};

struct range {
    int64_t pid, tid, label;
};

struct ranges ranges_new(void)
{
    return (struct ranges){.all = sorter_new()};
}

void ranges_see(struct ranges *r, const struct event *range, struct labels *labels)
{
    struct buf raw = {0};
    if (event_flag(range, F_MARKS_STEP)) {
        map_intern(&r->marking_threads, IDS(range->src, range->pid, range->tid), NULL);
    } else if (is_host_scope(range)) {
        const struct range kept = {range->pid, range->tid,
                                   label_of(labels, unescape(scope_name(range), &raw), false)};
        sorter_add(r->all, KEY(range->src, range->ts, -range->dur), BYTES(kept), NO_STR);
    }
    buf_free(&raw);
}

static void cut_source(struct ranges *r, void (*visit)(void *, struct range_stretch), void *context)
{
    const int64_t src = KEY_AS(struct range_order, sorter_peek(r->all)->key).src;
    struct innermost open = {.now = NONE};
    VEC(int64_t) labels = {0}; /* by depth, from 1 */
    for (;; sorter_next(r->all)) {
        const struct item *item = sorter_peek(r->all);
        const struct range_order at = KEY_AS(struct range_order, item ? item->key : KEY(0, 0, 0));
        const bool is_past_last = !item || at.src != src;
        for (struct scope_stretch s; innermost_next(&open, is_past_last ? INT64_MAX : at.ts, &s);)
            if (s.depth)
                visit(context, (struct range_stretch){src, s.from, s.to, labels.at[s.depth - 1]});
        if (is_past_last)
            break;
        const struct range *range = item->data;
        if (!map_find(&r->marking_threads, IDS(src, range->pid, range->tid)))
            continue;
        labels.n = innermost_open(&open, at.ts - at.negated_dur) - 1;
        vec_push(&labels, range->label);
    }
    free(open.ends.at);
    free(labels.at);
}

void ranges_cut(struct ranges *r, void (*visit)(void *context, struct range_stretch), void *context)
{
    while (sorter_peek(r->all))
        cut_source(r, visit, context);
}

void ranges_free(struct ranges *r)
{
    sorter_free(r->all);
    map_free(&r->marking_threads);
}
