/* The median of any number of latencies, from an even selection of them. */
#ifndef TRACEWEIR_MEDIAN_SAMPLER_H
#define TRACEWEIR_MEDIAN_SAMPLER_H

#include "base/number.h"

/* Zero is ready for use. */
struct median_sampler {
    VEC(int32_t) kept;
    uint64_t seen;
    uint32_t halvings;
};

/* Ignores what cannot be a latency. */
void median_add(struct median_sampler *t, int64_t ns);
/* Leaves it empty. Without any latency, gives `fallback`. */
int64_t median_take(struct median_sampler *t, int64_t fallback);

#endif
