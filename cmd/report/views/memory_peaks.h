/* Each device's peak of memory, and the allocations that were live then. */
#ifndef REPORT_MEMORY_PEAKS_H
#define REPORT_MEMORY_PEAKS_H

#include "analysis/footprint.h"
#include "spill/tally.h"

struct memory_peak {
    int64_t src, device, bytes, ts, step;
    int64_t reserved; /* the most at any time */
    int64_t before;   /* live at the peak, and allocated before the capture; or NONE */
    int64_t allocations;
    bool has_totals;
    bool has_addresses;     /* else nothing tells which allocation a release ends */
    bool has_holes;         /* the totals moved by more than the events account for */
    bool repeats_addresses; /* two blocks that were live at the peak have the same */
};

/*
 * False after the last device. `holders`, unless it is NULL, gets the size of each allocation that
 * was live at the peak, under its label.
 */
bool memory_peak_next(struct footprint *f, struct memory_peak *peak, struct tally *holders);

#endif
