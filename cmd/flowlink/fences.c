/*
 * Finds the fence that waited for each piece of work: the one with its id, or else the source's
 * first to begin after the launch and outlast the work. The work stands in a queue, and the oldest
 * looks ahead through the fences read so far, so that a late fence costs only room.
 */
#include "links.h"

bool is_program_fence(const struct event *e)
{
    return e->kind == KIND_FENCE && !event_is(e, F_CAUSE, "tool");
}

void fences_see(struct source *s, const struct event *e)
{
    struct fence fence = {e->ts, event_end_ts(e), false};
    if (e->ts > s->fences_until)
        warning_counted("a fence comes after the last that mergedevices saw, so earlier work may "
                        "lack it; run mergedevices again");
    if (or_else(e->corr, 0)) {
        struct call *call = call_at(s, calls_entry(s, e->corr));
        fence.is_for_other_work = call->state != NOT_SEEN || call->early_work != NONE;
        if (call->fence_ts == NONE || (call->fence_ts == e->ts && event_dur(e) > call->fence_dur)) {
            call->fence_ts = e->ts;
            call->fence_dur = event_dur(e);
        }
    }
    /* A copy's wait is for that copy alone, however often the stream goes through here. */
    if (!event_is(e, F_SYNC, "copy"))
        fence_index_add(&s->fences, fence);
}

/* Later work starts no earlier, so a fence that has ended before this one's start is of no use. */
static struct fence find_by_time(struct source *s, const struct pending *work)
{
    const int64_t from = or_else(work->launch_ts, work->ts);
    fence_index_forget(&s->fences, work->ts);
    return fence_index_find(&s->fences, from, max64(work->end, from));
}

static struct fence find_by_id(struct source *s, const struct pending *work)
{
    const struct call *call = work->call >= s->calls.entries.first
                                  ? ARRAY_GET(struct call, &s->calls.entries, work->call)
                                  : NULL;
    return call && call->fence_ts != NONE
               ? (struct fence){call->fence_ts, call->fence_ts + call->fence_dur, false}
               : (struct fence){.ts = NONE};
}

static void link_fence(struct links *l, const struct pending *work, struct fence fence)
{
    if (fence.ts == NONE)
        return;
    put_int(buf_clear(&l->patch), F_FENCE_TS, fence.ts);
    put_int(&l->patch, F_FENCE_DUR, fence.end - fence.ts);
    hold_patch(&l->hold, work->line_id, buf_str(&l->patch));
}

static void warn_of_early_fence(struct links *l, struct source *s, const struct pending *work)
{
    paged_copy(&s->names, work->name_at, work->name_length, buf_clear(&l->text));
    warning_counted("'%.*s' ends after the fence that waits for it (corr %" PRId64
                    "); its links were kept, but the clocks disagree",
                    SHOW(buf_str(&l->text)), work->corr);
}

/* False while a fence that is yet to come could change the answer. */
static bool settle_fence(struct links *l, struct source *s, const struct pending *work)
{
    const bool is_over = l->now == INT64_MAX || l->now > s->fences_until;
    if (l->now <= work->end)
        return false;
    const struct fence own = find_by_id(s, work),
                       next = work->ts == NONE ? (struct fence){.ts = NONE} : find_by_time(s, work);
    /* Where fences do not go by id, the next one is the answer, and none after it is awaited. */
    const bool is_final = next.ts != NONE && !next.is_for_other_work;
    if (own.ts != NONE && (!is_final || own.ts <= max64(work->end, next.ts))) {
        link_fence(l, work, own);
        if (work->end > own.end)
            warn_of_early_fence(l, s, work);
        return true;
    }
    if (is_final || is_over)
        link_fence(l, work, work->state == HAS_CALL ? next : (struct fence){.ts = NONE});
    return is_final || is_over;
}

/* Work that came with its launch may start before it, and so before its step's marker. */
static bool settle_step(struct links *l, struct source *s, const struct pending *work)
{
    if (!l->markers.alternatives.n || work->launch_ts == NONE)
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
    /* Only a new fence, or the end of them, can help work that has looked in vain. */
    const int64_t fences_seen = s->fences.fences.end;
    if (s->fences_tried == fences_seen && l->now <= s->fences_until && l->now != INT64_MAX)
        return;
    s->fences_tried = NONE;
    while (s->work.first < s->called) {
        const struct pending work = *ARRAY_GET(struct pending, &s->work, s->work.first);
        if (work.state == CAME_LINKED ? !settle_step(l, s, &work)
                                      : !work.is_impossible && !settle_fence(l, s, &work)) {
            s->fences_tried = work.state != CAME_LINKED && l->now > work.end ? fences_seen : NONE;
            return;
        }
        hold_done(&l->hold, work.line_id);
        paged_drop_before(&s->names, work.name_at);
        ARRAY_SHIFT(struct pending, &s->work);
    }
}
