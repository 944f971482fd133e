#include "candidates.h"

/* Each is compared with this many before it in a sorted list, and so with as many after it. */
enum { NEIGHBOURS = 3 };
/* Of those that a sequence ended next to, the ones that it did so most often with. */
enum { FAVOURITES = 3 };

struct ranking {
    int64_t first_key, second_key, sequence;
};

struct vote {
    int64_t sequence, other;
};

static void add_candidate(struct sorter *candidates, int64_t a, int64_t b)
{
    sorter_add(candidates, KEY(min64(a, b), max64(a, b), 0), NO_STR, NO_STR);
}

/* Turns a ranking into votes, in both directions, for those that stand near each other in it. */
static struct sorter *vote_for_neighbours(struct sorter *ranking)
{
    struct sorter *votes = sorter_new();
    int64_t recent[NEIGHBOURS];
    size_t seen = 0;
    for (const struct item *item; (item = sorter_next(ranking)); seen++) {
        const int64_t sequence = KEY_AS(struct ranking, item->key).sequence;
        for (size_t i = 0; i < NEIGHBOURS && i < seen; i++) {
            if (recent[i] == sequence)
                continue;
            sorter_add(votes, KEY(sequence, recent[i], 0), NO_STR, NO_STR);
            sorter_add(votes, KEY(recent[i], sequence, 0), NO_STR, NO_STR);
        }
        recent[seen % NEIGHBOURS] = sequence;
    }
    sorter_free(ranking);
    return votes;
}

struct favourite {
    int64_t other, votes;
};

static void keep_favourite(struct favourite *best, size_t count, struct favourite one)
{
    for (size_t i = 0; i < count; i++) {
        if (one.votes > best[i].votes) {
            const struct favourite displaced = best[i];
            best[i] = one;
            one = displaced;
        }
    }
}

static bool next_is(struct sorter *votes, int64_t sequence, int64_t other)
{
    const struct item *item = sorter_peek(votes);
    return item && KEY_AS(struct vote, item->key).sequence == sequence &&
           (other == NONE || KEY_AS(struct vote, item->key).other == other);
}

static void add_favourites(struct sorter *candidates, struct sorter *votes)
{
    for (const struct item *item; (item = sorter_peek(votes));) {
        const int64_t sequence = KEY_AS(struct vote, item->key).sequence;
        struct favourite best[FAVOURITES] = {0};
        while (next_is(votes, sequence, NONE)) {
            struct favourite one = {KEY_AS(struct vote, sorter_peek(votes)->key).other, 0};
            for (; next_is(votes, sequence, one.other); one.votes++)
                sorter_next(votes);
            keep_favourite(best, FAVOURITES, one);
        }
        for (size_t i = 0; i < FAVOURITES && best[i].votes; i++)
            add_candidate(candidates, sequence, best[i].other);
    }
    sorter_free(votes);
}

/* On clocks that agree, partners end next to each other again and again. */
static struct sorter *rank_by_ends(struct store *store, const struct sequence *sequences,
                                   size_t count)
{
    struct sorter *ranking = sorter_new();
    for (size_t i = 0; i < count; i++)
        for (int64_t n = 0; n < sequences[i].count; n++)
            sorter_add(ranking, KEY(sequence_end(store, &sequences[i], n), 0, (int64_t)i), NO_STR,
                       NO_STR);
    return ranking;
}

/* On any clocks, they have as many collectives, and as long from the first to the last. */
static struct sorter *rank_by_spans(struct store *store, const struct sequence *sequences,
                                    size_t count)
{
    struct sorter *ranking = sorter_new();
    for (const struct sequence *s = sequences; s < sequences + count; s++)
        sorter_add(ranking,
                   KEY(s->count, sequence_end(store, s, s->count - 1) - sequence_end(store, s, 0),
                       s - sequences),
                   NO_STR, NO_STR);
    return ranking;
}

struct sorter *candidates_find(struct store *store, const struct sequence *sequences, size_t count)
{
    struct sorter *candidates = sorter_new(),
                  *alike = vote_for_neighbours(rank_by_spans(store, sequences, count));
    for (const struct item *item; (item = sorter_next(alike));)
        add_candidate(candidates, KEY_AS(struct vote, item->key).sequence,
                      KEY_AS(struct vote, item->key).other);
    sorter_free(alike);
    if (count > NEIGHBOURS + 1)
        add_favourites(candidates, vote_for_neighbours(rank_by_ends(store, sequences, count)));
    return candidates;
}
