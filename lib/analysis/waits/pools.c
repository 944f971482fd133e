/*
 * A server or a runtime hands its launches to whichever thread of a pool is free. Between its jobs
 * such a thread is in no scope, and has nothing to do.
 *
 *     thread 1   [job] ( idle ................... ) [job]
 *     thread 2          [job] ( idle ................... ) [job]
 *     thread 3                 [job] ( idle ....
 *     stream     ======][=======][=======][=======][======][======
 *
 * No one thread shows a pace. But if the device is kept fed, it is the device that lets the jobs
 * come, so an idle thread is guessed to wait for the work that ended last.
 */
#include "analysis/waits/inference.h"

/*
 * A pool is this many threads that launch on one stream, or all of them where none has more than
 * its share among so many. Fewer are as a rule a program and its loader.
 */
enum { SMALLEST_POOL = 3 };

/* `last_stream` has, by thread, the index + 1 of the last stream on which it was counted. */
static void find_pool(struct activity *a, struct device_stream *s, size_t *last_stream,
                      bool *is_in_pool)
{
    VEC(int32_t) groups = {0};
    for (int64_t at = 0; at < s->queue.end && !s->is_on_host; at++) {
        const struct work *w = work_at(a, queue_at(s, at)->work);
        const int32_t group = thread_index(launching_group(a, w));
        if (w->launch_ts == NONE || last_stream[group] == map_index(s) + 1)
            continue;
        last_stream[group] = map_index(s) + 1;
        vec_push(&groups, group);
    }
    vec_each (const int32_t, group, &groups)
        is_in_pool[*group] |= groups.n >= SMALLEST_POOL;
    free(groups.at);
}

void pools_conclude(struct inference *in)
{
    struct activity *a = in->activity;
    if (!a->main_thread || a->threads.values.n < SMALLEST_POOL || !activity_is_kept_fed(a))
        return;
    size_t *last_stream = xzalloc(a->threads.values.n * sizeof *last_stream);
    bool *is_in_pool = xzalloc(a->threads.values.n * sizeof *is_in_pool);
    map_each (struct device_stream, s, &a->streams)
        find_pool(a, s, last_stream, is_in_pool);
    const bool is_all_one_pool =
        SMALLEST_POOL * a->main_thread->launches <= a->by_start.end - a->unlinked;
    for (int64_t stretch = 0; stretch < in->log->quiet.end; stretch++) {
        const struct quiet_stretch q = *quiet_at(in->log, stretch);
        const struct host_thread *group = thread_group(thread_at(a, q.thread));
        if (!group->launches || !(is_all_one_pool || is_in_pool[map_index(group)]) ||
            q.is_explained || q.is_wait || q.last_ended == NONE)
            continue;
        add_host_wait(in, wait_of_stretch(in, &q), q.last_ended, WAIT_GUESSED);
        quiet_at(in->log, stretch)->is_wait = true;
    }
    free(last_stream);
    free(is_in_pool);
}
