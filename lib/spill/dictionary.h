/*
 * Numbers texts, or any bytes, in the order of their arrival. Unlike a map it can spill, so it
 * suits what a trace may have millions of. Texts are told apart by a hash of 64 bits.
 */
#ifndef TRACEWEIR_DICTIONARY_H
#define TRACEWEIR_DICTIONARY_H

#include "spill/id_queue.h"

/* Zero is empty. */
struct dictionary {
    struct id_queue entries;
    struct paged texts;
};

/* Gives the text's number, which is the count so far if it is new. `is_new` may be NULL. */
int64_t dictionary_intern(struct dictionary *d, struct str text, bool *is_new);
/* NONE for a text that it lacks. */
int64_t dictionary_find(struct dictionary *d, struct str text);
/* Replaces the contents of `into`, and returns them. */
struct str dictionary_text(struct dictionary *d, int64_t number, struct buf *into);
/* Leaves it empty. */
void dictionary_free(struct dictionary *d);

static inline int64_t dictionary_count(const struct dictionary *d)
{
    return d->entries.entries.end;
}

#endif
