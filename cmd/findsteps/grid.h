/*
 * Where streams interleave at random, no name keeps its distance. But the true cuts still lie on a
 * grid whose cells all hold the same names, and so have the same sum of their names' hashes:
 *
 *     a b A B | A a B b | A B a b | a A b B
 */
#ifndef FINDSTEPS_GRID_H
#define FINDSTEPS_GRID_H

#include "anchors.h"

/* The best grid of about this distance, as an anchor. It has no distance if there is none. */
struct anchor grid_find(struct sequence *s, int64_t distance);

#endif
