#include "cut_marks.h"

struct cut_marks cut_marks_new(bool cuts_start)
{
    return (struct cut_marks){.cuts_start = cuts_start, .windows = MAP_OF(int64_t)};
}

/* Ahead of the source's work, as a tool that streams cannot take back what it said of a gap. */
static void mark_thinned(struct cut_marks *s, int64_t src)
{
    bool is_new;
    map_intern(&s->thinned_sources, IDS(src), &is_new);
    if (!is_new)
        return;
    struct event record = event_of(KIND_SOURCE);
    record.src = src;
    event_start(output(), &record);
    put_flag(output(), F_THINNED, true);
    event_end(output());
}

static bool opens_window(struct cut_marks *s, const struct event *work, int64_t window)
{
    bool is_first;
    int64_t *last = map_intern(&s->windows, IDS(work->src, work->device), &is_first);
    const bool opens = is_first ? s->cuts_start : *last != window;
    *last = window;
    return opens;
}

void cut_marks_keep(struct cut_marks *s, struct event *work, int64_t window, bool is_thinned)
{
    const bool opens = opens_window(s, work, window);
    struct buf *patch = buf_clear(&s->patch);
    if (is_thinned)
        mark_thinned(s, work->src);
    put_int(patch, F_WINDOW, window);
    if ((opens || is_thinned) && event_has(work, F_IDLE_BEFORE))
        put_null(patch, F_IDLE_BEFORE);
    if (opens && event_has(work, F_GAP_NS))
        put_null(patch, F_GAP_NS);
    if (!patch->n) {
        stream_pass(work);
        return;
    }
    event_patch(work, buf_str(patch));
    event_write(output(), work);
    stream_count(1);
}

void cut_marks_free(struct cut_marks *s)
{
    map_free(&s->windows);
    map_free(&s->thinned_sources);
    buf_free(&s->patch);
}
