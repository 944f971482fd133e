/* Host scopes: which events are one, what they are called, and which is innermost at each moment.
 */
#ifndef TRACEWEIR_SCOPES_H
#define TRACEWEIR_SCOPES_H

#include "stream/event.h"

/* The name of a thread's time in no scope. A step's marker is none, as it explains nothing. */
#define NO_SCOPE "(no scope)"
/* The name of the time in which the profiler says that it held the program up. */
#define PROFILER_SCOPE "(profiler)"
/* That of the time in which a device may have been busy with work from before the capture. */
#define UNSEEN_SCOPE "(before the first recorded work)"

/* An operator, frame, call or range. The fence beside a blocking copy repeats its call. */
static inline bool is_host_scope(const struct event *e)
{
    return e->kind >= KIND_OP && e->kind <= KIND_RANGE && e->ts != NONE && e->dur != NONE &&
           (e->kind != KIND_FENCE || !event_is(e, F_SYNC, "copy"));
}

/* The name under which the calls of one scope are summed, without the number of an instance. */
struct escaped scope_name(const struct event *e);

/*
 * Cuts the time of one thread into stretches, in each of which one scope is the innermost.
 *
 *     scopes      [=== a ===============]      [= c =]
 *                       [= b =]
 *     stretches   |  a  |  b  |    a    | none |  c  |
 *
 * Set `now` to NONE, and the rest to zero. The user keeps what it knows of each scope by depth.
 */
struct innermost {
    VEC(int64_t) ends; /* of the open scopes, the outermost first */
    int64_t now;       /* the stretches before this have been given */
};

struct scope_stretch {
    int64_t from, to;
    size_t depth; /* of the innermost scope, from 1; 0 where there is none */
};

/* Gives the next stretch that ends by `until`, and false once there is none. */
static inline bool innermost_next(struct innermost *s, int64_t until, struct scope_stretch *stretch)
{
    while (s->ends.n && s->ends.at[s->ends.n - 1] <= s->now)
        s->ends.n--;
    s->now = or_else(s->now, until);
    if (s->now >= until)
        return false;
    *stretch = (struct scope_stretch){
        s->now, s->ends.n ? min64(until, s->ends.at[s->ends.n - 1]) : until, s->ends.n};
    s->now = stretch->to;
    return true;
}

/* Opens a scope, after the stretches up to its start were taken. Returns its depth. */
static inline size_t innermost_open(struct innermost *s, int64_t end)
{
    /* A scope that ends inside the new one will not be the innermost again. */
    while (s->ends.n && s->ends.at[s->ends.n - 1] < end)
        s->ends.n--;
    vec_push(&s->ends, end);
    return s->ends.n;
}

#endif
