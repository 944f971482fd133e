/* What the host was doing around an event: operator, ranges, pass, modules, caller and shape. */
#ifndef FLOWLINK_SCOPES_H
#define FLOWLINK_SCOPES_H

#include "analysis/backward_threads.h"
#include "operators.h"
#include "steps.h"

/* What a query is asked for. */
enum subject {
    FOR_CALL,
    FOR_RANGE_WITH_ID,
    FOR_MARKER, /* gets no context, only its turn among the queries */
    FOR_ALLOCATION,
    FOR_OPERATOR,      /* gets a context only if it is the outermost on its thread */
    FOR_COMM,          /* a range of host communication */
    FOR_LAUNCHED_COMM, /* one that began earlier, elsewhere; gets only the ranges and the pass */
    FOR_FORWARD        /* scopes.c's own */
};

struct query {
    enum subject subject;
    int64_t line_id; /* NONE if the line is not held */
    union {
        struct {
            int64_t corr;
            enum action action;
            bool is_async;
            uint64_t name_hash;
        } call;
        struct marker marker;
        struct {
            int64_t ts, dur;
        } launch;
        int64_t op; /* as scopes_see() returned it */
        int64_t sequence;
    };
};

struct context {
    struct str members; /* for the work; NO_STR where there is no context */
    int64_t op;         /* the innermost operator's index in `operators`, or NONE */
};

/* `query->data` is the struct query. */
typedef void scopes_answer(void *user, const struct nested *query, struct context context);

/* The lines of merged ranks alternate, so the last source alone would seldom be the next. */
enum { RECENT_SOURCES = 2048 };

struct scopes {
    struct nesting *nesting;
    struct backward_threads backward_threads;
    struct operators operators;
    struct map sources;
    struct scope_source *recent[RECENT_SOURCES];
    scopes_answer *answer;
    void *user;
    int64_t waiter; /* the other thread that waits for the query at hand, or NONE */
    VEC(struct nested *) enclosing;
    struct buf text, members;
};

static inline bool is_operator(const struct event *e)
{
    return e->kind == KIND_OP && !event_flag(e, F_FRAME) && !event_has(e, F_MODULE);
}

/* `hold` may be NULL if no line is held. */
void scopes_start(struct scopes *s, struct hold *hold, scopes_answer *answer, void *user);
bool is_scope(const struct event *e);
/*
 * Scopes and queries come in time order, and a query is answered once the time has moved on.
 * Returns an operator's index in `operators`, and NONE for any other scope.
 */
int64_t scopes_see(struct scopes *s, const struct event *e, int64_t line_id);
void scopes_ask(struct scopes *s, struct interval at, struct query query, struct str text);
/* Answers the queries that started before `now`, and lets go of the operators that have ended. */
void scopes_advance(struct scopes *s, int64_t now);
/* Sets aside `count` values of `op_id`, and returns the first. */
int64_t scopes_take_op_ids(struct scopes *s, int64_t src, int64_t count);
void scopes_finish(struct scopes *s);

static inline struct interval interval_of(const struct event *e)
{
    return (struct interval){e->ts, event_dur(e), e->src, e->pid, e->tid};
}

#endif
