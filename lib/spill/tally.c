#include "spill/tally.h"

#include "spill/sorter.h"
#include "spill/spool.h"

/*
 * Items are sorted by a 128-bit hash of their name, then by duration, which gives the median.
 * A small cache spares the sorter the names, which run to kilobytes, and what can be summed at
 * once.
 */
enum { CACHE_SIZE = 4096 };

/* The sorter's key. A name's items come in this order: its text, the votes, then the sums. */
struct item_order {
    int64_t hash, second_hash;
    int64_t rank; /* one of those below, or a duration */
};

#define NAME_ITEM INT64_MIN
#define FIRST_VOTE (INT64_MIN + 1)
#define UNTIMED_ITEM INT64_C(-1)

/* One or more items of one name. The caller's figures follow it. */
struct sum {
    int64_t count, timed, total, min, max;
};

struct slot {
    struct item_order name;
    struct sum *sum;
};

struct tally {
    struct tally_extra extra;
    struct sorter *items, *rows;
    struct slot cache[CACHE_SIZE];
    int64_t total;
    struct tally_row row;
    struct buf name, packed;
};

struct tally *tally_new(struct tally_extra extra)
{
    struct tally *t = xzalloc(sizeof *t);
    t->extra = extra;
    t->items = sorter_new();
    return t;
}

static struct item_order order_of(struct str name)
{
    return (struct item_order){(int64_t)str_hash(name, 1), (int64_t)str_hash(name, 2), NAME_ITEM};
}

static struct key key_of(struct item_order name, int64_t rank)
{
    return KEY(name.hash, name.second_hash, rank);
}

static bool is_same_name(struct item_order x, struct item_order y)
{
    return x.hash == y.hash && x.second_hash == y.second_hash;
}

static void fold(const struct tally *t, struct sum *into, const struct sum *from, const void *extra)
{
    if (!into->count) {
        *into = *from;
        if (t->extra.size)
            memcpy(into + 1, extra, t->extra.size);
        return;
    }
    *into = (struct sum){into->count + from->count, into->timed + from->timed,
                         into->total + from->total, min64(into->min, from->min),
                         max64(into->max, from->max)};
    if (t->extra.fold)
        t->extra.fold(into + 1, extra);
}

static void empty_slot(struct tally *t, struct slot *slot)
{
    if (!slot->sum || !slot->sum->count)
        return;
    sorter_add(t->items, key_of(slot->name, slot->sum->timed ? slot->sum->min : UNTIMED_ITEM),
               (struct str){(const char *)slot->sum, sizeof *slot->sum + t->extra.size}, NO_STR);
    slot->sum->count = 0;
}

void tally_add(struct tally *t, struct str name, int64_t ns, const void *extra)
{
    const struct item_order order = order_of(name);
    const struct sum item = {1, ns != NONE, or_else(ns, 0), or_else(ns, INT64_MAX), ns};
    struct slot *slot = &t->cache[(uint64_t)order.hash % CACHE_SIZE];
    t->total = add_ns(t->total, item.total);
    if (!is_same_name(slot->name, order)) {
        empty_slot(t, slot);
        slot->name = order;
        sorter_add(t->items, key_of(order, NAME_ITEM), NO_STR, name);
    }
    if (!slot->sum)
        slot->sum = xzalloc(sizeof item + t->extra.size);
    fold(t, slot->sum, &item, extra);
    if (t->extra.needs_spread)
        empty_slot(t, slot);
}

void tally_vote(struct tally *t, struct str name, int64_t candidate, int64_t weight)
{
    sorter_add(t->items, key_of(order_of(name), FIRST_VOTE + candidate), BYTES(weight), NO_STR);
}

void fold_sums(int64_t *row, const int64_t *item, size_t count)
{
    for (size_t i = 0; i < count; i++)
        row[i] = add_ns(row[i], item[i]);
}

static const struct item *next_of_name(struct tally *t, struct item_order name)
{
    const struct item *item = sorter_peek(t->items);
    return item && is_same_name(KEY_AS(struct item_order, item->key), name) ? sorter_next(t->items)
                                                                            : NULL;
}

/* Rows of equal weight go by the start of their names. */
static int64_t alphabetical(struct str name)
{
    int64_t order = 0;
    for (size_t i = 0; i < 7; i++)
        order = order << 8 | (i < name.n ? (uint8_t)name.p[i] : 0);
    return order;
}

/* The known durations of one name, which come in rising order. */
struct spread {
    struct spool all;
    int64_t count;
    double mean, squares;
};

static void spread_add(struct spread *s, int64_t ns)
{
    /* Welford's method: a sum of squares would overflow, or lose the digits that matter. */
    const double step = (double)ns - s->mean;
    s->mean += step / (double)++s->count;
    s->squares += step * ((double)ns - s->mean);
    spool_add(&s->all, BYTES(ns));
}

static double median_of(struct spread *s)
{
    int64_t low, high;
    if (!s->count)
        return NAN;
    spool_read(&s->all, (uint64_t)(s->count - 1) / 2 * sizeof low, &low, sizeof low);
    spool_read(&s->all, (uint64_t)s->count / 2 * sizeof high, &high, sizeof high);
    return ((double)low + (double)high) / 2;
}

struct election {
    int64_t candidate, votes, weight, best_weight;
};

static void count_vote(struct election *e, struct tally_row *row, int64_t candidate, int64_t weight)
{
    if (candidate != e->candidate)
        *e = (struct election){candidate, 0, 0, e->best_weight};
    e->votes++;
    e->weight = add_ns(e->weight, weight);
    if (e->weight > e->best_weight || row->winner == candidate) {
        e->best_weight = e->weight;
        row->winner = candidate;
        row->votes = e->votes;
    }
}

static void gather_row(struct tally *t, struct item_order name)
{
    const size_t size = sizeof(struct tally_row) + sizeof(struct sum) + t->extra.size;
    struct tally_row *row = memset(buf_room(buf_clear(&t->packed), size), 0, size);
    struct sum *sum = (struct sum *)(row + 1);
    struct spread spread = {0};
    struct election election = {NONE, 0, 0, NONE};
    row->winner = NONE;
    row->extra_size = t->extra.size;
    for (const struct item *item; (item = next_of_name(t, name));) {
        const struct sum *part = item->data;
        const int64_t rank = KEY_AS(struct item_order, item->key).rank;
        if (rank == NAME_ITEM)
            buf_set(&t->name, item->text);
        else if (rank < UNTIMED_ITEM)
            count_vote(&election, row, rank - FIRST_VOTE, *(const int64_t *)item->data);
        else
            fold(t, sum, part, part + 1);
        if (rank >= 0 && t->extra.needs_spread)
            spread_add(&spread, rank);
    }
    row->count = sum->count;
    row->total = sum->timed ? sum->total : NONE;
    row->min = sum->timed ? sum->min : NONE;
    row->max = sum->max;
    row->mean = ratio((double)sum->total, (double)sum->timed);
    row->median = median_of(&spread);
    row->stddev = spread.count == 1 ? 0 : sqrt(ratio(spread.squares, (double)(spread.count - 1)));
    spool_free(&spread.all);
    const int64_t weight = t->extra.weight ? t->extra.weight(sum + 1) : or_else(row->total, -1);
    sorter_add(t->rows, KEY(-weight, alphabetical(buf_str(&t->name)), name.hash),
               (struct str){t->packed.p, size}, buf_str(&t->name));
}

const struct tally_row *tally_next(struct tally *t)
{
    const struct item *item;
    if (!t->rows) {
        for (size_t i = 0; i < CACHE_SIZE; i++)
            empty_slot(t, &t->cache[i]);
        for (t->rows = sorter_new(); (item = sorter_peek(t->items));)
            gather_row(t, KEY_AS(struct item_order, item->key));
    }
    if (!(item = sorter_next(t->rows)))
        return NULL;
    memcpy(&t->row, item->data, sizeof t->row);
    t->row.name = item->text;
    t->row.extra = (const char *)item->data + sizeof t->row + sizeof(struct sum);
    return &t->row;
}

int64_t tally_total(const struct tally *t)
{
    return t->total;
}

void tally_free(struct tally *t)
{
    for (size_t i = 0; i < CACHE_SIZE; i++)
        free(t->cache[i].sum);
    sorter_free(t->items);
    sorter_free(t->rows);
    buf_free(&t->name);
    buf_free(&t->packed);
    free(t);
}
