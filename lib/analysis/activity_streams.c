/* The order of the work on each stream, and what the device's latencies typically are. */
#include "analysis/activity.h"

#include "analysis/median_sampler.h"
#include "base/search.h"
#include "spill/sorter.h"

/* For a trace that shows none: the middle of the 7 to 20 us and the 1 to 2 us that real ones show.
 */
enum { USUAL_LAUNCH_NS = 10000, USUAL_GAP_NS = 1000 };

struct work_order {
    int64_t ts, id, work;
};

/* Of work that a change has left with no length, the ids still tell the order. */
static struct array sorted_work(struct activity *a, bool by_start)
{
    struct sorter *sorter = sorter_new();
    struct array sorted = {0};
    for (int64_t work = 0; work < a->work.end; work++) {
        const struct work *w = work_at(a, work);
        if (!w->is_suspect)
            sorter_add(sorter, KEY(by_start ? w->ts : 0, w->id, work), NO_STR, NO_STR);
    }
    for (const struct item *item; (item = sorter_next(sorter));) {
        const int64_t work = KEY_AS(struct work_order, item->key).work;
        ARRAY_PUSH(&sorted, work);
    }
    sorter_free(sorter);
    return sorted;
}

/* Returns when the stream was done with the work before. */
static int64_t enqueue(struct activity *a, int64_t work)
{
    struct work *w = work_edit(a, work);
    struct device_stream *s = stream_at(a, w->stream);
    const struct queue_entry before = s->queue.end
                                          ? *queue_at(s, s->queue.end - 1)
                                          : (struct queue_entry){.tail = NONE, .done = NONE};
    const bool ends_last = w->end >= before.done;
    const struct queue_entry entry = {work, w->launched, ends_last ? work : before.tail,
                                      max64(w->end, before.done)};
    w->previous = before.tail;
    s->busy_ns += entry.done - max64(w->ts, before.done);
    ARRAY_PUSH(&s->queue, entry);
    return before.done;
}

/* Only where all streams were idle can the work not have waited for another. */
static void fill_queues(struct activity *a)
{
    struct median_sampler alone = {0}, beside_work = {0};
    int64_t busy_until = NONE;
    for (int64_t rank = 0; rank < a->by_start.end; rank++) {
        const int64_t work = work_by_start(a, rank);
        const struct work w = *work_at(a, work);
        if (w.stream == NO_STREAM)
            continue;
        const int64_t idle_from = enqueue(a, work), ready = or_else(w.issued_ts, w.launch_ts);
        if (w.launch_ts != NONE && idle_from <= ready)
            median_add(busy_until <= ready ? &alone : &beside_work, w.ts - ready);
        busy_until = max64(busy_until, w.end);
        a->unlinked += w.launch_ts == NONE;
    }
    a->launch_latency = median_take(&alone, median_take(&beside_work, USUAL_LAUNCH_NS));
}

/* A stream runs its work in the order of the launches, so none was launched after the next. */
static void bound_launches(struct activity *a, struct device_stream *s, struct median_sampler *gaps)
{
    struct moment next = {INT64_MAX, INT64_MAX};
    int32_t next_thread = NO_THREAD;
    for (int64_t at = s->queue.end; at--;) {
        const int64_t free_from = at ? queue_at(s, at - 1)->done : NONE;
        struct queue_entry *entry = ARRAY_EDIT(struct queue_entry, &s->queue, at);
        struct work *w = work_edit(a, entry->work);
        next = entry->launched = w->launched = moment_less(next, w->launched) ? next : w->launched;
        next_thread = w->thread = w->thread == NO_THREAD ? next_thread : w->thread;
        /* The gap between neighbours shows only where the second was there in time. */
        if (at && (w->launch_ts == NONE
                       ? w->ts - free_from <= CLOSE_NS
                       : or_else(w->issued_ts, w->launch_ts) + a->launch_latency <= free_from))
            median_add(gaps, max64(w->ts - free_from, 0));
    }
}

static void forget_launches(struct activity *a)
{
    for (int64_t work = 0; work < a->work.end; work++) {
        struct work *w = work_edit(a, work);
        w->launch_ts = w->return_ts = NONE;
        w->launched.ts = w->ts;
        w->thread = NO_THREAD;
    }
    map_each (struct host_thread, t, &a->threads)
        t->launches = 0;
}

void activity_finish(struct activity *a, const struct event *source)
{
    struct median_sampler gaps = {0};
    if ((a->has_estimated_launches = event_flag(source, F_LAUNCH_ESTIMATED)))
        forget_launches(a);
    a->by_start = sorted_work(a, true);
    fill_queues(a);
    map_each (struct device_stream, s, &a->streams)
        bound_launches(a, s, &gaps);
    a->order_latency = median_take(&gaps, USUAL_GAP_NS);
}

static int64_t work_by_id(struct activity *a, int64_t rank)
{
    return *ARRAY_GET(int64_t, &a->by_id, rank);
}

int64_t activity_find_work(struct activity *a, int64_t id)
{
    int64_t rank;
    if (id == NONE)
        return NONE;
    if (id >= 0 && id < a->work.end && work_at(a, id)->id == id)
        return work_at(a, id)->is_suspect ? NONE : id;
    if (!a->by_id.end)
        a->by_id = sorted_work(a, false);
    SEARCH_FIRST(rank, 0, a->by_id.end, work_at(a, work_by_id(a, rank))->id >= id);
    return rank < a->by_id.end && work_at(a, work_by_id(a, rank))->id == id ? work_by_id(a, rank)
                                                                            : NONE;
}

struct device_stream *activity_find_stream(struct activity *a, int64_t device, int64_t number)
{
    struct device_stream *exact = map_find(&a->streams, IDS(or_else(device, 0), number));
    if (exact)
        return exact;
    map_each (struct device_stream, s, &a->streams)
        if (s->number == number && !s->is_on_host)
            return s;
    return NULL;
}

/* Both searches try the last entry first, as that is mostly the answer. */

int64_t queue_launched_before(struct device_stream *s, int64_t count, struct moment moment)
{
    if (count && !moment_less(queue_at(s, count - 1)->launched, moment))
        SEARCH_FIRST(count, 0, count - 1, !moment_less(queue_at(s, count)->launched, moment));
    return count;
}

int64_t queue_done_by(struct device_stream *s, int64_t count, int64_t ts)
{
    if (count && queue_at(s, count - 1)->done > ts)
        SEARCH_FIRST(count, 0, count - 1, queue_at(s, count)->done > ts);
    return count;
}

int64_t queue_tail(struct device_stream *s, int64_t count)
{
    return count > 0 ? queue_at(s, count - 1)->tail : NONE;
}

/* A device that is this busy is kept fed, so its gaps are latencies and not waits for the host. */
enum { KEPT_FED_FROM_PCT = 80 };

bool activity_is_kept_fed(struct activity *a)
{
    int64_t busy = 0, until = NONE;
    for (int64_t rank = 0; rank < a->by_start.end; rank++) {
        const struct work *w = work_at(a, work_by_start(a, rank));
        busy += max64(w->end - max64(w->ts, until), 0);
        until = max64(until, w->end);
    }
    return a->by_start.end &&
           percent(busy, until - work_at(a, work_by_start(a, 0))->ts) >= KEPT_FED_FROM_PCT;
}
