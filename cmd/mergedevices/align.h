/* --align: a collective ends at about the same moment on all its members, whatever their clocks
 * say. */
#ifndef MERGEDEVICES_ALIGN_H
#define MERGEDEVICES_ALIGN_H

#include "match.h"

/* Notes how far apart the members of one collective end. */
void align_observe(struct sorter *lags, const struct piece *group, size_t count);
/* Corrects the settled shifts, and records each offset and residual. */
void align_clocks(struct sorter *lags, struct clocks *clocks);

#endif
