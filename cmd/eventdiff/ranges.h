/*
 * A run with no device has no gaps for utilization to explain. There, time outside the operators
 * goes by the innermost range of the thread that marks the steps.
 */
#ifndef EVENTDIFF_RANGES_H
#define EVENTDIFF_RANGES_H

#include "base/map.h"
#include "labels.h"
#include "spill/sorter.h"
#include "stream/event.h"

struct ranges {
    struct sorter *all;
    struct map marking_threads;
};

struct range_stretch {
    int64_t src, from, to, label;
};

struct ranges ranges_new(void);
void ranges_see(struct ranges *r, const struct event *range, struct labels *labels);
/* Calls `visit` for each stretch of time that lies in a range. */
void ranges_cut(struct ranges *r, void (*visit)(void *context, struct range_stretch),
                void *context);
void ranges_free(struct ranges *r);

#endif
