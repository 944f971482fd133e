#include "torch_backward.h"

/* PyTorch's own derivatives end in a digit, as MmBackward0 does, and start no backward pass. */
static bool can_nest(const struct slice *op)
{
    return op->name.n && !is_digit(op->name.p[op->name.n - 1]) && is_span(op->ts, op->dur);
}

int64_t forward_tid(struct forward_threads *f, struct worker *worker, const struct slice *op,
                    int64_t number)
{
    if (number >= FORWARD_NUMBERS)
        return NONE;
    if (f->is_seen[number] && !can_nest(op))
        return f->tids[number];
    if (!worker_in_order(worker))
        return NONE;
    const bool is_nested = op->tid == f->outer.tid && op->ts > f->outer.ts && op->ts < f->outer.end;
    if (!f->is_seen[number]) {
        f->tids[number] = is_nested ? op->tid : NONE;
        f->is_seen[number] = true;
    }
    if (can_nest(op) && !is_nested) {
        f->outer.tid = op->tid;
        f->outer.ts = op->ts;
        f->outer.end = op->ts + op->dur;
    }
    return f->tids[number];
}
