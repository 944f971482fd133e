/*
 * Shows a filter each segment of its input in time order, and writes the lines in their own order.
 * A sorted segment streams; any other goes through the sorter first.
 */
#ifndef TRACEWEIR_SWEEP_H
#define TRACEWEIR_SWEEP_H

#include "spill/hold.h"
#include "stream/stream.h"

enum treatment {
    LINE_DROPPED,
    LINE_PASSED,
    LINE_SEEN, /* passed on as it is, and shown to the filter */
    LINE_HELD  /* shown with a line id, which lasts for that call and any hold_wait() */
};

struct sweeper {
    void (*start)(void *context, bool is_sorted);
    enum treatment (*treat)(void *context, const struct event *e);
    /* Records come as they are read, and events with no time before those that follow them. */
    void (*see)(void *context, const struct event *e, int64_t line_id);
    void (*finish)(void *context);
    void *context;
    bool loses_order; /* it appends events out of their turn */
};

void sweep_run(struct stream *in, struct hold *hold, struct sweeper sweeper);

#endif
