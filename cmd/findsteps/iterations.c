#include "iterations.h"

#include "base/number.h"

/*
 * Two iterations are alike if they share three quarters of their names and half of their n-grams.
 * Names alone would not do: any two long stretches of a few names in random order share those.
 * For the same reason long iterations are compared by 8-grams, and only short ones by 3-grams.
 */
enum { NAMES_DIFFER_ONE_IN = 4, NGRAMS_DIFFER_ONE_IN = 2, LONG_ITERATION = 24 };

/*
 * Threads that launch at once keep no order, not even along a stream, as in real recommendation
 * models. With this many names in common use, nearly equal names are no chance, and suffice.
 */
enum { MANY_NAMES = 16, NEARLY_EQUAL_ONE_IN = 30 };

struct trial {
    struct sequence *s;
    struct multiset_diff *diff;
    const struct anchor *anchor;
    bool names_suffice;
};

/* An iteration, or the end and the start of the sequence that together make one. */
struct parts {
    struct stretch first, second;
};

static int64_t length_of_both(struct parts p)
{
    return length_of(p.first) + length_of(p.second);
}

static int64_t in_common(const struct trial *t, enum ngram size, struct stretch model,
                         struct parts p)
{
    diff_clear(t->diff);
    diff_add_all(t->diff, LEFT, t->s, size, model);
    diff_add_all(t->diff, RIGHT, t->s, size, p.first);
    diff_add_all(t->diff, RIGHT, t->s, size, p.second);
    return (length_of(model) + length_of_both(p) - t->diff->unmatched) / 2;
}

static bool is_copy(struct sequence *s, struct stretch model, struct parts p)
{
    const int64_t split = length_of(p.first);
    bool is_equal = length_of(model) == length_of_both(p);
    for (int64_t i = 0; is_equal && i < length_of(model); i++)
        is_equal = name_at(s, model.from + i) ==
                   name_at(s, i < split ? p.first.from + i : p.second.from + i - split);
    return is_equal;
}

/* How many pieces of the longer the other lacks; NONE if they are not alike. */
static int64_t differences_between(const struct trial *t, struct stretch model, struct parts p)
{
    const int64_t longer = max64(length_of_both(p), length_of(model));
    if (!lengths_agree(length_of_both(p), length_of(model)))
        return NONE;
    if (is_copy(t->s, model, p))
        return 0;
    const int64_t differences = longer - in_common(t, NGRAM_1, model, p);
    /* A grid is not tied to any name, so it has to be exact. */
    if (NAMES_DIFFER_ONE_IN * differences > longer || (differences && t->anchor->grid_line))
        return NONE;
    if (t->names_suffice && NEARLY_EQUAL_ONE_IN * differences <= longer)
        return differences;
    const enum ngram size = t->anchor->distance < LONG_ITERATION ? NGRAM_3 : NGRAM_8;
    return NGRAMS_DIFFER_ONE_IN * (longer - in_common(t, size, model, p)) <= longer ? differences
                                                                                    : NONE;
}

static void count_iteration(struct sequence *s, struct loop *loop, struct stretch iteration,
                            int64_t differences)
{
    if (!loop->iterations++)
        loop->first = iteration;
    loop->last = iteration;
    loop->pieces += length_of(iteration);
    loop->compute_ns += compute_in(s, iteration);
    loop->differences += differences;
    if (!loop->sample_count || differences < loop->sample_differences) {
        loop->sample_count = 0;
        loop->sample_differences = differences;
    }
    if (differences == loop->sample_differences && loop->sample_count < MOST_SAMPLES)
        loop->samples[loop->sample_count++] = iteration;
}

/* N steps have N - 1 iterations between their anchors. The last lies after and before those. */
static void count_ends(const struct trial *t, struct loop *loop)
{
    const int64_t length = length_of(loop->last);
    const int64_t after = min64(length, t->s->pieces.end - loop->last.to);
    const struct parts ends = {{loop->last.to, loop->last.to + after},
                               {max64(0, loop->first.from - (length - after)), loop->first.from}};
    const int64_t differences = differences_between(t, loop->last, ends);
    if (differences == NONE)
        return;
    /* What the ends lack was cut off with the capture, if other iterations show them to be alike.
     */
    loop->differences += loop->iterations == 1 ? differences : 0;
    loop->iterations++;
    loop->pieces += length_of_both(ends);
    loop->compute_ns += compute_in(t->s, ends.first) + compute_in(t->s, ends.second);
}

/* What repeats inside one graph replay is a layer. */
static bool can_be_step(const struct trial *t, struct stretch iteration)
{
    return lengths_agree(length_of(iteration), t->anchor->distance) &&
           piece_at(t->s, iteration.from).launch != piece_at(t->s, iteration.to).launch;
}

struct loop iterations_of(struct sequence *s, struct multiset_diff *d, const struct anchor *a,
                          double coincidence)
{
    /* The names are many, and an iteration is not so long that it holds each in its usual share. */
    const struct trial t = {s, d, a,
                            a->distance >= 2 * MANY_NAMES && coincidence * MANY_NAMES < 1 &&
                                coincidence * (double)a->distance < MANY_NAMES};
    const int64_t total = s->pieces.end;
    struct loop loop = {.anchor = *a};
    struct stretch previous = {0};
    for (struct stretch next = anchor_iteration(a, s, anchor_first(a, s, 0, total));
         next.to < total; next = anchor_iteration(a, s, next.to)) {
        if (!can_be_step(&t, next))
            continue;
        const int64_t differences =
            differences_between(&t, previous, (struct parts){.first = next});
        if (differences != NONE && loop.last.to != previous.to)
            count_iteration(s, &loop, previous, differences);
        if (differences != NONE)
            count_iteration(s, &loop, next, differences);
        previous = next;
    }
    /* An iteration with no neighbour may still be like the ends. */
    if (!loop.iterations && previous.to)
        count_iteration(s, &loop, previous, 0);
    if (loop.iterations)
        count_ends(&t, &loop);
    return loop;
}
