/* The one binary search, for anything that has an index. */
#ifndef TRACEWEIR_SEARCH_H
#define TRACEWEIR_SEARCH_H

#include <stdint.h>

/*
 * Sets `index`, an int64_t, to the first one from `from` up to `to` for which `condition` holds, or
 * to `to` if it holds for none. `condition` is an expression in `index` that stays true once it
 * has become true.
 */
#define SEARCH_FIRST(index, from, to, condition)                                                   \
    do {                                                                                           \
        int64_t search_low = (int64_t)(from), search_high = (int64_t)(to);                         \
        while (search_low < search_high) {                                                         \
            (index) = search_low + (search_high - search_low) / 2;                                 \
            if (condition)                                                                         \
                search_high = (index);                                                             \
            else                                                                                   \
                search_low = (index) + 1;                                                          \
        }                                                                                          \
        (index) = search_low;                                                                      \
    } while (0)

#endif
