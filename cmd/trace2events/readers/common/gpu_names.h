/* What the names of GPU kernels and runtime calls mean, whichever profiler recorded them. */
#ifndef TRACE2EVENTS_GPU_NAMES_H
#define TRACE2EVENTS_GPU_NAMES_H

#include "stream/event.h"
#include "text.h"

/* A piece of device work, with the class that its kind and name imply. */
struct event gpu_work(enum kind kind, struct escaped name);
/* Whether a runtime call blocks until the device is done. */
bool gpu_is_wait(struct escaped name);
/* Whether it gives the device work. */
bool gpu_starts_work(struct escaped call);
/* Adds what an `api` event asks of the device, or what a fence waits for. */
void put_call_facts(struct buf *extra, const struct event *call);
/* Makes `call` an `api` event, or a fence with its members in `extra`. */
void gpu_classify_call(struct event *call, struct buf *extra);

/*
 * Whether an overhead that CUPTI reports is the profiler's own. The others, such as loading a
 * module or waiting for room in a full command buffer, happen without a profiler too.
 */
bool gpu_is_profilers_stall(struct escaped overhead);

/* Without the version that CUPTI appends, as in cudaLaunchKernel_v7000. */
struct str cuda_call_name(struct str name);
/* Without the ".kd" that AMD's tools leave on a kernel's symbol. */
struct escaped amd_kernel_name(struct escaped name);
/* A grid or block, if all three sizes are known. */
void put_triple(struct buf *b, const char *key, int64_t x, int64_t y, int64_t z);

#endif
