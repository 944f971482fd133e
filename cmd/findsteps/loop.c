#include "loop.h"

#include "base/number.h"
#include "grid.h"

/*
 * The shorter a loop, the sooner chance makes it, so the more it has to show. Real traces with no
 * steps have small loops: two equal launches, or three trials of each kernel. The other figures
 * were set on sequences of 2 to 20 names in random order.
 */
enum {
    FEW_PIECES = 12,      /* a shorter period must come three times; a shorter loop is small */
    SHORT_GRID = 32,      /* a narrower grid is small too */
    SMALL_LOOP_PCT = 75,  /* of all pieces, which a small loop must hold */
    TINY_PERIOD = 4,      /* the iterations of a shorter one must be next to each other */
    CERTAIN_PIECES = 100, /* those of a loop with fewer must be nearly the same */
};

/*
 * Up to a tenth is a small share, of a loop or of an iteration. With no such allowance, real
 * training runs that do a little extra work in some steps get several steps for one.
 */
static bool is_small_share(int64_t part, int64_t whole)
{
    return 10 * part <= whole;
}

struct search {
    struct sequence *s;
    struct multiset_diff *diff;
    int64_t about;
    double coincidence;
};

struct stretch loop_extent(struct sequence *s, const struct loop *loop)
{
    struct stretch all = {loop->first.from, loop->last.to};
    while (all.from &&
           name_at(s, all.from - 1) == name_at(s, all.from - 1 + length_of(loop->first)))
        all.from--;
    while (all.to < s->pieces.end &&
           name_at(s, all.to) == name_at(s, all.to - length_of(loop->last)))
        all.to++;
    return all;
}

int64_t loop_misfit(struct sequence *s, struct multiset_diff *d, const struct loop *loop,
                    struct stretch part, struct stretch rest)
{
    const int64_t period = loop_period(loop);
    diff_clear(d);
    for (int64_t i = 0; i < (length_of(part) + length_of(rest) + period / 2) / period; i++)
        diff_add_all(d, LEFT, s, NGRAM_1, loop->samples[0]);
    diff_add_all(d, RIGHT, s, NGRAM_1, part);
    diff_add_all(d, RIGHT, s, NGRAM_1, rest);
    return d->unmatched;
}

bool loop_lacks_a_pass(struct sequence *s, const struct loop *loop)
{
    return (s->traits & IN_BACKWARD) && (s->traits & PASSES & ~traits_of(s, loop->samples[0]));
}

static bool is_credible(struct sequence *s, const struct loop *loop)
{
    const int64_t distance = loop->anchor.distance;
    if (loop->iterations < 2 || 2 * loop->compute_ns < s->compute_ns)
        return false;
    /* Passes that come back in order are no chance, however short they are. */
    const bool trains = (s->traits & IN_BACKWARD) && !loop_lacks_a_pass(s, loop);
    if (loop->iterations == 2 && !trains && distance < FEW_PIECES)
        return false;
    const int64_t between = loop->last.to - loop->first.from - loop->pieces;
    if (distance < TINY_PERIOD && !is_small_share(between, loop->pieces))
        return false;
    const bool is_small =
        loop->pieces < FEW_PIECES || (loop->anchor.grid_line && distance < SHORT_GRID);
    if (is_small && 100 * loop->pieces < SMALL_LOOP_PCT * s->pieces.end)
        return false;
    return loop->pieces >= CERTAIN_PIECES || is_small_share(loop->differences, loop->pieces);
}

/* Whether `outer` has work of its own, and is not just several iterations of `inner`. */
static bool encloses(const struct search *f, const struct loop *outer, const struct loop *inner)
{
    const struct anchor *a = &inner->anchor;
    const struct stretch whole = outer->samples[0];
    int64_t own = 0;
    for (struct stretch part = {whole.from, anchor_first(a, f->s, whole.from, whole.to)};
         part.from < whole.to; part = anchor_iteration(a, f->s, part.to)) {
        part.to = min64(part.to, whole.to);
        own += length_of(part) - diff_common_names(f->diff, f->s, inner->samples[0], part);
    }
    /* Work that only strays into the next inner iteration is not the outer loop's own. */
    own = min64(own, loop_misfit(f->s, f->diff, inner, whole, (struct stretch){0}));
    return !is_small_share(own, a->distance);
}

static int64_t equal_pieces(const struct loop *loop)
{
    return loop->pieces - loop->differences;
}

/* `loop` has the longer period. */
static bool is_better(const struct search *f, const struct loop *loop, const struct loop *best)
{
    /* With less than one and a half times the period, it is the same loop by another anchor. */
    if (2 * loop->anchor.distance < 3 * best->anchor.distance)
        return equal_pieces(loop) > equal_pieces(best);
    /* Of two counts, the nearer by ratio. */
    if (f->about != NONE)
        return pow((double)f->about, 2) < (double)loop->iterations * (double)best->iterations;
    /* A step is a loop around micro-batches, however little the optimizer adds to them. */
    if (loop_lacks_a_pass(f->s, best) != loop_lacks_a_pass(f->s, loop))
        return loop_lacks_a_pass(f->s, best);
    return encloses(f, loop, best);
}

/* The anchor's own loop, or where its iterations differ, that of a grid which does as well. */
static struct loop credible_loop(const struct search *f, const struct anchor *a)
{
    struct loop loop = iterations_of(f->s, f->diff, a, f->coincidence);
    if (!is_credible(f->s, &loop))
        loop = (struct loop){0};
    else if (!loop.differences)
        return loop;
    const struct anchor grid = grid_find(f->s, a->distance);
    if (!grid.distance)
        return loop;
    const struct loop on_grid = iterations_of(f->s, f->diff, &grid, f->coincidence);
    /* Where no two of the anchor's iterations are equal, a grid may have one less and still win. */
    const int64_t bonus = loop.sample_differences ? a->distance : 0;
    return is_credible(f->s, &on_grid) && on_grid.pieces + bonus >= equal_pieces(&loop) ? on_grid
                                                                                        : loop;
}

struct loop loop_find(struct sequence *s, struct multiset_diff *d, int64_t about)
{
    const struct anchors anchors = anchors_find(s);
    const struct search f = {s, d, about, anchors.coincidence};
    struct loop best = {0};
    for (size_t i = 0; i < MOST_ANCHORS; i++) {
        if (!anchors.by_distance[i].distance)
            continue;
        const struct loop loop = credible_loop(&f, &anchors.by_distance[i]);
        if (loop.iterations && (!best.iterations || is_better(&f, &loop, &best)))
            best = loop;
    }
    return best;
}
