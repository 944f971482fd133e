/*
 * An all-reduce and its like end at about the same moment on all their members, whatever their
 * clocks say. That tells whether the clocks agree, and by how much they do not.
 */
#ifndef MERGEDEVICES_ALIGN_H
#define MERGEDEVICES_ALIGN_H

#include "piece.h"
#include "spill/sorter.h"

/* Notes how far apart the members of one collective end. */
void align_observe(struct sorter *lags, const struct clocks *clocks, struct group group);
/* Sets each clock's `correction`, and what goes with it. False if none has changed by much. */
bool align_measure(struct sorter *lags, struct clocks *clocks);
/* --align: adds the corrections to the shifts, and tells the user. */
void align_apply(struct clocks *clocks);

#endif
