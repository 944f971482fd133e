/* A model turns one vendor's events into efficiency. A new one is one file and one table row. */
#ifndef UTILIZATION_MODEL_H
#define UTILIZATION_MODEL_H

#include "roofline.h"

/*
 * A model sees one segment in time order. Each piece of work comes with its slot in the roofline,
 * which lasts for that call and for any roofline_wait(); other events come with NONE.
 */
struct model {
    const struct flag *flags; /* optional */
    void (*prepare)(void);    /* optional: checks its options, once, before any input is read */
    /* Returns the model's state, or NULL if it has nothing to do. */
    void *(*start)(struct roofline *r);
    void (*see)(void *state, const struct event *e, int64_t slot);
    /* Ends every wait, and frees the state. */
    void (*finish)(void *state);
    uint32_t host_kinds; /* KIND_BIT() of what it sees besides work */
    /* Optional: whether `e` is a record of an earlier run that this one writes again. */
    bool (*replaces)(const struct event *e);
};

extern const struct model *const models[];
extern const size_t model_count;

#endif
