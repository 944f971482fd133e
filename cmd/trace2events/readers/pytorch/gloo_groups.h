/*
 * The process groups in which a rank uses gloo, from `distributedInfo`. gloo's events do not name
 * their group, so a fact is told only where it holds whichever group they ran in.
 */
#ifndef TRACE2EVENTS_GLOO_GROUPS_H
#define TRACE2EVENTS_GLOO_GROUPS_H

#include "base/map.h"
#include "torch_collective.h"

/* Zero is none. */
struct gloo_groups {
    struct map by_ranks; /* a list such as "[0, 2]" -> the group's size */
    int64_t own_rank;
    bool is_in_all; /* of the job's groups, whatever their back end */
};

void groups_take(struct gloo_groups *g, const struct json *distributed_info);
/* Fills in the members and the partner. */
void groups_complete(const struct gloo_groups *g, struct collective *c);
/* Adds `comm_group`, but only where the other ranks will write the same. */
void put_group(struct buf *extra, const struct gloo_groups *g);
void groups_free(struct gloo_groups *g);

#endif
