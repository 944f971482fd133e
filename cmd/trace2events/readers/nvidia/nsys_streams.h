/*
 * Which CUDA streams of an Nsight Systems session wait for each other. Work on a context's legacy
 * default stream waits for all that was given to its blocking streams before, and they wait for it.
 */
#ifndef TRACE2EVENTS_NSYS_STREAMS_H
#define TRACE2EVENTS_NSYS_STREAMS_H

#include "nsys_session.h"

/* One stream of the session's list. Before any work. */
void nsys_add_stream(struct nsys_session *s, int64_t pid, int64_t context, int64_t stream,
                     int64_t flag);
/* The value of `stream_role`, or NULL. */
const char *nsys_stream_role(struct nsys_session *s, int64_t pid, const struct nsys_place *at);

#endif
