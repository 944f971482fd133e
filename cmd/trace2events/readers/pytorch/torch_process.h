/* One process of a PyTorch trace: its devices, their memory and counters, and its communication. */
#ifndef TRACE2EVENTS_TORCH_PROCESS_H
#define TRACE2EVENTS_TORCH_PROCESS_H

#include <stdatomic.h>

#include "containers/trace_event.h"
#include "gloo.h"
#include "held_event.h"
#include "torch_backward.h"
#include "torch_comm.h"
#include "torch_properties.h"

enum { MOST_DEVICES = 256 };

/* Only the first four members need setting. */
struct torch_process {
    struct source *source;
    const struct torch_properties *properties;
    bool is_one_of_many; /* in a merged profile, whose properties come last */
    struct host_log log;

    atomic_bool works_on[MOST_DEVICES];
    bool is_described[MOST_DEVICES], allocates_on[MOST_DEVICES];
    struct held_events allocations;
    struct sorter *samples;
    struct forward_threads forward_threads;
    struct device_comm comm;
    struct gloo gloo;
};

/* Each of these four keeps the rules of worker_in_order(). */

void process_note_work(struct torch_process *p, struct worker *worker, int64_t device);
/* A `[memory]` or `[OutOfMemory]` instant, which is `e` so far. */
void process_take_memory(struct torch_process *p, struct worker *worker, const struct slice *slice,
                         struct event *e);
/* An operator or range that may be a collective's, which is `e`. True if it took the event. */
bool process_take_collective(struct torch_process *p, struct worker *worker,
                             const struct slice *slice, const struct event *e);
/* A counter event of the category `hardware_counters`. False if it names no device. */
bool process_take_counters(struct torch_process *p, struct worker *worker,
                           const struct slice *slice);

/* Writes what had to wait for the whole trace. The source stays open. */
void process_finish(struct torch_process *p);

#endif
