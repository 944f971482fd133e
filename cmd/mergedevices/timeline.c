#include "timeline.h"

/* Records come first, then events with no time. */
#define RECORD_TIME NONE
#define UNKNOWN_TIME (NONE + 1)
/* The patch that takes a line out. */
#define DROP ",\"kind\":null"

enum { PROGRESS_STEP = 1 << 16 };

/* Goes with a line in the sorter. */
struct held {
    int64_t line_id;
    uint32_t clock;
    bool is_event;
    bool has_one_time; /* its `ts` follows its kind, and no other field needs shifting */
};

/* The key by which the lines are sorted. */
struct line_order {
    int64_t ts, tie, position;
};

struct writer {
    struct timeline *timeline;
    struct event event;
    struct buf shifted, renumbered;
    uint64_t lines, bytes;
};

struct timeline timeline_new(bool (*has_line_id)(const struct event *e))
{
    return (struct timeline){.clocks = clocks_new(),
                             .runs = runs_new(has_line_id),
                             .held = sorter_new(),
                             .has_line_id = has_line_id};
}

void timeline_start_segment(struct timeline *t, const struct event *begin)
{
    t->segment_position = t->position + 1;
    t->is_sorted = event_flag(begin, F_SORTED);
    runs_start_segment(t->runs);
}

static bool has_one_time(const struct event *e)
{
    vec_each (const struct member, field, &e->fields)
        if (str_ends(field->key.bytes, "_ts"))
            return false;
    return e->ts != NONE;
}

static void hold(struct timeline *t, const struct event *e, const struct clock *clock,
                 int64_t line_id)
{
    const struct held held = {line_id, (uint32_t)map_index(clock), !is_record(e), has_one_time(e)};
    const struct key key = e->ts != NONE
                               ? key_at(e->ts + clock->guess, e, t->position)
                               : KEY(is_record(e) ? RECORD_TIME : UNKNOWN_TIME, 0, t->position);
    sorter_add(t->held, key, BYTES(held), e->line);
}

int64_t timeline_add(struct timeline *t, const struct stream *in, const struct event *e)
{
    const struct stream_place place = stream_place(in);
    const struct clock *clock = e->ts == NONE ? clock_of(&t->clocks, e->src)
                                              : clocks_see(&t->clocks, stream_catalog(in), e);
    const int64_t line_id = t->has_line_id(e) ? patches_new_line(&t->patches) : NONE;
    t->position = t->segment_position + (int64_t)place.from;
    if (!t->is_sorted || !runs_take(t->runs, e, place, clock, t->position, line_id))
        hold(t, e, clock, line_id);
    return line_id;
}

void timeline_add_record(struct timeline *t, const struct event *record)
{
    t->position++;
    hold(t, record, clock_of(&t->clocks, record->src), NONE);
}

void timeline_drop(struct timeline *t, int64_t line_id)
{
    patches_add(&t->patches, line_id, str_of(DROP));
}

/* Most lines need no more than this, and so no parsing. False if `ts` is not in its usual form. */
static bool write_with_ts(struct buf *out, struct str text, int64_t ts, int64_t shift)
{
    static const char before_kind[] = "{\"kind\":\"", before_ts[] = "\",\"ts\":";
    const struct str kind = str_from(text, strlen(before_kind)),
                     rest = str_from(kind, str_find_either(kind, '"', '\\'));
    if (!str_starts(rest, before_ts))
        return false;
    const struct str value = str_from(rest, strlen(before_ts));
    const size_t length = str_find_either(value, ',', '}');
    if (parse_int(str_head(value, length)) != ts)
        return false;
    buf_add(out, str_between(text.p, value.p));
    buf_int(out, ts + shift);
    buf_add(out, str_from(value, length));
    buf_char(out, '\n');
    return true;
}

static bool is_renumbered(const struct line *line)
{
    return line->event && or_else(line->event->src, 0) != line->clock->src;
}

static void rewrite(struct writer *w, const struct line *line, struct str patch)
{
    struct event *e = line->event ? line->event : &w->event;
    if (!line->event)
        event_parse(e, line->text);
    if (!patch.n && event_write_moved(output(), e, line->clock->src, line->clock->shift))
        return;
    if (is_renumbered(line))
        e->src = line->clock->src;
    event_patch(e, patch);
    if (patch.n && w->timeline->inspect)
        w->timeline->inspect(w->timeline->context, e);
    shift_times(e, line->clock->shift, &w->shifted);
    event_write(output(), e);
}

static void write_line(struct writer *w, const struct line *line, bool is_event, bool one_time)
{
    const struct str patch =
        line->line_id == NONE ? NO_STR : patches_of(&w->timeline->patches, line->line_id);
    const int64_t shift = line->clock->shift;
    if (patch.n && str_has(patch, DROP))
        return;
    const bool keeps_fields = !patch.n && !is_renumbered(line);
    if (keeps_fields && !shift) {
        struct buf *out = output();
        buf_add(out, line->text);
        buf_char(out, '\n');
    } else if (!keeps_fields || !one_time ||
               !write_with_ts(output(), line->text, KEY_AS(struct line_order, line->key).ts - shift,
                              shift)) {
        rewrite(w, line, patch);
    }
    stream_count(is_event);
    w->bytes += line->text.n;
    if (++w->lines % PROGRESS_STEP == 0)
        progress("wrote", w->bytes, 0);
}

/* The sorter's keys have the guessed shifts in them. */
static struct line line_of(const struct timeline *t, const struct item *item)
{
    const struct held *held = item->data;
    struct line line = {item->key, item->text, map_at(&t->clocks.all, held->clock), held->line_id,
                        NULL};
    const struct line_order at = KEY_AS(struct line_order, item->key);

    if (at.ts > UNKNOWN_TIME)
        line.key = KEY(at.ts + line.clock->shift - line.clock->guess, at.tie, at.position);
    return line;
}

/* Where a late origin or --align has moved sources against each other. */
static void sort_again(struct timeline *t)
{
    struct sorter *again = sorter_new();
    for (const struct item *item; (item = sorter_next(t->held));)
        sorter_add(again, line_of(t, item).key, (struct str){item->data, sizeof(struct held)},
                   item->text);
    sorter_free(t->held);
    t->held = again;
    map_each (struct clock, clock, &t->clocks.all)
        clock->guess = clock->shift;
}

static void hold_after_all(void *context, const struct line *line)
{
    struct writer *w = context;
    struct event *e = line->event;
    if (is_renumbered(line)) {
        e->src = line->clock->src;
        event_write(buf_clear(&w->renumbered), e);
        e->line = str_head(buf_str(&w->renumbered), w->renumbered.n - 1);
    }
    w->timeline->position = KEY_AS(struct line_order, line->key).position;
    hold(w->timeline, e, line->clock, line->line_id);
}

static void merge(struct writer *w)
{
    struct timeline *t = w->timeline;
    const struct line *least = runs_peek(t->runs);
    for (const struct item *item; (item = sorter_next(t->held)) || least;) {
        const struct line line = item ? line_of(t, item) : (struct line){0};
        for (; least && (!item || key_less(&least->key, &line.key)); least = runs_peek(t->runs)) {
            write_line(w, least, true, has_one_time(least->event));
            runs_advance(t->runs);
        }
        if (item) {
            const struct held *held = item->data;
            write_line(w, &line, held->is_event, held->has_one_time);
        }
    }
}

void timeline_write(struct timeline *t)
{
    struct writer w = {.timeline = t};
    if (!clocks_guessed_right(&t->clocks))
        sort_again(t);
    runs_start_merge(t->runs, hold_after_all, &w);
    sorter_read_in_place(t->held);
    merge(&w);
    runs_free(t->runs);
    sorter_free(t->held);
    patches_free(&t->patches);
    clocks_free(&t->clocks);
    event_free(&w.event);
    buf_free(&w.shifted);
    buf_free(&w.renumbered);
}
