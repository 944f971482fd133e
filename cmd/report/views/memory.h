/* What the memory view offers to the summary and the page. */
#ifndef REPORT_MEMORY_H
#define REPORT_MEMORY_H

#include "analysis/footprint.h"

/* The memory view where it is the news: the run went out of memory, or has nothing else. */
extern const struct view memory_summary_view;

/* Memory over time is thinned to this many points for a chart. */
enum { MEMORY_POINTS = 500 };

/* The most at any moment of one stretch of time; NONE where the trace does not tell. */
struct memory_point {
    int64_t in_use, reserved;
};

struct memory_series {
    int64_t src, device, peak_bytes, peak_ts;
    bool has_totals;           /* else the bytes are the growth since the capture began */
    int64_t from, interval_ns; /* point i starts at from + i * interval_ns */
    struct memory_point points[MEMORY_POINTS];
};

/*
 * Once footprint_add(f, e, NO_STR) has had every event, fills in the next device's series between
 * two times, which should hold all its changes. False after the last device.
 */
bool memory_series_next(struct footprint *f, int64_t from, int64_t to, struct memory_series *s);

#endif
