#include "deadlines.h"

#include "base/heap.h"

struct deadline {
    int64_t time, number;
};

static struct deadline deadline_at(struct array *heap, size_t at)
{
    return *ARRAY_GET(struct deadline, heap, (int64_t)at);
}

static bool is_before(void *heap, size_t first, size_t second)
{
    const struct deadline a = deadline_at(heap, first), b = deadline_at(heap, second);
    return a.time != b.time ? a.time < b.time : a.number < b.number;
}

static void swap(void *items, size_t first, size_t second)
{
    struct array *heap = items;
    const struct deadline a = deadline_at(heap, first), b = deadline_at(heap, second);
    *ARRAY_EDIT(struct deadline, heap, (int64_t)first) = b;
    *ARRAY_EDIT(struct deadline, heap, (int64_t)second) = a;
}

static const struct heap_order by_time = {is_before, swap};

void deadlines_add(struct deadlines *d, int64_t time, int64_t number)
{
    const struct deadline added = {time, number};
    if (d->count == d->heap.end)
        ARRAY_PUSH(&d->heap, added);
    *ARRAY_EDIT(struct deadline, &d->heap, d->count) = added;
    heap_rise(by_time, &d->heap, (size_t)d->count++);
    d->earliest = deadline_at(&d->heap, 0).time;
}

int64_t deadlines_take(struct deadlines *d)
{
    const int64_t number = deadline_at(&d->heap, 0).number;
    swap(&d->heap, 0, (size_t)--d->count);
    heap_sink(by_time, &d->heap, (size_t)d->count, 0);
    d->earliest = deadline_at(&d->heap, 0).time;
    return number;
}

void deadlines_free(struct deadlines *d)
{
    array_free(&d->heap);
}
