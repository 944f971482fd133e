#include "culprit.h"

#include "spill/tally.h"

/* A scope with less of the whole is no explanation of it. */
enum { LEAST_PCT = 30 };

struct share {
    int64_t ns, children_ns;
    int64_t loading_ns, claimed_long_ns, claimed_short_ns; /* of it and all inside it */
    int64_t largest_child, largest_ns;
    bool is_shut_out; /* it lies in a scope that has no blame left */
};

static struct share *share_at(struct array *shares, int64_t scope)
{
    return ARRAY_EDIT(struct share, shares, scope);
}

static void claim(struct share *own, const struct idle_scope *scope)
{
    const bool has_own_rule = scope->allocates || scope->is_fence || scope->is_of_capture;

    if (scope->loads_data || scope->is_in_loader)
        own->loading_ns = own->claimed_long_ns = scope->starved_ns;
    if (has_own_rule) {
        own->claimed_long_ns = scope->starved_ns;
        own->claimed_short_ns = scope->idle_ns - scope->starved_ns;
    }
}

static int64_t blamed_ns(const struct share *own, const struct idle_scope *scope, enum blame blame)
{
    return blame == BLAME_LOADING ? own->loading_ns
           : blame == BLAME_LONG_GAPS
               ? max64(0, scope->starved_ns - own->claimed_long_ns)
               : max64(0, scope->idle_ns - scope->starved_ns - own->claimed_short_ns);
}

/* Children follow their parents, so a walk backwards finishes each before its parent. */
static struct array shares_of(struct idle_scopes *scopes, enum blame blame, struct blamed earlier)
{
    const struct share nothing = {.largest_child = NONE};
    struct array shares;

    array_fill(&shares, scopes->all.end, BYTES(nothing));
    for (int64_t i = scopes->all.end; i--;) {
        const struct idle_scope scope = idle_scope_at(scopes, i);
        struct share *own = share_at(&shares, i);
        claim(own, &scope);
        for (size_t n = 0; n < earlier.count; n++)
            own->claimed_long_ns =
                scope.name == earlier.names[n] ? scope.starved_ns : own->claimed_long_ns;
        own->ns = blamed_ns(own, &scope, blame);
        if (scope.parent == NONE)
            continue;
        struct share *above = share_at(&shares, scope.parent);
        above->loading_ns = add_ns(above->loading_ns, own->loading_ns);
        above->claimed_long_ns = add_ns(above->claimed_long_ns, own->claimed_long_ns);
        above->claimed_short_ns = add_ns(above->claimed_short_ns, own->claimed_short_ns);
        above->children_ns = add_ns(above->children_ns, own->ns);
        if (own->ns >= above->largest_ns) {
            above->largest_child = i;
            above->largest_ns = own->ns;
        }
    }
    return shares;
}

static void descend(struct culprit *c, struct idle_scopes *scopes, struct array *shares)
{
    struct share at = *share_at(shares, ROOT_SCOPE);

    while (at.largest_child != NONE && percent(at.largest_ns, c->total_ns) >= LEAST_PCT &&
           (c->scope == NONE || at.largest_ns >= at.ns / 2)) {
        const struct idle_scope scope = idle_scope_at(scopes, c->scope = at.largest_child);
        at = *share_at(shares, c->scope);
        c->ns = at.ns;
        c->idle_ns = scope.idle_ns;
        c->max_ns = scope.max_ns;
        c->loader = scope.loads_data ? or_else(c->loader, c->scope) : c->loader;
        if (scope.is_user_code || (c->outer == NONE && !scope.is_frame && !scope.is_range))
            c->outer = c->scope;
    }
    c->is_own = at.children_ns < at.ns / 2;
}

/* All the scopes of one name. */
struct namesakes {
    int64_t first, idle_ns, max_ns;
};

static void fold(void *row, const void *item)
{
    struct namesakes *into = row;
    const struct namesakes *from = item;

    *into =
        (struct namesakes){min64(into->first, from->first), add_ns(into->idle_ns, from->idle_ns),
                           max64(into->max_ns, from->max_ns)};
}

/* A function with many callers is small under each, and may yet have more than any one path. */
static void sum_over_callers(struct culprit *c, struct idle_scopes *scopes, struct array *shares)
{
    struct tally *names =
        tally_new((struct tally_extra){.size = sizeof(struct namesakes), .fold = fold});

    for (int64_t i = ROOT_SCOPE + 1; i < scopes->all.end; i++) {
        const struct idle_scope scope = idle_scope_at(scopes, i);
        const struct share *above = share_at(shares, scope.parent);
        struct share *share = share_at(shares, i);
        share->is_shut_out = above->is_shut_out || !above->ns;
        if (share->ns > share->children_ns && !share->is_shut_out)
            tally_add(names, BYTES(scope.name), share->ns - share->children_ns,
                      &(struct namesakes){i, scope.idle_ns, scope.max_ns});
    }
    const struct tally_row *top = tally_next(names);
    if (top && top->count > 1 && top->total > c->ns &&
        percent(top->total, c->total_ns) >= LEAST_PCT) {
        const struct namesakes *all = top->extra;
        *c = (struct culprit){c->total_ns, c->unscoped_ns, all->first, top->total, all->idle_ns,
                              all->max_ns, true,           NONE,       c->loader};
    }
    tally_free(names);
}

struct culprit culprit_of(struct idle_scopes *scopes, enum blame blame, struct blamed earlier)
{
    struct culprit c = {.scope = NONE, .outer = NONE, .loader = NONE};

    if (!scopes->all.end)
        return c;
    struct array shares = shares_of(scopes, blame, earlier);
    c.total_ns = share_at(&shares, ROOT_SCOPE)->ns;
    c.unscoped_ns = max64(0, c.total_ns - share_at(&shares, ROOT_SCOPE)->children_ns);
    descend(&c, scopes, &shares);
    sum_over_callers(&c, scopes, &shares);
    array_free(&shares);
    return c;
}
