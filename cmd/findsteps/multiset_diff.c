#include "multiset_diff.h"

/* A counter of an earlier round counts as zero, so clearing costs nothing. */
struct diff_counter {
    uint64_t round;
    int64_t surplus; /* of the left side */
};

void diff_clear(struct multiset_diff *d)
{
    if (!d->counters)
        d->counters = xzalloc(LONGEST_PERIOD * sizeof *d->counters);
    d->round++;
    d->unmatched = 0;
}

void diff_add(struct multiset_diff *d, enum side side, uint32_t ngram)
{
    struct diff_counter *counter = &d->counters[ngram % LONGEST_PERIOD];
    const int64_t before = counter->round == d->round ? counter->surplus : 0;
    *counter = (struct diff_counter){d->round, before + side};
    d->unmatched += llabs(counter->surplus) - llabs(before);
}

void diff_add_all(struct multiset_diff *d, enum side side, struct sequence *s, enum ngram size,
                  struct stretch stretch)
{
    for (int64_t at = stretch.from; at < stretch.to; at++)
        diff_add(d, side, ngram_at(s, size, at));
}

int64_t diff_common_names(struct multiset_diff *d, struct sequence *s, struct stretch left,
                          struct stretch right)
{
    diff_clear(d);
    diff_add_all(d, LEFT, s, NGRAM_1, left);
    diff_add_all(d, RIGHT, s, NGRAM_1, right);
    return (length_of(left) + length_of(right) - d->unmatched) / 2;
}

void diff_free(struct multiset_diff *d)
{
    free(d->counters);
}
