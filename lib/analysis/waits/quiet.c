/*
 * Waits that only the times show. A thread that spins, polls or sits in a call of any name leaves
 * a quiet stretch. The stretches at one site of the program are judged together, by two rules.
 *
 * The thread goes on, again and again, just after a stream has run dry:
 *
 *     thread   launch ( quiet ........ ) launch ( quiet .... ) launch
 *     stream       [=================]       [=============]
 *
 * The same goes for the work that it had launched by the site's last round, as when it keeps one
 * step ahead.
 *
 * Or it stays in step with a stream that never runs dry. A thread that is faster than its device
 * would draw ever further ahead, and a slower one would let it stand idle.
 *
 *     thread   launch 3 ( quiet ... ) launch 4 ( quiet ... ) launch 5
 *     stream   ======== 1 ========][========== 2 =========][=== 3 ===
 */
#include "analysis/waits/inference.h"

/*
 * How late a thread may go on. Spins take up to 70 us, and JAX's waits 100 us, or 370 us on a
 * laptop; after a long wait a thread has been put to sleep, and the longest seen is 0.45 ms after
 * 66 ms.
 */
enum { USUAL_LAG_NS = 400000, LAG_IN_LONG_WAIT_PCT = 2, LONGEST_LAG_PCT = 25 };
/* A kernel that sets a flag for the host runs on after that, by up to 70 us where it was seen. */
enum { LONGEST_LEAD_NS = 100000 };
/* A host that communicates shares its cores with the threads that do so. */
enum { LAG_AFTER_HOST_WORK_PCT = 10 };
/* Two in three of a site's stretches must fit, and so closely that chance does it once in 100. */
enum { FITTING_FROM_PCT = 66, SHORTEST_LAG_NS = 5000 };
#define ENOUGH_BITS 6.6
/* In step: for this many rounds and half of the thread's time, its lead changes by under 3%. */
enum { FEWEST_ROUNDS = 3, DRIFT_BELOW_PCT = 3 };
/* Sites are kept in memory. A program has some hundreds; later ones are judged stretch by stretch.
 */
enum { MOST_SITES = 1 << 16 };

struct site {
    struct site_evidence drain;
    int64_t last_to, last_lead;
    int64_t stretches, last_launched;
    int64_t rounds, rounds_ns, drift_ns, quiet_ns; /* of its steady stretches */
};

static bool is_within(const struct quiet_stretch *q, int64_t ts, int64_t long_wait_pct)
{
    return ts > q->from && ts <= q->to &&
           q->to - ts <= max64(USUAL_LAG_NS, (q->to - q->from) / 100 * long_wait_pct);
}

/* In a short stretch, a lag that is usual would also come about by chance. */
static bool is_telling(const struct quiet_stretch *q, int64_t ts)
{
    return q->to - ts <= (q->to - q->from) / 100 * LONGEST_LAG_PCT;
}

static bool ends_just_before(const struct quiet_stretch *q, const struct work *w)
{
    return w->ts < q->to && w->end > q->to &&
           w->end - q->to <= min64(LONGEST_LEAD_NS, (q->to - q->from) / 20);
}

bool ends_just_after(const struct quiet_stretch *q, int64_t ts)
{
    return is_within(q, ts, LAG_IN_LONG_WAIT_PCT) && is_telling(q, ts);
}

void evidence_add_hit(struct site_evidence *e, const struct quiet_stretch *q, int64_t ts)
{
    e->hits++;
    e->bits += log2((double)(q->to - q->from) / (double)max64(llabs(q->to - ts), SHORTEST_LAG_NS));
}

bool evidence_suffices(const struct site_evidence *e)
{
    return e->bits >= ENOUGH_BITS && 100 * e->hits >= FITTING_FROM_PCT * e->chances;
}

/* Work with no launch counts as launched once it has started, so it would drain at every moment. */
static bool empties_stream(struct inference *in, const struct stream_state *s, int64_t tail)
{
    const struct work *w = work_at(in->activity, tail);
    return w->launch_ts != NONE || s->launched == s->stream->queue.end ||
           work_at(in->activity, queue_at(s->stream, s->launched)->work)->ts - w->end > CLOSE_NS;
}

static void find_drain(struct inference *in, struct quiet_stretch *q)
{
    for (size_t i = 0; i < in->recent_count; i++) {
        const struct stream_state *s = in->recent[i];
        const int64_t tail = queue_tail(s->stream, s->launched), end = work_end(in, tail);
        q->had_work |= end > q->from;
        const bool is_near = s->stream->is_on_host
                                 ? is_within(q, end, LAG_AFTER_HOST_WORK_PCT)
                                 : is_within(q, end, LAG_IN_LONG_WAIT_PCT) ||
                                       ends_just_before(q, work_at(in->activity, tail));
        if (is_near && (q->drained == NONE || end > work_end(in, q->drained)) &&
            empties_stream(in, s, tail))
            q->drained = tail;
    }
}

static int64_t last_done_on(const struct stream_state *s, int64_t ts)
{
    return queue_tail(s->stream, queue_done_by(s->stream, s->launched, ts));
}

static void find_last_ended(struct inference *in, struct quiet_stretch *q)
{
    int64_t latest = q->from;
    for (size_t i = 0; i < in->recent_count; i++) {
        const int64_t work = last_done_on(in->recent[i], q->to);
        if (work != NONE && work_end(in, work) > latest) {
            q->last_ended = work;
            latest = work_end(in, work);
        }
    }
}

static void measure_lead(struct inference *in, struct quiet_stretch *q)
{
    const struct stream_state *s = in->busiest;
    if (!s || !s->launched)
        return;
    q->last_done = last_done_on(s, q->to);
    q->lead_ns = queue_at(s->stream, s->launched - 1)->done - q->to;
}

static struct site *site_of(struct inference *in, const struct quiet_stretch *q)
{
    in->sites.value_size = sizeof(struct site);
    return in->sites.values.n < MOST_SITES ? map_intern(&in->sites, BYTES(q->site), NULL)
                                           : map_find(&in->sites, BYTES(q->site));
}

static void count(struct inference *in, const struct thread_state *t, struct site *site,
                  struct quiet_stretch *q)
{
    const bool has_last = site->last_lead > 0;
    if (q->drained == NONE && site->stretches && site->last_launched != NONE &&
        is_within(q, work_end(in, site->last_launched), LAG_IN_LONG_WAIT_PCT))
        q->drained = site->last_launched;
    site->stretches++;
    site->last_launched = q->last_launched;
    site->drain.chances += q->had_work;
    if (q->drained != NONE && is_telling(q, work_end(in, q->drained)))
        evidence_add_hit(&site->drain, q, work_end(in, q->drained));
    q->is_steady = q->lead_ns > 0 && q->last_done != NONE && work_end(in, q->last_done) > q->from;
    if (q->is_steady && has_last && in->ran_dry_ts < site->last_to &&
        t->held_until <= site->last_to) {
        site->rounds++;
        site->rounds_ns += q->to - site->last_to;
        site->drift_ns += q->lead_ns - site->last_lead;
        site->quiet_ns += q->to - q->from;
    }
    site->last_to = q->to;
    site->last_lead = q->lead_ns;
}

void quiet_see(struct inference *in, struct thread_state *t, int64_t stretch)
{
    struct quiet_stretch q = *quiet_at(in->log, stretch);
    const int64_t length = q.to - q.from;
    /* Another thread of its group, such as that of the backward pass, may have been at work. */
    q.from = min64(max64(q.from, t->last_call_end), q.to);
    q.is_explained |=
        q.is_in_fence || t->held_until > q.from || q.to - q.from < min64(length / 2, USUAL_LAG_NS);
    q.drained = q.last_ended = q.last_done = NONE;
    q.last_launched =
        t->last_stream ? queue_tail(t->last_stream->stream, t->last_stream->launched) : NONE;
    q.own_done = t->last_stream ? last_done_on(t->last_stream, q.to) : NONE;
    if (!q.is_explained) {
        struct site *site = site_of(in, &q);
        find_drain(in, &q);
        measure_lead(in, &q);
        if (!q.is_in_scope)
            find_last_ended(in, &q);
        if (site)
            count(in, t, site, &q);
    }
    *quiet_at(in->log, stretch) = q;
}

/* Of the sites that keep in step, the wait is in that where the thread spends longest. */
static const struct site *find_pacing_site(struct inference *in)
{
    struct device_stream *s = in->busiest ? in->busiest->stream : NULL;
    const struct site *best = NULL;
    if (!s || !s->queue.end)
        return NULL;
    const int64_t launching_ns =
        queue_at(s, s->queue.end - 1)->launched.ts - queue_at(s, 0)->launched.ts;
    map_each (const struct site, site, &in->sites)
        if (site->rounds >= FEWEST_ROUNDS && site->rounds_ns >= launching_ns / 2 &&
            percent(llabs(site->drift_ns), site->rounds_ns) < DRIFT_BELOW_PCT &&
            (!best || site->quiet_ns > best->quiet_ns))
            best = site;
    return best;
}

struct wait wait_of_stretch(struct inference *in, const struct quiet_stretch *q)
{
    const struct thread_state *t =
        &in->threads[map_index(thread_group(thread_at(in->activity, q->thread)))];
    return wait_of_call(t, &(struct call){{q->from, NONE}, q->to, .name = q->name}, WAIT_IN_OTHER);
}

static void conclude_stretch(struct inference *in, struct quiet_stretch *q,
                             const struct site *pacing)
{
    const struct site *site = map_find(&in->sites, BYTES(q->site));
    struct wait wait = wait_of_stretch(in, q);
    struct site_evidence own = {.chances = 1};
    if (q->drained != NONE)
        evidence_add_hit(&own, q, work_end(in, q->drained));
    const bool waits_here = evidence_suffices(site ? &site->drain : &own);
    if (q->drained != NONE) {
        /* Polls say that the thread was waiting, and the times only for what. */
        q->is_wait = waits_here || q->is_polling || own.bits >= 2 * ENOUGH_BITS;
        if (q->is_wait || own.bits >= ENOUGH_BITS / 2)
            add_host_wait(in, wait, q->drained,
                          q->is_polling ? WAIT_RECORDED
                          : q->is_wait  ? WAIT_GUESSED
                                        : WAIT_POSSIBLE);
    } else if (pacing && site == pacing && q->is_steady) {
        q->is_wait = true;
        add_host_wait(in, wait, q->last_done, WAIT_GUESSED);
    } else if (waits_here && q->own_done != NONE && ends_just_after(q, work_end(in, q->own_done))) {
        /* A site's first round has none before it to tell which work it is behind. */
        q->is_wait = true;
        add_host_wait(in, wait, q->own_done, WAIT_GUESSED);
    } else if (waits_here && q->last_launched != NONE && work_end(in, q->last_launched) <= q->to) {
        /* It did not have to wait this time, but it would for slower work. */
        wait.from = wait.to;
        add_host_wait(in, wait, q->last_launched, WAIT_GUESSED);
    }
}

void quiet_conclude(struct inference *in)
{
    const struct site *pacing = find_pacing_site(in);
    for (int64_t stretch = 0; stretch < in->log->quiet.end; stretch++) {
        struct quiet_stretch q = *quiet_at(in->log, stretch);
        if (q.is_explained || !thread_group(thread_at(in->activity, q.thread))->launches)
            continue;
        conclude_stretch(in, &q, pacing);
        *quiet_at(in->log, stretch) = q;
    }
    map_free(&in->sites);
}
