/*
 * The host's own lines that get fields: step markers, allocations, communication, and the
 * outermost operators of a run with no device. Each is held until its query has been answered.
 */
#include "links.h"

bool is_marker(struct links *l, const struct event *e)
{
    return has_own_markers(l) ? pattern_matches(&l->markers, e->name) : event_flag(e, F_MARKS_STEP);
}

static void ask(struct links *l, struct interval at, struct query query)
{
    hold_wait(&l->hold, query.line_id);
    scopes_ask(&l->scopes, at, query, NO_STR);
}

static void see_marker(struct links *l, const struct event *e, int64_t line_id)
{
    if (is_marker(l, e)) {
        const struct marker marker = {event_int(e, F_STEP), phase_of(e), e->kind == KIND_MARK};
        ask(l, interval_of(e), (struct query){FOR_MARKER, line_id, .marker = marker});
    } else if (event_flag(e, F_MARKS_STEP)) {
        put_null(buf_clear(&l->patch), F_MARKS_STEP);
        put_null(&l->patch, F_STEP);
        hold_patch(&l->hold, line_id, buf_str(&l->patch));
    }
}

static void see_comm(struct links *l, const struct event *e, int64_t line_id)
{
    const struct interval launch = launch_interval(e);
    /* A marker has the step that it begins. */
    if (is_marker(l, e))
        return;
    if (!event_has(e, F_LAUNCH_TS) || launch.ts == NONE) {
        ask(l, interval_of(e), (struct query){.subject = FOR_COMM, .line_id = line_id});
        return;
    }
    ask(l, (struct interval){e->ts, 0, e->src, or_else(launch.pid, e->pid), launch.tid},
        (struct query){FOR_LAUNCHED_COMM, line_id, .launch = {launch.ts, launch.dur}});
}

void host_lines_see(struct links *l, const struct source *s, const struct event *e, int64_t line_id)
{
    if (e->kind == KIND_ALLOC) {
        ask(l, interval_of(e), (struct query){.subject = FOR_ALLOCATION, .line_id = line_id});
        return;
    }
    const int64_t op = e->kind == KIND_MARK ? NONE : scopes_see(&l->scopes, e, line_id);
    if (line_id == NONE)
        return;
    if (e->kind != KIND_OP)
        see_marker(l, e, line_id);
    if (e->kind == KIND_RANGE && e->class == CLASS_COMM)
        see_comm(l, e, line_id);
    else if (op != NONE && e->class != CLASS_COMM && s->is_host_only)
        ask(l, interval_of(e), (struct query){FOR_OPERATOR, line_id, .op = op});
}

static void put_context(struct links *l, const struct nested *query, struct str members)
{
    const struct query *q = query->data;
    struct interval at = query->at;
    if (q->subject == FOR_LAUNCHED_COMM) {
        at.ts = q->launch.ts;
        at.dur = q->launch.dur;
    }
    buf_add(&l->patch, members);
    if (q->subject == FOR_OPERATOR)
        put_word(&l->patch, "class", class_name(CLASS_COMPUTE));
    if (has_own_markers(l)) {
        put_null(&l->patch, F_STEP);
        put_null(&l->patch, F_STEP_GUESSED);
    }
    put_step(&l->patch, &l->steps, at);
}

void host_lines_take_answer(struct links *l, const struct nested *query, struct context context)
{
    const struct query *q = query->data;
    buf_clear(&l->patch);
    if (q->subject == FOR_MARKER) {
        put_flag(&l->patch, F_MARKS_STEP, true);
        put_int(&l->patch, F_STEP, steps_mark(&l->steps, query->at, q->marker));
        l->markers_found++;
    } else if (context.members.p) {
        put_context(l, query, l->lacks_scopes ? NO_STR : context.members);
    }
    hold_patch(&l->hold, q->line_id, buf_str(&l->patch));
    hold_done(&l->hold, q->line_id);
}
