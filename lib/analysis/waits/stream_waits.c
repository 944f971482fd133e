/*
 * Waits between streams. Most traces have only the call, which names neither stream nor event, and
 * some lack even that. The times show the waits that held work back; the calls suggest the others.
 */
#include "analysis/waits/inference.h"

#include "base/search.h"

/* How late work must be for a wait to be assumed, with a call that suggests one and without. */
enum { LATE_NS = 2000, VERY_LATE_NS = 50000 };

struct consumer {
    struct inference *in;
    struct stream_state *stream;
    int64_t work, start;
    int64_t ready; /* when it would have started, had it not waited */
};

static struct consumer consumer_of(struct inference *in, int64_t work)
{
    const struct activity *a = in->activity;
    const struct work w = *work_at(in->activity, work);
    int64_t ready = w.previous == NONE ? -TIME_LIMIT : work_end(in, w.previous) + a->order_latency;
    if (w.launch_ts != NONE)
        ready = max64(ready, or_else(w.issued_ts, w.launch_ts) + a->launch_latency);
    return (struct consumer){in, &in->streams[w.stream], work, w.ts, ready};
}

static bool link_producer(const struct consumer *c, int64_t producer, enum wait_evidence evidence)
{
    if (producer == NONE)
        return false;
    struct stream_state *from = &c->in->streams[work_at(c->in->activity, producer)->stream];
    add_work_wait(c->in, c->work, producer, evidence);
    from->last_waiter = c->stream;
    from->last_awaited = work_end(c->in, producer);
    return true;
}

static bool is_awaited(const struct consumer *c, const struct stream_state *from, int64_t work)
{
    return from->last_waiter == c->stream && from->last_awaited >= work_end(c->in, work);
}

/* Of the work launched earlier on other streams, that which ended last from `earliest` on. */
static int64_t last_before(const struct consumer *c, int64_t earliest)
{
    int64_t best = NONE, best_end = max64(earliest, c->ready - c->in->activity->order_latency);
    for (size_t i = 0; i < c->in->recent_count; i++) {
        const struct stream_state *from = c->in->recent[i];
        const int64_t work =
            from == c->stream
                ? NONE
                : queue_tail(from->stream, queue_done_by(from->stream, from->launched, c->start));
        if (work == NONE || work_end(c->in, work) <= best_end)
            continue;
        best = is_awaited(c, from, work) ? NONE : work;
        best_end = work_end(c->in, work);
    }
    return best;
}

/* The last work launched on another stream before `recorded`, if it was done in time. */
static int64_t last_launched(const struct consumer *c, struct moment recorded)
{
    struct activity *a = c->in->activity;
    int64_t best = NONE;
    for (size_t i = 0; i < c->in->recent_count; i++) {
        const struct stream_state *from = c->in->recent[i];
        if (from == c->stream || from->stream->device != c->stream->stream->device)
            continue;
        const int64_t work =
            queue_tail(from->stream, queue_launched_before(from->stream, from->launched, recorded));
        if (work != NONE && work_end(c->in, work) <= c->start && !is_awaited(c, from, work) &&
            (best == NONE || moment_less(work_at(a, best)->launched, work_at(a, work)->launched)))
            best = work;
    }
    return best;
}

/* Where a call says that there is a wait and the times show for what, nothing is left to guess. */
static bool link_by_times(const struct consumer *c, bool has_call)
{
    return c->start - c->ready > (has_call ? LATE_NS : VERY_LATE_NS) &&
           link_producer(c, last_before(c, c->start - CLOSE_NS),
                         has_call ? WAIT_RECORDED : WAIT_GUESSED);
}

static bool link_by_calls(const struct consumer *c, const struct thread_state *t)
{
    for (uint64_t age = 0; age < thread_records_kept(t); age++)
        if (moment_less(thread_record(t, age), t->last_stream_wait) &&
            link_producer(c, last_launched(c, thread_record(t, age)), WAIT_GUESSED))
            return true;
    return !t->record_count &&
           link_producer(c, last_launched(c, t->last_stream_wait), WAIT_GUESSED);
}

struct producers producers_at(struct stream_state *s, int64_t entries, struct moment moment)
{
    struct producers p = {.own = queue_tail(s->stream, entries)};
    for (uint64_t i = 0; i < s->wait_count && i < RECENT_STREAM_WAITS; i++)
        if (s->waits[i].entries == entries && moment_less(s->waits[i].at, moment))
            p.awaited[p.awaited_count++] = s->waits[i].work;
    return p;
}

struct producers recorded_producers(struct inference *in, const struct sync_record *noted)
{
    const struct sync_record record = sync_record_of(in->log, noted->record_corr);
    const struct moment recorded = {record.ts, record.corr};
    struct stream_state *s =
        state_of(in, activity_find_stream(in->activity, noted->device, noted->record_stream));
    int64_t entries;
    if (!s)
        return (struct producers){.own = NONE};
    if (record.ts != NONE)
        return producers_at(s, queue_launched_before(s->stream, s->launched, recorded), recorded);
    /* Without the call that recorded the event, its id tells its place. */
    SEARCH_FIRST(entries, 0, s->launched,
                 queue_at(s->stream, entries)->launched.corr >= record.corr);
    return (struct producers){.own = queue_tail(s->stream, entries)};
}

static bool has_more_work(const struct stream_state *s)
{
    return s->launched < s->stream->queue.end;
}

static struct consumer next_consumer(struct inference *in, struct stream_state *s)
{
    return consumer_of(in, queue_at(s->stream, s->launched)->work);
}

/* The wait is kept too: whoever waits for this stream before its next work inherits it. */
static void add_stream_wait(struct inference *in, struct stream_state *s, struct moment at,
                            int64_t producer)
{
    if (producer == NONE || &in->streams[work_at(in->activity, producer)->stream] == s)
        return;
    s->waits[s->wait_count++ % RECENT_STREAM_WAITS] =
        (struct stream_wait){at, s->launched, producer};
    if (has_more_work(s)) {
        const struct consumer c = next_consumer(in, s);
        link_producer(&c, producer, WAIT_RECORDED);
    }
}

void stream_wait_see(struct inference *in, struct thread_state *t, const struct call *wait)
{
    const struct sync_record noted = sync_record_of(in->log, wait->at.corr);
    t->last_stream_wait = wait->at;
    if (noted.stream == NONE) {
        /* A profiler that notes waits leaves out those of streams that did no work. */
        t->open_stream_waits += !in->log->has_recorded_stream_waits;
        in->stream_waits += !in->log->has_recorded_stream_waits;
        return;
    }
    struct stream_state *s =
        state_of(in, activity_find_stream(in->activity, noted.device, noted.stream));
    if (s && noted.record_corr != NONE) {
        const struct producers p = recorded_producers(in, &noted);
        for (size_t i = 0; i < p.awaited_count; i++)
            add_stream_wait(in, s, wait->at, p.awaited[i]);
        add_stream_wait(in, s, wait->at, p.own);
    } else if (s && has_more_work(s)) {
        const struct consumer c = next_consumer(in, s);
        if (!link_by_times(&c, true))
            link_by_calls(&c, t);
    }
}

/* The legacy default stream and all blocking streams of its device wait for each other. */
static void link_default_stream(const struct consumer *c)
{
    const struct device_stream *own = c->stream->stream;
    for (size_t i = 0; own->role && i < c->in->recent_count; i++) {
        const struct stream_state *from = c->in->recent[i];
        const int64_t tail = queue_tail(from->stream, from->launched);
        if (from->stream->role && from->stream->role != own->role &&
            from->stream->device == own->device && work_end(c->in, tail) <= c->start &&
            !is_awaited(c, from, tail))
            link_producer(c, tail, WAIT_RECORDED);
    }
}

/* The branches of a graph share one launch, and wait for each other with no call. */
static bool is_in_graph(const struct inference *in, int64_t work)
{
    const struct stream_state *last = in->recent_count ? in->recent[0] : NULL;
    return last && !moment_less(queue_at(last->stream, last->launched - 1)->launched,
                                work_at(in->activity, work)->launched);
}

void stream_waits_before(struct inference *in, struct thread_state *t, int64_t work)
{
    /* Most work has no other stream to wait for. */
    if (in->activity->streams.values.n == 1)
        return;
    const struct consumer c = consumer_of(in, work);
    link_default_stream(&c);
    if (!t) {
        if (c.start - c.ready > LATE_NS)
            link_producer(&c, last_before(&c, c.start - CLOSE_NS), WAIT_GUESSED);
        return;
    }
    int64_t open =
        t->open_stream_waits -
        link_by_times(&c, is_in_graph(in, work) || in->stream_waits > c.stream->waits_before);
    while (open > 0 && link_by_calls(&c, t))
        open--;
    t->open_stream_waits = 0;
}
