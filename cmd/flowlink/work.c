/* Joins each piece of work to the call that shares its correlation id. */
#include "analysis/blocking_copy.h"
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

static struct held_work work_of(const struct links *l, const struct event *e, int64_t line_id)
{
    const bool came_linked = event_has(e, F_LAUNCH_TS), is_unprompted = event_flag(e, F_UNPROMPTED),
               is_copy =
                   event_class(e) == CLASS_MEMORY ? e->kind != KIND_MEMSET : e->kind == KIND_COPY;
    return (struct held_work){
        .line_id = line_id,
        .corr = is_unprompted ? 0 : or_else(e->corr, 0),
        .ts = e->ts,
        .end = event_end_ts(e),
        .device = or_else(e->device, 0),
        .stream = e->stream,
        .launch_ts = event_time(e, F_LAUNCH_TS),
        .call = NONE,
        .issued_tid = event_int(e, F_ISSUED_TID),
        .name_hash = l->capture.graphs.n ? capture_name_hash(e) : 0,
        .state = came_linked     ? CAME_LINKED
                 : is_unprompted ? HAS_NO_CALL
                                 : WANTS_CALL,
        .kind = e->kind,
        .pass = event_pass(e),
        .is_copy = is_copy,
        .is_pageable = is_copy && event_flag(e, F_PAGEABLE),
        .is_direct = is_copy && event_flag(e, F_DIRECT),
        .is_plain = !e->fields.n,
        .may_rename = l->renames && e->kind == KIND_KERNEL && !event_has(e, F_SYMBOL),
        .keeps_step = !has_own_markers(l) && event_has(e, F_STEP),
        .keeps_pass = event_has(e, F_OP) || event_has(e, F_PASS),
        .has_op_id = came_linked && (event_has(e, F_OP_ID) || event_has(e, F_OP_FROM))};
}

void work_see(struct links *l, struct source *s, const struct event *e, int64_t line_id)
{
    struct held_work work = work_of(l, e, line_id);
    const struct str name = work.may_rename ? e->name.bytes : str_head(e->name.bytes, NAME_SHOWN);
    work.work_id = wait_search_add_work(s->waits, e);
    work.name_at = s->names.size;
    work.name_length = (uint32_t)name.n;
    paged_add(&s->names, name);
    const int64_t index = ARRAY_PUSH(&s->work, work);
    hold_wait(&l->hold, line_id);
    s->devices_with_work |= device_bit(work.device);
    l->work += work.state != HAS_NO_CALL;
    l->is_whole &= !event_has(e, F_MERGED);
    put_int(buf_clear(&l->patch), F_WORK_ID, work.work_id);
    work_patch(l, &work);
    buf_clear(&l->patch);
    if (has_own_markers(l)) {
        put_null(&l->patch, F_STEP);
        put_null(&l->patch, F_STEP_GUESSED);
    }
    if (work.state == CAME_LINKED && work.may_rename)
        put_renamed(&l->patch, event_innermost_range(e), e->name);
    hold_patch(&l->hold, line_id, buf_str(&l->patch));
    if (work.state != CAME_LINKED)
        overruns_see(l, s, e, index);
}

void work_patch(struct links *l, const struct held_work *work)
{
    (work->is_plain ? hold_extend : hold_patch)(&l->hold, work->line_id, buf_str(&l->patch));
}

static int64_t batch_size(const struct links *l)
{
    return l->horizon / BATCHES_IN_HORIZON;
}

static void count_launch(const struct links *l, struct source *s, struct call *call, bool is_early)
{
    if (call->has_work)
        return;
    call->has_work = true;
    calls_expect_work(s, call, false);
    s->launches_kept++;
    if (call->state != NOT_SEEN) {
        s->linked_count++;
        s->linked_from = min64(s->linked_from, call->ts);
        s->linked_to = max64(s->linked_to, call->ts);
        s->has_launch_without_action |= call->state == SEEN && call->action == ACTION_NONE;
    }
    if (is_early)
        return;
    s->lowest_id = min64(s->lowest_id, call->head.id);
    if (++s->launches % batch_size(l) == 0) {
        s->passed_id = s->lowest_id;
        s->lowest_id = INT64_MAX;
    }
}

/* The call stays an `api` event, and the fence follows it. */
static void add_fence_beside(struct links *l, struct source *s, int64_t index)
{
    struct call *entry = call_at(s, index);
    entry->fence_ts = entry->ts;
    entry->fence_dur = entry->dur;
    entry->is_blocking_copy = true;
    const struct call call = *entry;
    struct event fence = event_of(KIND_FENCE);
    paged_copy(&s->calls.texts, call.name_at, call.name_length, buf_clear(&l->text));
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

static bool needs_fence(const struct call *call, const struct held_work *work)
{
    return call->line_id != NONE && call->fence_ts == NONE && work->is_copy && work->ts != NONE &&
           is_blocking_copy((struct copy_call){call->ts, call->ts + call->dur, work->ts, work->end,
                                               call->is_async, work->is_pageable, work->is_direct});
}

static void put_launch(struct buf *patch, struct source *s, const struct call *call)
{
    if (call->state == SEEN) {
        put_json(patch, F_LAUNCH, str_of("\""));
        paged_copy(&s->calls.texts, call->name_at, call->name_length, patch);
        buf_char(patch, '"');
        put_int(patch, F_LAUNCH_TS, call->ts);
        put_int(patch, F_LAUNCH_DUR, call->dur);
    } else {
        put_int(patch, F_RANGE_TS, call->ts);
        put_int(patch, F_RANGE_DUR, call->dur);
    }
    put_int(patch, F_LAUNCH_PID, call->pid);
    put_int(patch, F_LAUNCH_TID, call->tid);
    if (call->is_async)
        put_flag(patch, F_LAUNCH_ASYNC, true);
    paged_copy(&s->calls.texts, call->context_at, call->context_length, patch);
}

/* A reader that names the work's operator knows more of its pass than the host's scopes tell. */
static void put_own_pass(struct buf *patch, enum pass pass)
{
    if (pass)
        put_word(patch, F_PASS, pass_name(pass));
    else if (str_is(member_string(buf_str(patch), F_PASS).bytes, pass_name(PASS_FORWARD)))
        put_null(patch, F_PASS);
}

/* `links` are the members that the work has just been given. */
static void rename_kernel(struct links *l, struct source *s, const struct held_work *work,
                          struct str links)
{
    struct buf name = {0};
    paged_copy(&s->names, work->name_at, work->name_length, &name);
    put_renamed(buf_clear(&l->text), last_element(member_find(links, F_RANGES)),
                as_escaped(buf_str(&name)));
    hold_patch(&l->hold, work->line_id, buf_str(&l->text));
    buf_free(&name);
}

static void join(struct links *l, struct source *s, int64_t at, bool is_early)
{
    struct held_work *entry = work_at(s, at);
    count_launch(l, s, call_at(s, entry->call), is_early);
    const struct call call = *call_at(s, entry->call);
    entry->state = call.state == SEEN ? HAS_CALL : HAS_NO_CALL;
    entry->launch_ts = call.ts;
    entry->is_replayed = call.action == ACTION_GRAPH && entry->kind != KIND_GRAPH;
    const struct held_work work = *entry;
    l->unlinked += call.state != SEEN;

    put_launch(buf_clear(&l->patch), s, &call);
    if (work.keeps_pass)
        put_own_pass(&l->patch, work.pass);
    if (!work.keeps_step)
        put_step(&l->patch, &l->steps,
                 (struct interval){call.ts, call.dur, s->src, call.pid, call.tid});
    work_patch(l, &work);
    if (call.state == SEEN)
        wait_search_link(s->waits, work.work_id,
                         (struct launching_call){call.ts, call.dur, call.pid, call.tid,
                                                 call.waiting_tid, work.issued_tid,
                                                 call.is_async && work.kind == KIND_COPY});
    if (work.may_rename)
        rename_kernel(l, s, &work, buf_str(&l->patch));
    if (work.is_replayed && l->capture.is_given)
        replays_add(&s->replays, &l->hold, work.corr, s->launches,
                    (struct replayed){work.line_id, work.name_hash, work.stream});
    if (needs_fence(&call, &work))
        add_fence_beside(l, s, work.call);
}

void work_meet_call(struct links *l, struct source *s, int64_t index)
{
    /* The chain runs from the last piece to the first, and a replay wants them in order. */
    int64_t first = NONE;
    const struct call call = *call_at(s, index);
    for (int64_t at = call.early_work, earlier; at != NONE; first = at, at = earlier) {
        if (at < s->wants_call && call.ts <= s->calls_until)
            die("source %" PRId64 ": the call with corr %" PRId64 " comes long after its work, "
                "which was written without it; raise --horizon from %" PRId64,
                s->src, call.head.id, l->horizon);
        if (at < s->wants_call)
            break;
        earlier = work_at(s, at)->earlier;
        work_at(s, at)->earlier = first;
    }
    call_at(s, index)->early_work = NONE;
    for (int64_t at = first; at != NONE; at = work_at(s, at)->earlier)
        join(l, s, at, true);
}

/* Operators are numbered in every run that finds them unnumbered, and their work must follow. */
static void add_op_id(struct links *l, struct source *s, const struct held_work *work,
                      struct call call)
{
    if (work->has_op_id || call.state != SEEN || call.ts != work->launch_ts)
        return;
    paged_copy(&s->calls.texts, call.context_at, call.context_length, buf_clear(&l->text));
    put_json(buf_clear(&l->patch), F_OP_ID, member_find(buf_str(&l->text), F_OP_ID));
    hold_patch(&l->hold, work->line_id, buf_str(&l->patch));
}

static void give_up(struct links *l, struct held_work *work)
{
    work->state = HAS_NO_CALL;
    l->unlinked++;
}

static void examine(struct links *l, struct source *s, int64_t at)
{
    const struct held_work work = *work_at(s, at);
    if (!work.corr) {
        if (work.state == WANTS_CALL)
            give_up(l, work_at(s, at));
        return;
    }
    const int64_t index = calls_entry(s, work.corr);
    struct call *call = call_at(s, index);
    if (work.state == CAME_LINKED) {
        count_launch(l, s, call, false);
        add_op_id(l, s, &work, *call);
        return;
    }
    struct held_work *entry = work_at(s, at);
    entry->call = index;
    call->last_work = at;
    if (call->state != NOT_SEEN) {
        join(l, s, at, false);
        return;
    }
    entry->earlier = call->early_work;
    entry->launches_then = s->launches;
    call->early_work = at;
}

/*
 * Ids count up as calls are made. So however early a device's clock is, a call is not missing
 * until a whole batch of launches has higher ids.
 */
static bool is_overtaken(const struct links *l, const struct source *s,
                         const struct held_work *work)
{
    return work->ts != NONE && work->corr < s->passed_id &&
           s->launches - work->launches_then > batch_size(l);
}

void work_settle(struct links *l, struct source *s)
{
    for (; s->unexamined < s->work.end; s->unexamined++)
        examine(l, s, s->unexamined);
    for (; s->wants_call < s->unexamined; s->wants_call++) {
        struct held_work *work = work_at(s, s->wants_call);
        if (work->state != WANTS_CALL)
            continue;
        if (!is_overtaken(l, s, work) && l->now <= s->calls_until && l->now != INT64_MAX)
            break;
        give_up(l, work);
    }
    if (s->replays.n)
        replays_settle(&s->replays, &l->capture, &l->scopes, s->src,
                       l->now == INT64_MAX ? INT64_MAX : s->launches - batch_size(l));
}
