/*
 * Each pair of sources that share collectives gives a series of lags: how much later the second
 * ends them. The median is the clocks' error, if true partners could not end that far apart.
 *
 *     source 0   |======|     |===|      |=====|
 *     source 1        |====|   |=====|       |====|      always 3 later, however they start
 *
 * The sources are then tied together over the pairs with the best evidence, as a spanning tree.
 */
#include "align.h"

#include "base/diag.h"
#include "spill/spool.h"

/* What a series of lags is of, the best evidence first. */
enum series {
    ENDS_TOGETHER,
    ENDS_OF_UNKNOWN,
    /* Sends and receives may be an all-to-all, or end far apart. Their starts tell which. */
    ENDS_OF_MESSAGES,
    STARTS_OF_MESSAGES,
    /* Messages that gave no lag, but that at least overlap as the clocks are. */
    OVERLAP
};

enum { FEWEST_MESSAGES = 8, ENDS_CLOSER_BY = 4 };
/* In a real job on one host, the median lag between two ranks of an all-reduce was up to 6 us. */
enum { SMALLEST_ERROR_NS = 20000, FEWEST_STEADY = 3, STEADY_RESIDUALS = 4 };
/* Clocks are contradicted if one collective in so many is impossible on them. */
enum { IMPOSSIBLE_ONE_IN = 4 };

struct lag_order {
    int64_t sources, series, lag;
};

struct observation {
    int64_t transfer;   /* the shorter of the two; NONE on the host */
    bool is_impossible; /* one has ended before the other, which it needs, has started */
};

/* How much later collectives end on source `to` than on `from`, as the clocks have it. */
struct link {
    struct clock *from, *to;
    enum series series;
    int64_t lag, residual, count, impossible;
    bool is_on_host;
    int64_t dwarfed; /* how often the lag is more than half of the transfer */
};

typedef VEC(struct link) link_list;

static bool ends_too_soon(const struct piece *a, const struct piece *b, enum series series)
{
    if (series != ENDS_OF_MESSAGES)
        return piece_end(a) < b->arrival;
    return a->direction != DIRECTION_SEND && piece_end(a) + ENDS_APART_NS < b->arrival;
}

static void observe_pair(struct sorter *lags, const struct piece *a, const struct piece *b,
                         enum series series)
{
    const int64_t sources = (int64_t)(map_index(a->clock) << 32 | map_index(b->clock));
    const struct observation seen = {a->device == NONE ? NONE : min64(a->dur, b->dur),
                                     ends_too_soon(a, b, series) || ends_too_soon(b, a, series)};
    sorter_add(lags, KEY(sources, series, piece_end(b) - piece_end(a)), BYTES(seen), NO_STR);
    if (series == ENDS_OF_MESSAGES)
        sorter_add(lags, KEY(sources, STARTS_OF_MESSAGES, b->ts - a->ts), BYTES(seen), NO_STR);
}

void align_observe(struct sorter *lags, const struct clocks *clocks, struct group group)
{
    const enum operation operation = group_operation(group);
    const enum series series = operation == OPERATION_POINT_TO_POINT ? ENDS_OF_MESSAGES
                               : ends_together(operation)            ? ENDS_TOGETHER
                                                                     : ENDS_OF_UNKNOWN;
    const struct piece *first = NULL;
    if (may_end_apart(operation) && series != ENDS_OF_MESSAGES)
        return;
    sort_group(group);
    vec_each (const struct piece, piece, &group) {
        if (!is_timed(piece) || (is_posted(piece) && series != ENDS_OF_MESSAGES) ||
            (piece->clock->is_estimated && !clocks->will_align))
            continue;
        first = first ? first : piece;
        if (piece->clock != first->clock)
            observe_pair(lags, first, piece, series);
    }
}

static int64_t lag_at(struct spool *sorted, int64_t index)
{
    int64_t lag;
    spool_read(sorted, (uint64_t)index * sizeof lag, &lag, sizeof lag);
    return lag;
}

/* The median, and half the interquartile range: a few late or mismatched ends move neither. */
static struct link measure(struct sorter *lags, struct clocks *clocks)
{
    const struct lag_order first = KEY_AS(struct lag_order, sorter_peek(lags)->key);
    struct link link = {.from = map_at(&clocks->all, (size_t)(first.sources >> 32)),
                        .to = map_at(&clocks->all, (uint32_t)first.sources),
                        .series = (enum series)first.series};
    struct spool sorted = {0};
    for (const struct item *item; (item = sorter_peek(lags)); sorter_next(lags), link.count++) {
        const struct lag_order one = KEY_AS(struct lag_order, item->key);
        const struct observation *seen = item->data;
        if (one.sources != first.sources || one.series != first.series)
            break;
        spool_add(&sorted, BYTES(one.lag));
        link.impossible += seen->is_impossible;
        link.is_on_host |= seen->transfer == NONE;
        link.dwarfed += seen->transfer != NONE && llabs(one.lag) > seen->transfer / 2;
    }
    const int64_t low = lag_at(&sorted, (link.count - 1) / 2), quarter = link.count / 4;
    link.lag = low + (lag_at(&sorted, link.count / 2) - low) / 2;
    link.residual = (lag_at(&sorted, link.count - 1 - quarter) - lag_at(&sorted, quarter)) / 2;
    spool_free(&sorted);
    return link;
}

static bool is_contradicted(const struct link *link)
{
    return IMPOSSIBLE_ONE_IN * link->impossible >= link->count && llabs(link->lag) > link->residual;
}

/* Members that end in step, however they start, have waited for each other. */
static bool ends_in_step(const struct link *ends, struct link starts)
{
    return ends->count >= FEWEST_MESSAGES && ends->residual < starts.residual / ENDS_CLOSER_BY;
}

static link_list read_links(struct sorter *lags, struct clocks *clocks)
{
    link_list links = {0};
    while (sorter_peek(lags)) {
        struct link link = measure(lags, clocks);
        if (link.series == ENDS_OF_MESSAGES && !ends_in_step(&link, measure(lags, clocks))) {
            if (link.impossible || link.from->family != link.to->family ||
                llabs(link.lag) > ENDS_APART_NS)
                continue;
            link = (struct link){link.from, link.to, OVERLAP, .count = link.count};
        }
        /* What is of an unknown kind may be a broadcast, which proves nothing. */
        if (link.series == ENDS_OF_UNKNOWN && link.count < FEWEST_MESSAGES && !clocks->will_align)
            link.impossible = 0;
        vec_push(&links, link);
    }
    return links;
}

static bool is_steady(const struct link *link)
{
    return link->series == ENDS_TOGETHER && !link->is_on_host && link->count >= FEWEST_STEADY &&
           llabs(link->lag) > max64(SMALLEST_ERROR_NS, STEADY_RESIDUALS * link->residual);
}

/* True partners end a little apart too. The more reason there is to doubt, the less it takes. */
static bool is_clock_error(const struct link *link, const struct clocks *clocks, bool in_doubt)
{
    const bool is_large = llabs(link->lag) > max64(ENDS_APART_NS, link->residual),
               is_unrelated = link->from->family != link->to->family;
    if (is_contradicted(link) || (clocks->will_align && (is_unrelated || is_steady(link))))
        return true;
    if (2 * link->dwarfed <= link->count)
        return in_doubt && is_large && is_unrelated;
    return is_large &&
           (in_doubt || (link->series != ENDS_OF_UNKNOWN && link->count >= FEWEST_MESSAGES &&
                         llabs(link->lag) > STEADY_RESIDUALS * link->residual));
}

static int by_evidence(const void *left, const void *right)
{
    const struct link *a = left, *b = right;
    return a->series != b->series ? compare64(a->series, b->series)
           : a->count != b->count ? compare64(b->count, a->count)
           : a->from != b->from   ? compare64(a->from->src, b->from->src)
                                  : compare64(a->to->src, b->to->src);
}

/* Follows the references to their end, and makes the correction count from there. */
static struct clock *resolve(struct clock *clock)
{
    struct clock *root = clock;
    int64_t sum = 0;
    for (; root->reference != root; root = root->reference)
        sum += root->correction;
    for (struct clock *next; clock != root; clock = next) {
        const int64_t own = clock->correction;
        next = clock->reference;
        clock->reference = root;
        clock->correction = sum;
        sum -= own;
    }
    return root;
}

/* The lowest source of each connected set keeps its clock. */
static void tie(const struct link *link, int64_t error)
{
    struct clock *from = resolve(link->from), *to = resolve(link->to);
    const int64_t move = link->from->correction - link->to->correction - error;
    if (from == to || !is_time(move))
        return;
    struct clock *moved = from->src < to->src ? to : from, *kept = moved == to ? from : to;
    moved->reference = kept;
    moved->correction = moved == to ? move : -move;
    moved->residual = link->residual;
    moved->evidence = link->count;
    kept->residual = or_else(kept->residual, 0);
}

bool align_measure(struct sorter *lags, struct clocks *clocks)
{
    link_list links = read_links(lags, clocks);
    VEC(int64_t) before = {0};
    bool in_doubt = clocks->in_doubt, has_moved = false;
    map_each (struct clock, clock, &clocks->all) {
        vec_push(&before, clock->correction);
        clock_forget_correction(clock);
    }
    vec_sort(&links, by_evidence);
    vec_each (const struct link, link, &links)
        in_doubt |= is_contradicted(link);
    vec_each (const struct link, link, &links)
        tie(link, is_clock_error(link, clocks, in_doubt) ? link->lag : 0);
    for (size_t i = 0; i < before.n; i++) {
        struct clock *clock = map_at(&clocks->all, i), *reference = resolve(clock);
        reference->disagrees |=
            clock->correction || clock->disagreed || clock->family != reference->family;
        has_moved |= !before.at[i] != !clock->correction ||
                     llabs(clock->correction - before.at[i]) > ENDS_APART_NS;
    }
    map_each (struct clock, clock, &clocks->all)
        clock->disagrees = clock->reference->disagrees && !clocks->will_align;
    free(before.at);
    free(links.at);
    return has_moved;
}

void align_apply(struct clocks *clocks)
{
    int64_t offset = 0, residual = 0, aligned = 0;
    struct buf text = {0};
    map_each (struct clock, clock, &clocks->all) {
        if (!is_tied(clock) && clock->first != NONE)
            warning_counted("source %" PRId64
                            " shares no collective that ends together, such as an all-reduce, with "
                            "another, so its clock was left alone",
                            clock->src);
        clock->shift += clock->correction;
        aligned += is_tied(clock);
        offset = max64(offset, llabs(clock->correction));
        residual = max64(residual, clock->residual);
    }
    buf_duration(&text, (double)offset);
    buf_text(&text, ", with residuals up to ");
    buf_duration(&text, (double)residual);
    if (aligned && offset)
        inform("aligned %" PRId64 " sources by offsets up to %s", aligned, buf_cstr(&text));
    else if (aligned)
        inform("the clocks of %" PRId64 " sources agree, and were left alone", aligned);
    buf_free(&text);
}
