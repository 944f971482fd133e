/* One of the two runs, as it is kept until the other is known too. */
#ifndef EVENTDIFF_RUN_H
#define EVENTDIFF_RUN_H

#include "ranges.h"
#include "whole_steps.h"

enum side { SIDE_A, SIDE_B, SIDE_COUNT };
enum per { PER_RUN, PER_STEP, PER_CALL };

/* What was asked for. */
struct run_options {
    const char *by; /* NULL: by kernel or operator, whichever suits the runs */
    enum per per;
    bool needs_work, needs_steps;
};

/* A piece of work. */
struct piece {
    int64_t dur, wait_ns, step, op_id;
    int64_t key, name, op; /* labels */
    enum work_class class;
};

struct piece_order {
    int64_t src, ts;
};

struct scope_idle_order {
    int64_t src, step, label;
};

struct run {
    const char *path;
    const char *title;         /* "A", "B" or "the run" */
    struct sorter *pieces;     /* by struct piece_order; work with no start has NONE for it */
    struct sorter *scope_idle; /* nanoseconds, by struct scope_idle_order */
    struct ranges ranges;      /* of sources with no device */
    struct step_times steps;
    struct whole_steps whole;

    int64_t work, work_ns;         /* the pieces, suspect ones aside */
    int64_t in_steps, in_steps_ns; /* those of whole steps */
    int64_t with_op_ns;            /* of those that have an operator */
    int64_t suspect, untimed;      /* pieces whose length is impossible, or unknown */
    int64_t lost_launches, lost_replays;
    int64_t devices, ranks, world_size;
    struct buf name, long_name; /* of its first trace; the latter with its folder */
    struct buf model;           /* the name of its first device that did work and has one */
    struct buf predicted;       /* the changes that whatif made */
    bool is_predicted, is_salvaged, has_holes, is_selected, is_thinned, is_on_host;
    bool has_op_ids, has_waits, has_scope_idle;
    bool is_measured, may_wait_for_host; /* as utilization found */
};

struct run run_read(const char *path, const char *title, const struct run_options *options,
                    struct labels *labels);
void run_free(struct run *r);

#endif
