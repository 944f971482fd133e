/* Works out whom each member of a collective waited for, and for how long, and writes that down. */
#ifndef MERGEDEVICES_WAITS_H
#define MERGEDEVICES_WAITS_H

#include "clocks.h"
#include "piece.h"
#include "spill/patches.h"

/* Zero is ready for use. */
struct groups {
    struct array pieces, sizes;
};

void groups_add(struct groups *g, const struct piece *group, size_t count);
/* After the clocks are aligned. Frees the groups. */
void waits_write(struct groups *g, struct clocks *clocks, const struct catalog *catalog,
                 struct patches *patches);

#endif
