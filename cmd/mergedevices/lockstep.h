/*
 * Tensor-parallel partners move as one, so the collectives that each has with other ranks start
 * and end together too, and look like one:
 *
 *     rank 0, 1  (partners)  |=== send ===|          0 talks to 4 and 1 to 5, but all four
 *     rank 4, 5  (partners)       |= recv =|          end together
 *
 * Where no end tells them apart, the n-th rank of one set is taken to talk to the n-th of the
 * others, as in every mesh of ranks. Either way the waits are the same.
 */
#ifndef MERGEDEVICES_LOCKSTEP_H
#define MERGEDEVICES_LOCKSTEP_H

#include "joining.h"

/* Is shown every sequence, and notes each participant's closest partners. */
void lockstep_note_partners(struct joining *j, const struct sequence *s);
/* Appends the sequence to `out`, whole or in its parts. */
void lockstep_split(struct joining *j, const struct sequence *s, struct array *out);

#endif
