/* Entries in the order of their arrival, found by id, and forgotten from the oldest on. */
#ifndef TRACEWEIR_ID_QUEUE_H
#define TRACEWEIR_ID_QUEUE_H

#include "base/number.h"
#include "spill/paged.h"

/* Every entry starts with this. */
struct id_queue_head {
    int64_t id;
    int64_t previous; /* the entry before it in its bucket */
};

/* Set `entry_size`; the rest starts as zero. */
struct id_queue {
    size_t entry_size;
    struct array entries, buckets;
    int64_t highest_id;
};

/* Returns the entry's index. */
int64_t id_queue_add(struct id_queue *q, int64_t id, const void *entry);
/* The index of the latest entry with the id, or NONE. */
int64_t id_queue_find(struct id_queue *q, int64_t id);
/* The latest entry with the id, or else a new copy of `blank`. It lasts as paged_at() says. */
void *id_queue_intern(struct id_queue *q, int64_t id, const void *blank);
void id_queue_free(struct id_queue *q);

#endif
