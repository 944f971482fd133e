/* Cuts the sequence into steps: one around each place of the anchor. */
#ifndef FINDSTEPS_CUTS_H
#define FINDSTEPS_CUTS_H

#include "cut_offset.h"

/* A copy goes on from the same place. */
struct cutter {
    struct sequence *s;
    struct multiset_diff *diff;
    const struct loop *loop;
    struct cut_offset model;
    int64_t place, start; /* of the anchor in the next step, and of that step */
};

struct cutter cutter_new(struct sequence *s, struct multiset_diff *d, const struct loop *loop);
/* False after the last step. */
bool cutter_next(struct cutter *c, struct stretch *step);

#endif
