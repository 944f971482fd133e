#include "anchors.h"

#include "base/map.h"
#include "base/number.h"

/* Past this many different n-grams, a sample of them is followed. It bounds the memory. */
enum { MOST_NGRAMS = 1 << 16 };

/*
 * An anchor that repeats over less than a quarter of the compute time is not worth a trial. That
 * is less than a loop must cover, as one uneven distance also spoils the one after it.
 */
enum { LEAST_REACH_DIVISOR = 4 };

/* A distance between two places, in pieces and in compute time. */
struct distance {
    int64_t pieces, ns;
};

/* What is known of the places of one n-gram. */
struct places {
    int64_t count;
    struct distance last_place, last_distance;
    int64_t even_count; /* the distances that agree with the one before */
    struct distance even_sum;
};

static void add_place(struct places *p, struct distance place)
{
    const struct distance d = {place.pieces - p->last_place.pieces, place.ns - p->last_place.ns};
    if (p->count++ > 1 && lengths_agree(d.pieces, p->last_distance.pieces)) {
        p->even_count++;
        p->even_sum.pieces += d.pieces;
        p->even_sum.ns += d.ns;
    }
    p->last_place = place;
    p->last_distance = d;
}

/* Follows the n-grams that have no bit of `mask`. False if those are still too many. */
static bool find_places(struct map *by_ngram, struct sequence *s, enum ngram size, uint32_t mask)
{
    map_free(by_ngram);
    for (int64_t at = 0; at < s->pieces.end && by_ngram->values.n < MOST_NGRAMS; at++) {
        const uint32_t ngram = ngram_at(s, size, at);
        if (!(ngram & mask))
            add_place(map_intern(by_ngram, BYTES(ngram), NULL),
                      (struct distance){at, compute_before(s, at)});
    }
    return by_ngram->values.n < MOST_NGRAMS;
}

static void consider(struct anchors *all, int64_t total_ns, enum ngram size, const struct places *p)
{
    const int64_t n = p->even_count;
    if (!n && p->count != 2)
        return;
    const struct distance usual =
        n ? (struct distance){(p->even_sum.pieces + n / 2) / n, p->even_sum.ns / n}
          : p->last_distance;
    /*
     * Two iterations are not among the even ones: the first, and that which the two ends of the
     * sequence make up. With no more than those, the best anchor is half the sequence apart.
     */
    struct anchor a = {.size = size,
                       .distance = usual.pieces,
                       .reach_ns = n ? min64(total_ns, p->even_sum.ns + 2 * usual.ns)
                                     : total_ns - llabs(total_ns - 2 * usual.ns)};
    if (a.reach_ns < total_ns / LEAST_REACH_DIVISOR || a.distance > LONGEST_PERIOD)
        return;
    memcpy(&a.ngram, map_key(p).p, sizeof a.ngram);
    struct anchor *best = &all->by_distance[(size_t)(ANCHORS_IN_OCTAVE * log2((double)a.distance))];
    /* A change nearby upsets a longer n-gram, so it must reach half an iteration further. */
    if (a.reach_ns > best->reach_ns + (best->distance && best->size < size ? usual.ns / 2 : 0))
        *best = a;
}

struct anchors anchors_find(struct sequence *s)
{
    struct anchors all = {0};
    struct map by_ngram = MAP_OF(struct places);
    for (enum ngram size = NGRAM_1; size <= NGRAM_3; size++) {
        for (uint32_t mask = 0; !find_places(&by_ngram, s, size, mask);)
            mask = mask << 2 | 3;
        map_each (const struct places, p, &by_ngram) {
            consider(&all, s->compute_ns, size, p);
            if (size == NGRAM_1)
                all.coincidence += pow((double)p->count / (double)s->pieces.end, 2);
        }
    }
    map_free(&by_ngram);
    return all;
}

int64_t anchor_first(const struct anchor *a, struct sequence *s, int64_t from, int64_t to)
{
    if (a->grid_line)
        from += ((a->grid_line - from) % a->distance + a->distance) % a->distance;
    else
        while (from < to && ngram_at(s, a->size, from) != a->ngram)
            from++;
    return min64(from, to);
}

struct stretch anchor_iteration(const struct anchor *a, struct sequence *s, int64_t place)
{
    return (struct stretch){place, anchor_first(a, s, place + a->distance / 2 + 1, s->pieces.end)};
}
