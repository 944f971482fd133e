/* Counts how the n-grams of two sides differ, whatever their order, in fixed memory. */
#ifndef FINDSTEPS_MULTISET_DIFF_H
#define FINDSTEPS_MULTISET_DIFF_H

#include "sequence.h"

/* There are this many counters. Longer stretches would fill them, and so all look alike. */
enum { LONGEST_PERIOD = 1 << 20 };

enum side { LEFT = 1, RIGHT = -1 };

/* Zero is ready for diff_clear(). */
struct multiset_diff {
    struct diff_counter *counters;
    uint64_t round;
    int64_t unmatched; /* the n-grams on either side that have no partner on the other */
};

void diff_clear(struct multiset_diff *d);
/* Adding to one side is the same as taking from the other. */
void diff_add(struct multiset_diff *d, enum side side, uint32_t ngram);
void diff_add_all(struct multiset_diff *d, enum side side, struct sequence *s, enum ngram size,
                  struct stretch stretch);
/* Clears it first. How many names the two have in common. */
int64_t diff_common_names(struct multiset_diff *d, struct sequence *s, struct stretch left,
                          struct stretch right);
void diff_free(struct multiset_diff *d);

#endif
