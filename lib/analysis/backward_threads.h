/* Which thread waits while the threads of a backward pass run. They count as nested in it. */
#ifndef TRACEWEIR_BACKWARD_THREADS_H
#define TRACEWEIR_BACKWARD_THREADS_H

#include "spill/id_queue.h"
#include "stream/event.h"

enum pass { PASS_NONE, PASS_FORWARD, PASS_BACKWARD, PASS_OPTIMIZER, PASS_COUNT };

enum pass event_pass(const struct event *e);
/* NULL for PASS_NONE. */
const char *pass_name(enum pass pass);

/* Zero is ready for use. */
struct backward_threads {
    struct id_queue processes, threads;
};

/* Takes operators and ranges in time order. */
void backward_threads_see(struct backward_threads *h, const struct event *e, enum pass pass);
/* NONE where no thread is known. */
int64_t backward_threads_waiter(struct backward_threads *h, int64_t src, int64_t pid);
/* Whether the thread only serves backward(), also outside the backward operators. */
bool backward_threads_is_worker(struct backward_threads *h, int64_t src, int64_t pid, int64_t tid);
void backward_threads_free(struct backward_threads *h);

#endif
