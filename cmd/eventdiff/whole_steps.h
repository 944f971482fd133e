/*
 * The steps of a run that are not partial, each on each source, in groups for measuring noise.
 *
 * Steps that do other work, such as every fourth with the optimizer in it, differ for a reason.
 * That is no noise. So a step is measured only against its likes: those of its source and phase
 * that have as many pieces of work. The steps that have no such like form one group.
 */
#ifndef EVENTDIFF_WHOLE_STEPS_H
#define EVENTDIFF_WHOLE_STEPS_H

#include "analysis/steps.h"
#include "spill/dictionary.h"

struct whole_step {
    int64_t src, first_ts, last_ts;
    int64_t group;
};

struct whole_steps {
    struct array steps;       /* those of a group lie together */
    struct array group_sizes; /* of int64_t */
    struct dictionary places; /* a source and a step's number, for each of `steps` */
    int64_t sources;
};

struct whole_steps whole_steps_of(struct step_times *times);
/* The step's index, or NONE if it is not whole. */
int64_t whole_step_find(struct whole_steps *w, int64_t src, int64_t step);
void whole_steps_free(struct whole_steps *w);

static inline struct whole_step whole_step_at(struct whole_steps *w, int64_t index)
{
    return *ARRAY_GET(struct whole_step, &w->steps, index);
}

static inline double steps_per_source(const struct whole_steps *w)
{
    return ratio((double)w->steps.end, (double)w->sources);
}

#endif
