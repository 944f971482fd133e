/*
 * In each round, every sequence is laid beside a few candidates (pairing.c), and the pairs that
 * belong together are joined, the best fit first and each sequence once. What does not pair up
 * stays behind as a remainder, and gets its turn in the next round:
 *
 *     stage 0    a   b   c                    round 1 joins a, b and c
 *     stage 1    a x b y c z                  round 2 joins what is left of stage 1
 *     stage 2      x   y   z                  with stage 2
 */
#include "joining.h"

#include "candidates.h"
#include "pairing.h"

/* A round about halves the sequences of a communicator, so a million ranks take some 30. */
enum { MOST_ROUNDS = 64 };

struct link {
    struct candidate of;
    struct pairing pairing;
    double merit;
};

/* What a round knows of a sequence. */
struct state {
    size_t kin;        /* shared by all that came from sequences which were ever joined */
    double best_merit; /* of its links; negative without any */
    bool is_taken;     /* by a join of this round */
    bool is_settled;   /* it had no link in the last round */
};

struct kin {
    size_t parent;
    int64_t most_members;
};

struct rounds {
    struct joining *joining;
    sequence_list *sequences;
    VEC(struct state) states;
    struct kin *kin;
};

static struct kin *kin_of(const struct rounds *r, int64_t sequence)
{
    struct kin *kin = &r->kin[r->states.at[sequence].kin];
    for (; kin != &r->kin[kin->parent]; kin = &r->kin[kin->parent])
        kin->parent = r->kin[kin->parent].parent;
    return kin;
}

static bool differ(uint64_t a, uint64_t b)
{
    return a && b && a != b;
}

static bool are_close_partners(const struct joining *j, const struct sequence *a,
                               const struct sequence *b)
{
    const uint64_t partners = j->participants[a->member].partners;
    return partners && partners == j->participants[b->member].partners;
}

static bool share_a_member(struct joining *j, const struct sequence *a, const struct sequence *b)
{
    const struct group first = sequence_group(j->store, a, 0, &j->pieces);
    j->last_mark++;
    vec_each (const struct piece, piece, &first)
        j->participants[piece->member].mark = j->last_mark;
    const struct group second = sequence_group(j->store, b, 0, &j->pieces);
    vec_each (const struct piece, piece, &second)
        if (j->participants[piece->member].mark == j->last_mark)
            return true;
    return false;
}

/* What one of them does not state is no objection. */
static bool could_be_same(struct joining *j, const struct sequence *a, const struct sequence *b)
{
    return !(a->is_keyed && b->is_keyed) && !differ(a->process_group, b->process_group) &&
           !differ(a->route, b->route) &&
           (!a->states_operation || !b->states_operation || a->operation == b->operation) &&
           (!is_messages(a) || !a->direction || a->direction != b->direction) &&
           !share_a_member(j, a, b);
}

/* For a pairing that the clocks contradict. To accept it is to say that they are wrong. */
static bool outweighs_clocks(const struct joining *j, const struct sequence *a,
                             const struct sequence *b, const struct pairing *p)
{
    const bool is_steady = p->fit > 0;
    if (is_addressed(a) && is_addressed(b))
        return is_steady || j->resort == GOES_BY_ORDER || may_end_apart(a->operation);
    /* The stages of a pipeline keep step also with those that they never talk to. */
    if (p->verdict == INDEPENDENT || (is_messages(a) && j->lacks_ranks))
        return false;
    if (p->verdict == PARTNERS)
        return is_steady;
    const bool needs_partner = min64(a->size, b->size) == 1 && !j->lacks_ranks;
    if (may_end_apart(a->operation))
        return j->resort >= DOUBTS_CLOCKS && needs_partner && p->method == BY_ORDER;
    return j->resort >= DOUBTS_CLOCKS && a->clock->reference != b->clock->reference &&
           (j->resort == GOES_BY_ORDER || (is_steady && needs_partner));
}

/*
 * Whoever waits long seems to wait for any group that ends near it. So a stranger joins messages
 * that have their partners only if it ends about as close to them as they do to each other.
 */
static bool is_outsider(const struct sequence *s, const struct sequence *group,
                        const struct pairing *p)
{
    enum { BLUR_ALLOWED = 2 };
    return is_messages(s) && !s->has_waited && group->has_waited &&
           p->blur > group->blur + BLUR_ALLOWED;
}

static bool belong_together(const struct rounds *r, const struct link *link)
{
    const struct joining *j = r->joining;
    const struct sequence *a = &r->sequences->at[link->of.a], *b = &r->sequences->at[link->of.b];
    const struct pairing *p = &link->pairing;
    /* If nothing is missing, every message has a partner, and the nearest will do. */
    const bool must_join = j->resort >= TAKES_NEAREST && !j->lacks_ranks && !j->has_gaps &&
                           is_messages(a) && a->has_waited != b->has_waited &&
                           p->together == p->pairs;
    if (!p->pairs || (!must_join && (is_outsider(a, b, p) || is_outsider(b, a, p))))
        return false;
    if (must_join && p->verdict != INDEPENDENT)
        return true;
    if (2 * p->together < p->pairs)
        return outweighs_clocks(j, a, b, p);
    if ((is_addressed(a) && is_addressed(b)) ||
        (!is_messages(a) && kin_of(r, link->of.a) == kin_of(r, link->of.b)))
        return true;
    if (p->verdict != UNDECIDED || p->fit <= 0)
        return p->verdict == PARTNERS && p->fit > 0;
    /* They end together, but nothing shows that either waits for the other. */
    const bool covers_both = 2 * p->pairs > max64(a->count, b->count);
    if (is_messages(a) && are_close_partners(j, a, b))
        return covers_both;
    if (j->lacks_ranks && !p->is_likely && j->resort < GOES_BY_ORDER)
        return false;
    if (!is_messages(a))
        return !a->is_remainder && !b->is_remainder;
    /* Its true partner may yet be found on another clock, and its twin in another pipeline is near.
     */
    if (j->resort < TAKES_NEAREST && a->is_remainder && b->is_remainder)
        return false;
    return !(a->has_waited && b->has_waited) && (min64(a->size, b->size) == 1 || covers_both);
}

/*
 * The fit, but for this: the same stage of another pipeline keeps step in all its messages, and
 * so would fit better than a neighbour, which shares only half of them.
 */
static double merit_of(const struct rounds *r, const struct link *link)
{
    const double above_any_fit = 1e12;
    const struct sequence *a = &r->sequences->at[link->of.a], *b = &r->sequences->at[link->of.b];
    const bool is_preferred = is_messages(a) && (link->pairing.verdict == PARTNERS ||
                                                 are_close_partners(r->joining, a, b));
    return fmax(link->pairing.fit, 0) + (is_preferred ? above_any_fit : 0);
}

/* What is left of a sequence is on the clock of the rest, or else is due to a gap in a capture. */
static bool doubts_clocks(const struct joining *j, const struct sequence *a,
                          const struct sequence *b)
{
    return (!a->is_remainder && !b->is_remainder) ||
           (is_messages(a) && j->resort >= DOUBTS_CLOCKS &&
            a->clock->reference != b->clock->reference);
}

/* Gives the links that hold, the best fit first. */
static struct sorter *find_links(struct rounds *r)
{
    enum { STEPS_IN_A_BIT = 16 };
    struct store *store = r->joining->store;
    const struct sequence *all = r->sequences->at;
    struct sorter *links = sorter_new(), *candidates = candidates_find(store, all, r->sequences->n);
    struct candidate last = {NONE, NONE};
    for (const struct item *item; (item = sorter_next(candidates));) {
        struct link link = {.of = KEY_AS(struct candidate, item->key)};
        struct state *a = &r->states.at[link.of.a], *b = &r->states.at[link.of.b];
        const bool is_repeated = link.of.a == last.a && link.of.b == last.b;
        last = link.of;
        if (is_repeated || (a->is_settled && b->is_settled) ||
            !could_be_same(r->joining, &all[link.of.a], &all[link.of.b]))
            continue;
        link.pairing = pairing_find(store, &all[link.of.a], &all[link.of.b],
                                    doubts_clocks(r->joining, &all[link.of.a], &all[link.of.b]));
        if (!belong_together(r, &link))
            continue;
        link.merit = merit_of(r, &link);
        a->best_merit = fmax(a->best_merit, link.merit);
        b->best_merit = fmax(b->best_merit, link.merit);
        sorter_add(links, KEY(-rounded(link.merit * STEPS_IN_A_BIT), 0, 0), BYTES(link), NO_STR);
    }
    sorter_free(candidates);
    return links;
}

/* A sequence whose true partner is taken in this round waits for the next. */
static bool is_due(const struct rounds *r, const struct link *link)
{
    const struct state *a = &r->states.at[link->of.a], *b = &r->states.at[link->of.b];
    const bool is_certain = is_addressed(&r->sequences->at[link->of.a]) &&
                            is_addressed(&r->sequences->at[link->of.b]) &&
                            2 * link->pairing.together >= link->pairing.pairs;
    return !a->is_taken && !b->is_taken &&
           (is_certain ||
            link->merit + (double)link->pairing.pairs >= fmax(a->best_merit, b->best_merit));
}

static void join(struct rounds *r, const struct link *link)
{
    struct kin *a = kin_of(r, link->of.a), *b = kin_of(r, link->of.b);
    const struct sequence both =
        pairing_join(r->joining->store, &link->pairing, &r->sequences->at[link->of.a],
                     &r->sequences->at[link->of.b]);
    b->parent = a->parent;
    a->most_members = max64(both.size, max64(a->most_members, b->most_members));
    r->states.at[link->of.a].is_taken = r->states.at[link->of.b].is_taken = true;
    vec_push(r->sequences, both);
    vec_push(&r->states, (struct state){.kin = a->parent});
}

static bool run_round(struct rounds *r)
{
    const size_t before = r->sequences->n;
    struct sorter *links = find_links(r);
    for (const struct item *item; (item = sorter_next(links));)
        if (is_due(r, item->data))
            join(r, item->data);
    sorter_free(links);
    const bool has_joined = r->sequences->n > before;
    size_t kept = 0;
    for (size_t i = 0; i < r->sequences->n; i++) {
        const struct state state = r->states.at[i];
        r->sequences->at[kept] = r->sequences->at[i];
        r->states.at[kept] = (struct state){state.kin, -1, false, state.best_merit < 0};
        kept += r->sequences->at[kept].count > 0;
    }
    r->sequences->n = r->states.n = kept;
    return has_joined;
}

bool join_pool(struct joining *j, sequence_list *pool)
{
    bool has_keyless = false;
    vec_each (const struct sequence, s, pool)
        has_keyless |= !s->is_keyed;
    if (!has_keyless || pool->n < 2)
        return false;
    struct rounds r = {j, pool, .kin = xzalloc(pool->n * sizeof *r.kin)};
    for (size_t i = 0; i < pool->n; i++) {
        r.kin[i] = (struct kin){i, pool->at[i].expected};
        vec_push(&r.states, (struct state){.kin = i, .best_merit = -1});
    }
    int32_t rounds = 0;
    while (rounds < MOST_ROUNDS && pool->n > 1 && run_round(&r))
        rounds++;
    vec_each (struct sequence, s, pool) {
        const int64_t most = kin_of(&r, s - pool->at)->most_members;
        if (!is_messages(s) && most > s->size) {
            s->expected = most;
            j->has_gaps = true;
        }
    }
    free(r.states.at);
    free(r.kin);
    return rounds > 0;
}
