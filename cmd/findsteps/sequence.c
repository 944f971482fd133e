#include "sequence.h"

#include "base/number.h"

static uint32_t folded(uint64_t hash)
{
    return (uint32_t)((hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

/* Each name shifts the older ones up, so that a name has left the 64 bits after `n` more. */
static uint32_t roll(uint64_t *last_names, int32_t n, uint64_t name)
{
    *last_names = (*last_names << (63 / n + 1)) + name;
    return folded(*last_names);
}

void sequence_add(struct sequence *s, struct piece piece, size_t stream_slot)
{
    const uint64_t name = piece.name_sum;
    piece.ngrams[NGRAM_1] = folded(name);
    piece.ngrams[NGRAM_3] = roll(&s->last_names[stream_slot].of_3, 3, name);
    piece.ngrams[NGRAM_8] = roll(&s->last_names[stream_slot].of_8, 8, name);
    piece.name_sum = s->name_sum += name;
    piece.compute_ns = s->compute_ns = min64(s->compute_ns + piece.compute_ns, TIME_LIMIT);
    s->traits |= piece.traits;
    ARRAY_PUSH(&s->pieces, piece);
}

uint32_t traits_of(struct sequence *s, struct stretch stretch)
{
    uint32_t traits = 0;
    for (int64_t at = stretch.from; at < stretch.to; at++)
        traits |= piece_at(s, at).traits;
    return traits;
}

void sequence_free(struct sequence *s)
{
    array_free(&s->pieces);
    *s = (struct sequence){0};
}
