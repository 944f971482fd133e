/*
 * Operator instances. One that holds a call gets a number, which work carries as `op_id`. Its own
 * line is held until it has ended. If it asked for work, the line then gets that number, its
 * parent's, and the count of its kernel launches, so that a model can share the operator's cost
 * among its kernels with no search and no horizon.
 */
#ifndef FLOWLINK_OPERATORS_H
#define FLOWLINK_OPERATORS_H

#include "analysis/nesting.h"
#include "spill/hold.h"

struct held_operator {
    int64_t line_id, end;
    int64_t id, parent_id; /* NONE until it holds a call */
    int64_t parent;        /* its index, or NONE */
    int64_t launches, last_launch_end;
    bool was_in_launch; /* its last launch lay within the one before */
    bool has_work, came_numbered;
};

/* Set `hold`, which may be NULL if no operator has a line id; the rest starts as zero. */
struct operators {
    struct hold *hold;
    struct array open;
    struct buf patch;
};

static inline struct held_operator *operator_at(struct operators *o, int64_t index)
{
    return ARRAY_EDIT(struct held_operator, &o->open, index);
}

/* Returns the operator's index, which lasts until it has ended. `line_id` may be NONE. */
int64_t operators_add(struct operators *o, const struct event *e, int64_t line_id);
/* For a call that asks for work, and the innermost operator around it. */
void operators_see_launch(struct operators *o, int64_t index, struct interval call,
                          enum action action);
/* Lets go of the lines of those that ended before `now`. */
void operators_settle(struct operators *o, int64_t now);
void operators_free(struct operators *o);

#endif
