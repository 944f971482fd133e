/* The slices that the timeline draws one by one: all of a small run, and the telling steps of
 * others. */
#ifndef REPORT_HTML_DETAIL_H
#define REPORT_HTML_DETAIL_H

#include "slices.h"
#include "timeline_devices.h"

/* Adds members to the timeline's JSON. Without a focus, the longest slices of the run are kept. */
void detail_add(struct buf *out, const struct report *r, struct slices *slices,
                const struct timeline_devices *timeline_devices);

#endif
