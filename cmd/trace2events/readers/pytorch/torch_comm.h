/*
 * Completes communication on a device from the operators around its launch. Old kernels and those
 * of serving engines name no message, none names its root, and a copy between devices does not say
 * that it carries a collective. A trace may list the three in any order, so such work is held, and
 * joined at the end: by `corr` to its launch, and by nesting from there to the operators.
 */
#ifndef TRACE2EVENTS_TORCH_COMM_H
#define TRACE2EVENTS_TORCH_COMM_H

#include "held_event.h"
#include "host_log.h"
#include "spill/dictionary.h"
#include "torch_collective.h"

/* Zero is the start of a trace. All of this is for the main thread. */
struct device_comm {
    struct sorter *scopes; /* the operators, for a nesting sweep */
    struct held_events work;
    struct dictionary corrs; /* of that work */
};

/* Whether an operator may have more to say of this work. From any thread. */
bool comm_awaits_operator(const struct event *work, const struct slice *slice);
void comm_hold(struct device_comm *d, struct source *source, const struct event *work,
               struct str extra);
void comm_take_operator(struct device_comm *d, const struct slice *op, const struct collective *c,
                        struct buf *scratch);
/* Writes the work, and frees all. `log` has the launches. */
void comm_finish(struct device_comm *d, struct host_log *log);

#endif
