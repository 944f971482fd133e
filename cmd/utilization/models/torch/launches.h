/* Finds the operation of each launch, as the host's operators and calls come. */
#ifndef UTILIZATION_TORCH_LAUNCHES_H
#define UTILIZATION_TORCH_LAUNCHES_H

#include "analysis/nesting.h"
#include "operations.h"
#include "spill/id_queue.h"

struct launch {
    struct id_queue_head head;
    int64_t ts, operation;
};

struct source {
    struct array operations;
    struct id_queue launches;   /* by correlation id */
    int64_t kernels, overtaken; /* the second: the first operation that no later one has passed */
    int64_t given_up_until;
};

struct launches {
    struct nesting *nesting;
    struct map sources;
    struct map rules; /* by the hash of a name */
    bool has_shapes, has_calls;
};

static inline struct operation *operation_at(struct source *s, int64_t index)
{
    return ARRAY_EDIT(struct operation, &s->operations, index);
}

/* For one that is zero. A call has its operation once `nesting` has been advanced past it. */
void launches_start(struct launches *l);
void launches_see(struct launches *l, const struct event *e);
struct source *launches_source(struct launches *l, int64_t src);

#endif
