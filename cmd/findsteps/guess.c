#include "guess.h"

#include "base/number.h"

/*
 * In real traces a layer has 5 to 177 pieces, and the deepest common models have 126 layers. The
 * shortest layers are convolutions, whose kernels vary; a short loop that is exact is a solver's.
 */
enum { SHORT_PERIOD = 6, LONGEST_LAYER = 256, MOST_LAYERS = 128 };

/* Several loops of one length can pass for one. Few steps then fit it, so they must hold a third.
 */
enum { LEAST_SHARE_DIVISOR = 3 };

/*
 * Where fences are not traced, a return to the host shows as one pause that is nine tenths of the
 * step's idle time, and a twentieth of its compute time. Layers pause evenly, or hardly at all.
 */
enum { OTHER_PAUSES_ONE_IN = 10, LEAST_PAUSE_ONE_IN = 20 };

static bool returns_to_host(struct sequence *s, struct stretch step)
{
    int64_t longest = 0, idle = 0;
    for (int64_t at = step.from; at < step.to; at++) {
        longest = max64(longest, piece_at(s, at).pause);
        idle = min64(idle + piece_at(s, at).pause, TIME_LIMIT);
    }
    return (traits_of(s, step) & AFTER_FENCE) ||
           (idle - longest <= idle / OTHER_PAUSES_ONE_IN &&
            longest > compute_in(s, step) / LEAST_PAUSE_ONE_IN);
}

static void measure(struct guess *g, struct sequence *s, struct multiset_diff *d)
{
    struct cutter cutter = cutter_new(s, d, &g->loop);
    for (struct stretch step; cutter_next(&cutter, &step); g->last = step) {
        if (!g->steps++)
            g->first = step;
        g->pieces += length_of(step);
        g->compute_ns += compute_in(s, step);
        g->host_returns += returns_to_host(s, step);
    }
}

/*
 * A model's layers have other kernels before them, the embedding, and after them, the head. The
 * head may look like a part of one more layer. Steps between a set-up and a tail look the same, so
 * they need more evidence: that each trains, or that most return to the host.
 */
static bool may_be_layers(const struct guess *g, struct sequence *s)
{
    const int64_t period = loop_period(&g->loop);
    if ((period < SHORT_PERIOD && !g->loop.differences) || period > LONGEST_LAYER ||
        g->steps > MOST_LAYERS || (s->traits & IN_BACKWARD) || 2 * g->host_returns > g->steps)
        return false;
    const struct stretch extent = loop_extent(s, &g->loop);
    const struct stretch all = {min64(extent.from, g->first.from), max64(extent.to, g->last.to)};
    return compute_before(s, all.from) > 0 &&
           (compute_before(s, all.to) < s->compute_ns || length_of(all) % period);
}

struct guess guess_steps(struct sequence *s, struct multiset_diff *d, int64_t about)
{
    struct guess g = {.loop = loop_find(s, d, about)};
    if (g.loop.iterations)
        measure(&g, s, d);
    if (!g.steps || g.compute_ns < s->compute_ns / LEAST_SHARE_DIVISOR)
        g.result = NO_LOOP;
    else if (about == NONE && (loop_lacks_a_pass(s, &g.loop) || may_be_layers(&g, s)))
        g.result = PART_OF_A_STEP;
    else
        g.result = STEPS_FOUND;
    return g;
}
