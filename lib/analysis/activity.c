#include "analysis/activity.h"

void activity_start(struct activity *a, int64_t src)
{
    *a = (struct activity){.src = src,

                           .threads = MAP_OF(struct host_thread),
                           .streams = MAP_OF(struct device_stream)};
}

struct host_thread *activity_find_thread(struct activity *a, int64_t pid, int64_t tid)
{
    struct host_thread *t = a->recent_thread;
    if (t && t->tid == tid && t->pid == pid)
        return t;
    t = map_find(&a->threads, IDS(pid, tid));
    a->recent_thread = t ? t : a->recent_thread;
    return t;
}

struct host_thread *activity_thread(struct activity *a, int64_t pid, int64_t tid)
{
    struct host_thread *t = activity_find_thread(a, pid, tid);
    if (t || (a->is_too_large |= a->threads.values.n == MOST_THREADS_OR_STREAMS))
        return t;
    t = map_intern(&a->threads, IDS(pid, tid), NULL);
    *t = (struct host_thread){.pid = pid, .tid = tid};
    return t;
}

struct host_thread *thread_group(struct host_thread *thread)
{
    for (; thread->waiter; thread = thread->waiter)
        if (thread->waiter->waiter)
            thread->waiter = thread->waiter->waiter;
    return thread;
}

bool threads_unite(struct host_thread *thread, struct host_thread *waiter)
{
    if (!thread || !waiter || (thread = thread_group(thread)) == (waiter = thread_group(waiter)))
        return false;
    thread->waiter = waiter;
    return true;
}

/* A tie goes by the ids, so that the order of the lines does not decide it. */
static bool launches_more(const struct host_thread *t, const struct host_thread *other)
{
    return t->launches != other->launches ? t->launches > other->launches
           : t->pid != other->pid         ? t->pid < other->pid
                                          : t->tid < other->tid;
}

void activity_settle_threads(struct activity *a)
{
    map_each (struct host_thread, t, &a->threads)
        if (t->waiter)
            thread_group(t)->launches += t->launches;
    map_each (struct host_thread, t, &a->threads)
        if (!t->waiter && t->launches && (!a->main_thread || launches_more(t, a->main_thread)))
            a->main_thread = t;
}

static int32_t stream_of(struct activity *a, const struct event *e)
{
    const bool is_on_host = !is_work(e);
    const int64_t device = is_on_host ? NONE : or_else(e->device, 0),
                  number = is_on_host ? e->tid : e->stream;
    struct device_stream *s = map_find(&a->streams, IDS(device, number));
    if (s)
        return (int32_t)map_index(s);
    if ((a->is_too_large |= a->streams.values.n == MOST_THREADS_OR_STREAMS))
        return NO_STREAM;
    s = map_intern(&a->streams, IDS(device, number), NULL);
    *s = (struct device_stream){
        device, number,
        (enum stream_role)(1 +
                           str_choice(event_string(e, F_STREAM_ROLE).bytes, "default|blocking")),
        .is_on_host = is_on_host};
    return (int32_t)map_index(s);
}

bool is_queued_work(const struct event *e)
{
    return is_work(e) || (e->class == CLASS_COMM && is_host_work(e));
}

void activity_link(struct activity *a, int64_t work, struct launch launch)
{
    struct host_thread *t = activity_thread(a, launch.pid, launch.tid);
    if (!t)
        return;
    t->launches++;
    if (launch.waiting_tid != NONE && !t->waiter)
        threads_unite(t, activity_thread(a, launch.pid, launch.waiting_tid));
    struct work *w = work_edit(a, work);
    w->launch_ts = w->launched.ts = launch.ts;
    w->return_ts = launch.ts + max64(launch.dur, 0);
    w->thread = thread_index(t);
    w->is_async = launch.is_async;
    /* A thread that takes work off the host's queue holds the device up as the launching one does.
     */
    if (launch.issuing_tid != NONE)
        threads_unite(activity_thread(a, launch.pid, launch.issuing_tid), t);
}

static struct launch launch_of(const struct event *e, bool is_blocking_call)
{
    if (is_blocking_call)
        return (struct launch){e->ts, e->dur, e->pid, e->tid, event_int(e, F_WAITING_TID),
                               NONE,  false};
    return (struct launch){event_time(e, F_LAUNCH_TS),
                           event_time(e, F_LAUNCH_DUR),
                           event_int(e, F_LAUNCH_PID),
                           event_int(e, F_LAUNCH_TID),
                           event_int(e, F_WAITING_TID),
                           event_int(e, F_ISSUED_TID),
                           e->kind == KIND_COPY && event_flag(e, F_LAUNCH_ASYNC)};
}

int64_t activity_add_work(struct activity *a, const struct event *e, int64_t id)
{
    const bool has_launch = event_has(e, F_LAUNCH_TS),
               is_blocking_call =
                   !is_work(e) && (!has_launch || event_int(e, F_LAUNCH_TID) == e->tid),
               is_copy = event_class(e) == CLASS_MEMORY && e->kind != KIND_MEMSET;
    const struct work w = {.id = id,
                           .ts = e->ts,
                           .end = event_end_ts(e),
                           .launch_ts = NONE,
                           .return_ts = NONE,
                           .issued_ts = event_time(e, F_ISSUED_TS),
                           .launched = {e->ts, e->corr},
                           .previous = NONE,
                           .stream = is_blocking_call ? NO_STREAM : stream_of(a, e),
                           .thread = NO_THREAD,

                           .class = event_class(e),
                           .is_copy = is_copy,
                           .is_pageable = is_copy && event_flag(e, F_PAGEABLE),
                           .is_direct = is_copy && event_flag(e, F_DIRECT),
                           .is_suspect = e->ts == NONE || is_suspect(e)};

    const int64_t work = ARRAY_PUSH(&a->work, w);
    if (has_launch || is_blocking_call) {
        const struct launch launch = launch_of(e, is_blocking_call);
        if (launch.ts != NONE)
            activity_link(a, work, launch);
    }
    return work;
}

void activity_free(struct activity *a)
{
    map_each (struct device_stream, s, &a->streams)
        array_free(&s->queue);
    array_free(&a->work);
    array_free(&a->waits);
    array_free(&a->by_start);
    array_free(&a->by_id);
    map_free(&a->threads);
    map_free(&a->streams);
    dictionary_free(&a->names);
}
