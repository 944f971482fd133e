/*
 * What one source did, in a compact form that can spill: its work, the streams that ran it, the
 * threads that launched it, and what waited for what. flowlink fills one to find the waits, and the
 * graph is built from one for each source.
 */
#ifndef TRACEWEIR_ACTIVITY_H
#define TRACEWEIR_ACTIVITY_H

#include "analysis/causes.h"
#include "base/map.h"
#include "spill/dictionary.h"

/* What follows an end within this time may have waited for it. Recorded waits show 1 to 3 us. */
enum { CLOSE_NS = 20000 };
/* Threads and streams are kept in memory, so a source with more than this cannot be replayed. */
enum { MOST_THREADS_OR_STREAMS = 1 << 16 };
enum { NO_THREAD = -1, NO_STREAM = -1, NO_NAME = -1 };

/* A place in the program's order. Coarse clocks give many calls one time. */
struct moment {
    int64_t ts, corr;
};

/* The call that launched a piece of work. */
struct launch {
    int64_t ts, dur, pid, tid;
    int64_t waiting_tid; /* the thread that waits for the launching one, or NONE */
    int64_t issuing_tid; /* that which took the work off the host's queue, or NONE */
    bool is_async;
};

struct work {
    int64_t id, ts, end;
    int64_t launch_ts, return_ts, issued_ts; /* NONE where the trace does not tell */
    struct moment launched; /* without a launch: the latest that it can have been */
    int64_t previous;       /* the work on its stream that ended last before it */
    int32_t stream, thread; /* NO_STREAM for a blocking call, such as MPI_Recv */

    enum work_class class;
    bool is_copy, is_pageable, is_direct, is_async;
    bool is_suspect; /* it then takes no part */
};

enum stream_role { STREAM_INDEPENDENT, STREAM_DEFAULT, STREAM_BLOCKING };

/* A device's stream, or a host thread that communicates in the background. */
struct device_stream {
    int64_t device, number;
    enum stream_role role;
    bool is_on_host;
    struct array queue; /* of struct queue_entry, by start */
    int64_t busy_ns;
    int64_t queue_depth; /* how many launches it holds, if it was seen full; else 0 */
};

struct queue_entry {
    int64_t work;
    struct moment launched;
    int64_t tail, done; /* of this work and all before it: that which ends last, and when */
};

/* A thread that another waits for, as in a backward pass, forms a group with it. */
struct host_thread {
    int64_t pid, tid;
    struct host_thread *waiter; /* NULL for the thread that stands for its group */
    int64_t launches;           /* work on the host counts too; once settled, the whole group's */
};

/* How sure a wait is. The best reading of a trace has the first two, and not the third. */
enum wait_evidence { WAIT_RECORDED, WAIT_GUESSED, WAIT_POSSIBLE };

enum wait_sort {
    WAIT_IN_FENCE,
    WAIT_IN_COPY,    /* a blocking copy's call, for that copy */
    WAIT_IN_LAUNCH,  /* a launch, for its own kernel */
    WAIT_IN_QUEUE,   /* a call, for room in a full queue */
    WAIT_IN_OTHER,   /* a free, a poll, a spin: whatever else holds a thread for a device */
    WAIT_FOR_THREAD, /* a thread, for a moment on another */
    WAIT_OF_WORK,    /* work, for work on another stream */
    WAIT_SORTS
};

/* The `call` of a wait in a launch, whichever call that is. */
#define BLOCKING_LAUNCH "(blocking launch)"

struct wait {
    enum wait_sort sort;
    enum wait_evidence evidence;
    int32_t thread, call; /* the second is among the activity's names */
    int64_t from, to;     /* equal where the thread did not have to wait in this run */
    int64_t waiting_work;
    int64_t work; /* that it waits for, or NONE */
    int32_t other_thread;
    int64_t other_ts;
};

struct activity {
    int64_t src;

    bool is_too_large;
    struct array work;  /* in the order of arrival */
    struct array waits; /* in no order */
    struct map threads, streams;
    struct dictionary names;
    struct host_thread *recent_thread;

    /* From activity_finish(). */
    bool has_estimated_launches; /* they are no evidence, and have been left out */
    struct array by_start;       /* the indexes of the work that takes part */
    struct array by_id;          /* the same by id, made when one is not found in its own place */
    struct host_thread *main_thread;       /* the group that launches most; NULL if none does */
    int64_t launch_latency, order_latency; /* to an idle stream, and from work to the next */
    int64_t unlinked;
};

void activity_start(struct activity *a, int64_t src);
/* Whether the event is work on a stream, or communication on the host. */
bool is_queued_work(const struct event *e);
/* For such an event. It takes the launch too if the event has it. Returns the work's index. */
int64_t activity_add_work(struct activity *a, const struct event *e, int64_t id);
void activity_link(struct activity *a, int64_t work, struct launch launch);
/* NULL, and `is_too_large`, for a thread too many. */
struct host_thread *activity_thread(struct activity *a, int64_t pid, int64_t tid);
struct host_thread *activity_find_thread(struct activity *a, int64_t pid, int64_t tid);
/* False if they were in one group already. */
bool threads_unite(struct host_thread *thread, struct host_thread *waiter);
struct host_thread *thread_group(struct host_thread *thread);
/* Counts each group's launches, and finds the main thread. Call it after the last union. */
void activity_settle_threads(struct activity *a);
void activity_free(struct activity *a);

/* activity_streams.c */

/* After the last work: puts it in its streams' queues, and measures the latencies. */
void activity_finish(struct activity *a, const struct event *source);
/* Whether some work runs nearly all the time, from the first to the last. */
bool activity_is_kept_fed(struct activity *a);
/* The index of the work with an id; NONE if there is none, or it takes no part. */
int64_t activity_find_work(struct activity *a, int64_t id);
/* A profiler's record may speak of another device's event, or number devices in its own way. */
struct device_stream *activity_find_stream(struct activity *a, int64_t device, int64_t number);
/* These two count entries from the first, among the first `count`. */
int64_t queue_launched_before(struct device_stream *s, int64_t count, struct moment moment);
int64_t queue_done_by(struct device_stream *s, int64_t count, int64_t ts);
/* The work that ends last among so many entries; NONE among none. */
int64_t queue_tail(struct device_stream *s, int64_t count);

static inline bool moment_less(struct moment a, struct moment b)
{
    return a.ts != b.ts ? a.ts < b.ts : a.corr < b.corr;
}

/* These pointers last as those from paged_at() do. */

static inline const struct work *work_at(struct activity *a, int64_t work)
{
    return ARRAY_GET(struct work, &a->work, work);
}

static inline struct work *work_edit(struct activity *a, int64_t work)
{
    return ARRAY_EDIT(struct work, &a->work, work);
}

static inline const struct queue_entry *queue_at(struct device_stream *s, int64_t entry)
{
    return ARRAY_GET(struct queue_entry, &s->queue, entry);
}

static inline int64_t work_by_start(struct activity *a, int64_t rank)
{
    return *ARRAY_GET(int64_t, &a->by_start, rank);
}

static inline struct device_stream *stream_at(const struct activity *a, int32_t stream)
{
    return map_at(&a->streams, (size_t)stream);
}

static inline struct host_thread *thread_at(const struct activity *a, int32_t thread)
{
    return map_at(&a->threads, (size_t)thread);
}

static inline int32_t thread_index(const struct host_thread *thread)
{
    return thread ? (int32_t)map_index(thread) : NO_THREAD;
}

/* The group that launched the work; for work with no launch the main one, which may be NULL. */
static inline struct host_thread *launching_group(const struct activity *a, const struct work *w)
{
    return w->thread == NO_THREAD ? a->main_thread : thread_group(thread_at(a, w->thread));
}

#endif
