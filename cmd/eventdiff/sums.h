/* Sums the times of one run by row, counts their calls, and measures how they vary by step. */
#ifndef EVENTDIFF_SUMS_H
#define EVENTDIFF_SUMS_H

#include "noise.h"

struct sum_order {
    int64_t row;
    int64_t step; /* the index of a whole step; else below 0, and different for each source */
    int64_t call; /* times that have the same are one call; NONE for a call of its own */
};

struct sum {
    int64_t row, ns, calls;
    struct scatter scatter;
};

void sums_add(struct sorter *times, struct sum_order at, int64_t ns);
/* Gives the rows in the order of their numbers, and false after the last. */
bool sums_next(struct sorter *times, struct whole_steps *steps, struct sum *sum);

#endif
