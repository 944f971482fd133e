/*
 * The calls of one source that work may still ask for, each with its context. A call stays in the
 * main table until it is past the horizon. It is then forgotten, unless work may yet come for it:
 * such a call moves to a second table, which is never emptied, and comes back when it is needed.
 */
#include "analysis/blocking_copy.h"
#include "links.h"

/* With more launches lost than this, the gaps in a source's work are those of the capture. */
enum { HOLES_FROM_ONE_IN = 20 };

static void add_texts(struct paged *to, struct call *call, struct str name, struct str context)
{
    call->context_at = to->size;
    paged_add(to, context);
    call->name_at = to->size;
    paged_add(to, name);
}

static int64_t copy_call(struct call_table *to, struct call_table *from, struct call call)
{
    struct buf texts = {0};
    paged_copy(&from->texts, call.name_at, call.name_length, &texts);
    paged_copy(&from->texts, call.context_at, call.context_length, &texts);
    add_texts(&to->texts, &call, str_head(buf_str(&texts), call.name_length),
              str_from(buf_str(&texts), call.name_length));
    buf_free(&texts);
    return id_queue_add(&to->queue, call.head.id, &call);
}

static int64_t bring_back(struct source *s, int64_t corr)
{
    const int64_t index = id_queue_find(&s->old_calls.queue, corr);
    if (index == NONE)
        return NONE;
    struct call *old = ARRAY_EDIT(struct call, &s->old_calls.queue.entries, index), call = *old;
    if (call.state == NOT_SEEN)
        return NONE;
    old->state = NOT_SEEN;
    call.texts_from = s->last_context_at;
    s->launches_kept += call.has_work;
    return copy_call(&s->calls, &s->old_calls, call);
}

int64_t calls_entry(struct source *s, int64_t corr)
{
    int64_t index = id_queue_find(&s->calls.queue, corr);
    if (index != NONE || (index = bring_back(s, corr)) != NONE)
        return index;
    const struct call blank = {.line_id = NONE,
                               .fence_ts = NONE,
                               .last_work = NONE,
                               .early_work = NONE,
                               .texts_from = s->last_context_at};
    return id_queue_add(&s->calls.queue, corr, &blank);
}

/* The calls of one operator follow each other, and share their context. */
static void store_texts(struct source *s, int64_t index, struct str name, struct str context)
{
    struct paged *texts = &s->calls.texts;
    if (!str_equal(context, buf_str(&s->last_context)) ||
        texts->size - s->last_context_at > PAGE_BYTES) {
        s->last_context_at = texts->size;
        paged_add(texts, buf_set(&s->last_context, context));
    }
    struct call *call = call_at(s, index);
    call->context_at = s->last_context_at;
    call->context_length = (uint32_t)context.n;
    call->name_at = texts->size;
    call->name_length = (uint32_t)name.n;
    paged_add(texts, name);
}

static void check_collision(const struct call *first, const struct nested *second,
                            enum action action)
{
    if (first->pid != second->at.pid ||
        (first->action && action && first->ts + first->dur < second->at.ts))
        warning_counted("two separate calls of source %" PRId64 " have the correlation id %" PRId64
                        ", and nothing tells their work apart, so it all goes to the first; if the "
                        "trace holds several processes or runs, give each a file of its own",
                        second->at.src, first->head.id);
}

/* A driver call inside a runtime call may have an id of its own, and only one of them the work. */
static bool lies_in_last_launch(struct source *s, struct interval at)
{
    struct call *last =
        s->last_launch >= s->calls.queue.entries.first ? call_at(s, s->last_launch) : NULL;
    const bool is_inside = last && last->tid == at.tid && at.ts + at.dur <= last->ts + last->dur &&
                           at.ts < last->ts + last->dur;
    if (is_inside)
        calls_expect_work(s, last, false);
    return is_inside;
}

static bool asks_for_work(enum action action)
{
    return action >= ACTION_KERNEL && action <= ACTION_GRAPH;
}

int64_t calls_add(struct links *l, struct source *s, const struct nested *query,
                  struct context context)
{
    const struct query *q = query->data;
    const enum action action = q->call.action;
    const bool is_call = q->subject == FOR_CALL,
               is_launch = action == ACTION_KERNEL || action == ACTION_GRAPH;
    s->is_capturing = action == ACTION_CAPTURE || (s->is_capturing && action != ACTION_CAPTURE_END);
    s->has_actions |= asks_for_work(action);
    const int64_t index = calls_entry(s, q->call.corr);
    const struct call *first = call_at(s, index);
    if (first->state == SEEN && is_call)
        check_collision(first, query, action);
    if (first->state == SEEN || (first->state == ONLY_RANGE && !is_call)) {
        if (q->line_id != NONE)
            hold_done(&l->hold, q->line_id);
        return NONE;
    }
    const bool expects_work = is_launch && !s->is_capturing && !lies_in_last_launch(s, query->at);
    if (asks_for_work(action) && !s->is_capturing && context.op != NONE)
        operators_see_launch(&l->scopes.operators, context.op, query->at, action);
    store_texts(s, index, query->text, context.members);
    struct call *call = call_at(s, index);
    call->ts = query->at.ts;
    call->dur = query->at.dur;
    call->pid = query->at.pid;
    call->tid = query->at.tid;
    call->waiting_tid = l->scopes.waiter;
    call->state = is_call ? SEEN : ONLY_RANGE;
    call->action = action;
    call->is_async = q->call.is_async;
    calls_expect_work(s, call, expects_work && !call->has_work);
    s->last_launch = is_launch ? index : s->last_launch;
    if (index >= s->open_from)
        call->line_id = q->line_id;
    else if (q->line_id != NONE)
        hold_done(&l->hold, q->line_id);
    return index;
}

/* A call that names no action launches nothing, in a source whose launches have all named one. */
static bool may_get_work(const struct source *s, const struct call *call)
{
    if (call->state != SEEN)
        return call->state == ONLY_RANGE;
    if (call->action == ACTION_NONE)
        return !s->has_actions || s->has_launch_without_action;
    return call->action == ACTION_GRAPH || (asks_for_work(call->action) && !call->has_work);
}

static void forget_past_horizon(const struct links *l, struct source *s)
{
    struct array *calls = &s->calls.queue.entries;
    while (s->launches_kept > l->horizon && calls->first < s->open_from) {
        const struct call oldest = *ARRAY_GET(struct call, calls, calls->first);
        if (oldest.last_work >= s->work.first)
            return;
        if (may_get_work(s, &oldest))
            copy_call(&s->old_calls, &s->calls, oldest);
        s->launches_kept -= oldest.has_work;
        paged_drop_before(&s->calls.texts, oldest.texts_from);
        ARRAY_SHIFT(struct call, calls);
    }
}

void calls_settle(struct links *l, struct source *s)
{
    for (; s->open_from < s->calls.queue.entries.end; s->open_from++) {
        struct call *call = call_at(s, s->open_from);
        if (call->line_id == NONE)
            continue;
        if (call->ts + call->dur + BLOCKING_COPY_LAG_NS >= l->now)
            break;
        hold_done(&l->hold, call->line_id);
        call->line_id = NONE;
    }
    if (l->now != INT64_MAX)
        forget_past_horizon(l, s);
}

struct losses {
    int64_t launches, replays;
    int64_t amid_work; /* of both, those between calls that have work */
};

static void count_losses(struct losses *lost, const struct source *s, struct array *calls)
{
    for (int64_t i = calls->first; i < calls->end; i++) {
        const struct call *call = ARRAY_GET(struct call, calls, i);
        if (call->state == NOT_SEEN || !call->expects_work)
            continue;
        ++*(call->action == ACTION_GRAPH ? &lost->replays : &lost->launches);
        lost->amid_work += call->ts > s->linked_from && call->ts < s->linked_to;
    }
}

void calls_record_losses(struct links *l, struct source *s)
{
    struct losses lost = {0};
    if (!s->launches_without_work)
        return;
    count_losses(&lost, s, &s->old_calls.queue.entries);
    count_losses(&lost, s, &s->calls.queue.entries);
    struct event record = event_of(KIND_SOURCE);
    record.src = s->src;
    event_start(buf_clear(&l->text), &record);
    put_int(&l->text, F_LOST_LAUNCHES, lost.launches);
    put_int(&l->text, F_LOST_REPLAYS, lost.replays);
    put_flag(&l->text, F_HAS_HOLES, lost.amid_work * HOLES_FROM_ONE_IN > s->linked_count);
    event_end(&l->text);
    hold_append(&l->hold, buf_str(&l->text), false);
}

void calls_free(struct source *s)
{
    id_queue_free(&s->calls.queue);
    paged_free(&s->calls.texts);
    id_queue_free(&s->old_calls.queue);
    paged_free(&s->old_calls.texts);
    buf_free(&s->last_context);
}
