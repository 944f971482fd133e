#include "spill/paged.h"

#include "base/budget.h"
#include "io/temporary.h"
#include "spill/sorter.h"

enum { CANDIDATES = 16, FEWEST_RESIDENT = 20, NO_SLOT = -1 };

/* Pages that are kept for use again. The sanitizer can only guard memory that was freed. */
#ifdef __SANITIZE_ADDRESS__
static const size_t most_spare = 0;
#else
static const size_t most_spare = 256;
#endif

uint64_t paged_uses;

static struct {
    VEC(struct cache_page *) resident;
    VEC(char *) spare; /* a queue fills at once the memory that it has just emptied */
    VEC(int64_t) free_slots;
    int64_t slots;
    int fd;

    size_t hand, claim;
    size_t read_back; /* pages, since the sorters were last asked for memory */
} cache;

static void leave_memory(struct cache_page *page)
{
    struct cache_page *last = cache.resident.at[--cache.resident.n];
    cache.resident.at[last->index = page->index] = last;
    if (cache.spare.n < most_spare)
        vec_push(&cache.spare, page->memory);
    else
        free(page->memory);
    page->memory = NULL;
    budget_claim(&cache.claim, cache.resident.n * PAGE_BYTES);
}

static int64_t take_slot(void)
{
    if (!cache.slots)
        cache.fd = temporary_unnamed();
    return cache.free_slots.n ? cache.free_slots.at[--cache.free_slots.n] : cache.slots++;
}

/* The oldest of a few, which is what keeps the last pointers valid. */
static void evict(void)
{
    struct cache_page *oldest = cache.resident.at[cache.hand++ % cache.resident.n];
    for (size_t i = 1; i < CANDIDATES; i++) {
        struct cache_page *page = cache.resident.at[cache.hand++ % cache.resident.n];
        oldest = page->last_use < oldest->last_use ? page : oldest;
    }
    if (oldest->slot == NO_SLOT)
        oldest->slot = take_slot();
    if (oldest->is_changed)
        temporary_write_at(cache.fd, (uint64_t)oldest->slot * PAGE_BYTES,
                           (struct str){oldest->memory, PAGE_BYTES});
    oldest->is_changed = false;
    leave_memory(oldest);
}

/* The cache always may have a quarter of the budget, and leaves a quarter to the sorters. */
static bool is_full(void)
{
    const size_t bytes = (cache.resident.n + 1) * PAGE_BYTES, quarter = budget_size() / 4;
    const bool fits = budget_claim(&cache.claim, bytes) && bytes <= 3 * quarter;
    return !fits && cache.resident.n > FEWEST_RESIDENT && bytes > quarter;
}

/*
 * An array that is gone through again and again pays for a small cache each time. A sorter goes to
 * disk only once, so it gives way when many pages have had to be read back.
 */
static void ask_for_memory(void)
{
    if (++cache.read_back < cache.resident.n)
        return;
    cache.read_back = 0;
    const size_t wanted = budget_size() / 4 * 3;
    while (!budget_claim(&cache.claim, wanted) && sorters_give_way())
        continue;
}

void paged_load(struct cache_page *page)
{
    if (page->slot != NO_SLOT)
        ask_for_memory();
    while (is_full())
        evict();
    page->memory = cache.spare.n ? cache.spare.at[--cache.spare.n] : xrealloc(NULL, PAGE_BYTES);
    page->index = cache.resident.n;
    vec_push(&cache.resident, page);
    for (size_t done = 0; page->slot != NO_SLOT && done < PAGE_BYTES;)
        done += temporary_read_at(cache.fd, (uint64_t)page->slot * PAGE_BYTES + done,
                                  page->memory + done, PAGE_BYTES - done);
}

void paged_add_page(struct paged *p)
{
    struct cache_page *page = xzalloc(sizeof *page);
    page->slot = NO_SLOT;
    vec_push(&p->pages, page);
}

/* For memcpy() of less than a page GCC uses `rep movs`, which is slow on short texts. */
void paged_add(struct paged *p, struct str bytes)
{
    while (bytes.n) {
        const size_t count = str_head(bytes, PAGE_BYTES - p->size % PAGE_BYTES).n;
        memmove(paged_end(p), bytes.p, count);
        p->size += count;
        bytes = (struct str){bytes.p + count, bytes.n - count};
    }
}

void paged_copy(struct paged *p, uint64_t offset, size_t count, struct buf *to)
{
    if (count)
        buf_room(to, count);
    while (count) {
        const size_t in_page = PAGE_BYTES - offset % PAGE_BYTES;
        const size_t part = count < in_page ? count : in_page;
        memmove(to->p + to->n, paged_at(p, offset, false), part);
        to->n += part;
        offset += part;
        count -= part;
    }
}

static void free_page(struct cache_page *page)
{
    if (page->memory)
        leave_memory(page);
    if (page->slot != NO_SLOT)
        vec_push(&cache.free_slots, page->slot);
    free(page);
}

void paged_drop_pages(struct paged *p, uint64_t offset)
{
    while (p->first_page + p->dropped < offset / PAGE_BYTES && p->dropped < p->pages.n)
        free_page(p->pages.at[p->dropped++]);
    if (2 * p->dropped <= p->pages.n)
        return;
    p->pages.n -= p->dropped;
    memmove(p->pages.at, p->pages.at + p->dropped, p->pages.n * sizeof *p->pages.at);
    p->first_page += p->dropped;
    p->dropped = 0;
}

void paged_free(struct paged *p)
{
    while (p->dropped < p->pages.n)
        free_page(p->pages.at[p->dropped++]);
    free(p->pages.at);
    *p = (struct paged){0};
}

void array_fill(struct array *a, int64_t count, struct str item)
{
    *a = (struct array){0};
    while (a->end < count)
        array_push(a, item.p, item.n);
}

void array_free(struct array *a)
{
    paged_free(&a->bytes);
    *a = (struct array){0};
}
