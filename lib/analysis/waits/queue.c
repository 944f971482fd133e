/*
 * A stream holds only so many launches, and the next call waits for room. No trace marks that. It
 * shows as a plateau: the depth stops growing, and there the host spends its time in slow calls.
 */
#include "analysis/waits/inference.h"

#include "analysis/median_sampler.h"

enum { SMALLEST_QUEUE = 4, FEWEST_BLOCKED = 3 };

struct queue_state {
    int64_t depth;     /* at the call's return */
    int64_t made_room; /* the last work to end inside the call, or NONE */
};

/* `done` entries had ended when the call returned. */
static struct queue_state state_in(const struct stream_state *s, int64_t done, int64_t call_ts)
{
    const bool ended_inside = done && queue_at(s->stream, done - 1)->done > call_ts;
    return (struct queue_state){s->launched - done,
                                ended_inside ? queue_tail(s->stream, done) : NONE};
}

/* Events and other commands take room too, so the plateau is not quite level. */
static bool is_on_plateau(const struct stream_state *s, int64_t depth)
{
    return depth >= s->stream->queue_depth - s->stream->queue_depth / 16;
}

static bool is_blocked(const struct stream_state *s, struct queue_state state, int64_t dur)
{
    return is_on_plateau(s, state.depth) && state.made_room != NONE && dur > s->call_ns * 3 / 2;
}

struct launch_walk {
    int64_t done, ts, end;
    struct queue_state state;
};

/* Steps `launched` to the next entry that has a launch. False, and back at 0, after the last. */
static bool next_launch(struct activity *a, struct stream_state *s, struct launch_walk *walk)
{
    while (s->launched < s->stream->queue.end) {
        const struct work *w = work_at(a, queue_at(s->stream, s->launched++)->work);
        if (w->launch_ts == NONE)
            continue;
        walk->ts = w->launch_ts;
        walk->end = w->return_ts;
        while (walk->done < s->launched && queue_at(s->stream, walk->done)->done <= walk->end)
            walk->done++;
        walk->state = state_in(s, walk->done, walk->ts);
        return true;
    }
    s->launched = 0;
    return false;
}

static bool has_plateau(struct activity *a, struct stream_state *s)
{
    int64_t blocked = 0, blocked_ns = 0, plateau_ns = 0, previous = NONE;
    for (struct launch_walk call = {0}; next_launch(a, s, &call); previous = call.end) {
        if (previous == NONE || call.end <= previous || !is_on_plateau(s, call.state.depth))
            continue;
        plateau_ns += call.end - previous;
        if (is_blocked(s, call.state, call.end - call.ts)) {
            blocked++;
            blocked_ns += call.end - max64(call.ts, previous) - s->call_ns;
        }
    }
    return blocked >= FEWEST_BLOCKED && blocked_ns >= plateau_ns / 8;
}

void queue_find_depth(struct activity *a, struct stream_state *s)
{
    struct median_sampler unhindered = {0};
    int64_t *depth = &s->stream->queue_depth;
    for (struct launch_walk call = {0}; next_launch(a, s, &call);) {
        *depth = max64(*depth, call.state.depth);
        if (call.state.made_room == NONE)
            median_add(&unhindered, call.end - call.ts);
    }
    s->call_ns = median_take(&unhindered, 0);
    if (*depth < SMALLEST_QUEUE || !has_plateau(a, s))
        *depth = 0;
}

void queue_see_call(struct inference *in, struct thread_state *t, const struct call *call)
{
    const struct stream_state *s = t->last_stream;
    if (!s || !s->stream->queue_depth || !is_on_plateau(s, s->launched) ||
        t->held_until >= call->end)
        return;
    const struct queue_state state =
        state_in(s, queue_done_by(s->stream, s->launched, call->end), call->at.ts);
    if (!is_blocked(s, state, call->end - call->at.ts))
        return;
    /* The time that the call takes when there is room is the host's own. */
    struct wait wait = wait_of_call(t, call, WAIT_IN_QUEUE);
    wait.from += s->call_ns;
    add_host_wait(in, wait, state.made_room, WAIT_RECORDED);
}
