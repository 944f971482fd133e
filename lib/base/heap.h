/* The one binary heap. Its user keeps the items, and says how to compare and exchange two. */
#ifndef TRACEWEIR_HEAP_H
#define TRACEWEIR_HEAP_H

#include "base/str.h"

struct heap_order {
    bool (*is_before)(void *items, size_t a, size_t b);
    void (*swap)(void *items, size_t a, size_t b);
};

/* For items that are an array of pointers. */
static inline void heap_swap_pointers(void *items, size_t a, size_t b)
{
    char *const first = (char *)items + a * sizeof(void *), *const second =
                                                                (char *)items + b * sizeof(void *);
    void *kept;
    memcpy(&kept, first, sizeof kept);
    memcpy(first, second, sizeof kept);
    memcpy(second, &kept, sizeof kept);
}

/* Restores the order after the item at `at` has become later. Item 0 is the first. */
INLINE void heap_sink(struct heap_order order, void *items, size_t count, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && order.is_before(items, child + 1, child);
        if (!order.is_before(items, child, at))
            return;
        order.swap(items, at, child);
    }
}

/* Restores the order after an item was added at `at`, the end. */
INLINE void heap_rise(struct heap_order order, void *items, size_t at)
{
    for (; at && order.is_before(items, at, (at - 1) / 2); at = (at - 1) / 2)
        order.swap(items, at, (at - 1) / 2);
}

/* Puts items that are in any order into that of a heap. */
INLINE void heap_make(struct heap_order order, void *items, size_t count)
{
    for (size_t at = count / 2; at--;)
        heap_sink(order, items, count, at);
}

#endif
