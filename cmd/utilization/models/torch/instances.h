/*
 * The operator instances that flowlink has numbered, each with its cost and the kernels that share
 * it. flowlink writes `op_id` on work; and on an operator's line `op_id`, `parent_op_id` and the
 * number of kernels that it `launches` itself.
 *
 *     aten::convolution    op_id 1                         has FLOPs; owns kernels a, b and c
 *       aten::mm           op_id 2, parent 1, launches 2   kernels a and b
 *       aten::contiguous   op_id 3, parent 1, launches 1   has no rule; kernel c
 *       aten::add_         op_id 4, parent 1, launches 1   has bytes; owns kernel d
 *
 * An operator owns the kernels that it launches itself. Matrix operators are the exception: where
 * they nest, the outermost with a known cost owns those of all.
 */
#ifndef UTILIZATION_TORCH_INSTANCES_H
#define UTILIZATION_TORCH_INSTANCES_H

#include "operators.h"
#include "spill/id_queue.h"

struct instance {
    struct id_queue_head head;
    int64_t ts, end;
    int64_t owner;        /* of its kernels: an index, or NONE */
    int64_t matrix_owner; /* the outermost matrix operator with a cost, from this one up */
    bool is_in_matrix;    /* the innermost operator with a rule, from this one up, is such */
    bool lends_cost;      /* `cost` is that of an operator within it */

    /* Of an owner. */
    struct cost cost;
    int64_t missing;     /* launches whose kernel has not come */
    int64_t last_kernel; /* NONE without one */
};

/* Zero is empty. */
struct instances {
    struct map sources; /* an id_queue of struct instance for each */
    struct id_queue *recent;
    int64_t recent_src;
    struct map rules; /* by the hash of a name */
};

static inline struct instance *instance_at(struct id_queue *source, int64_t index)
{
    return ARRAY_EDIT(struct instance, &source->entries, index);
}

struct id_queue *instances_of(struct instances *all, int64_t src);
/* Takes operators in time order. */
void instances_see(struct instances *all, const struct event *op);
/* Forgets the oldest that ended before `now` and have all their kernels. */
void instances_forget(struct id_queue *source, int64_t now);
void instances_free(struct instances *all);

#endif
