/* Follows the work and the samples of each device as they start and end. */
#include "samples.h"

/* Each piece of work gets all the counters of its device. Profilers sample a few dozen. */
enum { MOST_COUNTERS = 1 << 14 };

static uint64_t load_until(struct device *d, int64_t time)
{
    d->load += (uint64_t)d->running * (uint64_t)(time - d->then);
    d->then = time;
    return d->load;
}

static void end_span(struct sharing *s, int64_t index)
{
    struct span *span = span_at(s, index);
    const uint64_t load = load_until(span->device, span->ts + span->dur);
    span->has_ended = true;
    span->device->running -= !span->series;
    if (span->series && span->series->adds)
        span->value =
            load > span->load_before ? span->value / (double)(load - span->load_before) : 0;
    /* Most devices have no samples, and their work need not queue. */
    if (!span->device->series.values.n) {
        span->is_done = true;
        span->device->replayed_running--;
        roofline_done(s->terms.roofline, span->slot);
        return;
    }
    const struct edge edge = {index, true};
    ARRAY_PUSH(&s->edges, edge);
}

static void advance(struct sharing *s, int64_t now)
{
    if (!deadlines_due(&s->ends, now))
        return;
    while (deadlines_due(&s->ends, now))
        end_span(s, deadlines_take(&s->ends));
    samples_replay(s);
}

static void begin_span(struct sharing *s, const struct span *span)
{
    const struct edge edge = {ARRAY_PUSH(&s->spans, *span), false};
    deadlines_add(&s->ends, span->ts + span->dur, edge.span);
    if (span->device->series.values.n)
        ARRAY_PUSH(&s->edges, edge);
    else
        span->device->replayed_running++;
}

static struct device *device_of(struct sharing *s, const struct event *e)
{
    bool is_new = false;
    if (!s->recent || s->recent->src != e->src || s->recent->device != e->device)
        s->recent = map_intern(&s->devices, IDS(e->src, e->device), &is_new);
    if (is_new)
        *s->recent =
            (struct device){.src = e->src, .device = e->device, .series = MAP_OF(struct series)};
    return s->recent;
}

static void see_sample(struct sharing *s, const struct event *e)
{
    struct device *d = device_of(s, e);
    if (d->series.values.n == MOST_COUNTERS && !map_find(&d->series, e->name.bytes))
        die("a device has over %d counters, such as '%.*s'; choose some with eventselect",
            MOST_COUNTERS, SHOW(e->name));
    bool is_new;
    struct series *series = map_intern(&d->series, e->name.bytes, &is_new);
    if (is_new)
        series->adds = event_is(e, F_COMBINE, "sum");
    begin_span(s, &(struct span){d, series, e->ts, e->dur, .value = event_real(e, F_VALUE),
                                 .load_before = load_until(d, e->ts)});
}

static void see_work(struct sharing *s, const struct event *e, int64_t slot)
{
    const struct integral blank = {0};
    struct device *d = device_of(s, e);
    const struct span work = {d,
                              NULL,
                              e->ts,
                              e->dur,
                              .slot = slot,
                              .first_mark = s->marks.end,
                              .marks = (int64_t)d->series.values.n,
                              .is_rated = e->kind == KIND_KERNEL && e->class != CLASS_COMM};
    for (int64_t i = 0; i < work.marks; i++)
        ARRAY_PUSH(&s->marks, blank);
    load_until(d, e->ts);
    d->running++;
    roofline_wait(s->terms.roofline, slot);
    begin_span(s, &work);
}

static void see(void *state, const struct event *e, int64_t slot)
{
    struct sharing *s = state;
    advance(s, e->ts);
    if (e->ts == NONE || e->device == NONE || event_dur(e) == 0)
        return;
    if (e->kind == KIND_SAMPLE && event_has(e, F_COMBINE) && !isnan(event_real(e, F_VALUE)))
        see_sample(s, e);
    else if (is_work(e) && (!event_has(e, F_COUNTERS) || event_has(e, F_COUNTERS_FROM)))
        see_work(s, e, slot);
}

static void *start(struct roofline *r)
{
    struct sharing *s = xzalloc(sizeof *s);
    *s = (struct sharing){.terms = {.roofline = r}, .devices = MAP_OF(struct device)};
    return s;
}

static void finish(void *state)
{
    struct sharing *s = state;
    advance(s, INT64_MAX);
    map_each (struct device, d, &s->devices)
        map_free(&d->series);
    map_free(&s->devices);
    map_free(&s->terms.by_name);
    deadlines_free(&s->ends);
    array_free(&s->spans);
    array_free(&s->edges);
    array_free(&s->marks);
    buf_free(&s->text);
    free(s);
}

/* It sees the host's events only so that time passes while the device is idle. */
const struct model samples_model = {.start = start,
                                    .see = see,
                                    .finish = finish,
                                    .host_kinds = KIND_BIT(KIND_SAMPLE) | KIND_BIT(KIND_OP) |
                                                  KIND_BIT(KIND_API)};
