/* Shares an operator's cost among its kernels. */
#ifndef UTILIZATION_TORCH_SHARING_H
#define UTILIZATION_TORCH_SHARING_H

#include "../../roofline.h"
#include "operators.h"

struct kernel {
    int64_t slot, dur;
    int64_t src, op_id, launch_ts;
    int64_t earlier; /* its owner's kernel before it, or NONE */
    struct kernel_traits traits;
    bool is_comm, is_done;
};

/* `last` is the index of the last in `kernels`. */
void share_cost(struct roofline *r, const struct cost *cost, struct array *kernels, int64_t last);

/* replays.c: from `op` and `shape` alone, which is all that a replay has of its graph's capture. */
struct estimate replayed_estimate(const struct event *kernel, struct kernel_traits traits);

#endif
