/* What the names of GPU kernels and runtime calls mean, whichever profiler recorded them. */
#ifndef TRACE2EVENTS_GPU_NAMES_H
#define TRACE2EVENTS_GPU_NAMES_H

#include "event.h"

/* A piece of device work, with the class that its kind and name imply. */
struct event gpu_work(enum kind kind, struct str name);
/* Makes `call` an `api` event, or a fence with its cause in `extra`. */
void gpu_classify_call(struct event *call, struct buf *extra);

#endif
