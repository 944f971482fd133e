/* Lays each scope over the gaps of the devices that its thread feeds. */
#include "charges.h"

#include "analysis/causes.h"
#include "analysis/nesting.h"

const struct gap_thread *feeding_thread(struct gaps *g, const struct gap_source *s,
                                        const struct gap_scope *scope)
{
    const struct gap_thread *thread = map_find(
        &g->threads, IDS(s->src, scope->tid == ANY_THREAD ? NONE : scope->pid, scope->tid));

    return thread && thread->devices.n ? thread : NULL;
}

/* A fence that goes on while no device has work waits for something that the trace does not have.
 */
static void doubt_fence(struct gap_source *s, const struct gap_thread *thread,
                        const struct gap_scope *fence)
{
    const int64_t unexplained = stretches_within(&s->host_late, fence->ts, fence->end);

    if (unexplained > LONGEST_LATENCY_NS)
        vec_each (struct gap_device *const, device, &thread->devices)
            device_doubt_host((*device)->usage, unexplained);
}

static void charge(struct gaps *g, struct gap_source *s, const struct gap_thread *thread,
                   const struct gap_scope *scope)
{
    int64_t idle_ns = 0, starved_ns = 0;

    vec_each (struct gap_device *const, device, &thread->devices) {
        const int64_t idle = stretches_within(&(*device)->idle, scope->ts, scope->end);
        struct stretches *starved =
            idle ? map_find(&g->starved, STARVED_KEY(*device, scope->pid, scope->chain)) : NULL;
        idle_ns = add_ns(idle_ns, idle);
        if (starved)
            starved_ns = add_ns(starved_ns, stretches_within(starved, scope->ts, scope->end));
    }
    if (!idle_ns)
        return;
    const struct idle_node node = *idle_node_at(&s->tree, scope->node);
    if (node.traits.kind == KIND_FENCE && !node.is_in_fence)
        doubt_fence(s, thread, scope);
    idle_tree_add(&s->tree, scope->node, idle_ns, starved_ns);
}

void charge_scopes(struct gaps *g, struct gap_source *s)
{
    const struct gap_thread *thread = NULL;
    struct gap_scope scope = {0};

    for (int64_t i = 0; i < s->scopes.end; i++) {
        const int64_t pid = scope.pid, tid = scope.tid;
        scope = *ARRAY_GET(struct gap_scope, &s->scopes, i);
        if (!i || scope.pid != pid || scope.tid != tid)
            thread = feeding_thread(g, s, &scope);
        if (thread)
            charge(g, s, thread, &scope);
    }
}
