#include "analysis/nesting_stacks.h"

#include "base/budget.h"
#include "base/diag.h"
#include "io/input.h"

/* A thread keeps this many of its outermost enclosing scopes, and its innermost up to DEPTH_LIMIT.
 */
enum { OUTERMOST_KEPT = 64, FEWEST_SLOTS = 64 };

/* Enclosing scopes cannot spill, so all threads together may have no more open than this. */
enum { MOST_OPEN_BYTES = 48 << 20 };

/* Nearly every node fits this size, and those that do are used again. */
enum { COMMON_BYTES = 256, MOST_SPARE = 1024 };

/* A thread with open enclosing scopes, the latest on top; it goes by the place of that one. */
struct thread {
    struct nested *top;
    uint16_t depth;
    bool is_used, has_lost_enclosing;
    uint32_t hash;
};

void stacks_start(struct stacks *s, const struct nesting_visitor *visitor)
{
    *s = (struct stacks){.visitor = visitor,
                         .now = NONE,
                         .threads = xzalloc(FEWEST_SLOTS * sizeof *s->threads),
                         .slots = FEWEST_SLOTS};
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

static void let_go(struct stacks *s, struct nested *enclosing_scope)
{
    if (s->visitor->leave)
        s->visitor->leave(s->visitor->context, enclosing_scope);
    stacks_free_node(s, enclosing_scope);
}

static void leave(struct stacks *s, struct thread *thread, struct nested **link)
{
    struct nested *enclosing_scope = *link;
    *link = enclosing_scope->below;
    thread->depth--;
    s->open--;
    s->open_bytes -= bytes_of(enclosing_scope);
    let_go(s, enclosing_scope);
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

/* Its slot; else the first emptied one with its hash, or a new one. */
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
    s->used = s->opened = 0;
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
}

/* Some of the enclosing scopes that count as open may have ended; looking for them is paid off in
 * time. */
static bool has_room(struct stacks *s)
{
    s->opened++;
    if (3 * s->used > 2 * s->slots || (s->open_bytes > MOST_OPEN_BYTES && s->opened > s->open / 4))
        rebuild(s);
    return s->open_bytes <= MOST_OPEN_BYTES;
}

static void drop_middle(struct stacks *s, struct thread *t)
{
    struct nested **link = &t->top;
    for (size_t i = OUTERMOST_KEPT + 1; i < DEPTH_LIMIT && (*link)->below; i++)
        link = &(*link)->below;
    leave(s, t, link);
    t->has_lost_enclosing = true;
}

void stacks_open(struct stacks *s, struct nested *enclosing_scope)
{
    if (!has_room(s)) {
        warning_counted("the ranges and operators that are open at once take over 48 MiB, so "
                        "later ones hold nothing; are they never closed?");
        let_go(s, enclosing_scope);
        return;
    }
    const uint32_t hash = hash_of(enclosing_scope->at);
    struct thread *t = find(s, enclosing_scope->at, hash);
    while (t->top && end_of(t->top) < s->now)
        leave(s, t, &t->top);
    if (t->depth == DEPTH_LIMIT)
        leave_ended(s, t);
    if (t->top && t->depth == DEPTH_LIMIT)
        drop_middle(s, t);
    s->used += !t->is_used;
    s->open++;
    s->open_bytes += bytes_of(enclosing_scope);
    enclosing_scope->below = t->top;
    *t = (struct thread){enclosing_scope, (uint16_t)(t->depth + 1), true,
                         t->top && t->has_lost_enclosing, hash};
}

size_t stacks_find(struct stacks *s, const struct nested *inner, int64_t tid, struct nested **found)
{
    struct interval at = inner->at;
    at.tid = tid;
    struct thread *t = find(s, at, hash_of(at));
    size_t count = 0;
    leave_ended(s, t);
    for (struct nested *enclosing_scope = t->top; enclosing_scope;
         enclosing_scope = enclosing_scope->below)
        if (end_of(enclosing_scope) >= end_of(inner))
            found[count++] = enclosing_scope;
    if (t->top && t->has_lost_enclosing && !inner->is_scope)
        warning_counted("over 256 ranges are open around a launch, so those in the middle were "
                        "left out; is one opened in a loop and never closed?");
    return count;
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
