/*
 * Finds the thread on which a backward operator's forward one ran. Each thread counts sequence
 * numbers by itself, and PyTorch names the forward thread by a small number that no other event
 * relates to a `tid`. Nesting tells the case that matters, a checkpoint's recomputation:
 *
 *   thread 9   |-- CheckpointFunctionBackward, number 1 ----------------|
 *                 |-- aten::mm --|      |-- MmBackward0, number 2 --|
 *
 * A new number inside another backward operator is that of the thread itself.
 */
#ifndef TRACE2EVENTS_TORCH_BACKWARD_H
#define TRACE2EVENTS_TORCH_BACKWARD_H

#include <stdatomic.h>

#include "containers/trace_event.h"

/* Threads are numbered as they come, and those of the backward pass come early. */
enum { FORWARD_NUMBERS = 256 };

/* Zero is the start of a trace. */
struct forward_threads {
    atomic_bool is_seen[FORWARD_NUMBERS];
    int64_t tids[FORWARD_NUMBERS];
    struct {
        int64_t tid, ts, end;
    } outer; /* the latest backward operator that can have others inside it */
};

/* The `tid` for a backward operator's `Fwd thread id`, or NONE. Keeps worker_in_order()'s rules. */
int64_t forward_tid(struct forward_threads *f, struct worker *worker, const struct slice *op,
                    int64_t number);

#endif
