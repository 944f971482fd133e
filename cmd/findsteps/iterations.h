/* Walks over the places of one anchor, and counts the iterations that are like their neighbour. */
#ifndef FINDSTEPS_ITERATIONS_H
#define FINDSTEPS_ITERATIONS_H

#include "anchors.h"

enum { MOST_SAMPLES = 9 };

/* An iteration runs from one place of the anchor to the next: as long as a step, but shifted. */
struct loop {
    struct anchor anchor;
    int64_t iterations;         /* those that are like a neighbour; 0 where there is no loop */
    int64_t pieces, compute_ns; /* in them */
    int64_t differences;        /* their pieces that the neighbour lacks */
    struct stretch first, last;
    struct stretch samples[MOST_SAMPLES]; /* of the iterations that differ least */
    size_t sample_count;
    int64_t sample_differences;
};

/* `coincidence` is that of struct anchors. */
struct loop iterations_of(struct sequence *s, struct multiset_diff *d, const struct anchor *a,
                          double coincidence);

static inline int64_t loop_period(const struct loop *loop)
{
    return length_of(loop->samples[0]);
}

#endif
