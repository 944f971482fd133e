/* The calls of one source that work may still ask for, each with its context. */
#include "links.h"

/* While all sources together have fewer calls than this, none is forgotten. */
enum { CALLS_ALWAYS_KEPT = 1 << 17 };

int64_t calls_entry(struct source *s, int64_t corr)
{
    const int64_t index = id_queue_find(&s->calls, corr);
    if (index != NONE)
        return index;
    const struct call blank = {
        .line_id = NONE, .fence_ts = NONE, .early_work = NONE, .texts_from = s->last_context_at};
    return id_queue_add(&s->calls, corr, &blank);
}

/* The calls of one operator follow each other, and share their context. */
static void store_texts(struct source *s, int64_t index, struct str name, struct str context)
{
    if (!str_equal(context, buf_str(&s->last_context)) ||
        s->texts.size - s->last_context_at > PAGE_BYTES) {
        s->last_context_at = s->texts.size;
        paged_add(&s->texts, buf_set(&s->last_context, context));
    }
    struct call *call = call_at(s, index);
    call->context_at = s->last_context_at;
    call->context_length = (uint32_t)context.n;
    call->name_at = s->texts.size;
    call->name_length = (uint32_t)name.n;
    paged_add(&s->texts, name);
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
static bool lies_in_last_call(struct source *s, struct interval at)
{
    struct call *last = s->last_call >= s->calls.entries.first ? call_at(s, s->last_call) : NULL;
    const bool is_inside = last && last->tid == at.tid && at.ts + at.dur <= last->ts + last->dur &&
                           at.ts < last->ts + last->dur;
    if (is_inside)
        last->expects_work = false;
    return is_inside;
}

int64_t calls_add(struct links *l, struct source *s, const struct nested *question,
                  struct str context)
{
    const struct call_question *q = question->data;
    const bool is_call = q->question == ASKS_CALL,
               starts_work = q->action == ACTION_KERNEL || q->action == ACTION_GRAPH;
    s->is_capturing =
        q->action == ACTION_CAPTURE || (s->is_capturing && q->action != ACTION_CAPTURE_END);
    const int64_t index = calls_entry(s, q->corr);
    const struct call *first = call_at(s, index);
    if (first->state == SEEN && is_call)
        check_collision(first, question, q->action);
    if (first->state == SEEN || (first->state == ONLY_RANGE && !is_call)) {
        if (q->line_id != NONE)
            hold_done(&l->hold, q->line_id);
        return NONE;
    }
    const bool expects_work =
        starts_work && !s->is_capturing && !lies_in_last_call(s, question->at);
    store_texts(s, index, question->text, context);
    struct call *call = call_at(s, index);
    call->ts = question->at.ts;
    call->dur = question->at.dur;
    call->pid = question->at.pid;
    call->tid = question->at.tid;
    call->state = is_call ? SEEN : ONLY_RANGE;
    call->action = q->action;
    call->expects_work = expects_work;
    s->last_call = starts_work ? index : s->last_call;
    if (index >= s->open_from)
        call->line_id = q->line_id;
    else if (q->line_id != NONE)
        hold_done(&l->hold, q->line_id);
    return index;
}

static bool is_past_horizon(const struct links *l, struct source *s)
{
    const struct array *calls = &s->calls.entries;
    if (calls->first == s->open_from || l->now == INT64_MAX)
        return calls->first < s->open_from;
    if (s->launches_kept <= l->horizon ||
        (calls->end - calls->first) * (int64_t)l->sources.values.n <= CALLS_ALWAYS_KEPT)
        return false;
    const struct call *oldest = ARRAY_GET(struct call, &s->calls.entries, calls->first);
    return oldest->state != NOT_SEEN || !oldest->has_untimed_work;
}

static void count_loss(struct source *s, const struct call *call)
{
    if (!call->has_work && call->expects_work)
        ++*(call->action == ACTION_GRAPH ? &s->lost_replays : &s->lost_launches);
    if (!call->has_work)
        return;
    if (!s->whole_launches++)
        s->lost_before = s->lost_launches + s->lost_replays;
    s->lost_inside = s->lost_launches + s->lost_replays - s->lost_before;
}

static void forget_oldest(const struct links *l, struct source *s)
{
    const struct call call = *ARRAY_GET(struct call, &s->calls.entries, s->calls.entries.first);
    s->launches_kept -= call.has_work;
    count_loss(s, &call);
    if (call.state != NOT_SEEN && l->now != INT64_MAX) {
        s->forgotten_from = min64(s->forgotten_from, call.head.id);
        s->forgotten_to = max64(s->forgotten_to, call.head.id);
    }
    paged_drop_before(&s->texts, call.texts_from);
    ARRAY_SHIFT(struct call, &s->calls.entries);
}

void calls_settle(struct links *l, struct source *s)
{
    for (; s->open_from < s->calls.entries.end; s->open_from++) {
        struct call *call = call_at(s, s->open_from);
        if (call->line_id == NONE)
            continue;
        if (call->ts + call->dur >= l->now)
            break;
        hold_done(&l->hold, call->line_id);
        call->line_id = NONE;
    }
    while (is_past_horizon(l, s))
        forget_oldest(l, s);
}
