/* The slices that rocprofv3, rocprof-sys and Omnitrace put in a Perfetto protobuf. */
#ifndef TRACE2EVENTS_ROCPROF_PERFETTO_H
#define TRACE2EVENTS_ROCPROF_PERFETTO_H

#include "containers/perfetto.h"
#include "rocprof.h"

/* The lowest and highest of some numbers; both NONE while there are none. */
struct number_range {
    int64_t low, high;
};

struct perfetto_process {
    struct rocprof rocprof;
    /* Newer rocprof-sys numbers a kernel's GPU from 0, or not at all, and a copy's as an agent. */
    struct number_range kernel_gpus, copy_agents;
    bool has_kernel_without_agent, has_kernel_without_gpu;
};

/* Zero is empty. Work waits here until it is known how each process numbers its GPUs. */
struct held_work {
    struct sorter *sorter;
    struct buf text;
};

struct perfetto_process perfetto_process_open(const char *path);
/* False for a slice that is not AMD's. */
bool rocprof_take_slice(struct perfetto_process *p, struct held_work *work,
                        const struct perfetto_slice *slice);
/* Hands the work to its processes, and frees it. */
void rocprof_finish_work(struct held_work *work);

/* A track that is no thread's own gets a tid as a label does. */
static inline int64_t perfetto_thread_of(const struct perfetto_track *track)
{
    return or_else(track->tid, label_id(as_escaped(BYTES(track->uuid))));
}

#endif
