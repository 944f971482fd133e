/* The two runs, and the terms on which they are compared. */
#ifndef EVENTDIFF_COMPARISON_H
#define EVENTDIFF_COMPARISON_H

#include "run.h"

/*
 * A fact that only one run has is used for neither. If it were, the time that one run can explain
 * and the other cannot would pass for a change.
 */
struct comparison {
    struct run runs[SIDE_COUNT];
    struct labels labels;
    enum per per;
    bool has_steps;
    int64_t step_noise_ns;   /* of the change in the mean step, or NONE */
    bool names_operators;    /* kernels of different devices do not match, but their operators do */
    bool rows_are_operators; /* for that reason, and not because it was asked for */
    bool counts_operators;   /* a call is one run of an operator, and not one piece of work */
    bool splits_waits, splits_idle;
};

static inline bool devices_differ(const struct comparison *c)
{
    const struct str a = buf_str(&c->runs[SIDE_A].model), b = buf_str(&c->runs[SIDE_B].model);
    return a.n && b.n && !str_equal(a, b);
}

/* In percent. Infinite where there was nothing before. */
static inline double growth_from(double before, double after)
{
    return before > 0 ? 100 * ratio(after - before, before) : after > 0 ? (double)INFINITY : 0;
}

static inline double mean_step_ns(const struct step_spread *s)
{
    return ratio((double)s->total.wall_ns, (double)s->count);
}

/* Whether both runs have steps of this serving phase, and one has others too. */
static inline bool phase_stands_apart(const struct step_times *a, const struct step_times *b,
                                      enum step_phase phase)
{
    const int64_t of_a = a->by_phase[phase].count, of_b = b->by_phase[phase].count;
    return of_a && of_b && (of_a < a->all.count || of_b < b->all.count);
}

static inline double work_per_step(const struct run *r)
{
    return ratio((double)r->in_steps_ns, steps_per_source(&r->whole));
}

/* What follows "device time". */
static inline const char *unit_words(enum per per)
{
    return per == PER_CALL ? " for the same calls" : per == PER_STEP ? " per step" : "";
}

#endif
