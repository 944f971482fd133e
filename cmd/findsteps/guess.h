/*
 * How the steps of one device are guessed. Each letter is a piece of work, in the order of launch:
 *
 *     work         w x y   e a b a b h o   e a b a b h o   e a b a b h o   e a
 *     anchor h                       ^               ^               ^
 *     iterations                     [---------------[---------------)
 *     steps                [-----1-----]   [-----2-----]   [-----3-----]
 *
 * 1. order.c puts the work into that order.
 * 2. anchors.c finds names that come back at even distances: here h, and a for the layers.
 * 3. iterations.c compares the stretches between an anchor's places. Those that are alike make a
 *    loop. Where streams interleave, grid.c finds the places instead.
 * 4. loop.c keeps the loops that hold half of the compute time. Of those, it takes the outermost
 *    that has work of its own.
 * 5. cut_offset.c decides where in an iteration a step begins, and cuts.c cuts there.
 * 6. guess.c turns the result down if it may be a part of one step, such as its layers.
 *
 * Time is that of compute kernels. A copy of the weights, or a collective that waits for a late
 * rank, can outlast all the steps and says nothing about them.
 */
#ifndef FINDSTEPS_GUESS_H
#define FINDSTEPS_GUESS_H

#include "cuts.h"

enum guess_result { NO_LOOP, PART_OF_A_STEP, STEPS_FOUND };

struct guess {
    enum guess_result result;
    struct loop loop;
    int64_t steps, pieces, compute_ns; /* what cutting along that loop gives */
    int64_t host_returns;              /* the steps in which the host and the device met */
    struct stretch first, last;
};

/* `about` is the number of steps that the user expects, or NONE. It overrules the doubts of 6. */
struct guess guess_steps(struct sequence *s, struct multiset_diff *d, int64_t about);

#endif
