/* Cuts a usage sweep into equal intervals of time, and says how busy each device was in each. */
#ifndef TRACEWEIR_BUSY_SAMPLER_H
#define TRACEWEIR_BUSY_SAMPLER_H

#include "analysis/usage.h"

struct busy_sampler_reading {
    const struct device_usage *device;
    int64_t ts, dur, busy_ns;
    int64_t class_ns[CLASS_COUNT]; /* parts of busy_ns: overlap goes to the work that began first */
};

struct busy_sampler {
    int64_t start, interval; /* `start` is no later than any work */
    void (*report)(void *context, const struct busy_sampler_reading *reading);
    void *context;
    VEC(struct busy_sampler_reading) current; /* by device */
};

/* Reports every interval from a device's first work to its last, idle ones too. */
void busy_sampler_add(struct busy_sampler *m, const struct usage_step *step);
void busy_sampler_finish(struct busy_sampler *m);

#endif
