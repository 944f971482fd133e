/* Joins each piece of work to the call that shares its correlation id. */
#include "links.h"

/* Enough of a name for a warning. */
enum { NAME_SHOWN = 48 };

static void put_renamed(struct buf *patch, struct escaped range, struct escaped name)
{
    if (!range.p)
        return;
    put_escaped(patch, "name", range);
    put_escaped(patch, F_SYMBOL, name);
}

void work_see(struct links *l, struct source *s, const struct event *e, int64_t line_id)
{
    const bool has_own_markers = l->markers.alternatives.n, came_linked = event_has(e, F_LAUNCH_TS),
               may_rename = l->renames && e->kind == KIND_KERNEL && !event_has(e, F_SYMBOL);
    const struct str name = may_rename ? e->name.bytes : str_head(e->name.bytes, NAME_SHOWN);
    const struct pending work = {.line_id = line_id,
                                 .corr = or_else(e->corr, 0),
                                 .ts = e->ts,
                                 .end = event_end_ts(e),
                                 .stream = e->stream,
                                 .device = e->device,
                                 .launch_ts = event_time(e, F_LAUNCH_TS),
                                 .call = NONE,
                                 .name_at = s->names.size,
                                 .name_length = (uint32_t)name.n,
                                 .name_hash = l->capture.graphs.n ? capture_name_hash(e) : 0,
                                 .state = came_linked ? CAME_LINKED : WANTS_CALL,
                                 .kind = e->kind,
                                 .class = event_class(e),
                                 .pass = event_pass(e),
                                 .may_rename = may_rename,
                                 .keeps_pass = event_has(e, F_OP) || event_has(e, F_PASS),
                                 .keeps_step = !has_own_markers && event_has(e, F_STEP)};
    paged_add(&s->names, name);
    ARRAY_PUSH(&s->work, work);
    hold_wait(&l->hold, line_id);
    l->work++;
    l->is_whole &= !event_has(e, F_MERGED);
    buf_clear(&l->patch);
    if (has_own_markers) {
        put_null(&l->patch, F_STEP);
        put_null(&l->patch, F_STEP_GUESSED);
    }
    if (came_linked && may_rename)
        put_renamed(&l->patch, event_innermost_range(e), e->name);
    hold_patch(&l->hold, line_id, buf_str(&l->patch));
}

static void count_launch(struct source *s, struct call *call, bool is_early)
{
    s->launches += !call->has_work && !is_early;
    s->launches_kept += !call->has_work;
    call->has_work = true;
}

/* A call that returns only after its copy has ended is also a wait. */
static void add_fence_beside(struct links *l, struct source *s, int64_t index)
{
    struct call *entry = call_at(s, index);
    entry->fence_ts = entry->ts;
    entry->fence_dur = entry->dur;
    const struct call call = *entry;
    struct event fence = event_of(KIND_FENCE);
    paged_copy(&s->texts, call.name_at, call.name_length, buf_clear(&l->text));
    fence.name = as_escaped(buf_str(&l->text));
    fence.ts = call.ts;
    fence.dur = call.dur;
    fence.src = s->src;
    fence.pid = call.pid;
    fence.tid = call.tid;
    fence.corr = call.head.id;
    event_start(buf_clear(&l->patch), &fence);
    put_word(&l->patch, F_CAUSE, "user");
    put_word(&l->patch, F_SYNC, "copy");
    event_end(&l->patch);
    hold_follow(&l->hold, call.line_id, buf_str(&l->patch));
}

static bool blocks_on(const struct call *call, const struct pending *work)
{
    return call->line_id != NONE && call->fence_ts == NONE && work->class == CLASS_MEMORY &&
           work->kind != KIND_MEMSET && work->ts >= call->ts && work->end <= call->ts + call->dur;
}

static void put_launch(struct links *l, struct source *s, const struct call *call)
{
    struct buf *patch = buf_clear(&l->patch);
    if (call->state == SEEN) {
        put_json(patch, F_LAUNCH, str_of("\""));
        paged_copy(&s->texts, call->name_at, call->name_length, patch);
        buf_char(patch, '"');
        put_int(patch, F_LAUNCH_TS, call->ts);
        put_int(patch, F_LAUNCH_DUR, call->dur);
    } else {
        put_int(patch, F_RANGE_TS, call->ts);
        put_int(patch, F_RANGE_DUR, call->dur);
    }
    put_int(patch, F_LAUNCH_PID, call->pid);
    put_int(patch, F_LAUNCH_TID, call->tid);
    paged_copy(&s->texts, call->context_at, call->context_length, patch);
}

/* A reader that names the work's operator knows more of its pass than the host's scopes tell. */
static void put_own_pass(struct buf *patch, enum pass pass)
{
    if (pass)
        put_word(patch, F_PASS, pass_name(pass));
    else if (str_is(member_string(buf_str(patch), F_PASS).bytes, pass_name(PASS_FORWARD)))
        put_null(patch, F_PASS);
}

static void join(struct links *l, struct source *s, int64_t at, bool is_early)
{
    struct pending *entry = pending_at(s, at);
    count_launch(s, call_at(s, entry->call), is_early);
    const struct call call = *call_at(s, entry->call);
    entry->state = call.state == SEEN ? HAS_CALL : HAS_NO_CALL;
    entry->launch_ts = call.ts;
    const struct pending work = *entry;
    l->unlinked += call.state != SEEN;

    put_launch(l, s, &call);
    if (work.keeps_pass)
        put_own_pass(&l->patch, work.pass);
    if (!work.keeps_step)
        put_step(&l->patch, &l->steps,
                 (struct interval){call.ts, call.dur, s->src, call.pid, call.tid});
    hold_patch(&l->hold, work.line_id, buf_str(&l->patch));
    if (work.may_rename) {
        const struct escaped range = last_element(member_find(buf_str(&l->patch), F_RANGES));
        struct buf name = {0};
        paged_copy(&s->names, work.name_at, work.name_length, &name);
        put_renamed(buf_clear(&l->text), range, as_escaped(buf_str(&name)));
        hold_patch(&l->hold, work.line_id, buf_str(&l->text));
        buf_free(&name);
    }
    if (call.action == ACTION_GRAPH && l->capture.is_given && work.kind != KIND_GRAPH)
        replays_add(&s->replays, &l->hold, work.corr, s->launches,
                    (struct replayed){work.line_id, work.name_hash, work.stream});
    if (blocks_on(&call, &work))
        add_fence_beside(l, s, work.call);
}

void work_meet_call(struct links *l, struct source *s, int64_t index)
{
    /* The chain runs from the last piece to the first, and a replay wants them in order. */
    int64_t first = NONE;
    for (int64_t at = call_at(s, index)->early_work, earlier; at != NONE;
         first = at, at = earlier) {
        if (at < s->called) {
            l->past_horizon++;
            break;
        }
        earlier = pending_at(s, at)->earlier;
        pending_at(s, at)->earlier = first;
    }
    call_at(s, index)->early_work = NONE;
    for (int64_t at = first; at != NONE; at = pending_at(s, at)->earlier)
        if (pending_at(s, at)->state == WANTS_CALL)
            join(l, s, at, true);
}

static void give_up(struct links *l, struct source *s, struct pending *work)
{
    work->state = HAS_NO_CALL;
    l->unlinked++;
    l->past_horizon +=
        work->corr && work->corr >= s->forgotten_from && work->corr <= s->forgotten_to;
}

static void examine(struct links *l, struct source *s, int64_t at)
{
    const struct pending work = *pending_at(s, at);
    if (!work.corr) {
        if (work.state == WANTS_CALL)
            give_up(l, s, pending_at(s, at));
        return;
    }
    const int64_t index = calls_entry(s, work.corr);
    struct call *call = call_at(s, index);
    struct pending *entry = pending_at(s, at);
    entry->call = index;
    if (work.state == CAME_LINKED) {
        count_launch(s, call, false);
    } else if (call->state != NOT_SEEN) {
        join(l, s, at, false);
    } else {
        entry->earlier = call->early_work;
        entry->launches_then = s->launches;
        call->early_work = at;
        call->has_untimed_work |= work.ts == NONE;
    }
}

void work_settle(struct links *l, struct source *s)
{
    for (; s->examined < s->work.end; s->examined++) {
        examine(l, s, s->examined);
        overruns_see(l, s, s->examined);
    }
    for (; s->called < s->examined; s->called++) {
        struct pending *work = pending_at(s, s->called);
        if (work->state != WANTS_CALL)
            continue;
        const bool is_overtaken =
            work->ts != NONE && s->launches - work->launches_then > l->horizon / EARLY_SHARE;
        if (!is_overtaken && l->now <= s->calls_until && l->now != INT64_MAX)
            break;
        give_up(l, s, work);
    }
    replays_settle(&s->replays, &l->capture, &l->hold,
                   l->now == INT64_MAX ? INT64_MAX : s->launches - l->horizon / EARLY_SHARE);
}
