#include "spill/dictionary.h"

struct entry {
    struct id_queue_head head;
    uint64_t text_at, length;
};

int64_t dictionary_find(struct dictionary *d, struct str text)
{
    return id_queue_find(&d->entries, (int64_t)str_hash(text, 0));
}

int64_t dictionary_intern(struct dictionary *d, struct str text, bool *is_new)
{
    const int64_t hash = (int64_t)str_hash(text, 0), known = id_queue_find(&d->entries, hash);
    if (is_new)
        *is_new = known == NONE;
    if (known != NONE)
        return known;
    const struct entry entry = {.text_at = d->texts.size, .length = text.n};
    paged_add(&d->texts, text);
    d->entries.entry_size = sizeof entry;
    return id_queue_add(&d->entries, hash, &entry);
}

struct str dictionary_text(struct dictionary *d, int64_t number, struct buf *into)
{
    const struct entry entry = *ARRAY_GET(struct entry, &d->entries.entries, number);
    paged_copy(&d->texts, entry.text_at, (size_t)entry.length, buf_clear(into));
    return buf_str(into);
}

void dictionary_free(struct dictionary *d)
{
    id_queue_free(&d->entries);
    paged_free(&d->texts);
}
