/* Lays two sequences side by side, and weighs whether they are the same collectives. */
#ifndef MERGEDEVICES_PAIRING_H
#define MERGEDEVICES_PAIRING_H

#include "sequences.h"

/*
 * Partners end together however they started, so their ends agree better than their lengths. Those
 * who merely run in lockstep each end a transfer after their own start, so their lengths agree
 * better than their ends. This weighs one against the other, in bits. Zero is ready for use.
 */
struct evidence {
    double bits;
    int64_t pairs;
    int64_t lag, difference; /* of the last pair */
};

enum verdict { INDEPENDENT, UNDECIDED, PARTNERS };

/* Takes how much later and longer one of a pair is. Returns how far that lag was off. */
int64_t evidence_add(struct evidence *e, int64_t lag, int64_t difference);
enum verdict evidence_verdict(const struct evidence *e);

/*
 * Order is right whatever the clocks say, unless a capture lacks some collectives. Time is right
 * whatever is lacking, unless the clocks differ.
 */
enum method { BY_ORDER, BY_TIME, IN_TURN };

struct pairing {
    enum method method;
    int64_t lag; /* by time: how much later the second sequence is taken to end */
    double fit;  /* how much better than chance the ends agree, in bits */
    double blur; /* how far the ends are off: 0 if not at all, and 1 more each time that doubles */
    int64_t pairs, together; /* the second: those that the clocks, as they are, allow */
    enum verdict verdict;
    bool is_likely; /* short of a verdict: there is a bit for each pair, or the ends are exact */
};

/* The way to pair them that fits best. Unless it `doubts_clocks`, it goes by time as it is. */
struct pairing pairing_find(struct store *store, const struct sequence *a, const struct sequence *b,
                            bool doubts_clocks);
/* Returns the pairs as one sequence, and leaves in `a` and `b` those that found no partner. */
struct sequence pairing_join(struct store *store, const struct pairing *pairing, struct sequence *a,
                             struct sequence *b);

#endif
