#include "fence_index.h"

#include "base/search.h"

enum { BLOCK_BITS = 5 };

static struct fence fence_at(struct fence_index *x, int64_t at)
{
    return *ARRAY_GET(struct fence, &x->fences, at);
}

static int64_t block_size(size_t level)
{
    return INT64_C(1) << BLOCK_BITS * (level + 1);
}

static void note_end(struct fence_index *x, int64_t at, int64_t end)
{
    for (size_t level = 0; level < FENCE_LEVELS && at >= block_size(level); level++) {
        const size_t block = (size_t)(at / block_size(level) - 1);
        if (block == x->latest_ends[level].n)
            vec_push(&x->latest_ends[level], end);
        x->latest_ends[level].at[block] = max64(x->latest_ends[level].at[block], end);
    }
}

/*
 * A fence that covers no more than the one before it is the first for no work, and is left out.
 * Of two that start together, the longer holds the other, and only it is kept.
 */
void fence_index_add(struct fence_index *x, struct fence fence)
{
    struct array *all = &x->fences;
    struct fence *last = all->first < all->end ? ARRAY_EDIT(struct fence, all, all->end - 1) : NULL;
    if (!last || last->launched_by < fence.launched_by)
        ARRAY_PUSH(all, fence);
    else if (last->ts == fence.ts && last->launched_by == fence.launched_by &&
             (fence.end > last->end || (fence.end == last->end && !fence.is_for_other_work)))
        *last = fence;
    else
        return;
    note_end(x, all->end - 1, fence.end);
}

/* How many to step over from a fence that ends too early: the largest such block that it heads. */
static int64_t stride(const struct fence_index *x, int64_t at, int64_t end)
{
    size_t level = 0;
    while (at && level < FENCE_LEVELS && at % block_size(level) == 0 &&
           x->latest_ends[level].at[at / block_size(level) - 1] < end)
        level++;
    return level ? block_size(level - 1) : 1;
}

struct fence fence_index_find(struct fence_index *x, int64_t launch_ts, int64_t end)
{
    int64_t at;
    SEARCH_FIRST(at, x->fences.first, x->fences.end, fence_at(x, at).launched_by >= launch_ts);
    for (; at < x->fences.end; at += stride(x, at, end))
        if (fence_at(x, at).end >= end)
            return fence_at(x, at);
    return NO_FENCE;
}

void fence_index_forget(struct fence_index *x, int64_t before)
{
    while (x->fences.first < x->fences.end && fence_at(x, x->fences.first).end < before)
        ARRAY_SHIFT(struct fence, &x->fences);
}

void fence_index_free(struct fence_index *x)
{
    array_free(&x->fences);
    for (size_t level = 0; level < FENCE_LEVELS; level++)
        free(x->latest_ends[level].at);
}
