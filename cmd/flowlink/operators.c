#include "operators.h"

int64_t operators_add(struct operators *o, const struct event *e, int64_t line_id)
{
    const int64_t id = event_int(e, F_OP_ID);
    const struct held_operator added = {.line_id = line_id,
                                        .end = event_end_ts(e),
                                        .id = id,
                                        .parent_id = NONE,
                                        .parent = NONE,
                                        .last_launch_end = NONE,
                                        .came_numbered = id != NONE};
    if (line_id != NONE)
        hold_wait(o->hold, line_id);
    return ARRAY_PUSH(&o->open, added);
}

/* A runtime call and the first driver call within it may have an id each, but one kernel. */
static void count_kernel(struct held_operator *op, struct interval call)
{
    const bool is_within =
        call.ts < op->last_launch_end && call.ts + call.dur <= op->last_launch_end;
    op->launches += !is_within || op->was_in_launch;
    op->was_in_launch = is_within;
    op->last_launch_end = max64(op->last_launch_end, call.ts + call.dur);
}

void operators_see_launch(struct operators *o, int64_t index, struct interval call,
                          enum action action)
{
    if (action == ACTION_KERNEL)
        count_kernel(operator_at(o, index), call);
    for (; index >= o->open.first && !operator_at(o, index)->has_work;
         index = operator_at(o, index)->parent)
        operator_at(o, index)->has_work = true;
}

static void write_numbers(struct operators *o, const struct held_operator *op)
{
    put_int(buf_clear(&o->patch), F_OP_ID, op->id);
    put_int(&o->patch, F_PARENT_OP_ID, op->parent_id);
    put_int(&o->patch, F_LAUNCHES, op->launches ? op->launches : NONE);
    hold_extend(o->hold, op->line_id, buf_str(&o->patch));
}

void operators_settle(struct operators *o, int64_t now)
{
    for (; o->open.first < o->open.end; ARRAY_SHIFT(struct held_operator, &o->open)) {
        const struct held_operator *first =
            ARRAY_GET(struct held_operator, &o->open, o->open.first);
        const int64_t line_id = first->line_id;
        if (first->end >= now)
            return;
        if (line_id == NONE)
            continue;
        if (first->has_work && !first->came_numbered)
            write_numbers(o, first);
        hold_done(o->hold, line_id);
    }
}

void operators_free(struct operators *o)
{
    array_free(&o->open);
    buf_free(&o->patch);
}
