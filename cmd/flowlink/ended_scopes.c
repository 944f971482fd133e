#include "ended_scopes.h"

/* A step waits for its communication, and 32,768 ranges and backward nodes fill several. */
enum { ENDED_KEPT = 1 << 15 };

struct past_scope {
    struct interval at;
    int64_t latest_end; /* of this one and all that were added before it */
    uint64_t name_at;
    uint32_t name_length;
    enum pass pass;
    bool is_range;
};

static struct past_scope past_scope(struct interval at, enum pass pass, struct str range,
                                    uint64_t name_at)
{
    return (struct past_scope){at, NONE, name_at, (uint32_t)range.n, pass, range.p != NULL};
}

void ended_scopes_add(struct ended_scopes *ended, struct interval at, enum pass pass,
                      struct str range)
{
    struct array *all = &ended->scopes;
    struct past_scope added = past_scope(at, pass, range, ended->names.size);
    added.latest_end = ended->latest_end =
        max64(all->end ? ended->latest_end : NONE, at.ts + at.dur);
    paged_add(&ended->names, range);
    ARRAY_PUSH(all, added);
    if (all->end - all->first > ENDED_KEPT) {
        paged_drop_before(&ended->names, ARRAY_GET(struct past_scope, all, all->first)->name_at);
        ARRAY_SHIFT(struct past_scope, all);
    }
}

static bool holds(struct interval outer, struct interval inner)
{
    return outer.ts <= inner.ts && outer.ts + outer.dur >= inner.ts + inner.dur;
}

void past_scopes_add(struct past_scopes *past, struct interval launch, struct interval at,
                     enum pass pass, struct str range)
{
    if (!holds(at, launch))
        return;
    vec_push(&past->found, past_scope(at, pass, range, past->names.n));
    buf_add(&past->names, range);
}

void ended_scopes_find(struct ended_scopes *ended, struct interval launch, int64_t waiter,
                       struct past_scopes *past)
{
    for (int64_t i = ended->scopes.end; i-- > ended->scopes.first;) {
        struct past_scope scope = *ARRAY_GET(struct past_scope, &ended->scopes, i);
        const int64_t tid = scope.at.tid;
        if (scope.latest_end < launch.ts + launch.dur)
            return;
        if (!holds(scope.at, launch) || scope.at.pid != launch.pid ||
            (tid != launch.tid && tid != ANY_THREAD && (waiter == NONE || tid != waiter)))
            continue;
        paged_copy(&ended->names, scope.name_at, scope.name_length, &past->names);
        scope.name_at = past->names.n - scope.name_length;
        vec_push(&past->found, scope);
    }
}

static int outermost_first(const void *left, const void *right)
{
    const struct past_scope *a = left, *b = right;
    return a->at.ts != b->at.ts     ? compare64(a->at.ts, b->at.ts)
           : a->at.dur != b->at.dur ? compare64(b->at.dur, a->at.dur)
                                    : compare64((int64_t)a->name_at, (int64_t)b->name_at);
}

enum pass past_scopes_finish(struct past_scopes *past, struct buf *members)
{
    enum pass pass = PASS_FORWARD;
    bool has_ranges = false;
    vec_sort(&past->found, outermost_first);
    vec_each (const struct past_scope, scope, &past->found) {
        pass = scope->pass ? scope->pass : pass;
        if (!scope->is_range)
            continue;
        if (!has_ranges)
            put_key(members, F_RANGES);
        buf_char(members, has_ranges ? ',' : '[');
        buf_quoted(members, as_escaped(str_head(str_from(buf_str(&past->names), scope->name_at),
                                                scope->name_length)));
        has_ranges = true;
    }
    if (has_ranges)
        buf_char(members, ']');
    free(past->found.at);
    buf_free(&past->names);
    return pass;
}

void ended_scopes_free(struct ended_scopes *ended)
{
    array_free(&ended->scopes);
    paged_free(&ended->names);
}
