#include "analysis/graph/recording.h"

#include "spill/sorter.h"

enum { RELEASE_BYTES = 4 << 20 };

struct line_head {
    int64_t number;
    uint32_t length, kind;
};

struct recorder {
    struct recording *recording;
    struct sorter *unsorted; /* NULL while the input comes in order */
    int64_t segments, lines;
    struct buf patch, line;
};

static void add_line(struct spool *lines, struct line_head head, struct str line)
{
    spool_add(lines, BYTES(head));
    spool_add(lines, line);
}

static void add_unsorted(struct recorder *r, const struct event *e, struct line_head head,
                         struct str line)
{
    sorter_add(r->unsorted, KEY(e->ts, -event_dur(e), 0), BYTES(head), line);
}

static void start_segment(struct recorder *r, const struct event *begin)
{
    if ((++r->segments == 1 && event_flag(begin, F_SORTED)) || r->unsorted)
        return;
    r->unsorted = sorter_new();
    for (struct playback p = {.lines = &r->recording->timed}; playback_next(&p);)
        add_unsorted(r, playback_event(&p),
                     (struct line_head){p.number, (uint32_t)p.line.n, p.kind}, p.line);
    spool_free(&r->recording->timed);
}

static struct str line_without_path(struct recorder *r, struct event *e)
{
    if (!event_has(e, F_CRITICAL_NS))
        return e->line;
    put_null(buf_clear(&r->patch), F_CRITICAL_NS);
    event_patch(e, buf_str(&r->patch));
    event_write(buf_clear(&r->line), e);
    return str_head(buf_str(&r->line), r->line.n - 1);
}

static void take(struct recorder *r, struct event *e)
{
    const struct str line = line_without_path(r, e);
    const struct line_head head = {r->lines, (uint32_t)line.n, e->kind};
    if (is_record(e) || e->ts == NONE)
        add_line(&r->recording->untimed, head, line);
    else if (r->unsorted)
        add_unsorted(r, e, head, line);
    else
        add_line(&r->recording->timed, head, line);
}

struct recording recording_read(struct stream *in, struct graph *g)
{
    struct recording recording = {0};
    struct recorder r = {.recording = &recording};
    struct step_times steps = {0};
    for (struct event *e; (e = stream_next(in)); r.lines++) {
        step_times_see(&steps, e);
        graph_see(g, e, r.lines);
        if (e->kind == KIND_BEGIN)
            start_segment(&r, e);
        else if (e->kind != KIND_PATH)
            take(&r, e);
    }
    for (const struct item *item; r.unsorted && (item = sorter_next(r.unsorted));)
        add_line(&recording.timed, *(const struct line_head *)item->data, item->text);
    sorter_free(r.unsorted);
    buf_free(&r.patch);
    buf_free(&r.line);
    step_times_finish(&steps);
    graph_finish(g, &steps);
    step_times_free(&steps);
    if (g->obstacle)
        die("%s", g->obstacle);
    if (graph_lacks_links(g))
        die("the work is not linked to its launches; put flowlink before %s", diag_tool_name());
    return recording;
}

void recording_free(struct recording *r)
{
    spool_free(&r->untimed);
    spool_free(&r->timed);
}

bool playback_next(struct playback *p)
{
    if (p->offset - p->released >= RELEASE_BYTES) {
        spool_release(p->lines, p->released, p->offset);
        p->released = p->offset;
    }
    if (p->offset == p->lines->size) {
        event_free(&p->event);
        return false;
    }
    struct line_head head;
    memcpy(&head, spool_peek(p->lines, p->offset, sizeof head).p, sizeof head);
    p->number = head.number;
    p->kind = (enum kind)head.kind;
    p->line = str_head(spool_peek(p->lines, p->offset + sizeof head, head.length), head.length);
    p->offset += sizeof head + head.length;
    return true;
}

struct event *playback_event(struct playback *p)
{
    event_parse(&p->event, p->line);
    p->event.src = or_else(p->event.src, 0);
    return &p->event;
}
