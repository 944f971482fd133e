/* How near its roof a kernel ran, from the shares of peak that utilization gave it. */
#ifndef TRACEWEIR_ROOF_H
#define TRACEWEIR_ROOF_H

#include "stream/event.h"

/* From this share of a peak, that peak is what bounds a kernel. The figure is tt-perf-report's. */
#define NEAR_ROOF_PCT 65.0

/* The share of its length that it would take at the nearer peak. NAN while a figure lacks its peak.
 */
static inline double roof_share(const struct event *work)
{
    const double flops_pct = event_real(work, F_FLOPS_PCT), mem_pct = event_real(work, F_MEM_PCT);
    const double reached = fmax(flops_pct, mem_pct);
    if (!(reached > 0) || (isnan(flops_pct) && event_real(work, F_FLOPS) > 0) ||
        (isnan(mem_pct) && event_real(work, F_BYTES) > 0))
        return NAN;
    return fmin(reached, 100) / 100;
}

#endif
