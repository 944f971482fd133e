/*
 * How large a difference between two runs the variation of their own steps would explain.
 *
 * A figure's variance is pooled within the groups of like steps. The ranks of a job wait for each
 * other and so vary together: more ranks are not taken for more evidence. Two runs are then
 * compared as in Welch's t-test, at 95%.
 */
#ifndef EVENTDIFF_NOISE_H
#define EVENTDIFF_NOISE_H

#include "whole_steps.h"

/* Gathers one figure. Zero is ready for use. */
struct scatter {
    int64_t group;
    double sum, squares; /* of that group */
    double deviations;   /* the squared ones of the groups before it */
    bool has_any;
};

/* A standard error in nanoseconds, with its degrees of freedom. NAN where it is unknown. */
struct error {
    double ns, degrees;
};

/* Takes steps in the order of their indexes. One that is left out counts as 0. */
void scatter_add(struct scatter *s, struct whole_steps *steps, int64_t index, int64_t ns);
/* The error of the figure's sum over all the steps, divided by `units`. */
struct error scatter_error(struct scatter *s, struct whole_steps *steps, double units);
/* That of the mean time of a step. */
struct error step_time_error(struct whole_steps *steps);

/* NONE where either error is unknown. */
int64_t noise_between(struct error a, struct error b);

static inline bool is_within_noise(int64_t change, int64_t noise)
{
    return change && llabs(change) <= noise;
}

#endif
