#include "spill/id_queue.h"

enum { FEWEST_BUCKETS = PAGE_BYTES / sizeof(int64_t), END_OF_CHAIN = -1 };

static struct id_queue_head *head_at(struct id_queue *q, int64_t index, bool will_change)
{
    return array_at(&q->entries, index, q->entry_size, will_change);
}

/* Ids count up, so the low bits are kept as they are: neighbours then share a line of cache. */
static int64_t bucket_of(const struct id_queue *q, int64_t id)
{
    const uint64_t scattered = ((uint64_t)id >> 10) * 0x9e3779b97f4a7c15U >> 32;
    return (int64_t)(((uint64_t)id + scattered) & (uint64_t)(q->buckets.end - 1));
}

static void chain(struct id_queue *q, struct id_queue_head *head, int64_t index)
{
    int64_t *bucket = ARRAY_EDIT(int64_t, &q->buckets, bucket_of(q, head->id));
    head->previous = *bucket;
    *bucket = index;
}

static void grow(struct id_queue *q)
{
    const int64_t count = max64(4 * q->buckets.end, FEWEST_BUCKETS), empty = END_OF_CHAIN;
    array_free(&q->buckets);
    while (q->buckets.end < count)
        ARRAY_PUSH(&q->buckets, empty);
    for (int64_t index = q->entries.first; index < q->entries.end; index++)
        chain(q, head_at(q, index, true), index);
}

int64_t id_queue_add(struct id_queue *q, int64_t id, const void *entry)
{
    if (q->entries.end - q->entries.first >= q->buckets.end)
        grow(q);
    const int64_t index = array_push(&q->entries, entry, q->entry_size);
    struct id_queue_head *head = head_at(q, index, true);
    head->id = id;
    chain(q, head, index);
    q->highest_id = index ? max64(q->highest_id, id) : id;
    return index;
}

int64_t id_queue_find(struct id_queue *q, int64_t id)
{
    if (!q->entries.end || id > q->highest_id)
        return NONE;
    for (int64_t index = *ARRAY_GET(int64_t, &q->buckets, bucket_of(q, id));
         index >= q->entries.first;) {
        const struct id_queue_head *head = head_at(q, index, false);
        if (head->id == id)
            return index;
        index = head->previous;
    }
    return NONE;
}

void *id_queue_intern(struct id_queue *q, int64_t id, const void *blank)
{
    const int64_t index = id_queue_find(q, id);
    return head_at(q, index != NONE ? index : id_queue_add(q, id, blank), true);
}

void id_queue_free(struct id_queue *q)
{
    array_free(&q->entries);
    array_free(&q->buckets);
}
