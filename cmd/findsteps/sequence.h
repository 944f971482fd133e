/* A device's work in the order of the program, reduced to what tells one stretch from another. */
#ifndef FINDSTEPS_SEQUENCE_H
#define FINDSTEPS_SEQUENCE_H

#include "spill/paged.h"

/*
 * A gram is a hash of the last few names. Those along a stream stay the same however the streams
 * interleave, and those overall stay the same whichever stream the work lands on.
 */
enum gram {
    GRAM_NAME,
    GRAM_SHORT,
    GRAM_MIDDLE,
    GRAM_LONG,
    GRAM_STREAM_SHORT,
    GRAM_STREAM_MIDDLE,
    GRAM_STREAM_LONG,
    GRAM_COUNT
};

enum { GRAM_SIZES = 3, STREAM_SLOTS = 64 };

struct piece {
    int64_t line_id, ts;
    int64_t pause;   /* how long the device had been idle when it started */
    uint64_t sum;    /* of the names' hashes, up to and with its own */
    uint32_t launch; /* equal for neighbours that one call launched, as in a graph replay */
    uint32_t grams[GRAM_COUNT];
};

/* Zero is empty. */
struct sequence {
    struct array pieces;
    uint64_t sum, overall[GRAM_SIZES], along[STREAM_SLOTS][GRAM_SIZES];
    bool has_streams; /* else the two sorts of gram are the same */
    size_t first_slot;
};

/* The pieces from `from` up to `to`. */
struct stretch {
    int64_t from, to;
};

/* Fills in the piece's sum and grams. `name` is a hash, and `slot` stands for the stream. */
void sequence_add(struct sequence *s, struct piece piece, uint64_t name, size_t slot);
/* How many names a gram of the overall sort spans. */
int64_t gram_length(enum gram gram);
/* Leaves it empty. */
void sequence_free(struct sequence *s);

static inline struct piece piece_at(struct sequence *s, int64_t at)
{
    return *ARRAY_GET(struct piece, &s->pieces, at);
}

static inline uint32_t gram_at(struct sequence *s, enum gram gram, int64_t at)
{
    return ARRAY_GET(struct piece, &s->pieces, at)->grams[gram];
}

static inline int64_t length_of(struct stretch s)
{
    return s.to - s.from;
}

#endif
