/*
 * A sequence is a series of collectives of one name that have the same members so far. At first
 * each holds what one member did on one stream or in one process group. Joining two makes a third,
 * with the members of both.
 */
#ifndef MERGEDEVICES_SEQUENCES_H
#define MERGEDEVICES_SEQUENCES_H

#include "piece.h"
#include "spill/paged.h"

struct collective {
    int64_t end;               /* by the clock of its sequence */
    int64_t shortest, longest; /* of its members, from their arrival */
    int64_t first, last;       /* its pieces, which are linked by their `next` */
};

struct sequence {
    int64_t first, count; /* its collectives */
    int64_t size;         /* the members of each */
    int64_t expected;     /* the most that these members have in another of this sort; else NONE */
    double blur;          /* the most that any of its joins had; see struct pairing */
    uint64_t members;     /* a hash of the set */
    struct clock *clock;  /* of one of them */
    uint32_t member;      /* that one */

    uint64_t pool;                 /* only sequences of one pool can be joined */
    uint64_t process_group, route; /* 0 if unknown; a route is a sender, a receiver and a tag */
    enum operation operation;
    enum direction direction;
    bool states_operation, is_keyed, is_posted;
    bool has_waited;   /* its members were seen to wait for each other */
    bool is_remainder; /* it is what a join has left over */
};

/* Zero is empty. Each of them only grows. */
struct store {
    struct array pieces, collectives;
};

typedef VEC(struct piece) piece_list;

/* Starts an empty sequence, which must be filled before the next is started. */
struct sequence sequence_like(const struct store *store, const struct sequence *model);
void sequence_add(struct store *store, struct sequence *s, struct collective collective);
/* Copies the pieces into the store. */
struct collective collective_of(struct store *store, struct group group);
uint64_t members_hash(struct group group);
/* The pieces of the sequence's n-th collective. They live in `list`. */
struct group sequence_group(struct store *store, const struct sequence *s, int64_t n,
                            piece_list *list);

static inline struct collective sequence_at(struct store *store, const struct sequence *s,
                                            int64_t n)
{
    return *ARRAY_GET(struct collective, &store->collectives, s->first + n);
}

/* Where a collective ends once its clock is corrected. */
static inline int64_t sequence_end(struct store *store, const struct sequence *s, int64_t n)
{
    return sequence_at(store, s, n).end + s->clock->correction;
}

static inline bool is_messages(const struct sequence *s)
{
    return s->operation == OPERATION_POINT_TO_POINT;
}

/* Whether the trace says who its partners are. */
static inline bool is_addressed(const struct sequence *s)
{
    return (is_messages(s) ? s->route : s->process_group) != 0;
}

#endif
