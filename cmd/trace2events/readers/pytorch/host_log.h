/*
 * Where and when host events lay, for questions that arise only once a trace has been read. Events
 * are converted on several threads and written at once, so this keeps the little that is needed.
 */
#ifndef TRACE2EVENTS_HOST_LOG_H
#define TRACE2EVENTS_HOST_LOG_H

#include <pthread.h>

#include "containers/json_records.h"

struct logged {
    int64_t ts, dur, pid, tid, corr;
};

struct host_log {
    pthread_mutex_t lock;
    VEC(struct logged) recent; /* under the lock */
    struct spool earlier;      /* the main thread's */
};

#define EMPTY_HOST_LOG                                                                             \
    {                                                                                              \
        .lock = PTHREAD_MUTEX_INITIALIZER                                                          \
    }

/* From any thread, by the rules of worker_in_order(). An event may be logged twice. */
void log_add(struct host_log *log, struct worker *worker, const struct event *e);
/* After the last log_add(). Gives the entries in no particular order; `at` starts as 0. */
bool log_next(struct host_log *log, uint64_t *at, struct logged *entry);
void log_free(struct host_log *log);

#endif
