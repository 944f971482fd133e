#include "pairing.h"

/* Many traces give their times in whole microseconds. */
enum { RESOLUTION_NS = 1000 };
/* The members of an all-reduce on one host end this close. */
enum { EXACT_NS = 2000 };
/* Wrong partners in a steady loop keep their distance to about this share of the loop's period. */
enum { CLOSER_BY_CHANCE = 8 };
/* A verdict takes this much, and one bit, or for INDEPENDENT half a bit, for each pair. */
enum { DECISIVE_BITS = 4 };
enum { LAGS_SAMPLED = 255 };

struct walk {
    struct store *store;
    const struct sequence *a, *b;
    enum method method;
    int64_t lag;
    int64_t i, j;                 /* the present pair */
    struct collective x, y;       /* those two, by corrected clocks */
    int64_t skipped_a, skipped_b; /* since the other sequence began */
};

static double bits_between(double large, double small)
{
    return log2((fabs(large) + RESOLUTION_NS) / (fabs(small) + RESOLUTION_NS));
}

/* A lag should be zero, or where the clocks differ, the same as the last. */
int64_t evidence_add(struct evidence *e, int64_t lag, int64_t difference)
{
    const bool is_offset = llabs(lag - e->lag) < llabs(lag);
    const int64_t error = is_offset ? lag - e->lag : lag;
    e->bits +=
        bits_between((double)difference - (double)(is_offset ? e->difference : 0), (double)error);
    e->pairs++;
    e->lag = lag;
    e->difference = difference;
    return error;
}

enum verdict evidence_verdict(const struct evidence *e)
{
    return e->bits >= (double)(DECISIVE_BITS + e->pairs)      ? PARTNERS
           : e->bits <= -DECISIVE_BITS - (double)e->pairs / 2 ? INDEPENDENT
                                                              : UNDECIDED;
}

static bool ends_apart(const struct walk *w)
{
    return may_end_apart(w->a->operation) || may_end_apart(w->b->operation) || w->a->is_posted ||
           w->b->is_posted;
}

/* Whether the pair could be one collective, if the second's clock were `lag` ahead. */
static bool is_together(const struct walk *w, int64_t lag)
{
    const int64_t later = w->y.end - lag - w->x.end;
    /* A message may wait so long that it overlaps many others, so only its end counts. */
    if (is_messages(w->a) && !is_addressed(w->a))
        return llabs(later) <= ENDS_APART_NS + min64(w->x.shortest, w->y.shortest) / 2;
    return llabs(later) <=
           (later < 0 ? w->x.longest : w->y.longest) + (ends_apart(w) ? ENDS_APART_NS : 0);
}

/* Whether the partner of `own` cannot be `other`, nor any that follows it. */
static bool is_too_early(const struct sequence *s, struct collective own,
                         const struct sequence *others, struct collective other)
{
    return own.end < others->clock->capture_start + others->clock->correction ||
           (s->direction == DIRECTION_RECEIVE && own.end < other.end - other.longest);
}

/* Which of the present two has no partner: -1 for the first, 1 for the second, else 0. */
static int32_t odd_one(const struct walk *w)
{
    if (w->method == BY_ORDER)
        return 0;
    if (w->method == IN_TURN)
        return is_too_early(w->a, w->x, w->b, w->y) ? -1 : is_too_early(w->b, w->y, w->a, w->x);
    const int64_t later = w->y.end - w->lag - w->x.end;
    if (later >= 0 && w->i + 1 < w->a->count &&
        llabs(w->y.end - w->lag - sequence_end(w->store, w->a, w->i + 1)) < later)
        return -1;
    if (later < 0 && w->j + 1 < w->b->count &&
        llabs(sequence_end(w->store, w->b, w->j + 1) - w->lag - w->x.end) < -later)
        return 1;
    return is_together(w, w->lag) ? 0 : later >= 0 ? -1 : 1;
}

static struct walk walk_of(struct store *store, const struct pairing *p, const struct sequence *a,
                           const struct sequence *b)
{
    return (struct walk){store, a, b, p->method, p->lag, .i = -1, .j = -1};
}

static bool next_pair(struct walk *w)
{
    for (w->i++, w->j++; w->i < w->a->count && w->j < w->b->count;) {
        w->x = sequence_at(w->store, w->a, w->i);
        w->y = sequence_at(w->store, w->b, w->j);
        w->x.end += w->a->clock->correction;
        w->y.end += w->b->clock->correction;
        const int32_t odd = odd_one(w);
        if (!odd)
            return true;
        w->skipped_a += odd < 0 && w->j;
        w->skipped_b += odd > 0 && w->i;
        *(odd < 0 ? &w->i : &w->j) += 1;
    }
    return false;
}

/* The mean distance to the neighbours of a collective, or its length if it has none. */
static double spacing_at(struct store *store, const struct sequence *s, int64_t n)
{
    const int64_t before = max64(n - 1, 0), after = min64(n + 1, s->count - 1);
    if (before == after)
        return (double)sequence_at(store, s, n).longest * CLOSER_BY_CHANCE;
    return (double)(sequence_end(store, s, after) - sequence_end(store, s, before)) /
           (double)(after - before);
}

static struct pairing try_pairing(struct store *store, const struct sequence *a,
                                  const struct sequence *b, enum method method, int64_t lag)
{
    struct pairing p = {.method = method, .lag = lag};
    struct evidence evidence = {0};
    struct walk w = walk_of(store, &p, a, b);
    double error_bits = 0;
    for (; next_pair(&w); p.pairs++) {
        const int64_t later = w.y.end - w.x.end, longer = w.y.shortest - w.x.shortest;
        const bool is_possible =
            ends_apart(&w) && is_addressed(a)
                ? !is_too_early(a, w.x, b, w.y) && !is_too_early(b, w.y, a, w.x)
                : is_together(&w, 0);
        const double spacing = fmin(spacing_at(store, a, w.i), spacing_at(store, b, w.j));
        const int64_t error = evidence_add(&evidence, later, longer);
        /* The first pair has only told how far the clocks are apart. */
        if (!p.pairs && !is_possible)
            evidence.bits = 0;
        p.fit += is_possible + fmax(0, bits_between(spacing / CLOSER_BY_CHANCE, (double)error));
        p.together += is_possible;
        error_bits += bits_between((double)error, 0);
    }
    p.fit -= (double)min64(w.skipped_a, w.skipped_b);
    p.verdict = evidence_verdict(&evidence);
    p.blur = p.pairs ? error_bits / (double)p.pairs : 0;
    p.is_likely = evidence.bits >= (double)p.pairs || p.blur <= bits_between(EXACT_NS, 0);
    return p;
}

static void keep_better(struct pairing *best, struct pairing other)
{
    if (other.fit > best->fit || (other.fit == best->fit && other.pairs > best->pairs))
        *best = other;
}

struct pairing pairing_find(struct store *store, const struct sequence *a, const struct sequence *b,
                            bool doubts_clocks)
{
    const bool is_in_turn =
        is_addressed(a) && is_addressed(b) && ends_apart(&(struct walk){.a = a, .b = b});
    struct pairing best = try_pairing(store, a, b, is_in_turn ? IN_TURN : BY_TIME, 0);
    if (best.pairs == a->count && best.pairs == b->count) {
        best.method = BY_ORDER;
        return best;
    }
    if (is_in_turn)
        keep_better(&best, try_pairing(store, a, b, BY_TIME, 0));
    if (!doubts_clocks)
        return best;
    if (a->count == b->count) {
        const struct pairing by_order = try_pairing(store, a, b, BY_ORDER, 0);
        /* Where time pairs most messages, the others are those with another neighbour. */
        if (!is_messages(a) || is_in_turn || 2 * by_order.together < by_order.pairs)
            keep_better(&best, by_order);
    }
    if (min64(a->count, b->count) < 2 || (a->count == b->count && !is_messages(a)))
        return best;
    /*
     * If the clocks differ as well, the captures may still start or stop together. In a pipeline,
     * the first message of a stage is the first or the second of the stage before it.
     */
    const int64_t firsts[][2] = {{a->count - 1, b->count - 1}, {0, 0}, {0, 1}, {1, 0}};
    for (size_t i = 0; i < (is_messages(a) ? COUNT(firsts) : 2); i++)
        keep_better(&best, try_pairing(store, a, b, BY_TIME,
                                       sequence_end(store, b, firsts[i][1]) -
                                           sequence_end(store, a, firsts[i][0])));
    return best;
}

struct lag_range {
    int64_t least, most;
};

static int by_value(const void *left, const void *right)
{
    return compare64(*(const int64_t *)left, *(const int64_t *)right);
}

/*
 * A stage of a pipeline has two neighbours on one stream, so only some of its messages are with
 * this one. Those have about the same lag: they are the densest third, and whatever lies near it.
 */
static struct lag_range lags_of_partners(struct walk w, int64_t pairs)
{
    enum { WIDTHS = 4, LEAST_MARGIN_NS = 8 * RESOLUTION_NS };
    int64_t lags[LAGS_SAMPLED] = {0};
    size_t count = 0, densest = 0;
    if (w.method != BY_TIME || !is_messages(w.a) || is_addressed(w.a))
        return (struct lag_range){INT64_MIN, INT64_MAX};
    for (int64_t n = 0; next_pair(&w); n++)
        if (n * LAGS_SAMPLED / pairs >= (int64_t)count)
            lags[count++] = w.y.end - w.x.end;
    qsort(lags, count, sizeof *lags, by_value);
    const size_t third = (count + 1) / 3;
    for (size_t i = 0; i + third < count; i++)
        if (lags[i + third] - lags[i] < lags[densest + third] - lags[densest])
            densest = i;
    const int64_t width = min64(lags[densest + third] - lags[densest], HOUR_NS),
                  margin = WIDTHS * width + LEAST_MARGIN_NS;
    return (struct lag_range){lags[densest] - margin, lags[densest + third] + margin};
}

static bool next_partners(struct walk *w, struct lag_range lags)
{
    while (next_pair(w))
        if (w->y.end - w->x.end >= lags.least && w->y.end - w->x.end <= lags.most)
            return true;
    return false;
}

/* What is left of one side. */
static struct sequence remainder_of(struct walk w, struct lag_range lags, bool of_first)
{
    const struct sequence *whole = of_first ? w.a : w.b;
    struct sequence rest = sequence_like(w.store, whole);
    rest.is_remainder = true;
    for (int64_t n = 0; n < whole->count; n++) {
        const int64_t paired = !next_partners(&w, lags) ? whole->count : of_first ? w.i : w.j;
        for (; n < paired; n++)
            sequence_add(w.store, &rest, sequence_at(w.store, whole, n));
    }
    return rest;
}

static struct sequence union_of(const struct store *store, const struct sequence *a,
                                const struct sequence *b)
{
    struct sequence both = sequence_like(store, a);
    both.size += b->size;
    both.members ^= b->members;
    both.process_group = a->process_group ? a->process_group : b->process_group;
    both.route = a->route ? a->route : b->route;
    both.operation = b->states_operation ? b->operation : a->operation;
    both.direction = a->direction == b->direction ? a->direction : DIRECTION_UNKNOWN;
    both.states_operation |= b->states_operation;
    both.is_keyed |= b->is_keyed;
    both.is_posted |= b->is_posted;
    both.is_remainder &= b->is_remainder;
    return both;
}

struct sequence pairing_join(struct store *store, const struct pairing *pairing, struct sequence *a,
                             struct sequence *b)
{
    const struct walk start = walk_of(store, pairing, a, b);
    const struct lag_range lags = lags_of_partners(start, pairing->pairs);
    struct sequence both = union_of(store, a, b);
    both.has_waited |= b->has_waited || pairing->verdict == PARTNERS;
    both.blur = fmax(pairing->blur, fmax(a->blur, b->blur));
    for (struct walk w = start; next_partners(&w, lags);) {
        ARRAY_EDIT(struct piece, &store->pieces, w.x.last)->next = w.y.first;
        sequence_add(store, &both,
                     (struct collective){w.x.end - a->clock->correction,
                                         min64(w.x.shortest, w.y.shortest),
                                         max64(w.x.longest, w.y.longest), w.x.first, w.y.last});
    }
    const struct sequence rest_a = remainder_of(start, lags, true),
                          rest_b = remainder_of(start, lags, false);
    *a = rest_a;
    *b = rest_b;
    return both;
}
