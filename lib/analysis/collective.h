/* What a piece of communication does, as far as its `collective` field or its name tells. */
#ifndef TRACEWEIR_COLLECTIVE_H
#define TRACEWEIR_COLLECTIVE_H

#include "stream/event.h"

enum operation {
    OPERATION_UNKNOWN,
    OPERATION_ALL_REDUCE,
    OPERATION_ALL_GATHER,
    OPERATION_REDUCE_SCATTER,
    OPERATION_ALL_TO_ALL,
    OPERATION_BARRIER,
    OPERATION_BROADCAST,
    OPERATION_REDUCE,
    OPERATION_GATHER,
    OPERATION_SCATTER,
    OPERATION_POINT_TO_POINT,
};

enum direction { DIRECTION_UNKNOWN, DIRECTION_SEND, DIRECTION_RECEIVE };

enum operation event_operation(const struct event *e);
/* Unknown also for a kernel that both sends and receives. */
enum direction event_direction(const struct event *e);
enum direction direction_in_name(struct str name);

/* Device work or a host's range. */
static inline bool is_communication(const struct event *e)
{
    return e->class == CLASS_COMM && (is_work(e) || is_host_work(e));
}

/* The number that mergedevices gave its collective. After a fold there is none. */
static inline int64_t event_group(const struct event *e)
{
    return event_has(e, F_MERGED) ? NONE : event_int(e, F_GROUP);
}

/* The time that it adds to a sum: none, if another request of the same call has that already. */
static inline int64_t event_comm_ns(const struct event *e)
{
    return event_flag(e, F_REPEATS_CALL) ? 0 : e->dur;
}

/* How much of that mergedevices found it to wait for another member; NONE if unknown. */
static inline int64_t event_wait(const struct event *e)
{
    const int64_t wait = event_group(e) == NONE ? NONE : event_time(e, F_WAIT_NS);
    return wait < 0 || e->dur == NONE ? NONE : min64(wait, event_comm_ns(e));
}

/* Ranks in rising order, as `0,4`. Many are written as spans: `0-1023`, or `0-1016:8`. */
void buf_ranks(struct buf *b, const int64_t *ranks, size_t count);

/* Every member needs something from every other, so none can end before the last has started. */
static inline bool ends_together(enum operation operation)
{
    return operation >= OPERATION_ALL_REDUCE && operation <= OPERATION_BARRIER;
}

/* A member that only sends may be done before another starts. */
static inline bool may_end_apart(enum operation operation)
{
    return operation > OPERATION_BARRIER;
}

#endif
