/* A device's work in the order of the program, reduced to what tells one stretch from another. */
#ifndef FINDSTEPS_SEQUENCE_H
#define FINDSTEPS_SEQUENCE_H

#include "spill/paged.h"

/*
 * An n-gram is a hash of a piece's name and of the n - 1 names before it on its stream. It stays
 * the same however the streams interleave.
 */
enum ngram { NGRAM_1, NGRAM_3, NGRAM_8, NGRAM_COUNT };

/* Streams are told apart by their number modulo this. */
enum { STREAM_SLOTS = 64 };

/* What a piece says of the program around it. */
enum trait {
    IN_FORWARD = 1,
    IN_BACKWARD = 2,
    IN_UPDATE = 4, /* the optimizer's work after a backward pass */
    PASSES = IN_FORWARD | IN_BACKWARD | IN_UPDATE,
    AFTER_FENCE = 8, /* the host has waited for the device since the piece before */
};

struct piece {
    int64_t line_id, ts;
    int64_t pause;      /* how long the device had been idle when it started */
    int64_t compute_ns; /* of all pieces up to and with this one */
    uint64_t name_sum;  /* the same for the hashes of their names */
    uint32_t launch;    /* equal for neighbours that one call launched, as in a graph replay */
    uint32_t traits;
    uint32_t ngrams[NGRAM_COUNT];
};

/* Zero is empty. */
struct sequence {
    struct array pieces;
    int64_t compute_ns;
    uint64_t name_sum;
    uint32_t traits; /* of any piece */
    struct {
        uint64_t of_3, of_8;
    } last_names[STREAM_SLOTS];
};

/* The pieces from `from` up to `to`. */
struct stretch {
    int64_t from, to;
};

/* Takes a piece with its own compute_ns, and the hash of its own name as name_sum. */
void sequence_add(struct sequence *s, struct piece piece, size_t stream_slot);
/* Those that any piece of the stretch has. */
uint32_t traits_of(struct sequence *s, struct stretch stretch);
/* Leaves it empty. */
void sequence_free(struct sequence *s);

static inline struct piece piece_at(struct sequence *s, int64_t at)
{
    return *ARRAY_GET(struct piece, &s->pieces, at);
}

static inline uint32_t ngram_at(struct sequence *s, enum ngram size, int64_t at)
{
    return ARRAY_GET(struct piece, &s->pieces, at)->ngrams[size];
}

static inline uint32_t name_at(struct sequence *s, int64_t at)
{
    return ngram_at(s, NGRAM_1, at);
}

static inline int64_t length_of(struct stretch s)
{
    return s.to - s.from;
}

static inline int64_t compute_before(struct sequence *s, int64_t at)
{
    return at ? piece_at(s, at - 1).compute_ns : 0;
}

static inline int64_t compute_in(struct sequence *s, struct stretch stretch)
{
    return compute_before(s, stretch.to) - compute_before(s, stretch.from);
}

#endif
