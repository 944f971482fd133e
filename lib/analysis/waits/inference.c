/* What the rules of inference.h share: making a wait, and looking at a stream. */
#include "analysis/waits/inference.h"

/* How far a wait looks among work with no launch. No queue holds more. */
enum { MOST_UNSEEN = 1024 };

struct wait wait_of_call(const struct thread_state *t, const struct call *call, enum wait_sort sort)
{
    return (struct wait){.sort = sort,
                         .thread = thread_index(t->thread),
                         .call = call->name,
                         .from = call->at.ts,
                         .to = call->end,
                         .waiting_work = NONE,
                         .work = NONE,
                         .other_thread = NO_THREAD};
}

void add_host_wait(struct inference *in, struct wait wait, int64_t work,
                   enum wait_evidence evidence)
{
    struct thread_state *t = &in->threads[wait.thread];
    wait.work = work;
    wait.evidence = evidence;
    ARRAY_PUSH(&in->activity->waits, wait);
    if (evidence != WAIT_POSSIBLE && work != NONE && wait.from < wait.to &&
        work_end(in, work) > wait.from)
        t->held_until = max64(t->held_until, wait.to);
}

void add_work_wait(struct inference *in, int64_t waiting, int64_t work, enum wait_evidence evidence)
{
    const struct wait wait = {WAIT_OF_WORK, evidence, NO_THREAD, NO_NAME,   NONE,
                              NONE,         waiting,  work,      NO_THREAD, NONE};
    ARRAY_PUSH(&in->activity->waits, wait);
}

struct stream_state *state_of(struct inference *in, const struct device_stream *stream)
{
    return stream ? &in->streams[map_index(stream)] : NULL;
}

/* Work with no launch in the trace may have been launched already, if it is done by `by_ts`. */
int64_t last_launched_on(struct inference *in, const struct stream_state *s, int64_t by_ts)
{
    int64_t entries = s->launched;
    while (entries < s->stream->queue.end && entries < s->launched + MOST_UNSEEN &&
           queue_at(s->stream, entries)->done <= by_ts &&
           work_at(in->activity, queue_at(s->stream, entries)->work)->launch_ts == NONE)
        entries++;
    return queue_tail(s->stream, entries);
}
