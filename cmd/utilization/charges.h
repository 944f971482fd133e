/* What gaps.c puts aside of one source, and the functions that charge it. gaps.h has the overview.
 */
#ifndef TRACEWEIR_CHARGES_H
#define TRACEWEIR_CHARGES_H

#include "gaps.h"
#include "idle_tree.h"
#include "stretches.h"

struct gap_device {
    struct device_usage *usage;
    int64_t busy_until;
    struct stretches idle;
};

/* A thread that launches work, waits for one that does, or runs a backward pass. */
struct gap_thread {
    int64_t chain; /* the thread in which it counts as nested; else itself */
    VEC(struct gap_device *) devices;
    bool runs_backward;
};

struct gap_scope {
    int64_t ts, end, pid, tid, chain, node;
};

struct gap_source {
    int64_t src;
    struct map devices;
    struct idle_tree tree;
    struct array scopes;        /* by start */
    struct stretches stalls;    /* the profiler's own */
    struct stretches host_late; /* every device was idle, and the host had not asked for more */
    int64_t all_busy_until;     /* the earliest end of any device's work, or earlier */
    int64_t any_busy_until;     /* the latest; both are NONE before the first work */
    size_t work_since_review;
    struct device_usage host; /* stands in for a device in a source that has none */
    int64_t marking_tid;      /* the thread that marked the latest step, or NONE */
    bool is_host_only, is_trusted, saw_operators, keeps_earlier;
};

/* The key, in `starved`, of the long gaps that a chain of threads has ended on a device. */
#define STARVED_KEY(device, pid, chain) IDS((int64_t)(uintptr_t)(device), pid, chain)

/* charges.c: the thread of a scope, or NULL if it feeds no device. */
const struct gap_thread *feeding_thread(struct gaps *g, const struct gap_source *s,
                                        const struct gap_scope *scope);
/* Fills the tree. */
void charge_scopes(struct gaps *g, struct gap_source *s);
/* step_idle.c: writes a `step` record with `idle_in` for each step. */
void write_idle_of_steps(struct gaps *g, struct gap_source *s);

#endif
