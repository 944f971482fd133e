/*
 * Rates kernels by their PyTorch operators (instances.h). A kernel queues until its owner has ended
 * on the host, since only then are all the owner's launches counted. It is then held until the
 * last of those has had its kernel, however long that takes.
 */
#include "../../model.h"
#include "instances.h"
#include "sharing.h"

struct torch {
    struct roofline *roofline;
    struct instances instances;
    struct array kernels;
    int64_t queued; /* the first kernel that has not been given to its owner */
    int64_t now;
    struct map traits;
};

/* Returns the kernel before it. */
static int64_t release(struct torch *t, int64_t index)
{
    struct kernel *k = ARRAY_EDIT(struct kernel, &t->kernels, index);
    const int64_t earlier = k->earlier;
    k->is_done = true;
    roofline_done(t->roofline, k->slot);
    return earlier;
}

static void release_all(struct torch *t, int64_t last)
{
    while (last != NONE)
        last = release(t, last);
}

/* NULL unless it has one that still lacks a kernel. */
static struct instance *owner_of(struct id_queue *source, const struct kernel *k)
{
    const int64_t index = id_queue_find(source, k->op_id),
                  owner = index == NONE ? NONE : instance_at(source, index)->owner;
    return owner >= source->entries.first && instance_at(source, owner)->missing
               ? instance_at(source, owner)
               : NULL;
}

/* False if it must wait. */
static bool give_to_owner(struct torch *t, int64_t index)
{
    const struct kernel k = *ARRAY_GET(struct kernel, &t->kernels, index);
    if (k.launch_ts >= t->now)
        return false;
    struct id_queue *source = instances_of(&t->instances, k.src);
    struct instance *owner = owner_of(source, &k);
    if (owner && owner->end >= t->now)
        return false;
    if (!owner) {
        release(t, index);
    } else {
        ARRAY_EDIT(struct kernel, &t->kernels, index)->earlier = owner->last_kernel;
        owner->last_kernel = index;
        if (!--owner->missing) {
            const struct cost cost = owner->cost;
            share_cost(t->roofline, &cost, &t->kernels, index);
            release_all(t, index);
        }
    }
    instances_forget(source, t->now);
    return true;
}

static void empty_queue(struct torch *t)
{
    struct array *all = &t->kernels;
    while (t->queued < all->end && give_to_owner(t, t->queued))
        t->queued++;
    while (all->first < t->queued && ARRAY_GET(struct kernel, all, all->first)->is_done)
        ARRAY_SHIFT(struct kernel, all);
}

static void see_kernel(struct torch *t, const struct event *e, int64_t slot)
{
    if (event_has(e, F_OP_FROM)) {
        roofline_offer(t->roofline, slot, replayed_estimate(e, traits_of(&t->traits, e)));
        return;
    }
    const int64_t op_id = event_int(e, F_OP_ID), launch_ts = event_time(e, F_LAUNCH_TS);
    if (op_id == NONE && event_has(e, F_OP) && event_has(e, F_SHAPE) && !event_has(e, F_CATEGORY))
        warning_counted("a kernel has an operator's shapes but no op_id, so it is not rated by "
                        "them; put the stream through flowlink again");
    /* A kernel of the class memory is the runtime's own, for a call to copy or to fill. */
    if (op_id == NONE || launch_ts == NONE || e->class == CLASS_MEMORY)
        return;
    const struct kernel k = {.slot = slot,
                             .dur = e->dur,
                             .src = e->src,
                             .op_id = op_id,
                             .launch_ts = launch_ts,
                             .earlier = NONE,
                             .traits = traits_of(&t->traits, e),
                             .is_comm = e->class == CLASS_COMM};
    roofline_wait(t->roofline, slot);
    ARRAY_PUSH(&t->kernels, k);
    empty_queue(t);
}

static void see(void *state, const struct event *e, int64_t slot)
{
    struct torch *t = state;
    if (e->ts > t->now) {
        t->now = e->ts;
        if (t->queued < t->kernels.end)
            empty_queue(t);
    }
    if (e->kind == KIND_KERNEL)
        see_kernel(t, e, slot);
    else if (e->kind == KIND_OP && e->ts != NONE)
        instances_see(&t->instances, e);
}

static void *start(struct roofline *r)
{
    struct torch *t = xzalloc(sizeof *t);
    t->roofline = r;
    t->now = NONE;
    return t;
}

static void give_up(struct torch *t, struct instance it)
{
    if (!it.missing || it.last_kernel == NONE)
        return;
    warning_counted("an operator at %" PRId64 " ns lacks some of its kernels, so the rest get no "
                    "FLOPs or bytes; was the trace cut, or were they filtered out?",
                    it.ts);
    release_all(t, it.last_kernel);
}

static void finish(void *state)
{
    struct torch *t = state;
    t->now = INT64_MAX;
    empty_queue(t);
    map_each (struct id_queue, source, &t->instances.sources)
        for (int64_t i = source->entries.first; i < source->entries.end; i++)
            give_up(t, *ARRAY_GET(struct instance, &source->entries, i));
    instances_free(&t->instances);
    array_free(&t->kernels);
    map_free(&t->traits);
    free(t);
}

const struct model torch_model = {
    .start = start, .see = see, .finish = finish, .host_kinds = KIND_BIT(KIND_OP)};
