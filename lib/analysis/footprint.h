/* How much of each device's memory is in use over time, from `alloc` events in any order. */
#ifndef TRACEWEIR_FOOTPRINT_H
#define TRACEWEIR_FOOTPRINT_H

#include "spill/sorter.h"
#include "stream/catalog.h"

/* One allocation or release. */
struct footprint_change {
    int64_t src, device; /* the device NONE is the host */
    int64_t ts;          /* NONE where the allocator kept only the order */
    int64_t bytes;       /* negative for a release */
    int64_t address, step;
    /* After the change. Where the allocator gave no totals, it counts from 0 at the capture. */
    int64_t in_use;
    int64_t reserved;
    bool has_totals;
    bool is_first, is_last; /* of its device */
    struct str label;
};

struct footprint {
    /* Optional: with it, a source that has no device (`host_only`) has the host's memory. */
    const struct catalog *catalog;
    struct sorter *changes;
    struct footprint_change last;
    struct buf label;
    int64_t unusable; /* a device's events that lack a time or a size */
};

struct footprint footprint_new(void);
/* A request that the allocator could not meet. It changes no total. */
static inline bool is_failed_alloc(const struct event *e)
{
    return e->kind == KIND_ALLOC && event_flag(e, F_FAILED);
}
static inline bool is_device_alloc(const struct event *e)
{
    return e->kind == KIND_ALLOC && e->device != NONE;
}
/* Takes any event. `label` is copied, and comes back with the change. */
void footprint_add(struct footprint *f, const struct event *e, struct str label);
/* Device by device, each in time order. Valid until the next call; NULL after the last. */
const struct footprint_change *footprint_next(struct footprint *f);
void footprint_free(struct footprint *f);

#endif
