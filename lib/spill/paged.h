/*
 * Bytes and arrays that grow at the end, shrink at the front, and are read and changed anywhere.
 * All share one cache of pages; past the budget, those used least recently wait in $TMPDIR.
 */
#ifndef TRACEWEIR_PAGED_H
#define TRACEWEIR_PAGED_H

#include "base/buf.h"

/* Small, because each of a thousand ranks has a few arrays, and all their last pages are in use. */
enum { PAGE_BYTES = 4 << 10 };

struct cache_page {
    char *memory; /* NULL while it is only on disk */
    uint64_t last_use;
    int64_t slot; /* its place in the file */
    size_t index; /* among the pages in memory */
    bool is_changed;
};

/* Zero is empty. Offsets count from the first byte ever added. */
struct paged {
    VEC(struct cache_page *) pages;
    uint64_t first_page; /* the number of pages.at[0] */
    size_t dropped;      /* how many of `pages` are given up */
    uint64_t size;
};

void paged_add(struct paged *p, struct str bytes);

/* These are for the inline functions below. */
extern uint64_t paged_uses;
void paged_load(struct cache_page *page);
void paged_add_page(struct paged *p);
void paged_drop_pages(struct paged *p, uint64_t offset);

INLINE char *paged_page(struct paged *p, uint64_t number, bool will_change)
{
    struct cache_page *page = p->pages.at[number - p->first_page];
    if (!page->memory)
        paged_load(page);
    page->last_use = ++paged_uses;
    if (will_change)
        page->is_changed = true;
    return page->memory;
}

/*
 * Valid up to the end of its page, and while at most 12 other pages are used. Under
 * AddressSanitizer a page that leaves memory is freed at once, so a later use is caught.
 */
INLINE char *paged_at(struct paged *p, uint64_t offset, bool will_change)
{
    return paged_page(p, offset / PAGE_BYTES, will_change) + offset % PAGE_BYTES;
}

/* Where the next byte goes. There is room up to the end of its page. */
INLINE char *paged_end(struct paged *p)
{
    if (p->size / PAGE_BYTES == p->first_page + p->pages.n)
        paged_add_page(p);
    return paged_at(p, p->size, true);
}

static inline void paged_drop_before(struct paged *p, uint64_t offset)
{
    if (p->first_page + p->dropped < offset / PAGE_BYTES)
        paged_drop_pages(p, offset);
}

/* Appends a stretch to `to`. */
void paged_copy(struct paged *p, uint64_t offset, size_t count, struct buf *to);
/* Leaves it empty. */
void paged_free(struct paged *p);

/* Zero is empty. It holds the items from `first` up to `end`. */
struct array {
    struct paged bytes;
    int64_t first, end;
};

/* No item lies across two pages. */
static inline uint64_t array_offset(int64_t index, size_t size)
{
    const uint64_t in_page = PAGE_BYTES / size;
    return (uint64_t)index / in_page * PAGE_BYTES + (uint64_t)index % in_page * size;
}

INLINE void *array_at(struct array *a, int64_t index, size_t size, bool will_change)
{
    const uint64_t in_page = PAGE_BYTES / size;
    return paged_page(&a->bytes, (uint64_t)index / in_page, will_change) +
           (uint64_t)index % in_page * size;
}

/* Makes a new array of `count` copies of an item, which is given as BYTES(). */
void array_fill(struct array *a, int64_t count, struct str item);
void array_free(struct array *a);

/* Pointers last as those from paged_at() do. */
#define ARRAY_GET(type, a, index) ((const type *)array_at(a, index, sizeof(type), false))
#define ARRAY_EDIT(type, a, index) ((type *)array_at(a, index, sizeof(type), true))
/* Gives the new item's index. */
#define ARRAY_PUSH(a, item) array_push(a, &(item), sizeof(item))
#define ARRAY_SHIFT(type, a)                                                                       \
    paged_drop_before(&(a)->bytes, array_offset(++(a)->first, sizeof(type)))

INLINE int64_t array_push(struct array *a, const void *item, size_t size)
{
    a->bytes.size = array_offset(a->end, size);
    memcpy(paged_end(&a->bytes), item, size);
    a->bytes.size += size;
    return a->end++;
}

#endif
