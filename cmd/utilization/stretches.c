#include "stretches.h"

#include "base/number.h"
#include "base/search.h"

void stretches_add(struct stretches *s, int64_t from, int64_t to, int64_t step)
{
    const struct stretch added = {s->all.end ? max64(from, s->end) : from, to, s->total, step};

    if (added.from >= to)
        return;
    ARRAY_PUSH(&s->all, added);
    s->total += to - added.from;
    s->end = to;
}

/* The answer is mostly near `first`, so the search widens from there. */
static int64_t find_from(struct stretches *s, int64_t first, int64_t ts)
{
    int64_t width = 1, found;

    for (; first + width <= s->all.end && stretch_at(s, first + width - 1).to <= ts; width *= 2)
        first += width;
    SEARCH_FIRST(found, first, min64(first + width - 1, s->all.end), stretch_at(s, found).to > ts);
    return found;
}

int64_t stretches_find(struct stretches *s, int64_t ts)
{
    const bool goes_back = s->last_found && stretch_at(s, s->last_found - 1).to > ts;

    return s->last_found = find_from(s, goes_back ? 0 : s->last_found, ts);
}

static int64_t total_until(struct stretches *s, int64_t index, int64_t ts)
{
    if (index == s->all.end)
        return s->total;
    const struct stretch found = stretch_at(s, index);
    return found.total_before + max64(0, ts - found.from);
}

int64_t stretches_within(struct stretches *s, int64_t from, int64_t to)
{
    const int64_t first = stretches_find(s, from);

    return total_until(s, find_from(s, first, to), to) - total_until(s, first, from);
}
