/*
 * The one sorter: stable, in memory within the budget, then through runs on disk.
 * Only the keys move, and stretches that are already in order are merged, not sorted again.
 */
#ifndef TRACEWEIR_SORTER_H
#define TRACEWEIR_SORTER_H

#include "base/buf.h"

/* Up to three numbers, the first of which weighs most. */
struct key {
    int64_t a, b, c;
};

#define KEY(a, b, c) ((struct key){a, b, c})
/* Reads a key back under the user's own names: `type` is a struct of up to three int64_t. */
#define KEY_AS(type, sorted)                                                                       \
    (((union {                                                                                     \
         struct key key;                                                                           \
         type named;                                                                               \
     }){sorted})                                                                                   \
         .named)

struct item {
    struct key key;
    const void *data; /* aligned for 64-bit fields */
    struct str text;
};

static inline bool key_less(const struct key *x, const struct key *y)
{
    return x->a != y->a ? x->a < y->a : x->b != y->b ? x->b < y->b : x->c < y->c;
}

struct sorter *sorter_new(void);
/* Copies a struct, given as BYTES(), and a text. Either may be NO_STR. */
void sorter_add(struct sorter *s, struct key key, struct str data, struct str text);
/* Optional, after the last item: for a reader that needs no memory, saves writing the last run. */
void sorter_read_in_place(struct sorter *s);
/* The next item, or NULL. It is valid until the call after the one that takes it. */
const struct item *sorter_peek(struct sorter *s);
/* As sorter_peek(), and takes it. Nothing may be added after either. */
const struct item *sorter_next(struct sorter *s);
void sorter_free(struct sorter *s);

/* Sends the largest sorter that is not yet being read to disk. False if none is worth it. */
bool sorters_give_way(void);

#endif
