#include "order.h"

struct work {
    int64_t line_id, ts, dur, id, corr, launch_ts, pause;
    uint64_t name;
    uint32_t slot; /* of its stream */
    enum { PASS_OTHER, PASS_BACKWARD, PASS_OPTIMIZER } pass;
};

struct device {
    int64_t count, linked;
    uint64_t slots_ever_linked, slots_linked_so_far;
    int64_t busy_until, latest_launch;
};

struct ordering ordering_new(void)
{
    return (struct ordering){.by_start = sorter_new(), .devices = MAP_OF(struct device)};
}

void ordering_add(struct ordering *o, const struct event *e, int64_t line_id)
{
    const struct work work = {.line_id = line_id,
                              .ts = e->ts,
                              .dur = event_dur(e),
                              .id = e->id,
                              .corr = e->corr,
                              .launch_ts = event_time(e, F_LAUNCH_TS),
                              .name = str_hash(e->name.bytes, str_hash(IDS(e->kind), 0)),
                              .slot = (uint32_t)e->stream % STREAM_SLOTS,
                              .pass = event_is(e, F_PASS, "backward")    ? PASS_BACKWARD
                                      : event_is(e, F_PASS, "optimizer") ? PASS_OPTIMIZER
                                                                         : PASS_OTHER};
    const struct key key = KEY(e->src, or_else(e->device, 0), e->ts);
    struct device *d = map_intern(&o->devices, IDS(key.a, key.b), NULL);
    if (!d->count++)
        d->busy_until = d->latest_launch = NONE;
    d->linked += work.launch_ts != NONE;
    d->slots_ever_linked |= (uint64_t)(work.launch_ts != NONE) << work.slot;
    sorter_add(o->by_start, key, BYTES(work), NO_STR);
}

static int64_t pause_before(struct device *d, const struct work *work)
{
    if (work->ts == NONE)
        return 0;
    const int64_t pause = max64(0, work->ts - or_else(d->busy_until, work->ts));
    d->busy_until = max64(d->busy_until, work->ts + work->dur);
    return pause;
}

/* Where most launches are known, what runs ahead of them all was launched before the capture. */
static bool is_mostly_linked(const struct device *d)
{
    return 2 * d->linked > d->count;
}

/* Work whose launch is unknown stays behind what started before it. NONE is before the capture. */
static int64_t time_of_launch(struct device *d, const struct work *work)
{
    const uint64_t slot = UINT64_C(1) << work->slot;
    if (work->launch_ts != NONE) {
        d->slots_linked_so_far |= slot;
        d->latest_launch = max64(d->latest_launch, work->launch_ts);
        return work->launch_ts;
    }
    return is_mostly_linked(d) && (d->slots_ever_linked & ~d->slots_linked_so_far & slot)
               ? NONE
               : d->latest_launch;
}

static void sort_by_program(struct ordering *o, const struct catalog *c)
{
    o->by_program = sorter_new();
    for (const struct item *item; (item = sorter_next(o->by_start));) {
        struct work work = *(const struct work *)item->data;
        struct key key = item->key;
        struct device *d = map_find(&o->devices, IDS(key.a, key.b));
        const bool by_row = goes_by_row(c, &(struct event){.src = key.a, .id = work.id});
        key.c = by_row ? work.id : time_of_launch(d, &work);
        work.pause = by_row ? 0 : pause_before(d, &work);
        sorter_add(o->by_program, key, BYTES(work), NO_STR);
    }
    sorter_free(o->by_start);
    o->by_start = NULL;
}

enum training { BEFORE_BACKWARD, AFTER_BACKWARD, IN_UPDATE };

/* The optimizer also clears gradients, so only its first work after a backward pass counts. */
static bool follows_update(enum training *state, const struct work *work)
{
    const bool follows = *state == IN_UPDATE && work->pass != PASS_OPTIMIZER;
    if (work->pass == PASS_BACKWARD)
        *state = AFTER_BACKWARD;
    else if (work->pass == PASS_OPTIMIZER && *state == AFTER_BACKWARD)
        *state = IN_UPDATE;
    else if (follows)
        *state = BEFORE_BACKWARD;
    return follows;
}

bool ordering_next(struct ordering *o, const struct catalog *c, struct lane *lane,
                   struct sequence *s)
{
    if (!o->by_program)
        sort_by_program(o, c);
    const struct item *item = sorter_peek(o->by_program);
    if (!item)
        return false;
    *lane = (struct lane){item->key.a, item->key.b, 0};
    const bool skips_early = is_mostly_linked(map_find(&o->devices, IDS(lane->src, lane->device)));
    uint32_t launch = 0;
    enum training training = BEFORE_BACKWARD;
    for (int64_t corr = NONE; (item = sorter_peek(o->by_program)) && item->key.a == lane->src &&
                              item->key.b == lane->device;
         sorter_next(o->by_program)) {
        const struct work *work = item->data;
        launch += work->corr == NONE || work->corr != corr;
        corr = work->corr;
        /* That says more about where a step ends than any pause. */
        const int64_t pause = follows_update(&training, work) ? TIME_LIMIT : work->pause;
        if (skips_early && item->key.c == NONE)
            lane->early++;
        else
            sequence_add(s, (struct piece){work->line_id, work->ts, pause, 0, launch, {0}},
                         work->name, work->slot);
    }
    return true;
}

void ordering_free(struct ordering *o)
{
    sorter_free(o->by_start);
    sorter_free(o->by_program);
    map_free(&o->devices);
}
