/*
 * Finds the fence that waited for each piece of work: the one with its id, or else the source's
 * first that could have waited for it and outlasts it.
 *
 * A profiler may record a fence's target, a device or a stream, in a separate event near its
 * start. So a fence stays open for a moment, and is then filed under its target, if it has one.
 * The work stands in a queue, and the oldest looks through the fences that are filed so far.
 */
#include "links.h"

/* The index of a target cannot spill. This many take about 100 MiB. */
enum { MOST_TARGETS = 1 << 18 };

/* Kineto's record of a target starts 2 us after the call, and that of Nsight Systems with it. */
enum { TARGET_LAG_NS = 200000 };

struct target {
    enum target_kind {
        UNKNOWN_TARGET,
        DEVICE,
        STREAM,
        SOME_STREAM /* for a graph, which runs on streams of its own, whichever it was sent to */
    } kind;
    int64_t id;
    int64_t record_ts; /* of a wait for an event: when that was recorded; else NONE */
};

struct open_fence {
    struct id_queue_head head;
    struct fence fence; /* NO_FENCE for a target that came before its fence */
    int64_t open_until;
    struct target target;
};

bool tells_of_fence(const struct event *e)
{
    return e->kind == KIND_FENCE ? !event_is(e, F_CAUSE, "tool")
                                 : e->kind == KIND_OTHER && or_else(e->corr, 0) &&
                                       event_has(e, F_SYNC) && !event_is(e, F_SYNC, "wait");
}

static struct target known_target(enum target_kind kind, int64_t id, int64_t record_ts)
{
    return (struct target){id == NONE ? UNKNOWN_TARGET : kind, id, record_ts};
}

/*
 * Nsight Systems may give device 0 for a wait on any device. So a device without work is unknown,
 * and a stream goes by its number alone, which the profilers that record targets keep unique.
 */
static struct target target_of(struct source *s, const struct event *record)
{
    if (event_is(record, F_SYNC, "device"))
        return known_target(DEVICE, record->device, NONE);
    if (!event_is(record, F_SYNC, "event"))
        return known_target(STREAM, record->stream, NONE);
    const int64_t index = id_queue_find(&s->calls.queue, event_int(record, F_RECORD_CORR));
    const struct call *call = index == NONE ? NULL : call_at(s, index);
    return known_target(STREAM, event_int(record, F_RECORD_STREAM),
                        call && call->state == SEEN ? call->ts : NONE);
}

static int64_t open_until(const struct event *e)
{
    return e->ts + min64(event_dur(e), TARGET_LAG_NS);
}

static struct open_fence *find_open(struct source *s, const struct event *e)
{
    const int64_t index = or_else(e->corr, 0) ? id_queue_find(&s->open_fences, e->corr) : NONE;
    struct open_fence *open =
        index == NONE ? NULL : ARRAY_EDIT(struct open_fence, &s->open_fences.entries, index);
    return open && open->open_until >= e->ts ? open : NULL;
}

static void see_target(struct source *s, const struct event *e)
{
    const struct open_fence alone = {
        .fence = NO_FENCE, .open_until = open_until(e), .target = target_of(s, e)};
    struct open_fence *open = find_open(s, e);
    if (open)
        open->target = alone.target;
    else
        id_queue_add(&s->open_fences, e->corr, &alone);
}

static void see_fence(struct source *s, const struct event *e)
{
    const int64_t corr = or_else(e->corr, 0);
    const struct open_fence *earlier = find_open(s, e);
    struct open_fence open = {.fence = {e->ts, event_end_ts(e), e->ts, false},
                              .open_until = open_until(e),
                              .target = earlier ? earlier->target : (struct target){0}};
    if (e->ts > s->fences_until)
        warning_counted("a fence comes after the last that mergedevices saw, so earlier work may "
                        "lack it; run mergedevices again");
    if (corr) {
        struct call *call = call_at(s, calls_entry(s, corr));
        open.fence.is_for_other_work = call->state != NOT_SEEN || call->early_work != NONE;
        if (call->fence_ts == NONE || (call->fence_ts == e->ts && event_dur(e) > call->fence_dur)) {
            call->fence_ts = e->ts;
            call->fence_dur = event_dur(e);
        }
    }
    s->waits_for_fence = false;
    /* A copy's wait is for that copy alone, however often the stream goes through here. */
    if (!event_is(e, F_SYNC, "copy"))
        id_queue_add(&s->open_fences, corr, &open);
}

void fences_see(struct source *s, const struct event *e)
{
    s->open_fences.entry_size = sizeof(struct open_fence);
    (e->kind == KIND_FENCE ? see_fence : see_target)(s, e);
}

static struct fence_index *index_of(struct links *l, struct source *s, enum target_kind kind,
                                    int64_t id)
{
    if (l->targeted_fences.values.n == MOST_TARGETS)
        die("the host waits for more than %d different streams; link fewer sources at a time, "
            "or capture a shorter run",
            MOST_TARGETS);
    s->has_targeted_fences = true;
    return map_intern(&l->targeted_fences, IDS(s->src, kind, id), NULL);
}

/* Later work starts no earlier than the oldest, and a fence that ended before is of no use. */
static void file_in(struct fence_index *index, struct source *s, struct fence fence)
{
    fence_index_forget(index, s->work.first < s->work.end
                                  ? ARRAY_GET(struct held_work, &s->work, s->work.first)->ts
                                  : fence.ts);
    fence_index_add(index, fence);
}

static void file_fence(struct links *l, struct source *s, struct fence fence, struct target target)
{
    if (!target.kind ||
        (target.kind == DEVICE && !(s->devices_with_work & device_bit(target.id)))) {
        file_in(&s->fences, s, fence);
        return;
    }
    if (target.kind == STREAM)
        file_in(index_of(l, s, SOME_STREAM, 0), s, fence);
    fence.launched_by = min64(fence.ts, or_else(target.record_ts, fence.ts));
    file_in(index_of(l, s, target.kind, target.id), s, fence);
}

static void file_open_fences(struct links *l, struct source *s)
{
    struct array *open = &s->open_fences.entries;
    for (; open->first < open->end; ARRAY_SHIFT(struct open_fence, open)) {
        const struct open_fence first = *ARRAY_GET(struct open_fence, open, open->first);
        if (first.open_until >= l->now)
            return;
        if (first.fence.ts != NONE)
            file_fence(l, s, first.fence, first.target);
        s->waits_for_fence = false;
    }
}

static struct fence first_of(struct fence a, struct fence b)
{
    return a.ts == NONE || (b.ts != NONE && (b.ts != a.ts ? b.ts < a.ts : b.end > a.end)) ? b : a;
}

static struct fence find_by_time(struct links *l, struct source *s, const struct held_work *work)
{
    if (work->ts == NONE)
        return NO_FENCE;
    const int64_t launch_ts = or_else(work->launch_ts, work->ts), end = max64(work->end, launch_ts);
    const struct str keys[] = {IDS(s->src, DEVICE, work->device),
                               work->is_replayed ? IDS(s->src, SOME_STREAM, 0)
                                                 : IDS(s->src, STREAM, work->stream)};
    struct fence first = fence_index_find(&s->fences, launch_ts, end);
    for (size_t i = 0; s->has_targeted_fences && i < COUNT(keys); i++) {
        struct fence_index *index = map_find(&l->targeted_fences, keys[i]);
        first = index ? first_of(first, fence_index_find(index, launch_ts, end)) : first;
    }
    return first;
}

/* A pageable copy may go on after the call that it held, and then another fence waits for it. */
static struct fence find_by_id(struct source *s, const struct held_work *work)
{
    const struct call *call =
        work->call == NONE ? NULL : ARRAY_GET(struct call, &s->calls.queue.entries, work->call);
    if (!call || call->fence_ts == NONE ||
        (call->is_blocking_copy && work->end > call->ts + call->dur))
        return NO_FENCE;
    return (struct fence){.ts = call->fence_ts, .end = call->fence_ts + call->fence_dur};
}

static void link_fence(struct links *l, const struct held_work *work, struct fence fence)
{
    if (fence.ts == NONE)
        return;
    put_int(buf_clear(&l->patch), F_FENCE_TS, fence.ts);
    put_int(&l->patch, F_FENCE_DUR, fence.end - fence.ts);
    work_patch(l, work);
}

static void warn_of_early_fence(struct links *l, struct source *s, const struct held_work *work)
{
    paged_copy(&s->names, work->name_at, work->name_length, buf_clear(&l->text));
    warning_counted("'%.*s' ends after the fence that waits for it (corr %" PRId64
                    "); its links were kept, but the clocks disagree",
                    SHOW(buf_str(&l->text)), work->corr);
}

static bool has_seen_all_fences(const struct links *l, const struct source *s)
{
    return l->now == INT64_MAX || l->now > s->fences_until;
}

/* False while a fence that is yet to be filed could change the answer. */
static bool settle_fence(struct links *l, struct source *s, const struct held_work *work)
{
    if (l->now <= work->end)
        return false;
    const struct fence own = find_by_id(s, work), next = find_by_time(l, s, work);
    if (next.ts == NONE && s->open_fences.entries.first < s->open_fences.entries.end)
        return false;
    /* Where fences do not go by id, the next one is the answer, and none after it is awaited. */
    const bool is_final = next.ts != NONE && !next.is_for_other_work;
    if (own.ts != NONE && (!is_final || own.ts <= max64(work->end, next.ts))) {
        link_fence(l, work, own);
        if (work->end > own.end)
            warn_of_early_fence(l, s, work);
        return true;
    }
    if (!is_final && !has_seen_all_fences(l, s))
        return false;
    link_fence(l, work, work->state == HAS_CALL ? next : NO_FENCE);
    return true;
}

/* Work that came with its launch may start before it, and so before its step's marker. */
static bool settle_step(struct links *l, struct source *s, const struct held_work *work)
{
    if (!has_own_markers(l) || work->launch_ts == NONE)
        return true;
    if (l->now <= work->launch_ts)
        return false;
    put_step(buf_clear(&l->patch), &l->steps,
             (struct interval){work->launch_ts, 0, s->src, NONE, NONE});
    hold_patch(&l->hold, work->line_id, buf_str(&l->patch));
    return true;
}

void fences_settle(struct links *l, struct source *s)
{
    file_open_fences(l, s);
    /* Only a new fence, or the end of them, can help work that has looked in vain. */
    if (s->waits_for_fence && !has_seen_all_fences(l, s))
        return;
    s->waits_for_fence = false;
    while (s->work.first < s->wants_call) {
        const struct held_work work = *ARRAY_GET(struct held_work, &s->work, s->work.first);
        if (work.state == CAME_LINKED ? !settle_step(l, s, &work)
                                      : !work.is_suspect && !settle_fence(l, s, &work)) {
            s->waits_for_fence = work.state != CAME_LINKED && l->now > work.end;
            return;
        }
        hold_done(&l->hold, work.line_id);
        paged_drop_before(&s->names, work.name_at);
        ARRAY_SHIFT(struct held_work, &s->work);
    }
}
