/* Copies and launches that hold their call. */
#include "analysis/waits/inference.h"

#include "analysis/blocking_copy.h"

/*
 * With CUDA_LAUNCH_BLOCKING=1 or its like, every kernel ends inside its launch. Otherwise only the
 * shortest do, in slow calls; and those return at any time after, where a blocking one does at
 * once.
 */
enum { FEWEST_BLOCKING = 3, BLOCKING_FROM_PCT = 95, LONG_KERNEL_NS = 2 * CLOSE_NS };

static bool ends_inside_its_call(const struct work *w)
{
    return w->launch_ts != NONE && w->ts >= w->launch_ts && w->end <= w->return_ts;
}

bool launches_block(struct activity *a)
{
    int64_t kernels = 0, inside = 0, long_inside = 0;
    for (int64_t rank = 0; rank < a->by_start.end; rank++) {
        const struct work *w = work_at(a, work_by_start(a, rank));
        if (w->class != CLASS_COMPUTE || w->launch_ts == NONE)
            continue;
        kernels++;
        inside += ends_inside_its_call(w);
        long_inside += ends_inside_its_call(w) && w->end - w->ts >= LONG_KERNEL_NS;
    }
    return long_inside >= FEWEST_BLOCKING && 100 * inside >= BLOCKING_FROM_PCT * kernels;
}

/* A graph's launch does not wait for the copies that follow its kernels. */
static bool is_part_of_graph(struct activity *a, const struct work *copy)
{
    const struct work *before = copy->previous == NONE ? NULL : work_at(a, copy->previous);

    return before && before->class == CLASS_COMPUTE && before->launch_ts == copy->launch_ts &&
           before->launched.corr == copy->launched.corr;
}

bool blocking_see_launch(struct inference *in, struct thread_state *t, const struct call *call)
{
    const struct work w = *work_at(in->activity, call->subject);
    if (!w.is_copy) {
        const bool blocks = in->launches_block && ends_inside_its_call(&w);
        if (!blocks)
            return false;
        struct wait wait = wait_of_call(t, call, WAIT_IN_LAUNCH);
        wait.call = (int32_t)dictionary_intern(&in->activity->names, str_of(BLOCKING_LAUNCH), NULL);
        add_host_wait(in, wait, call->subject, WAIT_RECORDED);
        return true;
    }
    if (is_part_of_graph(in->activity, &w) ||
        !is_blocking_copy((struct copy_call){w.launch_ts, w.return_ts, w.ts, w.end, w.is_async,
                                             w.is_pageable, w.is_direct}))
        return false;
    /* A small copy is staged once the stream is empty, and the call returns before it runs. */
    const bool is_staged = w.ts > w.return_ts;
    if (!is_staged || w.previous != NONE)
        add_host_wait(in, wait_of_call(t, call, is_staged ? WAIT_IN_OTHER : WAIT_IN_COPY),
                      is_staged ? w.previous : call->subject, WAIT_RECORDED);
    return true;
}

/* A synchronous copy that left no record has drained its stream all the same. */
void blocking_see_copy_call(struct inference *in, struct thread_state *t, const struct call *call)
{
    if (call->at.corr == t->last_corr || !t->last_stream)
        return;
    const int64_t tail = last_launched_on(in, t->last_stream, call->end);
    if (tail == NONE || work_end(in, tail) > call->end)
        return;
    struct wait wait = wait_of_call(t, call, WAIT_IN_OTHER);
    wait.to = max64(work_end(in, tail), wait.from);
    add_host_wait(in, wait, tail, wait.to - wait.from > CLOSE_NS ? WAIT_RECORDED : WAIT_GUESSED);
}
