/*
 * On a CPU, a large instruction hands its work to a pool of threads and returns. The pool's threads
 * have only marks, where a task was queued (Record), began and ended:
 *
 *   executor   [dot.1  R1  R2]
 *   pool                     Start1   R3   Stop     Start3   Stop
 *   pool                       Start2     Stop
 *
 * Each task becomes an operator with the name of the instruction that it descends from.
 */
#ifndef TRACE2EVENTS_XLA_TASKS_H
#define TRACE2EVENTS_XLA_TASKS_H

#include "source.h"
#include "xla_event.h"

/* Zero is empty. */
struct xla_tasks {
    struct sorter *events;
};

/* Sees each host event with sound times that is no call. */
void tasks_see(struct xla_tasks *p, const struct xla_event *e);
/* Writes the tasks, and frees all. */
void tasks_finish(struct xla_tasks *p, struct source *source);

#endif
