/*
 * Threads that launch side by side wait for each other at locks and queues, which no trace shows.
 *
 *     main       |step 1 ..............|step 2 ..............|step 3 ..
 *     follower    [ batch 3 ] ( quiet ) [ batch 4 ] ( quiet ) [ batch 5
 *
 * A follower, such as a loader's thread, goes on when the main thread has got to the same place
 * again. The main thread in turn needs each round of it to be over by the start of the next, so
 * the follower becomes the limit once the main thread is the faster. Where it is the limit already,
 * the main thread has quiet stretches that end just after the follower pauses, or its work ends.
 *
 * A follower's own work may be as quiet as its wait. The wait is not where it stayed while the main
 * thread was waiting for it. Of the other places it is that where it goes on just after the main
 * thread does, or else the first after its launches.
 */
#include "analysis/waits/inference.h"

#include "base/search.h"
#include "spill/sorter.h"

/* A follower is at its wait for at least this share of its time. */
enum { WAITING_FROM_PCT = 5 };
/* A place is its own work if the main thread was waiting for it there this often. */
enum { AWAITED_FROM_PCT = 25 };

struct thread_moment {
    int64_t ts;
    int32_t thread;
};

struct site {
    int32_t group;
    struct site_evidence follows; /* a follower's pause, or for a follower the main thread */
    int64_t quiet_ns;
    int64_t awaited, after_launch; /* how many of a follower's stretches */
};

struct follower {
    int64_t first_ts, last_ts;
    const struct site *wait_site;
    int64_t last_launched; /* before its last stretch */
};

struct following {
    struct inference *in;
    int32_t main;
    struct array pauses;         /* of the followers, by time */
    struct array main_stretches; /* indexes, by time */
    struct map sites;
    struct follower *followers; /* by thread */
};

/* NO_THREAD for a group that launches nothing. */
static int32_t group_of(const struct following *f, int32_t thread)
{
    const struct host_thread *group = thread_group(thread_at(f->in->activity, thread));
    return group->launches ? thread_index(group) : NO_THREAD;
}

static bool can_wait_for_thread(const struct quiet_stretch *q)
{
    return !q->is_explained && !q->is_wait && !q->is_in_operator;
}

static void extend(struct follower *follower, int64_t from, int64_t to)
{
    follower->first_ts = min64(follower->first_ts, from);
    follower->last_ts = max64(follower->last_ts, to);
}

static void measure_threads(struct following *f)
{
    struct activity *a = f->in->activity;
    for (size_t i = 0; i < a->threads.values.n; i++)
        f->followers[i] = (struct follower){INT64_MAX, NONE, NULL, NONE};
    for (int64_t work = 0; work < a->work.end; work++) {
        const struct work *w = work_at(a, work);
        if (w->launch_ts != NONE && !w->is_suspect)
            extend(&f->followers[group_of(f, w->thread)], w->launch_ts, w->return_ts);
    }
    for (int64_t i = 0; i < a->waits.end; i++) {
        const struct wait *wait = ARRAY_GET(struct wait, &a->waits, i);
        if (wait->thread != NO_THREAD)
            extend(&f->followers[wait->thread], wait->from, wait->to);
    }
}

struct timeline_order {
    int64_t ts, thread, stretch;
};

/* A follower pauses where a quiet stretch begins, and where it is last seen. */
static void find_pauses(struct following *f)
{
    struct sorter *sorter = sorter_new();
    for (int64_t stretch = 0; stretch < f->in->log->quiet.end; stretch++) {
        const struct quiet_stretch *q = quiet_at(f->in->log, stretch);
        const int32_t group = group_of(f, q->thread);
        if (group == f->main || (group != NO_THREAD && can_wait_for_thread(q)))
            sorter_add(sorter, KEY(group == f->main ? q->to : q->from, group, stretch), NO_STR,
                       NO_STR);
    }
    for (int32_t thread = 0; (size_t)thread < f->in->activity->threads.values.n; thread++)
        if (thread != f->main && f->followers[thread].last_ts != NONE)
            sorter_add(sorter, KEY(f->followers[thread].last_ts, thread, NONE), NO_STR, NO_STR);
    for (const struct item *item; (item = sorter_next(sorter));) {
        const struct timeline_order at = KEY_AS(struct timeline_order, item->key);
        const struct thread_moment pause = {at.ts, (int32_t)at.thread};
        if (at.thread == f->main)
            ARRAY_PUSH(&f->main_stretches, at.stretch);
        else
            ARRAY_PUSH(&f->pauses, pause);
    }
    sorter_free(sorter);
}

/* How many pauses there were up to `ts`. */
static int64_t pauses_by(struct following *f, int64_t ts)
{
    int64_t count;
    SEARCH_FIRST(count, 0, f->pauses.end,
                 ARRAY_GET(struct thread_moment, &f->pauses, count)->ts > ts);
    return count;
}

static struct thread_moment pause_at(struct following *f, int64_t index)
{
    return index < 0 ? (struct thread_moment){NONE, NO_THREAD}
                     : *ARRAY_GET(struct thread_moment, &f->pauses, index);
}

static struct quiet_stretch main_stretch(struct following *f, int64_t index)
{
    return *quiet_at(f->in->log, *ARRAY_GET(int64_t, &f->main_stretches, index));
}

/* How many quiet stretches of the main thread had ended by `ts`. */
static int64_t main_stretches_by(struct following *f, int64_t ts)
{
    int64_t count;
    SEARCH_FIRST(count, 0, f->main_stretches.end, main_stretch(f, count).to > ts);
    return count;
}

/* Whether the main thread had long been waiting for a follower at `ts`. */
static bool is_main_thread_waiting(struct following *f, int64_t ts)
{
    const int64_t index = main_stretches_by(f, ts);
    if (index == f->main_stretches.end)
        return false;
    const struct quiet_stretch q = main_stretch(f, index);
    return q.waits_for_follower && ts - q.from > (q.to - q.from) / 10;
}

/* `other_ts` is the last moment on the other side that the stretch may have waited for. */
static struct site *count_stretch(struct following *f, const struct quiet_stretch *q,
                                  int64_t other_ts)
{
    struct site *site = map_intern(&f->sites, BYTES(q->site), NULL);
    site->group = group_of(f, q->thread);
    site->quiet_ns += q->to - q->from;
    site->follows.chances++;
    if (ends_just_after(q, other_ts))
        evidence_add_hit(&site->follows, q, other_ts);
    return site;
}

static void count_follower_stretch(struct following *f, const struct quiet_stretch *q)
{
    const int64_t before = main_stretches_by(f, q->to);
    struct site *site = count_stretch(f, q, before ? main_stretch(f, before - 1).to : NONE);
    struct follower *follower = &f->followers[site->group];
    site->awaited += is_main_thread_waiting(f, q->to);
    site->after_launch += q->last_launched != follower->last_launched;
    follower->last_launched = q->last_launched;
}

static bool is_likelier_wait(const struct site *site, const struct site *other)
{
    if (evidence_suffices(&site->follows) != evidence_suffices(&other->follows))
        return evidence_suffices(&site->follows);
    const bool is_first = 2 * site->after_launch > site->follows.chances;
    if (is_first != (2 * other->after_launch > other->follows.chances))
        return is_first;
    return site->quiet_ns > other->quiet_ns;
}

static void choose_wait_sites(struct following *f)
{
    map_each (const struct site, site, &f->sites) {
        struct follower *follower = &f->followers[site->group];
        if (site->group != f->main && follower->last_ts != NONE &&
            percent(site->quiet_ns, follower->last_ts - follower->first_ts) >= WAITING_FROM_PCT &&
            percent(site->awaited, site->follows.chances) < AWAITED_FROM_PCT &&
            (!follower->wait_site || is_likelier_wait(site, follower->wait_site)))
            follower->wait_site = site;
    }
}

static void add_wait(struct following *f, int32_t thread, int32_t name, int64_t from, int64_t to,
                     struct thread_moment other)
{
    const struct wait wait = {WAIT_FOR_THREAD, WAIT_GUESSED, thread, name, from, to, NONE, NONE,
                              other.thread,    other.ts};
    ARRAY_PUSH(&f->in->activity->waits, wait);
}

/* It waits for every follower that was done in the meantime, as when it joins them all. */
static void link_main_thread(struct following *f, int64_t stretch)
{
    struct quiet_stretch q = *quiet_at(f->in->log, stretch);
    const struct site *site = can_wait_for_thread(&q) ? map_find(&f->sites, BYTES(q.site)) : NULL;
    int64_t last = pauses_by(f, q.to) - 1;
    struct activity *a = f->in->activity;
    if (q.is_wait && q.drained != NONE)
        quiet_at(f->in->log, stretch)->waits_for_follower =
            launching_group(a, work_at(a, q.drained)) != a->main_thread;
    if (!site || !evidence_suffices(&site->follows) || !ends_just_after(&q, pause_at(f, last).ts))
        return;
    for (; pause_at(f, last).ts > q.from; last--)
        add_wait(f, f->main, q.name, q.from, q.to, pause_at(f, last));
    quiet_at(f->in->log, stretch)->waits_for_follower = true;
}

static void link_follower(struct following *f, const struct quiet_stretch *q)
{
    const int32_t group = group_of(f, q->thread);
    if (map_find(&f->sites, BYTES(q->site)) != f->followers[group].wait_site ||
        is_main_thread_waiting(f, q->to))
        return;
    add_wait(f, group, q->name, q->from, q->to, (struct thread_moment){q->to, f->main});
    add_wait(f, f->main, NO_NAME, q->to, q->to, (struct thread_moment){q->from, group});
}

static void for_follower_stretches(struct following *f,
                                   void (*see)(struct following *, const struct quiet_stretch *))
{
    for (int64_t stretch = 0; stretch < f->in->log->quiet.end; stretch++) {
        const struct quiet_stretch q = *quiet_at(f->in->log, stretch);
        const int32_t group = group_of(f, q.thread);
        if (group != NO_THREAD && group != f->main && can_wait_for_thread(&q))
            see(f, &q);
    }
}

/* A thread that is first seen after the main one was started by it, or fed. */
static void link_starts(struct following *f)
{
    for (int32_t thread = 0; (size_t)thread < f->in->activity->threads.values.n; thread++) {
        const int64_t ts = f->followers[thread].first_ts;
        if (thread != f->main && ts != INT64_MAX && ts > f->followers[f->main].first_ts)
            add_wait(f, thread, NO_NAME, ts, ts, (struct thread_moment){ts, f->main});
    }
}

static bool has_followers(struct activity *a)
{
    map_each (const struct host_thread, t, &a->threads)
        if (!t->waiter && t->launches && t != a->main_thread)
            return true;
    return false;
}

void following_conclude(struct inference *in)
{
    struct activity *a = in->activity;
    if (!has_followers(a))
        return;
    struct following f = {in, thread_index(a->main_thread), .sites = MAP_OF(struct site),
                          .followers = xzalloc(a->threads.values.n * sizeof *f.followers)};
    measure_threads(&f);
    find_pauses(&f);
    for (int64_t i = 0; i < f.main_stretches.end; i++) {
        const struct quiet_stretch q = main_stretch(&f, i);
        if (can_wait_for_thread(&q))
            count_stretch(&f, &q, pause_at(&f, pauses_by(&f, q.to) - 1).ts);
    }
    for (int64_t i = 0; i < f.main_stretches.end; i++)
        link_main_thread(&f, *ARRAY_GET(int64_t, &f.main_stretches, i));
    for_follower_stretches(&f, count_follower_stretch);
    choose_wait_sites(&f);
    for_follower_stretches(&f, link_follower);
    link_starts(&f);
    array_free(&f.pauses);
    array_free(&f.main_stretches);
    map_free(&f.sites);
    free(f.followers);
}
