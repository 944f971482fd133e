/*
 * Stretches of time that do not overlap, in order. Each knows the total of those before it, so
 * how much of them lies within an interval takes two searches, however many that is.
 */
#ifndef TRACEWEIR_STRETCHES_H
#define TRACEWEIR_STRETCHES_H

#include "spill/paged.h"

struct stretch {
    int64_t from, to;
    int64_t total_before;
    int64_t step; /* or NONE */
};

/* Zero is empty. */
struct stretches {
    struct array all;
    int64_t total, end;
    int64_t last_found;
};

/* Of a stretch that overlaps the last one, only the part after that is added. */
void stretches_add(struct stretches *s, int64_t from, int64_t to, int64_t step);
/* The index of the first that ends after `ts`, or their count. Fastest where `ts` keeps rising. */
int64_t stretches_find(struct stretches *s, int64_t ts);
int64_t stretches_within(struct stretches *s, int64_t from, int64_t to);

static inline struct stretch stretch_at(struct stretches *s, int64_t index)
{
    return *ARRAY_GET(struct stretch, &s->all, index);
}

#endif
