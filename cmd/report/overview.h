/* What every view may want to know of the whole stream. */
#ifndef REPORT_OVERVIEW_H
#define REPORT_OVERVIEW_H

#include "analysis/usage.h"
#include "stream/stream.h"
#include "table/health_notes.h"
#include "table/table.h"

/* The first few different texts of some sort, raw. */
struct few {
    struct map texts;
    bool more;
};

struct overview {
    const struct catalog *catalog;
    int64_t events, allocs, work, linked, folded, untimed, first_ts, last_ts, last_work_ts;

    struct health health;
    struct few peaks;
    struct buf raw;

    /* The `usage` records, and the same measured here for devices that have none; in order. */
    VEC(struct device_usage) devices;
    bool measured_here;
    struct usage own_usage;
};

struct overview overview_new(const struct catalog *catalog);
void overview_see(struct overview *o, const struct event *e);
void overview_finish(struct overview *o, const struct catalog *catalog);
void overview_free(struct overview *o);

/* The longest span of any device. */
int64_t overview_span(const struct overview *o);

void overview_note_headline(const struct overview *o, const struct catalog *catalog,
                            struct table *t);
/* The idle time that the profiler says it caused. */
void overview_note_stalls(const struct overview *o, struct table *t);
void overview_note_peaks(const struct overview *o, struct table *t);
/* What makes the figures less than whole: a salvaged trace, a profiler's own warnings. */
void overview_note_caveats(const struct overview *o, const struct catalog *catalog,
                           struct table *t);

#endif
