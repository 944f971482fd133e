/*
 * Streams that take turns. Where each kernel fills its device, work that is long launched starts
 * only when that of another stream has ended, with no call to say so.
 *
 *     stream 1   [====== a ======]            [==== c ====]
 *     stream 2       launch ......[==== b ===]
 */
#include "analysis/waits/inference.h"

/* MTIA hands over in 32 us. Beside work and a delay this many times as long, that is no chance. */
enum { HAND_OVER_NS = 50000, TIMES_AS_LONG = 10 };
/* How far back the holder is looked for, among work in the order of its starts. */
enum { NEIGHBOURS = 64 };

/* For each piece of work, the last end of the work on other streams that it waits for. */
static struct array ready_times(struct activity *a)
{
    const int64_t unknown = NONE;
    struct array ready;

    array_fill(&ready, a->work.end, BYTES(unknown));
    for (int64_t i = 0; i < a->waits.end; i++) {
        const struct wait wait = *ARRAY_GET(struct wait, &a->waits, i);
        if (wait.sort != WAIT_OF_WORK || wait.evidence == WAIT_POSSIBLE)
            continue;
        const int64_t end = work_at(a, wait.work)->end;
        int64_t *ts = ARRAY_EDIT(int64_t, &ready, wait.waiting_work);
        *ts = max64(*ts, end);
    }
    return ready;
}

static int64_t holder_of(struct activity *a, int64_t rank, const struct work *w, int64_t delay)
{
    for (int64_t earlier = rank - 1; earlier >= max64(rank - NEIGHBOURS, 0); earlier--) {
        const int64_t work = work_by_start(a, earlier);
        const struct work other = *work_at(a, work);
        const int64_t lag = w->ts - other.end;
        if (lag >= 0 && lag <= HAND_OVER_NS && other.class == CLASS_COMPUTE &&
            min64(other.end - other.ts, delay) >= TIMES_AS_LONG * max64(lag, CLOSE_NS) &&
            stream_at(a, other.stream)->device == stream_at(a, w->stream)->device)
            return work;
    }
    return NONE;
}

void turns_conclude(struct inference *in)
{
    struct activity *a = in->activity;

    if (a->streams.values.n < 2 || a->work.end < 1)
        return;
    struct array ready = ready_times(a);
    for (int64_t rank = 0; rank < a->by_start.end; rank++) {
        const int64_t work = work_by_start(a, rank), awaited = *ARRAY_GET(int64_t, &ready, work);
        const struct work w = *work_at(a, work);
        const int64_t ready_ts = max64(max64(awaited, w.return_ts),
                                       w.previous == NONE ? NONE : work_at(a, w.previous)->end);
        if (w.stream == NO_STREAM || ready_ts == NONE || w.ts - ready_ts <= LONGEST_LATENCY_NS)
            continue;
        const int64_t holder = holder_of(a, rank, &w, w.ts - ready_ts);
        if (holder != NONE)
            add_work_wait(in, work, holder, WAIT_GUESSED);
    }
    array_free(&ready);
}
