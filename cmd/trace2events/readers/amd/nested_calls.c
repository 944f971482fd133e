#include "nested_calls.h"

#include "analysis/nesting.h"
#include "readers/common/gpu_names.h"

void nested_add_call(struct nested_calls *n, const struct event *call, bool is_inner)
{
    if (call->corr == NONE || !is_span(call->ts, call->dur) ||
        (!is_inner && !gpu_starts_work(call->name)))
        return;
    if (!n->calls)
        n->calls = sorter_new();
    n->has_inner_calls |= is_inner;
    (is_inner ? nesting_add_query : nesting_add_scope)(
        n->calls, (struct interval){.ts = call->ts, .dur = call->dur, .tid = call->tid},
        BYTES(call->corr), NO_STR);
}

void nested_add_work(struct nested_calls *n, struct source *source, struct event work,
                     struct str extra)
{
    held_add(&n->work, &(struct held_event){KEY(0, 0, 0), source, work, extra});
}

struct call_ids {
    int64_t inner, outer;
};

static struct call_ids ids_of(const struct item *item)
{
    return KEY_AS(struct call_ids, item->key);
}

static void note_outer_call(void *outer_ids, struct nested *inner, struct nested *const *enclosing,
                            size_t count)
{
    if (count)
        sorter_add(
            outer_ids,
            KEY(*(const int64_t *)inner->data, *(const int64_t *)enclosing[count - 1]->data, 0),
            NO_STR, NO_STR);
}

static void sort_by_corr(struct held_events *work)
{
    struct held_events sorted = {0};
    for (struct held_event held; held_next(work, &held); held_add(&sorted, &held))
        held.key = KEY(held.event.corr, 0, 0);
    *work = sorted;
}

void nested_finish(struct nested_calls *n)
{
    struct sorter *outer_ids = sorter_new();
    if (n->has_inner_calls) {
        nesting_sweep(n->calls,
                      (struct nesting_visitor){.query = note_outer_call, .context = outer_ids});
        sort_by_corr(&n->work);
    }
    sorter_free(n->calls);
    for (struct held_event held; held_next(&n->work, &held);) {
        const struct item *outer;
        while ((outer = sorter_peek(outer_ids)) && ids_of(outer).inner < held.event.corr)
            sorter_next(outer_ids);
        if (outer && ids_of(outer).inner == held.event.corr)
            held.event.corr = ids_of(outer).outer;
        source_emit(held.source, held.event, held.extra);
    }
    sorter_free(outer_ids);
}
