/* An anchor is an n-gram that comes back at even distances, and so may come once in each step. */
#ifndef FINDSTEPS_ANCHORS_H
#define FINDSTEPS_ANCHORS_H

#include "multiset_diff.h"

/* The best anchor is kept for each third of an octave of distances, up to LONGEST_PERIOD. */
enum { ANCHORS_IN_OCTAVE = 3, MOST_ANCHORS = 20 * ANCHORS_IN_OCTAVE + 1 };

struct anchor {
    enum ngram size;
    uint32_t ngram;
    int64_t grid_line; /* if set, the places are this one and every `distance` from it instead */
    int64_t distance;  /* the usual one, in pieces; 0 where there is no anchor */
    int64_t reach_ns;  /* the compute time over which it repeats */
};

struct anchors {
    struct anchor by_distance[MOST_ANCHORS];
    double coincidence; /* the chance that two pieces picked at random have one name */
};

struct anchors anchors_find(struct sequence *s);
/* The anchor's first place at or after `from`, or else `to`. */
int64_t anchor_first(const struct anchor *a, struct sequence *s, int64_t from, int64_t to);
/* From one of its places to the next that is not too near, or else to the end of the sequence. */
struct stretch anchor_iteration(const struct anchor *a, struct sequence *s, int64_t place);

/* Iterations may differ by a fifth of their length. Those of real runs differ by a tenth. */
static inline bool lengths_agree(int64_t a, int64_t b)
{
    return 5 * llabs(a - b) <= (a > b ? a : b);
}

#endif
