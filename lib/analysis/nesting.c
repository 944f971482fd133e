#include "analysis/nesting.h"

#include "analysis/nesting_stacks.h"

/* More than this are visited in batches, which is exact if the longer come first. */
enum { MOST_TIES = 1 << 16 };

struct nesting {
    struct nesting_visitor visitor;
    struct stacks stacks;
    struct nodes ties; /* what starts at the present time, and has not been visited */
    struct nodes enclosing, found;
};

struct nesting *nesting_new(struct nesting_visitor visitor)
{
    struct nesting *n = xzalloc(sizeof *n);
    n->visitor = visitor;
    stacks_start(&n->stacks, &n->visitor);
    return n;
}

static bool starts_outside(const struct nested *a, const struct nested *b)
{
    return a->at.ts != b->at.ts ? a->at.ts < b->at.ts : a->at.dur > b->at.dur;
}

/* Merges the scopes that hold `inner` on one thread into the list, outside any that they tie with.
 */
static void collect(struct nesting *n, const struct nested *inner, int64_t tid)
{
    stacks_find(&n->stacks, inner, tid, &n->found);
    struct nested *const *found = n->found.at;
    const size_t count = n->found.n;
    struct nodes *all = &n->enclosing;
    size_t old = all->n;
    for (size_t i = 0; i < count; i++)
        vec_push(all, NULL);
    for (size_t to = all->n, next = 0; next < count;)
        all->at[--to] =
            old && !starts_outside(all->at[old - 1], found[next]) ? all->at[--old] : found[next++];
}

static void meet(struct nesting *n, struct nested *node)
{
    const struct nesting_visitor *v = &n->visitor;
    nested_visitor *visit = node->is_scope ? v->enclosing_scope : v->query;
    if (visit) {
        n->enclosing.n = 0;
        collect(n, node, node->at.tid);
        const int64_t waiter =
            v->waiter ? v->waiter(v->context, node, n->enclosing.at, n->enclosing.n) : NONE;
        if (waiter != NONE && waiter != node->at.tid && waiter != ANY_THREAD)
            collect(n, node, waiter);
        if (node->at.tid != ANY_THREAD)
            collect(n, node, ANY_THREAD);
        visit(v->context, node, n->enclosing.at, n->enclosing.n);
    }
    if (node->is_scope)
        stacks_open(&n->stacks, node);
    else
        stacks_free_node(&n->stacks, node);
}

/* Of what starts together, the longer holds the shorter, and a scope a query. */
static int by_reach(const void *left, const void *right)
{
    const struct nested *a = *(struct nested *const *)left, *b = *(struct nested *const *)right;
    return a->at.dur != b->at.dur       ? compare64(b->at.dur, a->at.dur)
           : a->is_scope != b->is_scope ? (int)b->is_scope - (int)a->is_scope
                                        : compare64(a->arrival, b->arrival);
}

void nesting_advance(struct nesting *n, int64_t now)
{
    if (!n->ties.n || now == n->stacks.now)
        return;
    size_t ordered = 1;
    while (ordered < n->ties.n && by_reach(&n->ties.at[ordered - 1], &n->ties.at[ordered]) < 0)
        ordered++;
    if (ordered < n->ties.n)
        vec_sort(&n->ties, by_reach);
    vec_each (struct nested *, node, &n->ties)
        meet(n, *node);
    n->ties.n = 0;
}

static void add(struct nesting *n, struct interval at, bool is_scope, struct str data,
                struct str text)
{
    if (at.ts == NONE)
        return;
    nesting_advance(n, n->ties.n < MOST_TIES ? at.ts : INT64_MAX);
    n->stacks.now = at.ts;
    struct nested *node = stacks_new_node(&n->stacks, sizeof *node + data.n + text.n);
    char *copy = (char *)(node + 1);
    if (data.n)
        memcpy(copy, data.p, data.n);
    if (text.n)
        memcpy(copy + data.n, text.p, text.n);
    *node = (struct nested){at, copy, {copy + data.n, text.n}, NULL, (uint32_t)n->ties.n, is_scope};
    vec_push(&n->ties, node);
}

void nesting_scope(struct nesting *n, struct interval at, struct str data, struct str text)
{
    add(n, at, true, data, text);
}

void nesting_query(struct nesting *n, struct interval at, struct str data, struct str text)
{
    add(n, at, false, data, text);
}

void nesting_finish(struct nesting *n)
{
    nesting_advance(n, INT64_MAX);
    stacks_finish(&n->stacks);
    free(n->ties.at);
    free(n->found.at);
    free(n->enclosing.at);
    free(n);
}
