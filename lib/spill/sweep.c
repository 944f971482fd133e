#include "spill/sweep.h"

#include "spill/sorter.h"

struct sweep {
    struct sweeper filter;
    struct hold *hold;
    struct sorter *waiting; /* NULL in a sorted segment */
    bool in_segment;
};

static void finish_segment(struct sweep *s)
{
    struct event e = {0};
    if (!s->in_segment)
        return;
    for (const struct item *item; s->waiting && (item = sorter_next(s->waiting));) {
        event_parse(&e, item->text);
        e.src = or_else(e.src, 0);
        s->filter.see(s->filter.context, &e, *(const int64_t *)item->data);
    }
    event_free(&e);
    sorter_free(s->waiting);
    s->filter.finish(s->filter.context);
    hold_finish(s->hold);
}

static void start_segment(struct sweep *s, const struct event *begin)
{
    const bool is_sorted = event_flag(begin, F_SORTED);
    stream_pass_begin(begin, is_sorted && !s->filter.loses_order);
    s->waiting = is_sorted ? NULL : sorter_new();
    s->in_segment = true;
    s->filter.start(s->filter.context, is_sorted);
}

static void take(struct sweep *s, const struct event *e)
{
    const enum treatment treatment = s->filter.treat(s->filter.context, e);
    const int64_t line_id = treatment == LINE_HELD ? hold_add(s->hold, e) : NONE;
    if (treatment == LINE_PASSED || treatment == LINE_SEEN)
        hold_pass(s->hold, e);
    if (treatment < LINE_SEEN)
        return;
    if (s->waiting && !is_record(e)) {
        sorter_add(s->waiting, KEY(e->ts, -event_dur(e), 0), BYTES(line_id), e->line);
        return;
    }
    s->filter.see(s->filter.context, e, line_id);
    if (!s->waiting)
        hold_release_some(s->hold);
}

static void write_settled(void *context)
{
    struct sweep *s = context;
    if (s->in_segment && !s->waiting)
        hold_release(s->hold);
}

void sweep_run(struct stream *in, struct hold *hold, struct sweeper sweeper)
{
    struct sweep s = {.filter = sweeper, .hold = hold};
    output_set_backlog(write_settled, &s);
    for (const struct event *e; (e = stream_next(in));) {
        if (e->kind == KIND_BEGIN) {
            finish_segment(&s);
            start_segment(&s, e);
        } else {
            take(&s, e);
        }
    }
    output_set_backlog(NULL, NULL);
    finish_segment(&s);
}
