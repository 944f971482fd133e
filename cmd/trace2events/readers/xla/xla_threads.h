/*
 * One thread with two ids. On ROCm the tracer files a thread's calls under the system's id, and XLA
 * its scopes under an id of its own. Timing shows which belong together, since a scope such as an
 * instruction's is little more than the call inside it:
 *
 *   line 583          [launch]      [launch]      [launch]
 *   line 3631119095  [fusion.1 ]   [fusion.2  ]  [copy.3    ]
 *
 * Each call votes for the line of the shortest scope around it, with the share of it that it fills.
 */
#ifndef TRACE2EVENTS_XLA_THREADS_H
#define TRACE2EVENTS_XLA_THREADS_H

#include "held_event.h"

/* Zero is empty. */
struct xla_threads {
    struct held_events calls; /* by their line */
    struct sorter *intervals; /* those calls, and all scopes */
    bool has_calls;
};

/* Each takes an event with sound times. */
void threads_note_scope(struct xla_threads *t, const struct event *scope);
void threads_hold_call(struct xla_threads *t, struct source *source, const struct event *call,
                       struct str extra);
/* Writes the calls, on the thread of their scopes where that is clear, and frees all. */
void threads_finish(struct xla_threads *t);

#endif
