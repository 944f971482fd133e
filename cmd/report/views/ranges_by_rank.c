#include "ranges_by_rank.h"

#define COLUMNS(X)                                                                                 \
    X(name, "range", CELL_NAME, 0, 0)                                                              \
    X(label, "rank", CELL_TEXT, 0, FOR_PEOPLE)                                                     \
    X(count, "count", CELL_COUNT, 1, 0)                                                            \
    X(host_ns, "host", CELL_NS, 0, 0)                                                              \
    X(device_ns, "device", CELL_NS, 0, UNLESS_ZERO)                                                \
    X(projected_ns, "projected", CELL_NS, 2, UNLESS_ZERO)                                          \
    X(work, "work", CELL_COUNT, 3, UNLESS_ZERO)                                                    \
    X(rank, NULL, CELL_ID, 0, 0)                                                                   \
    X(src, NULL, CELL_ID, 0, 0)                                                                    \
    X(above_mean_ns, "above mean", CELL_NS, 0, SIGNED)
DECLARE_ROWS(row, columns, COLUMNS);

/* Of each range, people see so many of the slowest ranks, and the fastest. */
enum { SLOWEST_SHOWN = 3 };

struct use_order {
    int64_t name, src;
};

struct share {
    int64_t src;
    struct range_sums sums;
    int64_t above_mean_ns;
    bool is_shown;
};

typedef VEC(struct share) share_list;

void ranges_by_rank_add(struct sorter *uses, struct str name, int64_t src, struct range_sums sums)
{
    sorter_add(uses, KEY((int64_t)str_hash(name, 0), src, 0), BYTES(sums), name);
}

/* Reads the uses of the next range, and sums them by source. */
static void gather(struct sorter *uses, share_list *shares, struct buf *name)
{
    const struct item *item = sorter_peek(uses);
    const int64_t hash = KEY_AS(struct use_order, item->key).name;
    buf_add(buf_clear(name), item->text);
    shares->n = 0;
    for (; (item = sorter_peek(uses)) && KEY_AS(struct use_order, item->key).name == hash;
         sorter_next(uses)) {
        const int64_t src = KEY_AS(struct use_order, item->key).src;
        const struct range_sums *one = item->data;
        if (!shares->n || shares->at[shares->n - 1].src != src)
            vec_push(shares, (struct share){.src = src});
        struct range_sums *sum = &shares->at[shares->n - 1].sums;
        *sum = (struct range_sums){sum->count + one->count, add_ns(sum->host_ns, one->host_ns),
                                   add_ns(sum->device_ns, one->device_ns),
                                   add_ns(sum->projected_ns, one->projected_ns),
                                   sum->work + one->work};
    }
}

static int by_excess(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    return a->above_mean_ns != b->above_mean_ns ? compare64(b->above_mean_ns, a->above_mean_ns)
                                                : compare64(a->src, b->src);
}

/* By the device's time or the host's, whichever is more. A source that lacks the range has 0. */
static void compare_with_mean(share_list *shares, int64_t sources)
{
    double host = 0, device = 0;
    vec_each (const struct share, share, shares) {
        host += (double)share->sums.host_ns;
        device += (double)share->sums.device_ns;
    }
    const int64_t mean = rounded(fmax(host, device) / (double)max64(sources, (int64_t)shares->n));
    vec_each (struct share, share, shares)
        share->above_mean_ns = (device > host ? share->sums.device_ns : share->sums.host_ns) - mean;
    vec_sort(shares, by_excess);
    for (size_t i = 0; i < shares->n; i++)
        shares->at[i].is_shown = i < SLOWEST_SHOWN || i + 1 == shares->n;
}

static int64_t count_sources(const struct catalog *catalog)
{
    int64_t sources = 0;
    const struct event *record;
    for (size_t i = 0; (record = catalog_at(catalog, i)); i++)
        sources += record->kind == KIND_SOURCE;
    return sources;
}

static void add_share(const struct item *item, const struct catalog *catalog, bool is_linked,
                      struct table *t)
{
    const struct share *share = item->data;
    const int64_t rank = event_int(catalog_source(catalog, share->src), F_RANK);
    struct buf label = {0};
    buf_printf(&label, "%s %" PRId64, rank == NONE ? "src" : "rank", or_else(rank, share->src));
    const struct row row = {.name = TEXT(item->text),
                            .label = TEXT(buf_str(&label)),
                            .count = INT(share->sums.count),
                            .host_ns = INT(share->sums.host_ns),
                            .device_ns = INT(is_linked ? share->sums.device_ns : NONE),
                            .projected_ns = INT(is_linked ? share->sums.projected_ns : NONE),
                            .work = INT(is_linked ? share->sums.work : NONE),
                            .rank = INT(rank),
                            .src = INT(share->src),
                            .above_mean_ns = INT(share->above_mean_ns)};
    table_add(t, &row);
    if (share->is_shown)
        table_add_outline(t, &row, t->outline.count);
    buf_free(&label);
}

void ranges_by_rank_finish(struct sorter *uses, const struct catalog *catalog, bool is_linked,
                           struct table *t)
{
    struct sorter *ranked = sorter_new();
    const int64_t sources = count_sources(catalog);
    share_list shares = {0};
    struct buf name = {0};
    while (sorter_peek(uses)) {
        gather(uses, &shares, &name);
        compare_with_mean(&shares, sources);
        vec_each (const struct share, share, &shares)
            sorter_add(ranked, KEY(-shares.at->above_mean_ns, 0, 0), BYTES(*share), buf_str(&name));
    }
    TABLE_START(t, columns, USUAL_TOP);
    for (const struct item *item; (item = sorter_next(ranked));)
        add_share(item, catalog, is_linked, t);
    if (t->outline.count < t->rows.count)
        table_note(t, "Text shows each range's %d slowest ranks and its fastest; CSV has all.",
                   SLOWEST_SHOWN);
    sorter_free(ranked);
    free(shares.at);
    buf_free(&name);
}
