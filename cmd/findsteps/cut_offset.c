/*
 * The evidence, from the strongest:
 *
 * 1. The loop holds whole periods, so it was captured from the start of a step.
 * 2. One pause in an iteration stands out, or the optimizer ends there.
 * 3. Failing those, the loop begins or ends with a step: at whichever end has the longer pause.
 */
#include "cut_offset.h"

#include "base/number.h"

/*
 * A capture that was cut anywhere holds whole periods once in as many times as a period has
 * pieces. From this many on, that says more than a pause: in several real training runs the
 * longest is inside the step. Ends that are off by one piece in as many still count as whole.
 */
enum { BEYOND_CHANCE = 50 };

static struct cut_offset split(struct stretch iteration, int64_t at)
{
    return (struct cut_offset){{iteration.from, at}, {at, iteration.to}};
}

/* For a step that begins `offset` pieces after a place of the anchor. */
static struct cut_offset after_anchor(const struct loop *loop, int64_t offset)
{
    const int64_t period = loop_period(loop), rest = (offset % period + period) % period;
    return split(loop->samples[0], loop->samples[0].from + (rest ? rest : period));
}

static int64_t pause_of(struct sequence *s, struct cut_offset cut)
{
    return piece_at(s, cut.head.from).pause;
}

static struct cut_offset at_longest_pause(struct sequence *s, struct stretch iteration)
{
    int64_t best = iteration.to;
    for (int64_t at = iteration.from + 1; at < iteration.to; at++)
        if (piece_at(s, at).pause > piece_at(s, best).pause)
            best = at;
    return split(iteration, best);
}

static int by_tail(const void *a, const void *b)
{
    return compare64(length_of(((const struct cut_offset *)a)->tail),
                     length_of(((const struct cut_offset *)b)->tail));
}

/* The median over the samples, so that one stall does not decide. */
static struct cut_offset at_usual_pause(struct sequence *s, const struct loop *loop)
{
    struct cut_offset cuts[MOST_SAMPLES];
    for (size_t i = 0; i < loop->sample_count; i++)
        cuts[i] = at_longest_pause(s, loop->samples[i]);
    qsort(cuts, loop->sample_count, sizeof *cuts, by_tail);
    return cuts[loop->sample_count / 2];
}

/* Whether its pause is over twice as long as any other in the iteration. */
static bool stands_out(struct sequence *s, struct cut_offset cut)
{
    const int64_t pause = pause_of(s, cut);
    for (int64_t at = cut.tail.from + 1; at <= cut.head.to; at++)
        if (at != cut.head.from && piece_at(s, at).pause >= pause / 2)
            return false;
    return true;
}

/* Whether the two ends of the sequence hold the work of whole steps, in whatever order. */
static bool ends_add_up(struct sequence *s, struct multiset_diff *d, const struct loop *loop)
{
    return loop_misfit(s, d, loop, (struct stretch){0, loop->first.from},
                       (struct stretch){loop->last.to, s->pieces.end}) <=
           loop->anchor.distance / BEYOND_CHANCE;
}

static struct cut_offset by_evidence(struct sequence *s, struct multiset_diff *d,
                                     const struct loop *loop)
{
    const bool adds_up = ends_add_up(s, d, loop);
    const struct stretch extent =
        adds_up ? (struct stretch){0, s->pieces.end} : loop_extent(s, loop);
    const int64_t before = loop->first.from - extent.from, after = extent.to - loop->last.to;
    const bool is_whole = adds_up || (before + after) % loop_period(loop) == 0;
    const struct cut_offset start = after_anchor(loop, -before), end = after_anchor(loop, after);
    if (is_whole && loop->anchor.distance >= BEYOND_CHANCE)
        return start;
    const struct cut_offset pause = at_usual_pause(s, loop);
    if (stands_out(s, pause))
        return pause;
    return !is_whole && pause_of(s, end) > pause_of(s, start) ? end : start;
}

struct cut_offset cut_offset_find(struct sequence *s, struct multiset_diff *d,
                                  const struct loop *loop)
{
    const struct cut_offset cut =
        loop->anchor.grid_line ? after_anchor(loop, 0) : by_evidence(s, d, loop);
    const struct stretch iteration = {cut.tail.from, cut.head.to};
    /* A graph replay stays in one step, so a cut inside one moves to its edge. */
    int64_t at = cut.head.from;
    const uint32_t launch = piece_at(s, at).launch;
    if (piece_at(s, iteration.from).launch == launch)
        while (at < iteration.to && piece_at(s, at).launch == launch)
            at++;
    else
        while (piece_at(s, at - 1).launch == launch)
            at--;
    return split(iteration, at);
}
