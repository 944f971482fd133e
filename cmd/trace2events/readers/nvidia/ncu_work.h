/* The FLOPs and the bytes that Nsight Compute's metrics imply for one launch. */
#ifndef TRACE2EVENTS_NCU_WORK_H
#define TRACE2EVENTS_NCU_WORK_H

#include "ncu_launch.h"

#define DURATION "gpu__time_duration.sum"
#define DRAM_RATE "dram__bytes.sum.per_second"

/* NAN for a metric that the launch lacks. */
static inline double metric(const struct ncu_launch *l, const char *name)
{
    const double *value = map_find(&l->metrics, str_of(name));
    return value ? *value : (double)NAN;
}

static inline double either(double value, double fallback)
{
    return isnan(value) ? fallback : value;
}

void ncu_put_work(struct buf *extra, const struct ncu_launch *l);

#endif
