#include "retime.h"

#include "analysis/scope_spans.h"
#include "base/search.h"

struct retimer {
    struct graph *graph;
    struct graph_source *source;
    const struct host_thread *group; /* that the event at hand moves with */
    struct buf *patch;
};

static int64_t host_time(const struct retimer *r, int64_t ts)
{
    return graph_host_time(r->graph, r->source, r->group, ts);
}

static void set_span(struct event *e, int64_t ts, int64_t end)
{
    e->dur = e->dur == NONE ? NONE : max64(end - ts, 0);
    e->ts = ts;
    if (!has_sound_times(e))
        die("the changed run would last longer than a stream can hold; use a smaller factor");
}

static void put_host_span(const struct retimer *r, const struct event *e, const char *ts_field,
                          const char *dur_field)
{
    const int64_t ts = event_time(e, ts_field), dur = dur_field ? event_time(e, dur_field) : NONE;
    if (ts == NONE)
        return;
    const int64_t new_ts = host_time(r, ts);
    put_int(r->patch, ts_field, new_ts);
    if (dur != NONE)
        put_int(r->patch, dur_field, max64(host_time(r, ts + dur) - new_ts, 0));
}

/* A time that we do not know moves with its event. Later patches win. */
static void put_shifted_fields(const struct retimer *r, const struct event *e, int64_t shift)
{
    vec_each (const struct member, field, &e->fields) {
        const int64_t ts =
            str_ends(field->key.bytes, "_ts") ? parse_int(unquoted(field->value).bytes) : NONE;
        if (is_time(ts)) {
            put_escaped_key(r->patch, field->key);
            buf_int(r->patch, ts + shift);
        }
    }
}

static void put_without_stale(struct buf *patch, const struct event *e)
{
    static const char *const stale[] = {FIELDS_FROM_TIMES};
    for (size_t i = 0; i < COUNT(stale); i++)
        if (event_has(e, stale[i]))
            put_null(patch, stale[i]);
}

static int64_t shift_of(const struct retimer *r, int64_t point)
{
    const struct point *p = point_at(r->graph, point);
    return p->new_ts - p->ts;
}

/* A member's transfer is scaled like any work, and the rest of its new length is waiting. */
static void put_new_wait(const struct retimer *r, const struct event *e, int64_t new_dur,
                         double factor)
{
    const int64_t wait = e->class == CLASS_COMM ? event_time(e, F_WAIT_NS) : NONE;
    if (wait != NONE)
        put_int(r->patch, F_WAIT_NS,
                max64(new_dur - scaled(max64(event_dur(e) - wait, 0), factor), 0));
}

static bool retime_work(struct retimer *r, struct event *e, int64_t work)
{
    struct graph_source *s = r->source;
    const struct work w = *work_at(&s->activity, work);
    const struct point start = *point_at(r->graph, start_point(s, work));
    r->group = launching_group(&s->activity, &w);
    /* Work that takes no part moves with its launch. */
    const int64_t shift = !w.is_suspect         ? start.new_ts - start.ts
                          : w.launch_ts != NONE ? host_time(r, w.launch_ts) - w.launch_ts
                                                : 0;
    const int64_t dur = w.is_suspect
                            ? scaled(event_dur(e), start.factor)
                            : point_at(r->graph, end_point(s, work))->new_ts - start.new_ts;
    const int64_t gap = event_time(e, F_GAP_NS);
    put_shifted_fields(r, e, shift);
    if (r->group) {
        put_host_span(r, e, F_LAUNCH_TS, F_LAUNCH_DUR);
        put_host_span(r, e, F_FENCE_TS, F_FENCE_DUR);
        put_host_span(r, e, F_RANGE_TS, F_RANGE_DUR);
        put_host_span(r, e, F_ISSUED_TS, NULL);
        put_host_span(r, e, F_POSTED_TS, NULL);
    }
    put_without_stale(r->patch, e);
    put_new_wait(r, e, dur, start.factor);
    if (gap != NONE && w.previous != NONE)
        put_int(r->patch, F_GAP_NS,
                max64(gap + shift - shift_of(r, end_point(s, w.previous)), min64(gap, 0)));
    if (e->ts != NONE)
        set_span(e, e->ts + shift, e->ts + shift + dur);
    else if (e->dur != NONE)
        e->dur = dur;
    return !(start.changes & IS_REMOVED);
}

/* How far the first start from `ts` on has moved, or else the last end up to it. */
static int64_t stream_shift(const struct retimer *r, struct device_stream *stream, int64_t ts,
                            bool of_end)
{
    struct graph_source *s = r->source;
    int64_t entry;
    if (of_end)
        return shift_of(
            r, end_point(
                   s, queue_tail(stream, max64(queue_done_by(stream, stream->queue.end, ts), 1))));
    SEARCH_FIRST(entry, 0, stream->queue.end - 1,
                 work_at(&s->activity, queue_at(stream, entry)->work)->ts >= ts);
    return shift_of(r, start_point(s, queue_at(stream, entry)->work));
}

/* What lies on a stream's row, such as a projected range, keeps to the work inside it. */
static void retime_other(const struct retimer *r, struct event *e)
{
    struct device_stream *stream =
        e->stream != NONE && !event_has(e, F_SYNC)
            ? map_find(&r->source->activity.streams, IDS(or_else(e->device, 0), e->stream))
            : NULL;
    const bool is_on_stream = stream && stream->queue.end;
    const int64_t end = event_end_ts(e), ts = is_on_stream
                                                  ? e->ts + stream_shift(r, stream, e->ts, false)
                                                  : host_time(r, e->ts);
    put_shifted_fields(r, e, ts - e->ts);
    set_span(e, ts, is_on_stream ? end + stream_shift(r, stream, end, true) : host_time(r, end));
}

static void retime_spans(const struct retimer *r, const struct event *record)
{
    int64_t last = NONE, ts, end;
    for (struct span_reader spans = spans_of(record); spans_next(&spans, &ts, &end);)
        put_span(r->patch, &last, host_time(r, ts), max64(host_time(r, end), host_time(r, ts)));
    buf_text(r->patch, last == NONE ? "" : "]");
}

bool retime(struct graph *g, struct event *e, int64_t line, struct buf *patch)
{
    struct retimer r = {g, map_find(&g->sources, IDS(e->src)), .patch = buf_clear(patch)};
    bool stays = true;
    if (!r.source)
        return true;
    r.group = graph_group(r.source, e->pid, e->tid);
    if (is_queued_work(e))
        stays = retime_work(&r, e, graph_work_in_line(r.source, line));
    else if (e->kind == KIND_SCOPES)
        retime_spans(&r, e);
    else if (e->kind == KIND_STEP)
        put_host_span(&r, e, F_FIRST_TS, NULL);
    else if (e->ts != NONE)
        retime_other(&r, e);
    event_patch(e, buf_str(patch));
    return stays;
}

/* False if the wait is no more. */
static bool retime_wait(struct retimer *r, struct wait *wait)
{
    struct activity *a = &r->source->activity;
    if (wait->thread == NO_THREAD)
        return work_at(a, wait->work)->id != work_at(a, wait->waiting_work)->id;
    if (wait->other_thread != NO_THREAD) {
        r->group = thread_group(thread_at(a, wait->other_thread));
        wait->other_ts = host_time(r, wait->other_ts);
    }
    r->group = thread_group(thread_at(a, wait->thread));
    const int64_t end = graph_thread_point(r->graph, r->source, r->group, wait->to);
    /* A wait that the change has left with no length must stay one, so it keeps a nanosecond. */
    const int64_t least = wait->to > wait->from;
    wait->to = host_time(r, wait->to);
    wait->from = min64(host_time(r, wait->from), wait->to - least);
    return wait->sort == WAIT_FOR_THREAD || !(point_at(r->graph, end)->changes & SKIPS_WAITS);
}

void retime_waits(struct graph *g)
{
    map_each (struct graph_source, s, &g->sources) {
        struct retimer r = {g, s, NULL, NULL};
        if (!s->has_work_ids)
            continue;
        wait_write_facts(output(), &s->activity);
        for (int64_t i = 0; i < s->activity.waits.end; i++) {
            struct wait wait = *ARRAY_GET(struct wait, &s->activity.waits, i);
            if (retime_wait(&r, &wait))
                wait_write(output(), &s->activity, &wait);
        }
    }
}
