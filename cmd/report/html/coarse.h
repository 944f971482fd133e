/* The whole run in equal bins: how busy each device was, and what was on the critical path. */
#ifndef REPORT_HTML_COARSE_H
#define REPORT_HTML_COARSE_H

#include "slices.h"
#include "timeline_devices.h"

/* Adds members to the timeline's JSON, for the stretch shown. Sweeps `usage`. */
void coarse_add(struct buf *out, const struct report *r, struct usage *usage, struct slices *slices,
                const struct timeline_devices *timeline_devices, struct stretch shown);

#endif
