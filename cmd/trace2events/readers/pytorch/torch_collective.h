/*
 * What PyTorch's operators say of a collective. One call has up to four, each with a part of it:
 *
 *   vllm::all_reduce            an engine's own; it may launch a kernel itself
 *     c10d::allreduce_          the sizes of input and output, the peer or root, the tag
 *       record_param_comms      since 2023, the message and the group; its kernel may repeat them
 *         nccl:all_reduce       the input and its type; gloo's range is the communication itself
 */
#ifndef TRACE2EVENTS_TORCH_COLLECTIVE_H
#define TRACE2EVENTS_TORCH_COLLECTIVE_H

#include "containers/slice.h"

enum torch_operation {
    TORCH_UNKNOWN,
    TORCH_ALL_REDUCE,
    TORCH_ALL_TO_ALL,
    TORCH_ALL_GATHER,
    TORCH_REDUCE_SCATTER,
    TORCH_GATHER,
    TORCH_SCATTER,
    TORCH_BROADCAST,
    TORCH_REDUCE,
    TORCH_SEND,
    TORCH_RECV,
    TORCH_BARRIER
};

/* Numbers are NONE where they are not told. */
struct collective {
    enum torch_operation operation;
    int64_t elements; /* of the input or the output, whichever is larger */
    int64_t share;    /* one member's elements, in a gather or scatter */
    int64_t element_size, members, tag;
    int64_t partner_index; /* the peer or the root, counted within the group */
    int64_t partner;       /* the same as a rank of the whole job */
};

/* Rules out nearly every other name, at little cost. */
bool may_name_collective(struct str name);
/* Of an operator or range. Its operation is unknown if it is no collective's. */
struct collective collective_of_operator(const struct slice *op);
/* Of the arguments that record_param_comms shares with its kernel. */
struct collective collective_of_params(const struct json *args);
/* Fills in what `c` lacks. */
void collective_complete(struct collective *c, const struct collective *other);

/* Whether it has a peer or a root. */
static inline bool has_partner(enum torch_operation operation)
{
    return operation >= TORCH_GATHER && operation <= TORCH_RECV;
}

static inline bool is_point_to_point(enum torch_operation operation)
{
    return operation == TORCH_SEND || operation == TORCH_RECV;
}

/* The rank at a place in a text that holds a list such as "[0, 2]", or NONE. */
int64_t rank_in_group(struct str ranks, int64_t index);
/* The text for `comm_group`, from the arguments of record_param_comms, in `scratch`. */
struct escaped group_of_params(const struct json *args, struct buf *scratch);

const char *operation_name(enum torch_operation operation);
bool names_operation(struct str kernel, enum torch_operation operation);
int64_t collective_bytes(const struct collective *c);
/* Adds `peer` and `tag`, or `root_rank`. */
void put_partner(struct buf *extra, const struct collective *c);

#endif
