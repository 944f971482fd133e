/* Sorts the pieces of communication into the sequences that joining starts from. */
#ifndef MERGEDEVICES_FIRST_SEQUENCES_H
#define MERGEDEVICES_FIRST_SEQUENCES_H

#include "sequences.h"

/*
 * Gives a sequence for each member, name, and process group or stream; the pieces that share a key
 * are one collective already. The sequences of a pool stand together, in the order of their ranks.
 * `participants` is set to the number of members. Frees `pieces`.
 */
struct array first_sequences(struct store *store, struct array *pieces, size_t *participants);

#endif
