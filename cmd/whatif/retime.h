/* Gives every line the times of the replay. */
#ifndef WHATIF_RETIME_H
#define WHATIF_RETIME_H

#include "analysis/graph/graph.h"

/* For an event, or a record that has times. `e` then points into `patch`. False if it is no more.
 */
bool retime(struct graph *g, struct event *e, int64_t line, struct buf *patch);
/* Writes the waits that are left, as records. */
void retime_waits(struct graph *g);

#endif
