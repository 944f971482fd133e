/*
 * The table of causes: what the mean step consists of in each run.
 *
 * Each moment of a whole step goes to one row, so the rows add up to the step. Where several things
 * run at once, the first of compute, transfer, waiting for a peer and copying gets the moment, and
 * among equals the one that ends last.
 *
 *     compute   [== gemm ==]                          [= add =]
 *     comm            [ wait    | all_reduce ]
 *     rows      |   gemm   |wait| all_reduce |  idle  |  add  |
 *
 * Idle time goes to the host scopes that utilization names for the step, and the rest to one row.
 * For a run with no device, see ranges.h.
 */
#ifndef EVENTDIFF_CAUSE_ROWS_H
#define EVENTDIFF_CAUSE_ROWS_H

#include "comparison.h"
#include "table/table.h"

/* Where several hold at once, the earliest counts. */
enum part { PART_COMPUTE, PART_TRANSFER, PART_WAIT, PART_COPY, PART_HOST, PART_IDLE, PART_COUNT };

struct cause_rows {
    struct sorter *spans[SIDE_COUNT];
    struct table table;
    int64_t change_ns[PART_COUNT];
};

struct cause_rows cause_rows_new(void);
void cause_rows_add(struct cause_rows *r, const struct comparison *c, enum side side,
                    struct piece_order at, const struct piece *piece);
/* Fills in the rest. */
void cause_rows_finish(struct cause_rows *r, struct comparison *c);

#endif
