/*
 * Who took part in a collective? A trace may name the process group or the peer, or give a key that
 * all members share. Often it says nothing, and then the members give themselves away: each waits
 * until the last has come, so they start apart and end together.
 *
 *     rank 0   |==========|      |====|         |=======|
 *     rank 1         |====|  |========|            |====|        0 and 1 are partners
 *     rank 2    |===========|      |====|        |====|
 *     rank 3           |====|    |======|      |======|          and so are 2 and 3
 *
 * All four overlap each time, so overlap proves nothing. The steps are:
 *
 *  1. Each member's pieces are sorted into sequences, by name and stream (first_sequences.c).
 *  2. Sequences of one name are joined two at a time, the best fit first (joining.c). Only a few
 *     candidates are tried for each (candidates.c), both by order and by time (pairing.c).
 *     Collectives that end together go first, and sends and receives next.
 *  3. The groups show how far apart the clocks are (align.c). If some are off, step 2 is repeated
 *     on corrected times, which finds the partners that only time can find.
 *  4. Groups that only look like one, as their ranks run in lockstep, are split (lockstep.c).
 *  5. A broadcast's members need not overlap at all, so it takes those of its stream.
 */
#include "collectives.h"

#include "align.h"
#include "first_sequences.h"
#include "lockstep.h"

/* Each pass can reach the clocks that lie one more link of sends and receives away. */
enum { MOST_PASSES = 4 };
/* So many of a sequence's collectives tell whether clocks agree. --align takes them all. */
enum { COLLECTIVES_SAMPLED = 64 };

enum stage { UNROOTED, MESSAGES, ROOTED };

void collectives_add(struct collectives *c, const struct piece *piece)
{
    ARRAY_PUSH(&c->unmatched, *piece);
}

static struct sequence sequence_in(struct array *sequences, int64_t index)
{
    return *ARRAY_GET(struct sequence, sequences, index);
}

static enum stage stage_of(const struct sequence *s)
{
    return is_messages(s) ? MESSAGES : may_end_apart(s->operation) ? ROOTED : UNROOTED;
}

/* Joins each pool that has a sequence of this stage. False if nothing was joined. */
static bool join_stage(struct joining *j, struct array *sequences, enum stage stage)
{
    struct array joined = {0};
    sequence_list pool = {0};
    bool has_joined = false;
    for (int64_t i = 0; i < sequences->end; pool.n = 0) {
        const uint64_t id = sequence_in(sequences, i).pool;
        bool is_due = false;
        for (; i < sequences->end && sequence_in(sequences, i).pool == id; i++) {
            vec_push(&pool, sequence_in(sequences, i));
            is_due |= stage_of(&pool.at[pool.n - 1]) == stage;
        }
        has_joined |= is_due && join_pool(j, &pool);
        vec_each (const struct sequence, s, &pool)
            ARRAY_PUSH(&joined, *s);
    }
    free(pool.at);
    array_free(sequences);
    *sequences = joined;
    return has_joined;
}

static bool join_unrooted(struct joining *j, struct array *sequences)
{
    const bool has_joined = join_stage(j, sequences, UNROOTED);
    for (int64_t i = 0; i < sequences->end; i++) {
        const struct sequence s = sequence_in(sequences, i);
        lockstep_note_partners(j, &s);
    }
    return join_stage(j, sequences, MESSAGES) || has_joined;
}

/* Whether that has moved a clock. */
static bool measure_clocks(struct joining *j, struct array *sequences, struct clocks *clocks)
{
    struct sorter *lags = sorter_new();
    for (int64_t i = 0; i < sequences->end; i++) {
        const struct sequence s = sequence_in(sequences, i);
        const int64_t stride = clocks->will_align ? 1 : 1 + (s.count - 1) / COLLECTIVES_SAMPLED;
        for (int64_t n = 0; n < s.count && s.size > 1; n += stride)
            align_observe(lags, clocks, sequence_group(j->store, &s, n, &j->pieces));
    }
    const bool has_moved = align_measure(lags, clocks);
    sorter_free(lags);
    return has_moved;
}

static void split_lockstep(struct joining *j, struct array *sequences)
{
    struct array split = {0};
    for (int64_t i = 0; i < sequences->end; i++) {
        const struct sequence s = sequence_in(sequences, i);
        lockstep_split(j, &s, &split);
    }
    array_free(sequences);
    *sequences = split;
}

/* A rooted collective with no process group takes for one the commonest group on its stream. */
static void lend_groups_to_rooted(struct joining *j, struct array *sequences)
{
    struct commonest {
        uint64_t members;
        int64_t count;
    };
    struct map streams = MAP_OF(struct commonest);
    for (int64_t i = 0; i < sequences->end; i++) {
        const struct sequence s = sequence_in(sequences, i);
        if (stage_of(&s) != UNROOTED || s.process_group || s.size < 2)
            continue;
        const struct group group = sequence_group(j->store, &s, 0, &j->pieces);
        vec_each (const struct piece, piece, &group) {
            struct commonest *known = map_intern(&streams, IDS(piece->member, piece->stream), NULL);
            if (s.count > known->count)
                *known = (struct commonest){s.members | 1, s.count};
        }
    }
    /* Those that were lent one group are each other's only candidates, so they get a pool. */
    struct sorter *pools = sorter_new();
    for (int64_t i = 0; i < sequences->end; i++) {
        struct sequence s = sequence_in(sequences, i);
        const int64_t stream = sequence_group(j->store, &s, 0, &j->pieces).at->stream;
        const struct commonest *known = map_find(&streams, IDS(s.member, stream));
        if (known && stage_of(&s) == ROOTED && !s.process_group) {
            s.process_group = known->members;
            s.pool ^= known->members;
        }
        sorter_add(pools, KEY((int64_t)s.pool, 0, 0), BYTES(s), NO_STR);
    }
    array_free(sequences);
    for (const struct item *item; (item = sorter_next(pools));)
        array_push(sequences, item->data, sizeof(struct sequence));
    sorter_free(pools);
    map_free(&streams);
}

/* Steps 2 and 3, from the first sequences on. Whether that has moved a clock. */
static bool run_pass(struct joining *j, struct array *first, struct array *sequences,
                     struct clocks *clocks, enum resort last)
{
    array_free(sequences);
    for (int64_t i = 0; i < first->end; i++) {
        const struct sequence s = sequence_in(first, i);
        j->participants[s.member] = (struct participant){0};
        ARRAY_PUSH(sequences, s);
    }
    j->has_gaps = false;
    for (j->resort = ON_EVIDENCE; j->resort <= last; j->resort++)
        if ((join_unrooted(j, sequences) || j->resort == ON_EVIDENCE) &&
            measure_clocks(j, sequences, clocks))
            return true;
    return false;
}

void collectives_match(struct collectives *c, struct clocks *clocks)
{
    size_t participants;
    struct array first = first_sequences(&c->store, &c->unmatched, &participants);
    struct joining j = {.store = &c->store,
                        .participants = xzalloc((participants + 1) * sizeof *j.participants),
                        .lacks_ranks = clocks->lacks_ranks};
    const enum resort last = c->run_in_step || clocks->in_doubt ? GOES_BY_ORDER : TAKES_NEAREST;
    for (int32_t pass = 0; pass < MOST_PASSES && run_pass(&j, &first, &c->sequences, clocks, last);)
        pass++;
    array_free(&first);
    split_lockstep(&j, &c->sequences);
    lend_groups_to_rooted(&j, &c->sequences);
    j.resort = last;
    join_stage(&j, &c->sequences, ROOTED);
    free(j.participants);
    free(j.pieces.at);
}

struct ending {
    int64_t end, place;
};

struct numbering {
    int64_t place, number;
};

/* Numbers the groups as they end. The numbers come back in the order of the sequences. */
static struct sorter *number_by_ends(struct collectives *c)
{
    struct sorter *ends = sorter_new(), *numbers = sorter_new();
    piece_list pieces = {0};
    for (int64_t i = 0, place = 0; i < c->sequences.end; i++) {
        const struct sequence s = sequence_in(&c->sequences, i);
        for (int64_t n = 0; n < s.count; n++) {
            const struct group group = sequence_group(&c->store, &s, n, &pieces);
            int64_t first_end = INT64_MAX;
            vec_each (const struct piece, piece, &group)
                first_end = min64(first_end, corrected_end(piece));
            sorter_add(ends, KEY(first_end, place++, 0), NO_STR, NO_STR);
        }
    }
    int64_t number = 0;
    for (const struct item *item; (item = sorter_next(ends));)
        sorter_add(numbers, KEY(KEY_AS(struct ending, item->key).place, number++, 0), NO_STR,
                   NO_STR);
    sorter_free(ends);
    free(pieces.at);
    return numbers;
}

void collectives_hand_over(struct collectives *c, struct sink sink)
{
    struct sorter *numbers = number_by_ends(c);
    piece_list pieces = {0};
    for (int64_t i = 0; i < c->sequences.end; i++) {
        const struct sequence s = sequence_in(&c->sequences, i);
        for (int64_t n = 0; n < s.count; n++) {
            struct group group = sequence_group(&c->store, &s, n, &pieces);
            group.number = KEY_AS(struct numbering, sorter_next(numbers)->key).number;
            sort_group(group);
            sink.take(sink.context, group);
        }
    }
    sorter_free(numbers);
    free(pieces.at);
    array_free(&c->sequences);
    array_free(&c->store.pieces);
    array_free(&c->store.collectives);
}
