#include "id_table.h"

#include "base/search.h"

enum { CACHE_SIZE = 1024, LONGEST_KEPT = 16 << 10 };

struct entry {
    int64_t id, offset, length;
};

/* One more than CACHE_SIZE: all long values share the last. */
struct cached {
    int64_t id;
    bool is_filled;
    struct buf value;
};

void id_table_put(struct id_table *t, int64_t id, struct str value)
{
    if (t->is_sealed)
        return;
    if (!t->added)
        t->added = sorter_new();
    sorter_add(t->added, KEY(id, (int64_t)t->values.size, (int64_t)value.n), NO_STR, NO_STR);
    spool_add(&t->values, value);
}

static void seal(struct id_table *t)
{
    for (const struct item *item; t->added && (item = sorter_next(t->added));) {
        const struct entry entry = KEY_AS(struct entry, item->key);
        spool_add(&t->index, BYTES(entry));
    }
    t->cache = xzalloc((CACHE_SIZE + 1) * sizeof *t->cache);
    t->is_sealed = true;
}

static struct entry entry_at(struct id_table *t, int64_t index)
{
    struct entry entry;
    spool_read(&t->index, (uint64_t)index * sizeof entry, &entry, sizeof entry);
    return entry;
}

static bool search(struct id_table *t, int64_t id, struct entry *entry)
{
    const int64_t count = (int64_t)(t->index.size / sizeof *entry);
    int64_t index;
    SEARCH_FIRST(index, 0, count, entry_at(t, index).id >= id);
    return index < count && (*entry = entry_at(t, index)).id == id;
}

struct str id_table_get(struct id_table *t, int64_t id)
{
    if (!t->is_sealed)
        seal(t);
    struct cached *slot = &t->cache[(uint64_t)id % CACHE_SIZE];
    struct entry entry;
    if (slot->is_filled && slot->id == id)
        return buf_str(&slot->value);
    if (!search(t, id, &entry))
        return NO_STR;
    slot = entry.length > LONGEST_KEPT ? &t->cache[CACHE_SIZE] : slot;
    spool_read(&t->values, (uint64_t)entry.offset,
               buf_room(buf_clear(&slot->value), (size_t)entry.length), (size_t)entry.length);
    slot->value.n = (size_t)entry.length;
    slot->id = id;
    slot->is_filled = true;
    return buf_str(&slot->value);
}

void id_table_free(struct id_table *t)
{
    for (size_t i = 0; t->cache && i <= CACHE_SIZE; i++)
        buf_free(&t->cache[i].value);
    free(t->cache);
    sorter_free(t->added);
    spool_free(&t->index);
    spool_free(&t->values);
    *t = (struct id_table){0};
}
