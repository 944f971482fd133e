/* Finds the members of each collective, and the errors of the clocks along with them. */
#ifndef MERGEDEVICES_COLLECTIVES_H
#define MERGEDEVICES_COLLECTIVES_H

#include "sequences.h"

/* Zero is ready for use. */
struct collectives {
    struct array unmatched; /* pieces */
    struct store store;
    struct array sequences;
    bool run_in_step; /* the user says that all devices run one program */
};

void collectives_add(struct collectives *c, const struct piece *piece);
/* After clocks_settle(). Sets each clock's `correction`. */
void collectives_match(struct collectives *c, struct clocks *clocks);
/* Hands over every group, with its times on the common origin but not corrected. Frees all. */
void collectives_hand_over(struct collectives *c, struct sink sink);

#endif
