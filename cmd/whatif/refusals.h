/* Why a change cannot be made. */
#ifndef WHATIF_REFUSALS_H
#define WHATIF_REFUSALS_H

#include "analysis/graph/change.h"

/* Ends the program if a change that was selected matches nothing, or needs what the stream has
 * lost. */
void refuse_if_unanswerable(struct graph *g, const struct change *c);

#endif
