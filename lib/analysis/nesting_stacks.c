#include "analysis/nesting_stacks.h"

#include "base/budget.h"
#include "base/diag.h"

enum { FEWEST_SLOTS = 64 };

/*
 * A range that is opened in a loop and never closed piles up, and all of the pile ends with the
 * capture. Of so many scopes with one end, only the outermost and the innermost tell anything.
 */
enum { PILE_FROM = 512, OUTERMOST_KEPT = 64, INNERMOST_KEPT = 192 };

/* Open scopes cannot spill, and every launch lists those of its thread. */
enum { MOST_OPEN_ON_THREAD = 1 << 14, MOST_OPEN_MIB = 48 };

/* Nearly every node fits this size, and those that do are used again. */
enum { COMMON_BYTES = 256, MOST_SPARE = 1024 };

/* A thread's open scopes, the latest on top. Its ids are those of that scope. */
struct thread {
    struct nested *top;
    uint16_t depth;
    bool is_used, was_thinned;
    uint32_t hash;
};

void stacks_start(struct stacks *s, const struct nesting_visitor *visitor)
{
    *s = (struct stacks){.visitor = visitor,
                         .now = NONE,
                         .threads = xzalloc(FEWEST_SLOTS * sizeof *s->threads),
                         .slots = FEWEST_SLOTS,
                         .rebuild_from = MOST_OPEN_MIB << 20};
}

static int64_t end_of(const struct nested *node)
{
    return node->at.ts + node->at.dur;
}

static size_t bytes_of(const struct nested *node)
{
    const size_t bytes = (size_t)(node->text.p + node->text.n - (const char *)node);
    return bytes > COMMON_BYTES ? bytes : COMMON_BYTES;
}

struct nested *stacks_new_node(struct stacks *s, size_t bytes)
{
    if (bytes > COMMON_BYTES)
        return xrealloc(NULL, bytes);
    return s->spare.n ? s->spare.at[--s->spare.n] : xrealloc(NULL, COMMON_BYTES);
}

void stacks_free_node(struct stacks *s, struct nested *node)
{
    if (bytes_of(node) == COMMON_BYTES && s->spare.n < MOST_SPARE)
        vec_push(&s->spare, node);
    else
        free(node);
}

static void let_go(struct stacks *s, struct nested *scope)
{
    if (s->visitor->leave)
        s->visitor->leave(s->visitor->context, scope);
    stacks_free_node(s, scope);
}

static void leave(struct stacks *s, struct thread *thread, struct nested **link)
{
    struct nested *scope = *link;
    *link = scope->below;
    thread->depth--;
    s->open_bytes -= bytes_of(scope);
    let_go(s, scope);
}

static void leave_ended(struct stacks *s, struct thread *thread)
{
    for (struct nested **link = &thread->top; *link;) {
        if (end_of(*link) < s->now)
            leave(s, thread, link);
        else
            link = &(*link)->below;
    }
}

static uint32_t hash_of(struct interval at)
{
    const uint64_t mixed =
        (((uint64_t)at.src * 0x9e3779b97f4a7c15U + (uint64_t)at.pid) * 0xff51afd7ed558ccdU +
         (uint64_t)at.tid) *
        0xc4ceb9fe1a85ec53U;
    return (uint32_t)(mixed >> 32);
}

/* The thread's slot; else the first emptied one with its hash, or a new one. */
static struct thread *find(const struct stacks *s, struct interval at, uint32_t hash)
{
    struct thread *emptied = NULL;
    for (size_t i = hash;; i++) {
        struct thread *t = &s->threads[i & (s->slots - 1)];
        if (!t->is_used)
            return emptied ? emptied : t;
        if (t->hash != hash)
            continue;
        if (t->top && t->top->at.tid == at.tid && t->top->at.pid == at.pid &&
            t->top->at.src == at.src)
            return t;
        emptied = emptied || t->top ? emptied : t;
    }
}

/* Threads that have nothing open are forgotten, so that a million in a row cost nothing. */
static void rebuild(struct stacks *s)
{
    struct thread *const old = s->threads, *const end = old + s->slots;
    s->used = 0;
    for (struct thread *t = old; t < end; t++) {
        leave_ended(s, t);
        s->used += t->top != NULL;
    }
    for (s->slots = FEWEST_SLOTS; s->slots < 2 * s->used;)
        s->slots *= 2;
    s->threads = xzalloc(s->slots * sizeof *s->threads);
    for (const struct thread *t = old; t < end; t++)
        if (t->top)
            *find(s, t->top->at, t->hash) = *t;
    free(old);
    budget_claim(&s->claim, s->open_bytes + s->slots * sizeof *s->threads);
    if (s->open_bytes > MOST_OPEN_MIB << 20)
        die("the ranges and operators that are open at once take over %d MiB; close them in the "
            "program, or drop them from the stream with jq",
            MOST_OPEN_MIB);
    s->rebuild_from = s->open_bytes + (MOST_OPEN_MIB << 20) / 2;
}

static void thin_pile(struct stacks *s, struct thread *t, int64_t end)
{
    size_t count = 0, passed = 0;
    for (const struct nested *scope = t->top; scope; scope = scope->below)
        count += end_of(scope) == end;
    if (count < PILE_FROM)
        return;
    for (struct nested **link = &t->top; passed < count - OUTERMOST_KEPT;) {
        if (end_of(*link) == end && ++passed > INNERMOST_KEPT)
            leave(s, t, link);
        else
            link = &(*link)->below;
    }
    t->was_thinned = true;
}

static void make_room(struct stacks *s, struct thread *t, const struct nested *next)
{
    leave_ended(s, t);
    thin_pile(s, t, end_of(next));
    if (t->depth == MOST_OPEN_ON_THREAD)
        die("source %" PRId64 ": over %d ranges and operators are open on one thread at %" PRId64
            " ns; close them in the program, or drop them from the stream with jq",
            next->at.src, MOST_OPEN_ON_THREAD, next->at.ts);
}

void stacks_open(struct stacks *s, struct nested *scope)
{
    if (3 * s->used > 2 * s->slots || s->open_bytes > s->rebuild_from)
        rebuild(s);
    const uint32_t hash = hash_of(scope->at);
    struct thread *t = find(s, scope->at, hash);
    while (t->top && end_of(t->top) < s->now)
        leave(s, t, &t->top);
    if (t->depth && t->depth % (2 * PILE_FROM) == 0)
        make_room(s, t, scope);
    s->used += !t->is_used;
    s->open_bytes += bytes_of(scope);
    scope->below = t->top;
    *t = (struct thread){scope, (uint16_t)(t->depth + 1), true, t->top && t->was_thinned, hash};
}

void stacks_find(struct stacks *s, const struct nested *inner, int64_t tid, struct nodes *found)
{
    struct interval at = inner->at;
    at.tid = tid;
    struct thread *t = find(s, at, hash_of(at));
    found->n = 0;
    leave_ended(s, t);
    for (struct nested *scope = t->top; scope; scope = scope->below)
        if (end_of(scope) >= end_of(inner))
            vec_push(found, scope);
    if (t->top && t->was_thinned && !inner->is_scope)
        warning_counted("over %d ranges around a launch all end together, so those in the middle "
                        "were left out; is one opened in a loop and never closed?",
                        PILE_FROM);
}

void stacks_finish(struct stacks *s)
{
    s->now = INT64_MAX;
    for (size_t i = 0; i < s->slots; i++)
        leave_ended(s, &s->threads[i]);
    budget_claim(&s->claim, 0);
    free(s->threads);
    vec_each (struct nested *, node, &s->spare)
        free(*node);
    free(s->spare.at);
}
