/* Goes through the host's calls in their order, so that each knows what was launched before it. */
#include "analysis/waits/inference.h"

#include "spill/sorter.h"

static size_t first_to_run_dry(const struct inference *in)
{
    size_t first = 0;
    int64_t earliest = INT64_MAX;
    for (size_t i = 0; i < in->recent_count; i++) {
        const int64_t done = queue_at(in->recent[i]->stream, in->recent[i]->launched - 1)->done;
        first = done < earliest ? i : first;
        earliest = min64(earliest, done);
    }
    return first;
}

static void move_to_front(struct inference *in, struct stream_state *s)
{
    size_t at = 0;
    while (at < in->recent_count && in->recent[at] != s)
        at++;
    if (at == RECENT_STREAMS)
        at = first_to_run_dry(in);
    else if (at == in->recent_count)
        in->recent_count++;
    for (; at; at--)
        in->recent[at] = in->recent[at - 1];
    in->recent[0] = s;
}

static void see_launch(struct inference *in, struct thread_state *t, const struct call *call)
{
    const struct work w = *work_at(in->activity, call->subject);
    struct stream_state *s = &in->streams[w.stream];
    stream_waits_before(in, t, call->subject);
    move_to_front(in, s);
    s->launched++;
    s->waits_before = in->stream_waits;
    if (!t)
        return;
    t->last_stream = s;
    if (w.launch_ts != w.launched.ts)
        return;
    if (s == in->busiest && (w.previous == NONE || work_end(in, w.previous) <= w.launch_ts))
        in->ran_dry_ts = w.launch_ts;
    if (!blocking_see_launch(in, t, call) && w.launched.corr != t->last_corr)
        queue_see_call(in, t, call);
    t->last_corr = w.launched.corr;
}

static void see_call(struct inference *in, const struct call *call)
{
    struct host_thread *group =
        call->kind == CALL_LAUNCH
            ? launching_group(in->activity, work_at(in->activity, call->subject))
            : thread_group(thread_at(in->activity, call->thread));
    struct thread_state *t = group ? &in->threads[map_index(group)] : NULL;
    if (call->kind == CALL_LAUNCH)
        see_launch(in, t, call);
    /* A thread that launches nothing, such as a watchdog, holds no work up. */
    if (!t || !group->launches)
        return;
    if (call->kind == CALL_QUIET)
        quiet_see(in, t, call->subject);
    else if (call->kind == CALL_COPY)
        blocking_see_copy_call(in, t, call);
    else if (call->kind == CALL_FENCE)
        fence_see(in, t, call);
    else if (call->kind == CALL_FREE)
        free_see(in, t, call);
    else if (call->kind == CALL_RECORD)
        t->records[t->record_count++ % RECENT_RECORDS] = call->at;
    else if (call->kind == CALL_STREAM_WAIT)
        stream_wait_see(in, t, call);
    else if (call->kind == CALL_SLOW)
        queue_see_call(in, t, call);
    if (call->kind == CALL_FENCE || (call->kind == CALL_LAUNCH && call->end != NONE))
        t->last_call_end =
            max64(t->last_call_end, call->kind == CALL_FENCE ? call->end : call->at.ts);
}

static void add_in_order(struct sorter *program, const struct call *call)
{
    sorter_add(program, KEY(call->at.ts, call->at.corr, call->kind), BYTES(*call), NO_STR);
}

static void go_through_program(struct inference *in)
{
    struct activity *a = in->activity;
    struct sorter *program = sorter_new();
    for (int64_t rank = 0; rank < a->by_start.end; rank++) {
        const int64_t work = work_by_start(a, rank);
        const struct work *w = work_at(a, work);
        if (w->stream != NO_STREAM)
            add_in_order(program, &(struct call){w->launched, w->return_ts, work, w->thread,
                                                 NO_NAME, CALL_LAUNCH});
    }
    for (int64_t i = 0; i < in->log->calls.end; i++)
        add_in_order(program, ARRAY_GET(struct call, &in->log->calls, i));
    for (int64_t i = 0; i < in->log->quiet.end; i++) {
        const struct quiet_stretch *q = quiet_at(in->log, i);
        add_in_order(program,
                     &(struct call){{q->to, NONE}, q->to, i, q->thread, q->name, CALL_QUIET});
    }
    for (const struct item *item; (item = sorter_next(program));)
        see_call(in, item->data);
    sorter_free(program);
}

static struct inference inference_of(struct activity *a, struct call_log *log)
{
    struct inference in = {a,
                           log,
                           xzalloc(a->streams.values.n * sizeof *in.streams),
                           xzalloc(a->threads.values.n * sizeof *in.threads),
                           .ran_dry_ts = NONE,
                           .launches_block = launches_block(a)};
    map_each (struct host_thread, t, &a->threads)
        in.threads[map_index(t)] = (struct thread_state){t, .last_corr = INT64_MAX,
                                                         .last_call_end = NONE, .held_until = NONE};
    map_each (struct device_stream, stream, &a->streams) {
        struct stream_state *s = state_of(&in, stream);
        *s = (struct stream_state){stream, .last_host_wait.work = NONE};
        queue_find_depth(a, s);
        in.busiest = in.busiest && in.busiest->stream->busy_ns >= stream->busy_ns ? in.busiest : s;
    }
    return in;
}

void waits_infer(struct activity *a, struct call_log *log)
{
    call_log_finish(log, a);
    thread_groups_guess(a);
    activity_settle_threads(a);
    struct inference in = inference_of(a, log);
    go_through_program(&in);
    turns_conclude(&in);
    quiet_conclude(&in);
    pools_conclude(&in);
    following_conclude(&in);
    free(in.streams);
    free(in.threads);
    call_log_free(log);
}
