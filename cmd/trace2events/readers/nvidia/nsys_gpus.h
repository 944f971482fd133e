/*
 * The machine's GPUs in an Nsight Systems session. Events number a device as their own process saw
 * it, so under CUDA_VISIBLE_DEVICES every rank may have a device 0. Properties and metrics go by
 * the machine's numbers.
 */
#ifndef TRACE2EVENTS_NSYS_GPUS_H
#define TRACE2EVENTS_NSYS_GPUS_H

#include "nsys_session.h"

struct nsys_gpu {
    int64_t id, default_device; /* the second: its number in a process that has no list */
    int64_t cores, memory_bytes;
    double clock_hz, bytes_per_second;
};

struct nsys_gpus *nsys_gpus_new(void);
void nsys_gpus_free(struct nsys_gpus *gpus);

void nsys_add_gpu(struct nsys_session *s, const struct nsys_gpu *facts, struct str name);
/* One entry of a process's list of devices. */
void nsys_map_device(struct nsys_session *s, int64_t pid, int64_t device, int64_t gpu);
/* Writes the device's record, the first time. */
void nsys_use_device(struct nsys_session *s, struct nsys_process *p, int64_t device);
/* After all work. A metric is of a whole GPU, and goes to the first process that used it. */
void nsys_take_metric(struct nsys_session *s, int64_t type, int64_t ts, struct str name,
                      double value);

#endif
