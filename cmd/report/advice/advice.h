/*
 * What to change, and what that gains. The rules (rule.h) find waste, and name for each finding the
 * change that would cure it. All these changes are then replayed on one graph: each alone, which
 * ranks the findings, and the best on top of each other, which is the plan.
 */
#ifndef TRACEWEIR_ADVICE_H
#define TRACEWEIR_ADVICE_H

#include "../idle_scopes.h"
#include "analysis/graph/change.h"
#include "analysis/graph/prediction.h"

struct report;

struct finding {
    char *rule;
    struct buf text;
    VEC(struct change) changes; /* none if it cannot be replayed */
    struct buf words;           /* the same as whatif's options */
    int64_t saving_ns;          /* off the run; without changes, the most that it could be */
    int64_t step_saving_ns;     /* off the median step, or NONE */
    bool is_upper_bound;        /* no real cure does quite as well as its changes */
    bool counts_at_any_size;
    bool is_worth_it; /* alone; else it may still gain once another change is made */
};

struct plan_entry {
    const struct finding *finding;
    struct prediction after;
    struct outcome saving;
};

struct advice {
    struct graph graph;
    struct idle_scopes scopes;
    void **states;
    bool can_replay, wants_plan;

    /* From advice_finish(). */
    VEC(struct finding) findings; /* the greatest saving first */
    struct outcome recorded;
    VEC(struct plan_entry) plan;
};

/* advice.c: makes the report work out its advice. For a view's start(). */
struct advice *advice_wanted(struct report *r);
/* `summed` is the same event, without its times if they cannot be true. */
void advice_see(struct advice *a, const struct event *e, const struct event *summed);
void advice_finish(struct advice *a, struct report *r);
/* The finding that takes most off a step, or off a run that has no steps; NULL if none does. */
const struct finding *advice_best_move(const struct advice *a);
/* A finding's cure in a few words, such as "loading data ahead". */
const char *finding_cure(const struct finding *f);
void advice_free(struct advice *a);

/* replay.c */
void advice_replay(struct advice *a);
void advice_make_plan(struct advice *a);

/* A gain of less than this share is not worth a line. */
enum { MATTERS_FROM_PCT = 1 };

/* What a plan goes by. */
static inline int64_t step_or_run(struct outcome o)
{
    return or_else(o.step_ns, o.run_ns);
}

#endif
