/* Picks the few pairs of sequences that are worth comparing, out of the many that there are. */
#ifndef MERGEDEVICES_CANDIDATES_H
#define MERGEDEVICES_CANDIDATES_H

#include "sequences.h"
#include "spill/sorter.h"

/* Two indexes, the lower first. */
struct candidate {
    int64_t a, b;
};

/* Gives a sorter that is keyed by candidate. One may come more than once. */
struct sorter *candidates_find(struct store *store, const struct sequence *sequences, size_t count);

#endif
