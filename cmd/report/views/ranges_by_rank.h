/* The ranges view with --by rank: the ranks side by side, the most uneven range first. */
#ifndef REPORT_RANGES_BY_RANK_H
#define REPORT_RANGES_BY_RANK_H

#include "../view.h"

/* Of one use of a range, or of all on one source. */
struct range_sums {
    int64_t count, host_ns, device_ns, projected_ns, work;
};

void ranges_by_rank_add(struct sorter *uses, struct str name, int64_t src, struct range_sums sums);
void ranges_by_rank_finish(struct sorter *uses, const struct catalog *catalog, bool is_linked,
                           struct table *t);

#endif
