/* Finds the same piece of work on every device: by its `match` key, else by name and order. */
#ifndef MERGEDEVICES_MATCH_H
#define MERGEDEVICES_MATCH_H

#include "piece.h"
#include "spill/sorter.h"

struct matcher {
    struct sorter *by_key, *by_order;
    struct sink sink;
};

struct matcher matcher_new(struct sink sink);
void matcher_add(struct matcher *m, const struct piece *piece);
/* Hands over every group, and frees the matcher. */
void matcher_run(struct matcher *m);

/* `pieces` is sorted by member, and then by order. */
void match_by_order(struct sorter *pieces, struct sink sink);

#endif
