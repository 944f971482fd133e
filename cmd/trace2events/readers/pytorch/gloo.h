/*
 * Communication on the host, over gloo. A collective runs on one of gloo's threads, some time after
 * the operator that asked for it. A send or receive has a range on the caller's own thread, from
 * its posting to the return of its wait(), around whatever the thread does in between:
 *
 *   caller   [c10d::allreduce_]         [c10d::recv_]  [aten::mm]
 *   caller                                      [gloo:recv .......waiting]
 *   gloo's                 [gloo:all_reduce]
 *
 * Each range is held, is given its operator at the end, and is cut to the part that can be waiting.
 */
#ifndef TRACE2EVENTS_GLOO_H
#define TRACE2EVENTS_GLOO_H

#include "gloo_groups.h"
#include "host_log.h"

/* Zero is the start of a trace. All of this is for the main thread. */
struct gloo {
    struct sorter *events; /* operators and ranges, by operation and time */
    struct gloo_groups groups;
    bool has_ranges;
};

/* Each takes an event with sound times. */
void gloo_take_operator(struct gloo *g, const struct slice *op, const struct collective *c);
void gloo_hold(struct gloo *g, const struct event *range, const struct collective *c,
               struct str extra);
/* Writes the ranges, and frees all. `log` tells when the threads were busy. */
void gloo_finish(struct gloo *g, struct source *source, struct host_log *log);

#endif
