/*
 * Host communication may run on a worker thread, well after the operator that launched it. The
 * ranges around that launch may have ended by then, so the latest that ended are kept here.
 */
#ifndef FLOWLINK_ENDED_SCOPES_H
#define FLOWLINK_ENDED_SCOPES_H

#include "analysis/backward_threads.h"
#include "analysis/nesting.h"
#include "spill/paged.h"

/* Those of one source. Zero is empty. */
struct ended_scopes {
    struct array scopes;
    struct paged names;
    int64_t latest_end;
};

/* The scopes around one launch, gathered in any order. Zero is empty. */
struct past_scopes {
    VEC(struct past_scope) found;
    struct buf names;
};

/* In both, `range` is a range's name, and NO_STR for any other scope. */
void ended_scopes_add(struct ended_scopes *ended, struct interval at, enum pass pass,
                      struct str range);
/* Takes the scope only if it holds the launch. */
void past_scopes_add(struct past_scopes *past, struct interval launch, struct interval at,
                     enum pass pass, struct str range);
/* Adds those on the launch's thread, on the one that waits for it, and on all of its process. */
void ended_scopes_find(struct ended_scopes *ended, struct interval launch, int64_t waiter,
                       struct past_scopes *past);
/* Appends `ranges`, frees `past`, and returns the pass. */
enum pass past_scopes_finish(struct past_scopes *past, struct buf *members);
void ended_scopes_free(struct ended_scopes *ended);

#endif
