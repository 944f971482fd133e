/* Which work a synchronizing call waited for: as the profiler noted it, else as the times suggest.
 */
#include "analysis/waits/inference.h"

struct fence {
    struct inference *in;
    struct thread_state *thread;
    struct wait wait;
    int64_t ts, end;
    int64_t last; /* of the work that it is taken to wait for, that which ends last */
};

static int64_t later_of(struct inference *in, int64_t a, int64_t b)
{
    return a == NONE || (b != NONE && work_end(in, b) > work_end(in, a)) ? b : a;
}

static struct stream_state *stream_of(const struct fence *f, int64_t work)
{
    return &f->in->streams[work_at(f->in->activity, work)->stream];
}

/* A stream that lies idle through many fences needs only the first of them to wait for it. */
static bool is_redundant(const struct fence *f, int64_t work, enum wait_evidence evidence)
{
    const struct stream_state *s = stream_of(f, work);
    const struct wait *last = &s->last_host_wait;
    return last->work == work && last->thread == f->wait.thread && last->evidence <= evidence &&
           (evidence == WAIT_POSSIBLE ||
            (last->call == f->wait.call && s != f->thread->last_stream));
}

static void await(struct fence *f, int64_t work, enum wait_evidence evidence)
{
    if (work == NONE || is_redundant(f, work, evidence))
        return;
    add_host_wait(f->in, f->wait, work, evidence);
    struct wait *last = &stream_of(f, work)->last_host_wait;
    *last = f->wait;
    last->work = work;
    last->evidence = evidence;
    if (evidence != WAIT_POSSIBLE)
        f->last = later_of(f->in, f->last, work);
}

/* The clocks of host and device differ a little. */
static bool is_done_in_time(const struct fence *f, int64_t work)
{
    return work != NONE && work_end(f->in, work) <= f->end + min64(CLOSE_NS, (f->end - f->ts) / 20);
}

static bool ends_inside(const struct fence *f, int64_t work)
{
    return work != NONE && work_end(f->in, work) > f->ts;
}

/* In a call that returns at once, work ends only by chance. */
static bool has_waited(const struct fence *f)
{
    return f->end - f->ts > CLOSE_NS;
}

/* The fence was still waiting when the work ended, and returned just after. */
static bool releases(const struct fence *f, int64_t work)
{
    return has_waited(f) && ends_inside(f, work) &&
           f->end - work_end(f->in, work) <= LONGEST_LATENCY_NS;
}

/* The stream's last work, if it was done by the fence's end; else NONE. */
static int64_t drained_tail(const struct fence *f, const struct stream_state *s)
{
    const int64_t tail = s && !s->stream->is_on_host ? last_launched_on(f->in, s, f->end) : NONE;
    return is_done_in_time(f, tail) ? tail : NONE;
}

/* Of the streams that had run dry by the fence's end, the work that ended last. */
static int64_t last_to_drain(const struct fence *f)
{
    int64_t last = NONE;
    for (size_t i = 0; i < f->in->recent_count; i++)
        last = later_of(f->in, last, drained_tail(f, f->in->recent[i]));
    return last;
}

static int64_t last_to_end(const struct fence *f)
{
    int64_t last = NONE;
    for (size_t i = 0; i < f->in->recent_count; i++) {
        const struct stream_state *s = f->in->recent[i];
        if (!s->stream->is_on_host)
            last = later_of(f->in, last,
                            queue_tail(s->stream, queue_done_by(s->stream, s->launched, f->end)));
    }
    return last;
}

static size_t streams_on(const struct inference *in, int64_t device)
{
    size_t count = 0;
    for (size_t i = 0; i < in->recent_count; i++)
        count += in->recent[i]->stream->device == device;
    return count;
}

/* Unless the profiler noted it, the device is that which ran dry inside, or else was used last. */
static void await_device(struct fence *f, int64_t noted, enum wait_evidence at_best)
{
    const struct inference *in = f->in;
    const int64_t drained = last_to_drain(f);
    const struct stream_state *guide = f->thread->last_stream && !ends_inside(f, drained)
                                           ? f->thread->last_stream
                                       : drained != NONE ? stream_of(f, drained)
                                                         : NULL;
    const int64_t device = noted != NONE && streams_on(in, noted) ? noted
                           : guide                                ? guide->stream->device
                                                                  : NONE;
    const bool is_known = device == noted || releases(f, drained) ||
                          streams_on(in, device) + streams_on(in, NONE) == in->recent_count;
    for (size_t i = 0; i < in->recent_count; i++)
        if (in->recent[i]->stream->device == device)
            await(f, drained_tail(f, in->recent[i]), is_known ? at_best : WAIT_GUESSED);
}

/* The stream that ran dry inside the fence, else the last to be used among those that were dry. */
static int64_t guess_stream(const struct fence *f)
{
    const int64_t drained = last_to_drain(f), own = drained_tail(f, f->thread->last_stream);
    if (ends_inside(f, drained) && f->end - work_end(f->in, drained) <= CLOSE_NS)
        return drained;
    return own != NONE && (ends_inside(f, own) || !ends_inside(f, drained)) ? own : drained;
}

/* The work that ended last inside the fence, else the last that a recent event stands for. */
static int64_t guess_event(const struct fence *f)
{
    const struct stream_state *s = f->thread->last_stream;
    const int64_t last = last_to_end(f);
    if (has_waited(f) && ends_inside(f, last))
        return last;
    if (s && !f->thread->record_count)
        return drained_tail(f, s);
    for (uint64_t age = 0; s && age < thread_records_kept(f->thread); age++) {
        const int64_t work =
            queue_tail(s->stream, queue_launched_before(s->stream, s->launched,
                                                        thread_record(f->thread, age)));
        if (is_done_in_time(f, work))
            return work;
    }
    return NONE;
}

static void await_producers(struct fence *f, struct producers p)
{
    await(f, p.own, WAIT_RECORDED);
    for (size_t i = 0; i < p.awaited_count; i++)
        if (is_done_in_time(f, p.awaited[i]))
            await(f, p.awaited[i], WAIT_RECORDED);
}

static void await_noted_stream(struct fence *f, const struct sync_record *noted)
{
    struct stream_state *s =
        state_of(f->in, activity_find_stream(f->in->activity, noted->device, noted->stream));
    if (!s)
        return;
    struct producers p = producers_at(s, s->launched, (struct moment){f->ts, INT64_MAX});
    p.own = last_launched_on(f->in, s, f->end);
    await_producers(f, p);
}

/* The guess is sure where the times bear it out, or there is no other stream. The rest is possible.
 */
static void await_guess(struct fence *f, enum sync sync)
{
    const int64_t work = sync == SYNC_EVENT ? guess_event(f) : guess_stream(f);
    const bool is_sure = releases(f, work) || (sync == SYNC_STREAM && f->in->recent_count == 1);
    await(f, work,
          is_sure                                        ? WAIT_RECORDED
          : sync != SYNC_UNKNOWN || ends_inside(f, work) ? WAIT_GUESSED
                                                         : WAIT_POSSIBLE);
    for (size_t i = 0; i < f->in->recent_count; i++)
        await(f, drained_tail(f, f->in->recent[i]), WAIT_POSSIBLE);
}

/* What was awaited may itself have waited for another stream, with no work of its own since. */
static void await_further(struct fence *f)
{
    const int64_t last = last_to_end(f),
                  released = f->last == NONE ? f->ts : max64(f->ts, work_end(f->in, f->last));
    if (ends_inside(f, last) && f->end - work_end(f->in, last) <= CLOSE_NS &&
        work_end(f->in, last) - released > CLOSE_NS)
        await(f, last, WAIT_RECORDED);
}

void fence_see(struct inference *in, struct thread_state *t, const struct call *call)
{
    struct fence f = {in, t, wait_of_call(t, call, WAIT_IN_FENCE), call->at.ts, call->end, NONE};
    const struct sync_record noted = sync_record_of(in->log, call->at.corr);
    const enum sync sync = (enum sync)call->subject;
    if (sync == SYNC_DEVICE)
        await_device(&f, noted.device, WAIT_RECORDED);
    else if (sync == SYNC_STREAM && noted.stream != NONE)
        await_noted_stream(&f, &noted);
    else if (sync == SYNC_EVENT && noted.record_corr != NONE)
        await_producers(&f, recorded_producers(in, &noted));
    else
        await_guess(&f, sync);
    await_further(&f);
    /* It waited all the same, for something that the trace does not have. */
    if (f.last == NONE && has_waited(&f))
        add_host_wait(in, f.wait, NONE, WAIT_RECORDED);
}

/*
 * A free waits for the whole device: always where its `sync` says so, and else as a rule. What it
 * does after that, which can take long, is the host's own time.
 */
void free_see(struct inference *in, struct thread_state *t, const struct call *call)
{
    struct fence f = {in, t, wait_of_call(t, call, WAIT_IN_OTHER), call->at.ts, call->end, NONE};
    const int64_t drained = last_to_drain(&f);
    if (drained == NONE || (t->last_stream && drained_tail(&f, t->last_stream) == NONE))
        return;
    f.wait.to = min64(max64(work_end(in, drained), f.ts), f.end);
    await_device(&f, NONE,
                 call->subject == SYNC_DEVICE || ends_inside(&f, drained) ? WAIT_RECORDED
                                                                          : WAIT_GUESSED);
}
