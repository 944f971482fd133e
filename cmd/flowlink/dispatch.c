#include "dispatch.h"

/* After so many moves of the time, even the sources that had no event are looked at. */
enum { ROUND = 256 };
/* With more launches lost than this, the gaps in a source's work are those of the capture. */
enum { HOLES_FROM_ONE_IN = 20 };

struct marker_question {
    enum question question;
    int64_t line_id;
    struct marker marker;
};

struct holder_question {
    enum question question;
    int64_t line_id;
};

static int64_t promised(const struct links *l, int64_t src, const char *field)
{
    return l->is_sorted
               ? or_else(event_time(catalog_source(stream_catalog(l->in), src), field), INT64_MAX)
               : INT64_MAX;
}

static struct source *touch_source(struct links *l, int64_t src)
{
    bool is_new = false;
    struct source **recent = &l->recent[(uint64_t)src % COUNT(l->recent)];
    if (!*recent || (*recent)->src != src)
        *recent = map_intern(&l->sources, IDS(src), &is_new);
    struct source *s = *recent;
    if (is_new)
        *s = (struct source){.src = src,
                             .calls_until = promised(l, src, F_CALLS_UNTIL_TS),
                             .fences_until = promised(l, src, F_FENCES_UNTIL_TS),
                             .calls = {.entry_size = sizeof(struct call)},
                             .last_call = NONE,
                             .forgotten_from = INT64_MAX,
                             .forgotten_to = NONE,
                             .fences_tried = NONE};
    if (!s->is_touched)
        vec_push(&l->touched, s);
    s->is_touched = true;
    return s;
}

static void take_marker(struct links *l, const struct nested *question)
{
    const struct marker_question *q = question->data;
    put_flag(buf_clear(&l->patch), F_MARKS_STEP, true);
    put_int(&l->patch, F_STEP, steps_mark(&l->steps, question->at, q->marker));
    hold_patch(&l->hold, q->line_id, buf_str(&l->patch));
    hold_done(&l->hold, q->line_id);
    l->markers_found++;
}

static void take_holder(struct links *l, const struct nested *question, struct str members)
{
    const struct holder_question *q = question->data;
    buf_set(&l->patch, members);
    if (l->markers.alternatives.n)
        put_null(&l->patch, F_STEP);
    put_step(&l->patch, &l->steps, question->at);
    hold_patch(&l->hold, q->line_id, buf_str(&l->patch));
    hold_done(&l->hold, q->line_id);
}

static void take_answer(void *context, const struct nested *question, struct str members)
{
    struct links *l = context;
    if (*(const enum question *)question->data == ASKS_MARKER) {
        take_marker(l, question);
        return;
    }
    if (*(const enum question *)question->data == ASKS_HOLDER) {
        take_holder(l, question, members);
        return;
    }
    struct source *s = touch_source(l, question->at.src);
    const int64_t index = calls_add(l, s, question, members);
    if (index != NONE && call_at(s, index)->early_work != NONE)
        work_meet_call(l, s, index);
}

static void settle(struct links *l, struct source *s)
{
    work_settle(l, s);
    fences_settle(l, s);
    calls_settle(l, s);
    s->is_touched = false;
}

/* Nothing is decided until all that starts at one time has been read, so ties come in any order. */
static void advance(struct links *l, int64_t now)
{
    nesting_advance(l->scopes.nesting, now);
    l->now = now;
    vec_each (struct source *, s, &l->touched)
        settle(l, *s);
    l->touched.n = 0;
    if (--l->until_round > 0 && now != INT64_MAX)
        return;
    l->until_round = ROUND + (int64_t)l->sources.values.n;
    map_each (struct source, s, &l->sources)
        settle(l, s);
}

static bool is_marker(struct links *l, const struct event *e)
{
    return l->markers.alternatives.n ? pattern_matches(&l->markers, e->name)
                                     : event_flag(e, F_MARKS_STEP);
}

/* A thread asked for the device's memory. */
static bool has_holder(const struct event *alloc)
{
    return alloc->device != NONE && alloc->tid != NONE && event_int(alloc, F_BYTES) > 0;
}

static enum treatment treat(void *context, const struct event *e)
{
    struct links *l = context;
    if (is_work(e))
        return LINE_HELD;
    if (e->ts == NONE)
        return LINE_PASSED;
    if (e->kind == KIND_ALLOC)
        return has_holder(e) ? LINE_HELD : LINE_PASSED;
    if (e->kind == KIND_API && or_else(e->corr, 0))
        return event_is(e, F_ACTION, "copy") ? LINE_HELD : LINE_SEEN;
    if ((e->kind == KIND_RANGE || e->kind == KIND_MARK) &&
        (event_flag(e, F_MARKS_STEP) || is_marker(l, e)))
        return LINE_HELD;
    return is_scope(e) || is_program_fence(e) ? LINE_SEEN : LINE_PASSED;
}

static void see_marker(struct links *l, const struct event *e, int64_t line_id)
{
    if (!is_marker(l, e)) {
        put_null(buf_clear(&l->patch), F_MARKS_STEP);
        put_null(&l->patch, F_STEP);
        hold_patch(&l->hold, line_id, buf_str(&l->patch));
        return;
    }
    const struct marker_question question = {
        ASKS_MARKER, line_id, {event_int(e, F_STEP), phase_of(e), e->kind == KIND_MARK}};
    hold_wait(&l->hold, line_id);
    scopes_ask(&l->scopes, e, BYTES(question), NO_STR);
}

static void see_call(struct links *l, const struct event *e, int64_t line_id)
{
    const bool is_call = e->kind == KIND_API;
    const struct call_question question = {is_call ? ASKS_CALL : ASKS_RANGE, event_action(e),
                                           e->corr, is_call ? line_id : NONE};
    if (e->ts > touch_source(l, e->src)->calls_until)
        warning_counted("a call comes after the last that mergedevices saw, so earlier work may "
                        "lack it; run mergedevices again");
    if (question.line_id != NONE)
        hold_wait(&l->hold, line_id);
    scopes_ask(&l->scopes, e, BYTES(question), is_call ? e->name.bytes : NO_STR);
}

static void see_allocation(struct links *l, const struct event *e, int64_t line_id)
{
    const struct holder_question question = {ASKS_HOLDER, line_id};
    hold_wait(&l->hold, line_id);
    scopes_ask(&l->scopes, e, BYTES(question), NO_STR);
}

static void see(void *context, const struct event *e, int64_t line_id)
{
    struct links *l = context;
    if (e->ts > l->now)
        advance(l, e->ts);
    if (is_work(e)) {
        work_see(l, touch_source(l, e->src), e, line_id);
    } else if (e->kind == KIND_FENCE) {
        fences_see(touch_source(l, e->src), e);
    } else if (e->kind == KIND_API) {
        see_call(l, e, line_id);
    } else if (e->kind == KIND_ALLOC) {
        see_allocation(l, e, line_id);
    } else {
        if (e->kind != KIND_MARK)
            scopes_see(&l->scopes, e);
        if (line_id != NONE)
            see_marker(l, e, line_id);
        if (e->kind == KIND_RANGE && or_else(e->corr, 0))
            see_call(l, e, line_id);
    }
}

static void start(void *context, bool is_sorted)
{
    struct links *l = context;
    scopes_start(&l->scopes, stream_catalog(l->in), take_answer, l);
    l->sources = MAP_OF(struct source);
    memset(l->recent, 0, sizeof l->recent);
    l->now = NONE;
    l->is_sorted = is_sorted;
    l->is_whole = !stream_applied(l->in, "eventselect") && !stream_applied(l->in, "flowlink");
}

/* Only here are the calls and the work both at hand. */
static void record_losses(struct links *l, const struct source *s)
{
    struct event record = event_of(KIND_SOURCE);
    if (!l->is_whole || (!s->lost_launches && !s->lost_replays))
        return;
    record.src = s->src;
    event_start(buf_clear(&l->text), &record);
    put_int(&l->text, F_LOST_LAUNCHES, s->lost_launches);
    put_int(&l->text, F_LOST_REPLAYS, s->lost_replays);
    put_flag(&l->text, F_HAS_HOLES, s->lost_inside * HOLES_FROM_ONE_IN > s->whole_launches);
    event_end(&l->text);
    hold_append(&l->hold, buf_str(&l->text), false);
}

static void finish(void *context)
{
    struct links *l = context;
    advance(l, INT64_MAX);
    scopes_finish(&l->scopes);
    map_each (struct source, s, &l->sources) {
        record_losses(l, s);
        id_queue_free(&s->calls);
        paged_free(&s->texts);
        buf_free(&s->last_context);
        array_free(&s->work);
        paged_free(&s->names);
        fence_index_free(&s->fences);
        free(s->replays.at);
    }
    map_free(&l->sources);
    map_free(&l->streams);
    steps_free(&l->steps);
}

struct sweeper links_sweeper(struct links *l)
{
    return (struct sweeper){start, treat, see, finish, l, false};
}
