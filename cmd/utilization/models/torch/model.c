/*
 * Gives each kernel to its operation. A kernel queues until that has ended on the host: only then
 * are all its launches known.
 */
#include "../../model.h"
#include "launches.h"

/* An operation waits for a kernel until this many have started since the first of a later one. */
enum { HORIZON = 1 << 14 };

struct torch {
    struct roofline *roofline;
    struct launches launches;
    struct array kernels;
    int64_t queued, now; /* the first kernel that has not been given to its operation */
    struct map traits;
};

static void close_operation(struct torch *t, struct source *s, int64_t index)
{
    const struct operation o = *operation_at(s, index);
    operation_at(s, index)->is_closed = true;
    if (o.is_closed)
        return;
    if (o.missing)
        s->given_up_until = max64(s->given_up_until, o.end);
    if (o.missing && o.last_kernel != NONE)
        warning_counted("an operator at %" PRId64 " ns lacks some of its kernels, so the rest get "
                        "no FLOPs or bytes; was the trace cut, or were they filtered out?",
                        o.ts);
    operation_close(t->roofline, &t->kernels, &o);
}

static void forget_old(struct torch *t, struct source *s, int64_t launch_ts)
{
    struct array *all = &s->operations, *launches = &s->launches.entries;
    for (; s->overtaken < all->end && operation_at(s, s->overtaken)->ts <= launch_ts;
         s->overtaken++)
        operation_at(s, s->overtaken)->kernels_before = s->kernels;
    for (; all->first < s->overtaken; ARRAY_SHIFT(struct operation, all)) {
        const struct operation *o = operation_at(s, all->first);
        if (!o->is_closed && s->kernels - o->kernels_before <= HORIZON)
            break;
        close_operation(t, s, all->first);
    }
    while (launches->first < launches->end &&
           ARRAY_GET(struct launch, launches, launches->first)->operation < all->first)
        ARRAY_SHIFT(struct launch, launches);
}

/* NONE unless it is still open. */
static int64_t operation_of(struct source *s, const struct launched *k)
{
    const int64_t found = id_queue_find(&s->launches, k->corr);
    if (found == NONE)
        return NONE;
    const struct launch *launch = ARRAY_GET(struct launch, &s->launches.entries, found);
    return launch->ts == k->launch_ts && launch->operation >= s->operations.first &&
                   !operation_at(s, launch->operation)->is_closed
               ? launch->operation
               : NONE;
}

/* False if it must wait. */
static bool place(struct torch *t, int64_t at)
{
    const struct launched k = *ARRAY_GET(struct launched, &t->kernels, at);
    if (k.launch_ts >= t->now)
        return false;
    struct source *s = launches_source(&t->launches, k.src);
    const int64_t index = operation_of(s, &k);
    if (index == NONE) {
        if (k.launch_ts <= s->given_up_until)
            warning_counted(
                "a kernel started after over %d that were launched later, so it gets no "
                "FLOPs or bytes from its operator",
                HORIZON);
        kernel_release(t->roofline, &t->kernels, at);
    } else {
        struct operation *o = operation_at(s, index);
        if (o->end >= t->now)
            return false;
        ARRAY_EDIT(struct launched, &t->kernels, at)->earlier = o->last_kernel;
        o->last_kernel = at;
        if (!--o->missing)
            close_operation(t, s, index);
    }
    s->kernels++;
    forget_old(t, s, k.launch_ts);
    return true;
}

static void place_queued(struct torch *t)
{
    struct array *all = &t->kernels;
    while (t->queued < all->end && place(t, t->queued))
        t->queued++;
    while (all->first < t->queued && ARRAY_GET(struct launched, all, all->first)->is_done)
        ARRAY_SHIFT(struct launched, all);
}

static void see_kernel(struct torch *t, const struct event *e, int64_t slot)
{
    const int64_t launch_ts = event_time(e, F_LAUNCH_TS);
    const bool lost_its_call =
        launch_ts < t->now && t->launches.has_shapes && !t->launches.has_calls;
    if (event_has(e, F_SHAPE) &&
        (lost_its_call || str_has(event_string(e, F_LAUNCH).bytes, "Graph"))) {
        roofline_offer(t->roofline, slot, replayed_estimate(e, traits_of(&t->traits, e)));
        return;
    }
    if (launch_ts == NONE || (launch_ts < t->now && !t->launches.has_shapes))
        return;
    const struct escaped op = event_string(e, F_OP);
    const struct launched k = {slot,
                               e->dur,
                               e->src,
                               e->corr,
                               launch_ts,
                               NONE,
                               e->class == CLASS_COMM ? 0 : str_hash(op.bytes, 0),
                               .traits = traits_of(&t->traits, e)};
    roofline_wait(t->roofline, slot);
    ARRAY_PUSH(&t->kernels, k);
    place_queued(t);
}

static void see(void *state, const struct event *e, int64_t slot)
{
    struct torch *t = state;
    if (e->ts > t->now) {
        nesting_advance(t->launches.nesting, t->now = e->ts);
        if (t->queued < t->kernels.end)
            place_queued(t);
    }
    if (e->kind == KIND_KERNEL)
        see_kernel(t, e, slot);
    else
        launches_see(&t->launches, e);
}

static void *start(struct roofline *r)
{
    struct torch *t = xzalloc(sizeof *t);
    t->roofline = r;
    launches_start(&t->launches);
    t->now = NONE;
    return t;
}

static void finish(void *state)
{
    struct torch *t = state;
    nesting_finish(t->launches.nesting);
    t->now = INT64_MAX;
    place_queued(t);
    map_each (struct source, s, &t->launches.sources) {
        for (int64_t i = s->operations.first; i < s->operations.end; i++)
            close_operation(t, s, i);
        array_free(&s->operations);
        id_queue_free(&s->launches);
    }
    map_free(&t->launches.sources);
    map_free(&t->launches.rules);
    map_free(&t->traits);
    array_free(&t->kernels);
    free(t);
}

const struct model torch_model = {.start = start,
                                  .see = see,
                                  .finish = finish,
                                  .host_kinds = KIND_BIT(KIND_OP) | KIND_BIT(KIND_API)};
