#include "dispatch.h"

/* After so many moves of the time, even the sources that had no event are looked at. */
enum { ROUND = 256 };

static int64_t promised(const struct links *l, int64_t src, const char *field)
{
    return l->is_sorted
               ? or_else(event_time(catalog_source(stream_catalog(l->in), src), field), INT64_MAX)
               : INT64_MAX;
}

static struct source *source_of(struct links *l, int64_t src)
{
    bool is_new = false;
    struct source **recent = &l->recent[(uint64_t)src % COUNT(l->recent)];
    if (!*recent || (*recent)->src != src)
        *recent = map_intern(&l->sources, IDS(src), &is_new);
    if (is_new)
        **recent = (struct source){
            .src = src,
            .calls_until = promised(l, src, F_CALLS_UNTIL_TS),
            .fences_until = promised(l, src, F_FENCES_UNTIL_TS),
            .is_host_only = event_flag(catalog_source(stream_catalog(l->in), src), F_HOST_ONLY),
            .calls.queue.entry_size = sizeof(struct call),
            .old_calls.queue.entry_size = sizeof(struct call),
            .last_launch = NONE,
            .lowest_id = INT64_MAX,
            .passed_id = NONE,
            .linked_from = INT64_MAX,
            .linked_to = NONE,
            .waits = wait_search_new(src, catalog_source(stream_catalog(l->in), src))};
    return *recent;
}

static struct source *touch_source(struct links *l, int64_t src)
{
    struct source *s = source_of(l, src);
    if (!s->is_touched)
        vec_push(&l->touched, s);
    s->is_touched = true;
    return s;
}

static void take_answer(void *links, const struct nested *query, struct context context)
{
    struct links *l = links;
    const enum subject subject = ((const struct query *)query->data)->subject;
    if (subject != FOR_CALL && subject != FOR_RANGE_WITH_ID) {
        host_lines_take_answer(l, query, context);
        return;
    }
    struct source *s = touch_source(l, query->at.src);
    const int64_t index = calls_add(l, s, query, context);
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

static void advance(struct links *l, int64_t now)
{
    scopes_advance(&l->scopes, now);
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

/* A thread asked for the device's memory. */
static bool is_device_allocation(const struct event *alloc)
{
    return alloc->device != NONE && alloc->tid != NONE && event_int(alloc, F_BYTES) > 0;
}

static enum treatment treat(void *links, const struct event *e)
{
    struct links *l = links;
    if (is_work(e) || (e->kind == KIND_SOURCE && event_has(e, F_FORMAT)))
        return LINE_HELD;
    if (e->ts == NONE)
        return LINE_PASSED;
    if (e->kind == KIND_ALLOC)
        return is_device_allocation(e) ? LINE_HELD : LINE_PASSED;
    if (e->kind == KIND_API && or_else(e->corr, 0))
        return event_is(e, F_ACTION, "copy") ? LINE_HELD : LINE_SEEN;
    if (is_operator(e) || is_host_work(e) ||
        ((e->kind == KIND_RANGE || e->kind == KIND_MARK) &&
         (event_flag(e, F_MARKS_STEP) || is_marker(l, e))))
        return LINE_HELD;
    return wait_search_wants(e) || is_scope(e) || tells_of_fence(e) ? LINE_SEEN : LINE_PASSED;
}

static void see_call(struct links *l, const struct event *e, int64_t line_id)
{
    const bool is_call = e->kind == KIND_API;
    const struct query query = {is_call ? FOR_CALL : FOR_RANGE_WITH_ID, line_id,
                                .call = {.corr = e->corr,
                                         .action = event_action(e),
                                         .is_async = line_id != NONE && event_flag(e, F_ASYNC)}};
    if (e->ts > touch_source(l, e->src)->calls_until)
        warning_counted("a call comes after the last that mergedevices saw, so earlier work may "
                        "lack it; run mergedevices again");
    if (line_id != NONE)
        hold_wait(&l->hold, line_id);
    scopes_ask(&l->scopes, interval_of(e), query, is_call ? e->name.bytes : NO_STR);
}

/* A later tool then knows that no `wait` record means no wait. */
static void promise_waits(struct links *l, int64_t line_id)
{
    put_flag(buf_clear(&l->patch), F_HAS_WAITS, true);
    hold_patch(&l->hold, line_id, buf_str(&l->patch));
}

static void see_host(struct links *l, struct source *s, const struct event *e, int64_t line_id)
{
    wait_search_see(s->waits, e);
    if (e->class == CLASS_COMM && is_host_work(e)) {
        put_int(buf_clear(&l->patch), F_WORK_ID, wait_search_add_work(s->waits, e));
        hold_patch(&l->hold, line_id, buf_str(&l->patch));
    }
    if (e->kind == KIND_FENCE || e->kind == KIND_OTHER) {
        if (tells_of_fence(e))
            fences_see(touch_source(l, e->src), e);
    } else if (e->kind == KIND_API) {
        if (or_else(e->corr, 0))
            see_call(l, e, line_id);
    } else if (line_id != NONE || is_scope(e)) {
        host_lines_see(l, s, e, line_id);
        if (e->kind == KIND_RANGE && or_else(e->corr, 0))
            see_call(l, e, NONE);
    }
}

static void see(void *links, const struct event *e, int64_t line_id)
{
    struct links *l = links;

    if (e->ts > l->now && !is_record(e))
        advance(l, e->ts);
    if (e->kind == KIND_SOURCE)
        promise_waits(l, line_id);
    else if (is_work(e))
        work_see(l, touch_source(l, e->src), e, line_id);
    else
        see_host(l, source_of(l, e->src), e, line_id);
}

static void start(void *links, bool is_sorted)
{
    struct links *l = links;
    scopes_start(&l->scopes, &l->hold, take_answer, l);
    l->sources = MAP_OF(struct source);
    l->targeted_fences = MAP_OF(struct fence_index);
    memset(l->recent, 0, sizeof l->recent);
    l->now = NONE;
    l->is_sorted = is_sorted;
    l->is_whole = !stream_applied(l->in, "eventselect") && !stream_applied(l->in, "flowlink");
    l->lacks_scopes = stream_applied(l->in, "flowlink") && stream_applied(l->in, "hostopfilter");
}

static void finish(void *links)
{
    struct links *l = links;
    advance(l, INT64_MAX);
    scopes_finish(&l->scopes);
    map_each (struct source, s, &l->sources) {
        if (l->is_whole)
            calls_record_losses(l, s);
        wait_search_finish(s->waits, catalog_source(stream_catalog(l->in), s->src), &l->hold);
        calls_free(s);
        array_free(&s->work);
        paged_free(&s->names);
        free(s->replays.at);
        id_queue_free(&s->open_fences);
        fence_index_free(&s->fences);
    }
    map_each (struct fence_index, index, &l->targeted_fences)
        fence_index_free(index);
    map_free(&l->targeted_fences);
    map_free(&l->sources);
    id_queue_free(&l->longest_kernels);
    steps_free(&l->steps);
}

struct sweeper links_sweeper(struct links *l)
{
    return (struct sweeper){start, treat, see, finish, l, false};
}
