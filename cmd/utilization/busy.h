/* Measures each device as its work goes by: `idle_before`, the `usage` records and samples. */
#ifndef UTILIZATION_BUSY_H
#define UTILIZATION_BUSY_H

#include "analysis/busy_sampler.h"
#include "gaps.h"
#include "spill/sweep.h"

struct starting {
    struct usage_work work;
    struct gap_ender ender;
};

struct busy {
    struct hold *hold;
    const struct catalog *catalog;
    struct usage usage;
    struct busy_sampler busy_sampler;
    struct gaps gaps;
    VEC(struct starting) ties; /* the work that starts `now` */
    int64_t now;
    struct map folded_devices; /* those whose usage was taken before a fold */
    bool saw_folded_work;
    struct buf text;
};

/* `interval` is NONE for no samples. */
void busy_start(struct busy *b, struct hold *hold, const struct catalog *catalog, int64_t interval);
enum treatment busy_treat(struct busy *b, const struct event *e);
void busy_see(struct busy *b, const struct event *e, int64_t line_id);
void busy_finish(struct busy *b);

#endif
