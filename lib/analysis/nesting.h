/* The one sweep over nested host events: finds what holds what on the host's threads. */
#ifndef TRACEWEIR_NESTING_H
#define TRACEWEIR_NESTING_H

#include "spill/sorter.h"
#include "stream/event.h"

struct interval {
    int64_t ts, dur, src, pid, tid;
};

/* As a scope's `tid`: it holds what lies within its time on any thread of its process. */
#define ANY_THREAD INT64_MAX

struct nested {
    struct interval at;
    void *data; /* a copy, in which a scope may collect figures until it is left */
    struct str text;
    struct nested *below; /* the sweep's own */
    uint32_t arrival;
    bool is_scope;
};

/* Gets an interval, with all that wholly holds it, outermost first. */
typedef void nested_visitor(void *context, struct nested *inner, struct nested *const *enclosing,
                            size_t count);

/* Intervals are met in time order. Any of the functions may be NULL. */
struct nesting_visitor {
    nested_visitor *query, *enclosing_scope;
    /* Sees each scope some time after nothing more can lie in it. */
    void (*leave)(void *context, struct nested *enclosing_scope);
    void *context;
    /* Given the enclosing scopes on its own thread: the thread that waits for this one, or NONE. */
    int64_t (*waiter)(void *context, const struct nested *inner, struct nested *const *enclosing,
                      size_t count);
};

/* Where a host event lies. A range with "scope":"process" lies on ANY_THREAD. */
struct interval host_interval(const struct event *e);
/* Where work was launched: its call, else the range with its id. `ts` is NONE without either. */
struct interval launch_interval(const struct event *work);

/*
 * For intervals that come in time order; ties may come in any. `data` and `text` are copied.
 * Intervals with no time are ignored.
 */
struct nesting *nesting_new(struct nesting_visitor visitor);
void nesting_scope(struct nesting *n, struct interval at, struct str data, struct str text);
void nesting_query(struct nesting *n, struct interval at, struct str data, struct str text);
/* Visits what started before `now`. */
void nesting_advance(struct nesting *n, int64_t now);
/* Visits and leaves all the rest, and frees the sweep. */
void nesting_finish(struct nesting *n);

/* The same for intervals in any order, behind a sorter. */
void nesting_add_scope(struct sorter *s, struct interval at, struct str data, struct str text);
void nesting_add_query(struct sorter *s, struct interval at, struct str data, struct str text);
void nesting_sweep(struct sorter *s, struct nesting_visitor visitor);

#endif
