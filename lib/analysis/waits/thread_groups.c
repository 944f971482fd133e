/* Without operators, a backward pass shows only as another thread's long turn on the same stream.
 */
#include "analysis/waits/inference.h"

/* Threads that run side by side would mix their launches more finely than this. */
enum { SHORTEST_TURN = 8 };

struct turns {
    int64_t count;
    struct host_thread *after; /* the thread that it last took over from */
};

static void count_turns(struct activity *a, struct device_stream *s, struct turns *turns)
{
    struct host_thread *last = NULL;
    for (int64_t at = 0; at < s->queue.end; at++) {
        const struct work *w = work_at(a, queue_at(s, at)->work);
        if (w->launch_ts == NONE)
            continue;
        struct host_thread *t = thread_at(a, w->thread);
        if (last && last != t && last->pid == t->pid)
            turns[w->thread] = (struct turns){turns[w->thread].count + 1, last};
        last = t;
    }
}

static bool takes_long_turns(const struct host_thread *t, const struct turns *turns)
{
    const int64_t count = turns[map_index(t)].count;
    return count && t->launches >= SHORTEST_TURN * count;
}

void thread_groups_guess(struct activity *a)
{
    struct turns *turns = xzalloc(a->threads.values.n * sizeof *turns);
    map_each (struct device_stream, s, &a->streams)
        count_turns(a, s, turns);
    map_each (struct host_thread, t, &a->threads)
        if (takes_long_turns(t, turns) && takes_long_turns(turns[map_index(t)].after, turns))
            threads_unite(turns[map_index(t)].after, t);
    free(turns);
}
