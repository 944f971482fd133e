#include "spill/id_queue.h"

enum { FEWEST_BUCKETS = PAGE_BYTES / sizeof(int64_t), MOST_BUCKETS = 1 << 21, END_OF_CHAIN = -1 };

static struct id_queue_head *head_at(struct id_queue *l, int64_t index, bool will_change)
{
    return (void *)paged_at(&l->entries.bytes, array_offset(index, l->entry_size), will_change);
}

/* Ids count up, so the low bits are kept as they are: neighbours then share a line of cache. */
static int64_t bucket_of(const struct id_queue *l, int64_t id)
{
    const uint64_t scattered = ((uint64_t)id >> 10) * 0x9e3779b97f4a7c15U >> 32;
    return (int64_t)(((uint64_t)id + scattered) & (uint64_t)(l->buckets.end - 1));
}

static void chain(struct id_queue *l, struct id_queue_head *head, int64_t index)
{
    int64_t *bucket = ARRAY_EDIT(int64_t, &l->buckets, bucket_of(l, head->id));
    head->previous = *bucket;
    *bucket = index;
}

static void grow(struct id_queue *l)
{
    const int64_t count = max64(4 * l->buckets.end, FEWEST_BUCKETS), empty = END_OF_CHAIN;
    array_free(&l->buckets);
    while (l->buckets.end < count)
        ARRAY_PUSH(&l->buckets, empty);
    for (int64_t index = l->entries.first; index < l->entries.end; index++)
        chain(l, head_at(l, index, true), index);
}

int64_t id_queue_add(struct id_queue *l, int64_t id, const void *entry)
{
    if (l->entries.end - l->entries.first >= l->buckets.end && l->buckets.end < MOST_BUCKETS)
        grow(l);
    const int64_t index = array_push(&l->entries, entry, l->entry_size);
    struct id_queue_head *head = head_at(l, index, true);
    head->id = id;
    chain(l, head, index);
    l->highest_id = index ? max64(l->highest_id, id) : id;
    return index;
}

int64_t id_queue_find(struct id_queue *l, int64_t id)
{
    if (!l->entries.end || id > l->highest_id)
        return NONE;
    for (int64_t index = *ARRAY_GET(int64_t, &l->buckets, bucket_of(l, id));
         index >= l->entries.first;) {
        const struct id_queue_head *head = head_at(l, index, false);
        if (head->id == id)
            return index;
        index = head->previous;
    }
    return NONE;
}

void id_queue_free(struct id_queue *l)
{
    array_free(&l->entries);
    array_free(&l->buckets);
}
