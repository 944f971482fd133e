/* A map from keys to values of one type that, unlike base/map.h, can grow past memory. */
#ifndef TRACE2EVENTS_PAGED_MAP_H
#define TRACE2EVENTS_PAGED_MAP_H

#include "spill/dictionary.h"

/* Zero is empty. */
struct paged_map {
    struct dictionary keys;
    struct array values;
};

/* The key's value, which starts as zeros. The pointer lasts as those from paged_at() do. */
#define PAGED_MAP_AT(type, m, key) ((type *)paged_map_at(m, key, &(type){0}, sizeof(type)))

static inline void *paged_map_at(struct paged_map *m, struct str key, const void *zero, size_t size)
{
    bool is_new;
    const int64_t index = dictionary_intern(&m->keys, key, &is_new);
    if (is_new)
        array_push(&m->values, zero, size);
    return paged_at(&m->values.bytes, array_offset(index, size), true);
}

static inline void paged_map_free(struct paged_map *m)
{
    dictionary_free(&m->keys);
    array_free(&m->values);
}

#endif
