/*
 * The time that Nsight Systems took from the program's threads, as when it flushes a buffer.
 *
 *   -> {"kind":"other","ts":...,"dur":...,"pid":2581,"tid":2647,"name":"TLS allocation",
 *       "cat":"overhead","overhead":true}
 */
#ifndef TRACE2EVENTS_NSYS_STALLS_H
#define TRACE2EVENTS_NSYS_STALLS_H

#include "nsys_session.h"

/* Takes what nsys lists as the profiler's overhead, in any order. */
void nsys_take_overhead(struct nsys_session *s, const struct nsys_call *overhead);
/* After all other events: writes the stalls, and frees `s->stalls`. */
void nsys_finish_stalls(struct nsys_session *s);

#endif
