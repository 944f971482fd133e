/* The table of work: the time and the calls of each name in both runs. */
#ifndef EVENTDIFF_WORK_ROWS_H
#define EVENTDIFF_WORK_ROWS_H

#include "comparison.h"
#include "table/table.h"

struct work_rows {
    struct sorter *times[SIDE_COUNT];
    struct table table;
    /* Per unit. Per call, it is A's calls at each run's times, over the names that both have. */
    double total_ns[SIDE_COUNT];
    bool has_common_name;
};

struct work_rows work_rows_new(void);
void work_rows_add(struct work_rows *w, struct comparison *c, enum side side, int64_t src,
                   const struct piece *piece);
/* Fills in the rest. */
void work_rows_finish(struct work_rows *w, struct comparison *c);

#endif
