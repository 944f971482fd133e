#include "sequences.h"

struct sequence sequence_like(const struct store *store, const struct sequence *model)
{
    struct sequence s = *model;
    s.first = store->collectives.end;
    s.count = 0;
    return s;
}

void sequence_add(struct store *store, struct sequence *s, struct collective collective)
{
    ARRAY_PUSH(&store->collectives, collective);
    s->count++;
}

struct collective collective_of(struct store *store, struct group group)
{
    struct collective c = {.end = group.at->ts == NONE ? 0 : piece_end(group.at),
                           .shortest = INT64_MAX,
                           .first = store->pieces.end};
    vec_each (const struct piece, piece, &group) {
        const int64_t length = piece->ts == NONE ? 0 : piece_end(piece) - piece->arrival;
        struct piece linked = *piece;
        linked.next = store->pieces.end + 1;
        c.last = ARRAY_PUSH(&store->pieces, linked);
        c.shortest = min64(c.shortest, length);
        c.longest = max64(c.longest, length);
    }
    return c;
}

uint64_t members_hash(struct group group)
{
    uint64_t hash = 0;
    vec_each (const struct piece, piece, &group)
        hash ^= str_hash(BYTES(piece->member), 1);
    return hash;
}

struct group sequence_group(struct store *store, const struct sequence *s, int64_t n,
                            piece_list *list)
{
    list->n = 0;
    for (int64_t at = sequence_at(store, s, n).first; (int64_t)list->n < s->size;
         at = list->at[list->n - 1].next)
        vec_push(list, *ARRAY_GET(struct piece, &store->pieces, at));
    return (struct group){list->at, list->n, .expected = s->expected};
}
