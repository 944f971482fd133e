/* Follows each wait back to the rank at its root. */
#ifndef REPORT_ROOT_CAUSES_H
#define REPORT_ROOT_CAUSES_H

#include "rank_times.h"

/* One rank's part in one collective. */
struct rank_call {
    int64_t group; /* higher for those that end later; NONE if it has none */
    int64_t dur, wait_ns;
    int64_t awaited_src, awaited_device, device;
    /* The first of the rank's calls after its last one with the same members and direction. */
    int64_t stretch_start;
    int64_t stall_ns, stalled_before; /* in this call, and in all before it */
    double passed_on;                 /* the others' waiting that is due to its own */
    bool lacks_members;
};

/* As the `device` of a call. */
#define NEVER_AWAITED INT64_MAX

/* `calls` has an array of them for each row, in time order. Fills in what each row caused. */
void root_causes_find(struct rank_times *r, struct array *calls);

#endif
