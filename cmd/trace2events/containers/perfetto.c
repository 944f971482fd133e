#include "perfetto.h"

#include "perfetto_events.h"

/* The slices that are open at once on one track are kept in memory, up to this. */
enum { MOST_OPEN_BYTES = 64 << 20 };

struct open_slice {
    struct track_event begin;
    int64_t ts;
    size_t text_offset;
};

struct pairing {
    const char *path;
    perfetto_taker *take;
    void *context;
    struct perfetto_track track;
    struct track_descriptor descriptor;
    bool is_new_track;
    double count; /* the sum of an incremental counter */
    VEC(struct open_slice) stack;
    struct buf texts, track_name;
};

static void turn_to_track(struct pairing *p, struct track_events *events, int64_t uuid)
{
    struct track_descriptor track = p->descriptor = track_events_track(events, uuid);
    paged_copy(&events->texts, track.name.offset, track.name.length, buf_clear(&p->track_name));
    p->track = (struct perfetto_track){uuid, 0, track.pid, track.tid, buf_escaped(&p->track_name)};
    for (size_t depth = 0; !track.is_process && track.parent && depth < DEPTH_LIMIT; depth++) {
        uuid = track.parent;
        track = track_events_track(events, uuid);
        p->track.pid = or_else(p->track.pid, track.pid);
    }
    p->track.process_uuid = track.is_process ? uuid : 0;
    /* Where the file has one process, a track that names no other is that one's. */
    const int64_t pid = track_events_track(events, events->last_process).pid;
    if (!events->has_several_processes && or_else(p->track.pid, pid) == pid) {
        p->track.process_uuid = events->last_process;
        p->track.pid = pid;
    }
    p->is_new_track = true;
    p->count = 0;
}

/* `slice` has its type and its times. */
static void give_out(struct pairing *p, struct perfetto_slice slice, const struct track_event *e,
                     struct str text)
{
    const struct str rest = str_from(text, e->name_length);
    slice.name = e->name_length ? stored_name(text, e->name_length) : p->track.name;
    slice.category = stored_name(rest, e->category_length);
    slice.annotations = str_from(rest, e->category_length);
    slice.flow = e->flow;
    slice.track = &p->track;
    slice.starts_track = p->is_new_track;
    p->is_new_track = false;
    p->take(p->context, &slice);
}

static void open_slice(struct pairing *p, const struct item *begin, int64_t ts)
{
    vec_push(&p->stack,
             (struct open_slice){*(const struct track_event *)begin->data, ts, p->texts.n});
    buf_add(&p->texts, begin->text);
    if (p->texts.n + p->stack.n * sizeof *p->stack.at > MOST_OPEN_BYTES)
        die("%s: the slices that are open at once on the track '%.*s' are past the limit of 64 "
            "MiB; "
            "capture a shorter profile",
            p->path, SHOW(p->track.name));
}

/* Closes the innermost slice. `end` is NONE for one that never ended. */
static void close_slice(struct pairing *p, int64_t end, struct str more_annotations)
{
    const struct open_slice open = p->stack.at[--p->stack.n];
    buf_add(&p->texts, more_annotations);
    give_out(p,
             (struct perfetto_slice){end == NONE ? PERFETTO_UNPAIRED : PERFETTO_SLICE, open.ts,
                                     duration_between(open.ts, end), .value = 0},
             &open.begin, str_from(buf_str(&p->texts), open.text_offset));
    p->texts.n = open.text_offset;
}

static void take_event(struct pairing *p, const struct item *item, int64_t ts)
{
    const struct track_event *e = item->data;
    struct perfetto_slice slice = {.ts = ts, .dur = NONE};
    if (e->type == TRACK_BEGIN) {
        open_slice(p, item, ts);
    } else if (e->type == TRACK_END && p->stack.n) {
        close_slice(p, ts, str_from(item->text, e->name_length + e->category_length));
    } else if (e->type == TRACK_COUNTER) {
        p->count = e->value + (p->descriptor.is_incremental ? p->count : 0);
        slice.type = PERFETTO_COUNTER;
        slice.value = p->count * p->descriptor.unit;
        give_out(p, slice, e, item->text);
    } else {
        slice.type = e->type == TRACK_INSTANT ? PERFETTO_INSTANT : PERFETTO_UNPAIRED;
        give_out(p, slice, e, item->text);
    }
}

bool perfetto_read_slices(struct input *in, perfetto_taker *take, void *context)
{
    struct track_events events = track_events_read(in);
    struct pairing p = {.path = in->name, .take = take, .context = context};
    struct track_event_order last = {.lane = NONE};
    for (const struct item *item; (item = sorter_next(events.sorted));) {
        const struct track_event_order at = KEY_AS(struct track_event_order, item->key);
        while (p.stack.n && (at.track != last.track || at.lane != last.lane))
            close_slice(&p, NONE, NO_STR);
        if (at.track != last.track || last.lane == NONE)
            turn_to_track(&p, &events, at.track);
        take_event(&p, item, at.ts);
        last = at;
    }
    while (p.stack.n)
        close_slice(&p, NONE, NO_STR);
    free(p.stack.at);
    buf_free(&p.texts);
    buf_free(&p.track_name);
    track_events_free(&events);
    return !events.has_overflowed;
}
