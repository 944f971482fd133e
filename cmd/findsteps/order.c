/*
 * The work is sorted twice. In the order of its starts, each piece learns the pause before it, and
 * one whose launch is unknown gets a stand-in. The order of launches is then that of the program.
 */
#include "order.h"

struct work {
    int64_t line_id, ts, dur, compute_ns, id, device, corr, launch_ts, fence_ts, pause;
    uint64_t name;
    uint32_t stream_slot;
    uint32_t pass; /* a trait; IN_UPDATE stands for any work of the optimizer */
};

/* The key of both sorters. In the second, the main device has MAIN_DEVICE for its number. */
struct work_order {
    int64_t src, device, time;
};

#define MAIN_DEVICE INT64_MIN
#define BEFORE_THE_CAPTURE NONE

struct device {
    int64_t number, count, linked, compute_ns;
    uint64_t streams_ever_linked, streams_linked_so_far; /* a bit for each slot */
    int64_t busy_until, latest_launch;
};

struct ordering ordering_new(void)
{
    return (struct ordering){.by_start = sorter_new(),
                             .devices = MAP_OF(struct device),
                             .main_devices = MAP_OF(const struct device *)};
}

/* Every kernel has some weight, so that a trace without durations goes by their number. */
static int64_t compute_ns_of(const struct event *e)
{
    return event_class(e) != CLASS_COMPUTE ? 0 : is_suspect(e) ? 1 : max64(1, event_dur(e));
}

static uint32_t pass_of(const struct event *e)
{
    static const uint32_t traits[] = {0, IN_FORWARD, IN_BACKWARD, IN_UPDATE};
    return traits[1 + str_choice(event_string(e, F_PASS).bytes, "forward|backward|optimizer")];
}

void ordering_add(struct ordering *o, const struct event *e, int64_t line_id)
{
    const struct work work = {.line_id = line_id,
                              .ts = e->ts,
                              .dur = event_dur(e),
                              .compute_ns = compute_ns_of(e),
                              .id = e->id,
                              .device = or_else(e->device, 0),
                              .corr = e->corr,
                              .launch_ts = event_time(e, F_LAUNCH_TS),
                              .fence_ts = event_time(e, F_FENCE_TS),
                              .name = str_hash(e->name.bytes, e->kind),
                              .stream_slot = (uint32_t)e->stream % STREAM_SLOTS,
                              .pass = pass_of(e)};
    struct device *d = map_intern(&o->devices, IDS(e->src, work.device), NULL);
    if (!d->count)
        *d = (struct device){.number = work.device, .busy_until = NONE, .latest_launch = NONE};
    d->count++;
    d->compute_ns = min64(d->compute_ns + work.compute_ns, TIME_LIMIT);
    d->linked += work.launch_ts != NONE;
    d->streams_ever_linked |= (uint64_t)(work.launch_ts != NONE) << work.stream_slot;
    sorter_add(o->by_start, KEY(e->src, work.device, e->ts), BYTES(work), NO_STR);

    const struct device **main = map_intern(&o->main_devices, IDS(e->src), NULL);
    if (!*main || d->compute_ns > (*main)->compute_ns ||
        (d->compute_ns == (*main)->compute_ns && d->number < (*main)->number))
        *main = d;
}

static int64_t pause_before(struct device *d, const struct work *work)
{
    if (work->ts == NONE)
        return 0;
    const int64_t pause = max64(0, work->ts - or_else(d->busy_until, work->ts));
    d->busy_until = max64(d->busy_until, work->ts + work->dur);
    return pause;
}

static bool is_mostly_linked(const struct device *d)
{
    return 2 * d->linked > d->count;
}

/*
 * Work whose launch is unknown stays behind what started before it. But where most launches are
 * known, what runs on a stream ahead of all known ones was launched before the capture.
 */
static int64_t time_of_launch(struct device *d, const struct work *work)
{
    const uint64_t stream = UINT64_C(1) << work->stream_slot;
    if (work->launch_ts != NONE) {
        d->streams_linked_so_far |= stream;
        d->latest_launch = max64(d->latest_launch, work->launch_ts);
        return work->launch_ts;
    }
    return is_mostly_linked(d) && (d->streams_ever_linked & ~d->streams_linked_so_far & stream)
               ? BEFORE_THE_CAPTURE
               : d->latest_launch;
}

static void sort_by_launch(struct ordering *o, const struct catalog *c)
{
    o->by_launch = sorter_new();
    for (const struct item *item; (item = sorter_next(o->by_start));) {
        struct work work = *(const struct work *)item->data;
        const int64_t src = KEY_AS(struct work_order, item->key).src;
        struct device *d = map_find(&o->devices, IDS(src, work.device));
        const bool is_main = *(const struct device **)map_find(&o->main_devices, IDS(src)) == d;
        const bool by_row = goes_by_row(c, &(struct event){.src = src, .id = work.id});
        const int64_t time = by_row ? work.id : time_of_launch(d, &work);
        work.pause = by_row ? 0 : pause_before(d, &work);
        sorter_add(o->by_launch, KEY(src, is_main ? MAIN_DEVICE : work.device, time), BYTES(work),
                   NO_STR);
    }
    sorter_free(o->by_start);
    o->by_start = NULL;
}

/* What the pieces so far say about the next. */
struct program {
    uint32_t launch;
    int64_t corr, fence_ts;
    enum { BEFORE_BACKWARD, AFTER_BACKWARD, UPDATING } training;
};

static struct piece next_piece(struct program *p, const struct work *work)
{
    struct piece piece = {work->line_id, work->ts,
                          work->pause,   work->compute_ns,
                          work->name,    .traits = work->pass & ~(uint32_t)IN_UPDATE};
    piece.launch = p->launch += work->corr == NONE || work->corr != p->corr;
    p->corr = work->corr;

    /* A piece has the first fence that waits for it, so a later one shows that this has passed. */
    piece.traits |= work->fence_ts > p->fence_ts ? AFTER_FENCE : 0;
    p->fence_ts = max64(p->fence_ts, work->fence_ts);

    /* The end of an update says more about where a step ends than any pause. */
    if (p->training == UPDATING && work->pass != IN_UPDATE) {
        piece.pause = TIME_LIMIT;
        p->training = BEFORE_BACKWARD;
    }
    /* The optimizer also clears gradients, so only its work after a backward pass is an update. */
    if (work->pass == IN_BACKWARD)
        p->training = AFTER_BACKWARD;
    else if (work->pass == IN_UPDATE && p->training == AFTER_BACKWARD)
        p->training = UPDATING;
    piece.traits |= p->training == UPDATING ? IN_UPDATE : 0;
    return piece;
}

bool ordering_next(struct ordering *o, const struct catalog *c, struct device_work *next)
{
    if (!o->by_launch)
        sort_by_launch(o, c);
    const struct item *item = sorter_peek(o->by_launch);
    if (!item)
        return false;
    const struct work_order first = KEY_AS(struct work_order, item->key);
    *next = (struct device_work){.src = first.src,
                                 .device = ((const struct work *)item->data)->device,
                                 .is_main = first.device == MAIN_DEVICE};
    const struct device *d = map_find(&o->devices, IDS(next->src, next->device));
    struct program program = {.corr = NONE, .fence_ts = NONE};
    for (int64_t i = 0; i < d->count; i++) {
        item = sorter_next(o->by_launch);
        const struct work *work = item->data;
        if (is_mostly_linked(d) && KEY_AS(struct work_order, item->key).time == BEFORE_THE_CAPTURE)
            next->early++;
        else
            sequence_add(&next->sequence, next_piece(&program, work), work->stream_slot);
    }
    return true;
}

void ordering_free(struct ordering *o)
{
    sorter_free(o->by_start);
    sorter_free(o->by_launch);
    map_free(&o->devices);
    map_free(&o->main_devices);
}
