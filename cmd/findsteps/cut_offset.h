/* Where in an iteration a step begins. Names cannot tell that, as any rotation repeats as well. */
#ifndef FINDSTEPS_CUT_OFFSET_H
#define FINDSTEPS_CUT_OFFSET_H

#include "loop.h"

/* A typical iteration, cut into the tail of one step and the head of the next. */
struct cut_offset {
    struct stretch tail, head;
};

struct cut_offset cut_offset_find(struct sequence *s, struct multiset_diff *d,
                                  const struct loop *loop);

#endif
