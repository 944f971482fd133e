/* The changes that pick host scopes by their names: --host and --no-wait. */
#include "analysis/graph/change.h"

#include "analysis/scopes.h"

/* For one group of threads: up to when its time is changed already, and is in some scope. */
struct progress {
    int64_t changed_until, scoped_until;
};

/* A match inside another counts once. */
static void scale(struct graph_source *s, struct change *c, const struct host_thread *group,
                  struct progress *p, int64_t from, int64_t to)
{
    edit_host(c, s, EDIT_SCALE_HOST, group, max64(from, p->changed_until), to, c->factor);
    p->changed_until = max64(p->changed_until, to);
}

/* Time in no scope counts from the start of the run, and not from the start of the program. */
void select_host(struct graph *g, struct graph_source *s, struct change *c)
{
    const int64_t no_scope = dictionary_find(&g->scope_names, str_of(NO_SCOPE));
    const bool scales_unscoped = change_matches(c, no_scope);
    const size_t threads = s->activity.threads.values.n;
    struct progress *progress = xzalloc(threads * sizeof *progress);
    for (size_t i = 0; i < threads; i++)
        progress[i] = (struct progress){NONE, g->start};
    for (int64_t i = 0; i < s->scopes.end; i++) {
        const struct graph_scope scope = *scope_at(s, i);
        const bool matches = scope.sort <= SCOPE_STEP && change_matches(c, scope.name);
        const struct host_thread *group =
            matches || scales_unscoped ? graph_group(s, scope.pid, scope.tid) : NULL;
        c->matches += matches;
        if (!group)
            continue;
        struct progress *p = &progress[map_index(group)];
        if (scales_unscoped && scope.ts > p->scoped_until &&
            (matches || scope.sort <= SCOPE_FENCE)) {
            scale(s, c, group, p, p->scoped_until, scope.ts);
            c->matches++;
        }
        if (scope.sort <= SCOPE_FENCE)
            p->scoped_until = max64(p->scoped_until, scope.end);
        if (matches && scope.sort != SCOPE_FENCE)
            scale(s, c, group, p, scope.ts, scope.end);
    }
    free(progress);
}

/* A wait that has no fence of its own, such as a free or a spin, goes by the name of its call. */
void select_no_wait(struct graph *g, struct graph_source *s, struct change *c)
{
    struct activity *a = &s->activity;
    for (int64_t i = 0; i < s->scopes.end; i++) {
        const struct graph_scope fence = *scope_at(s, i);
        if ((fence.sort != SCOPE_FENCE && fence.sort != SCOPE_BLOCKING_COPY) ||
            !change_matches(c, fence.name))
            continue;
        edit_host(c, s, EDIT_SKIP_WAITS, graph_group(s, fence.pid, fence.tid), fence.ts, fence.end,
                  1);
        c->matches++;
    }
    for (int64_t i = 0; i < a->waits.end; i++) {
        const struct wait wait = *ARRAY_GET(struct wait, &a->waits, i);
        if (wait.call == NO_NAME || wait.sort == WAIT_FOR_THREAD ||
            !pattern_matches(&c->pattern,
                             as_escaped(dictionary_text(&a->names, wait.call, &g->text))))
            continue;
        edit_host(c, s, EDIT_SKIP_WAITS, thread_group(thread_at(a, wait.thread)), wait.from,
                  wait.to, 1);
        c->matches++;
    }
}
