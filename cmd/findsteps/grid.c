#include "grid.h"

#include "base/number.h"

/*
 * These bound the time of a search: the cells compared on each side of a line, how far the width
 * may be from the anchor's distance, and the lines tried on each side of that distance.
 */
enum { CELLS_CHECKED = 8, WIDEST_SEARCH = 32, MOST_TRIES = 1 << 21 };

struct grid {
    int64_t line, width;
    int64_t equal_cells; /* around that line */
};

static uint64_t sum_before(struct sequence *s, int64_t at)
{
    return at ? ARRAY_GET(struct piece, &s->pieces, at - 1)->name_sum : 0;
}

/* How many cells from `line` on have this sum. A negative `width` goes towards the start. */
static int64_t cells_with(uint64_t sum, struct sequence *s, int64_t line, int64_t width)
{
    int64_t cells = 0;
    for (int64_t next; cells < CELLS_CHECKED; line = next, cells++) {
        next = line + width;
        if (next < 0 || next > s->pieces.end ||
            sum_before(s, max64(line, next)) - sum_before(s, min64(line, next)) != sum)
            break;
    }
    return cells;
}

static bool leaves_nothing_over(const struct sequence *s, struct grid g)
{
    return g.line % g.width == 0 && s->pieces.end % g.width == 0;
}

static bool is_better(struct sequence *s, struct grid g, struct grid best)
{
    if (g.equal_cells != best.equal_cells)
        return g.equal_cells > best.equal_cells;
    if (leaves_nothing_over(s, g) != leaves_nothing_over(s, best))
        return leaves_nothing_over(s, g);
    return piece_at(s, g.line).pause > piece_at(s, best.line).pause;
}

/* Tries each offset, in the middle of the sequence, where warm-up and tail do not reach. */
static void try_width(struct sequence *s, int64_t width, struct grid *best)
{
    const int64_t total = s->pieces.end, first = max64(width, (total - width) / 2);
    for (int64_t line = first; line < first + width && line + width <= total; line++) {
        const uint64_t sum = sum_before(s, line) - sum_before(s, line - width);
        const int64_t after = cells_with(sum, s, line, width);
        if (!after)
            continue;
        const struct grid g = {line, width, after + cells_with(sum, s, line, -width)};
        if (is_better(s, g, *best))
            *best = g;
    }
}

struct anchor grid_find(struct sequence *s, int64_t distance)
{
    const int64_t leeway = min64(WIDEST_SEARCH, MOST_TRIES / distance);
    struct grid best = {0};
    for (int64_t width = max64(2, distance - leeway); width <= distance + leeway; width++)
        if (llabs(width - distance) <= 1 || lengths_agree(width, distance))
            try_width(s, width, &best);
    return (struct anchor){.grid_line = best.line, .distance = best.width};
}
