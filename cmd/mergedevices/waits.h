/* Works out whom each member of a collective waited for, and for how long, and writes that down. */
#ifndef MERGEDEVICES_WAITS_H
#define MERGEDEVICES_WAITS_H

#include "piece.h"
#include "spill/patches.h"
#include "spill/sorter.h"

/* Set the first two; the rest starts as zero. */
struct waits {
    const struct clocks *clocks;
    struct patches *patches;
    struct sorter *host_calls;
    VEC(int64_t) ranks;
    struct buf members, patch;
};

/* After the clocks are measured. Corrects the times of the group's pieces. */
void waits_write(struct waits *w, struct group group);
/* After the last group. */
void waits_mark_repeats(struct waits *w);
void waits_free(struct waits *w);

#endif
