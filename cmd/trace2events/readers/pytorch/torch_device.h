/* What lies on a device's rows of a PyTorch trace: its work, and the records beside that. */
#ifndef TRACE2EVENTS_TORCH_DEVICE_H
#define TRACE2EVENTS_TORCH_DEVICE_H

#include "containers/trace_event.h"

/* The id that a call shares with its work, or NONE. */
static inline int64_t correlation_of(const struct slice *slice)
{
    const int64_t id = json_int(slice->args, "correlation");
    return id ? id : NONE;
}

/* A slice of a kernel's category. ONNX Runtime files its copies and fills there too. */
enum kind kind_of_kernel(const struct slice *slice);

/* Each of these returns the event, and leaves its other members and `args` in `worker->extra`. */

struct event device_work(struct worker *worker, const struct slice *slice, enum kind kind);
/* A wait, or a range that was projected onto the device. */
struct event device_record(struct worker *worker, const struct slice *slice);
/* A range whose arguments are all counters. */
struct event device_counters(struct worker *worker, const struct slice *slice);

#endif
