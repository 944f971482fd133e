#include "slices.h"

enum { MOST_KNOWN = 1 << 15, MOST_KNOWN_BYTES = 8 << 20, LONGEST_TEXT = 16 << 10 };

struct slices slices_new(void)
{
    return (struct slices){
        .origin = INT64_MAX, .known_texts = MAP_OF(text_ref), .thread_names = MAP_OF(text_ref)};
}

/* A text is stored once while there is room to remember it, and after that each time. */
static text_ref store(struct slices *s, struct escaped text)
{
    const text_ref *known = text.n ? map_find(&s->known_texts, text.bytes) : NULL;
    if (known || !text.n)
        return known ? *known : NONE;
    const text_ref ref = (text_ref)s->texts.size;
    struct buf scratch = {0};
    const struct str raw = str_head(unescape(text, &scratch), LONGEST_TEXT);
    const uint16_t length = (uint16_t)raw.n;
    paged_add(&s->texts, BYTES(length));
    paged_add(&s->texts, raw);
    buf_free(&scratch);
    if (s->known_texts.values.n < MOST_KNOWN && s->known_bytes + text.n < MOST_KNOWN_BYTES) {
        *(text_ref *)map_intern(&s->known_texts, text.bytes, NULL) = ref;
        s->known_bytes += text.n;
    }
    return ref;
}

static void keep(struct slices *s, const struct event *e, struct slice slice)
{
    if (!is_span(slice.ts, slice.dur))
        return;
    slice.src = e->src;
    slice.name = store(s, e->name.n ? e->name : e->kind_name);
    slice.op = is_work(e) ? store(s, event_string(e, F_OP)) : NONE;
    slice.is_critical = !is_record(e) && event_time(e, F_CRITICAL_NS) > slice.dur / 2;
    ARRAY_PUSH(&s->all, slice);
    struct stretch *extent = &s->extents[slice.layer];
    if (!s->counts[slice.layer]++)
        *extent = (struct stretch){slice.ts, slice.ts};
    *extent =
        (struct stretch){min64(extent->from, slice.ts), max64(extent->to, slice.ts + slice.dur)};
}

/* The framework's own Python frames lie dozens deep, and would bury the rest. */
static bool is_drawn_on_host(const struct event *e)
{
    return e->kind >= KIND_OP && e->kind <= KIND_RANGE && e->dur > 0 &&
           (!event_has(e, F_FRAME) || event_has(e, F_USER_CODE) || event_has(e, F_MODULE) ||
            event_has(e, F_LOADS_DATA));
}

/* As lanes.js numbers them: the kinds from an operator to a range, and then a plain frame. */
static uint8_t host_sort(const struct event *e)
{
    const bool is_plain_frame = event_has(e, F_FRAME) && !event_has(e, F_MODULE);
    return (uint8_t)((is_plain_frame ? KIND_RANGE + 1 : e->kind) - KIND_OP);
}

void slices_see(struct slices *s, const struct event *e)
{
    s->origin = min64(s->origin, or_else(e->ts, INT64_MAX));
    if (is_work(e) && !is_suspect(e))
        keep(s, e,
             (struct slice){e->ts, event_dur(e), or_else(event_time(e, F_LAUNCH_TS), e->ts),
                            .place = or_else(e->device, 0), .track = e->stream, .layer = LAYER_WORK,
                            .sort = (uint8_t)(event_class(e) - CLASS_COMPUTE)});
    else if (is_drawn_on_host(e))
        keep(s, e,
             (struct slice){e->ts, e->dur, .place = e->pid, .track = e->tid, .layer = LAYER_HOST,
                            .sort = host_sort(e)});
    else if (e->kind == KIND_PATH)
        keep(s, e,
             (struct slice){event_time(e, F_FIRST_TS), event_time(e, F_CRITICAL_NS),
                            .layer = LAYER_PATH,
                            .sort = (uint8_t)cause_named(event_string(e, F_CAUSE).bytes)});
    else if (e->kind == KIND_TRACK && s->thread_names.values.n < MOST_KNOWN)
        *(text_ref *)map_intern(&s->thread_names, IDS(e->src, e->pid, e->tid), NULL) =
            store(s, e->name);
}

struct slice slices_at(struct slices *s, int64_t index)
{
    return *ARRAY_GET(struct slice, &s->all, index);
}

struct str slices_text(struct slices *s, text_ref text, struct buf *raw)
{
    uint16_t length;
    paged_copy(&s->texts, (uint64_t)text, sizeof length, buf_clear(raw));
    memcpy(&length, raw->p, sizeof length);
    paged_copy(&s->texts, (uint64_t)text + sizeof length, length, buf_clear(raw));
    return buf_str(raw);
}

text_ref slices_thread_name(const struct slices *s, const struct slice *on_host)
{
    const text_ref *name =
        map_find(&s->thread_names, IDS(on_host->src, on_host->place, on_host->track));
    return name ? *name : NONE;
}

void slices_free(struct slices *s)
{
    array_free(&s->all);
    paged_free(&s->texts);
    map_free(&s->known_texts);
    map_free(&s->thread_names);
}
