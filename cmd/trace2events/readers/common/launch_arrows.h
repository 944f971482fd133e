/* Links calls and work that have no correlation id by the arrows drawn between them. */
#ifndef TRACE2EVENTS_LAUNCH_ARROWS_H
#define TRACE2EVENTS_LAUNCH_ARROWS_H

#include "containers/slice.h"
#include "held_event.h"

/* Zero is empty. */
struct launch_arrows {
    struct held_events events;
    struct sorter *places; /* of those events, and of the arrows' ends */
    int64_t count;
};

/* The `corr` that both ends of an arrow give. */
int64_t arrow_corr(const struct slice *arrow);
void arrows_add_end(struct launch_arrows *a, const struct source *source,
                    const struct slice *arrow);
/* Keeps the call or work that was made of `slice` until it is known whether an arrow ends on it. */
void arrows_hold(struct launch_arrows *a, const struct slice *slice, struct held_event held);
/* Writes them in their order, and frees all. */
void arrows_finish(struct launch_arrows *a);

#endif
