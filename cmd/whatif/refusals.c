#include "refusals.h"

#include "near.h"

static void refuse_missing_key(const struct graph *g, const struct change *c,
                               const struct work_key *key)
{
    if (key && !stream_applied(g->in, key->filter))
        die("--%s '%s' matches nothing: no work has the key %s; put %s before whatif",
            c->how->option, c->argument, key->name, key->filter);
    if (key)
        die("--%s '%s' matches nothing: no work has the key %s%s%s", c->how->option, c->argument,
            key->name, key->capture ? "; the trace needs " : "", key->capture ? key->capture : "");
}

static void offer_fences(struct graph *g, struct near_names *near, struct buf *text)
{
    map_each (struct graph_source, s, &g->sources) {
        for (int64_t i = 0; i < s->scopes.end; i++)
            if (scope_at(s, i)->sort == SCOPE_FENCE || scope_at(s, i)->sort == SCOPE_BLOCKING_COPY)
                near_see(near, graph_scope_names(g, scope_at(s, i)->name, text).own);
    }
}

static _Noreturn void refuse_with_near_names(struct graph *g, const struct change *c)
{
    const bool wants_fence = c->how == &transformations[CHANGE_NO_WAIT];
    struct near_names near = {.wanted = c->regex};
    struct buf text = {0};
    if (c->how->has_key) {
        const size_t key = graph_add_key(g, c->key);
        refuse_missing_key(g, c, grouping_missing(&g->keys.at[key].grouping));
        for (int64_t i = 0; i < dictionary_count(&g->descriptions); i++)
            near_see(&near, graph_value(g, i, key, &text));
    } else if (wants_fence) {
        offer_fences(g, &near, &text);
    } else {
        for (int64_t i = 0; i < dictionary_count(&g->scope_names); i++)
            near_see(&near, graph_scope_names(g, i, &text).summed);
    }
    buf_near_names(buf_clear(&text), &near);
    if (text.n)
        die("--%s '%s' matches nothing; the nearest names are %s", c->how->option, c->argument,
            buf_cstr(&text));
    die("--%s '%s' matches nothing: the stream has no %s", c->how->option, c->argument,
        wants_fence ? "fence" : "work");
}

void refuse_if_unanswerable(struct graph *g, const struct change *c)
{
    struct buf name = {0};
    if (c->lost_scope != NONE) {
        const struct str lost = graph_scope_names(g, c->lost_scope, &name).own;
        die("--%s '%s' matches '%.*s', whose calls hostopfilter has dropped; put whatif before it, "
            "or match the scope that you mean with ^ and $",
            c->how->option, c->argument, SHOW(lost));
    }
    if (!c->matches)
        refuse_with_near_names(g, c);
}
