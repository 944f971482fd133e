/* Puts each device's work in the order of its program, whatever the order of the stream. */
#ifndef FINDSTEPS_ORDER_H
#define FINDSTEPS_ORDER_H

#include "sequence.h"
#include "spill/sorter.h"
#include "stream/catalog.h"

struct ordering {
    struct sorter *by_start, *by_launch;
    struct map devices, main_devices;
};

/* Each device goes by itself, as one may run many steps behind another. */
struct device_work {
    int64_t src, device;
    bool is_main;  /* it computes for longest, and comes first, of its source's devices */
    int64_t early; /* pieces launched before the capture, which are left out */
    struct sequence sequence;
};

struct ordering ordering_new(void);
void ordering_add(struct ordering *o, const struct event *e, int64_t line_id);
/* Gives the next device's work, whose sequence the caller frees. False after the last. */
bool ordering_next(struct ordering *o, const struct catalog *c, struct device_work *next);
void ordering_free(struct ordering *o);

#endif
