/*
 * Steps that a program labelled itself, as in "step 7" or "Iteration_7". Such ranges are held until
 * their source ends, since only then is it known whether they are its steps:
 *
 *   [iteration 1                 ][iteration 2                 ]    steps
 *    [step 0][step 1][step 2]      [step 0][step 1][step 2]         micro-batches
 *
 * Of the labels that occur, the one that covers the most time is the outermost. Its ranges are the
 * steps if, on each thread, there are several, none overlaps the next, and their numbers rise.
 */
#ifndef TRACE2EVENTS_NUMBERED_STEPS_H
#define TRACE2EVENTS_NUMBERED_STEPS_H

#include "spill/sorter.h"
#include "stream/event.h"

/* Zero is empty. */
struct numbered_steps {
    struct sorter *ranges; /* in the order of their arrival */
    struct sorter *series; /* their times and numbers, by label and thread */
    int64_t label;         /* of the steps, or NONE, once that is decided */
    struct buf text;
};

/* Whether a range with this name may be a step. */
bool is_numbered_step(struct escaped name);
/* Takes such a range, with sound times. */
void numbered_hold(struct numbered_steps *n, const struct event *range, struct str extra);
/* After the last of them. The profiler's own steps leave no room for these. */
void numbered_decide(struct numbered_steps *n, bool has_own_steps);
/* Gives them back, marked if they are steps; valid until the next call. False frees all. */
bool numbered_next(struct numbered_steps *n, struct event *range, struct str *extra);

#endif
