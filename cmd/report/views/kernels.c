#include "../view.h"
#include "analysis/keys.h"
#include "analysis/roof.h"
#include "spill/dictionary.h"

/* A share that a table would round away. */
#define UNSEEN_PCT 0.05

#define COLUMNS(X)                                                                                 \
    X(name, "kernel", CELL_NAME, 0, 0)                                                             \
    X(count, "count", CELL_COUNT, 0, SUMMED)                                                       \
    X(total_ns, "total", CELL_NS, 0, SUMMED)                                                       \
    X(mean_ns, "mean", CELL_NS, 2, 0)                                                              \
    X(median_ns, "median", CELL_NS, 6, 0)                                                          \
    X(min_ns, "min", CELL_NS, 7, 0)                                                                \
    X(max_ns, "max", CELL_NS, 5, 0)                                                                \
    X(stddev_ns, "stddev", CELL_NS, 8, 0)                                                          \
    X(pct, "share", CELL_PERCENT, 0, SUMMED)                                                       \
    X(bar, "", CELL_BAR, 3, FOR_PEOPLE)                                                            \
    X(tflops, "TFLOP/s", CELL_REAL, 4, 0)                                                          \
    X(flops_pct, "FLOP%", CELL_PERCENT, 1, OF_PEAK)                                                \
    X(gbps, "GB/s", CELL_REAL, 5, 0)                                                               \
    X(mem_pct, "DRAM%", CELL_PERCENT, 1, OF_PEAK)                                                  \
    X(pt_active_pct, "PT active", CELL_PERCENT, 1, OF_PEAK)                                        \
    X(imbalance_pct, "imbalance", CELL_PERCENT, 4, 0)                                              \
    X(flops, NULL, CELL_REAL, 0, 0)                                                                \
    X(bytes, NULL, CELL_REAL, 0, 0)                                                                \
    X(ideal_ns, NULL, CELL_REAL, 0, 0)                                                             \
    X(flops_pct_min, NULL, CELL_REAL, 0, 0)                                                        \
    X(flops_pct_max, NULL, CELL_REAL, 0, 0)                                                        \
    X(flops_pct_mean, NULL, CELL_REAL, 0, 0)                                                       \
    X(flops_pct_stddev, NULL, CELL_REAL, 0, 0)                                                     \
    X(peak_tflops, NULL, CELL_REAL, 0, 0)                                                          \
    X(peak_gbps, NULL, CELL_REAL, 0, 0)                                                            \
    X(peak_from, NULL, CELL_TEXT, 0, 0)                                                            \
    X(rated_pct, NULL, CELL_PERCENT, 0, 0)                                                         \
    X(with_flops_pct, NULL, CELL_PERCENT, 0, 0)                                                    \
    X(rated, "rated", CELL_PERCENT, 1, FOR_PEOPLE)                                                 \
    X(with_flops, "has FLOPs", CELL_PERCENT, 4, FOR_PEOPLE)                                        \
    X(saving_ns, "roof saves", CELL_NS, 2, SUMMED)
DECLARE_ROWS(row, columns, COLUMNS);

/* A sum over the kernels that have the figure, and their time. */
struct partial {
    double sum, ns;
};

enum {
    FLOPS,
    BYTES_MOVED,
    FLOPS_PCT,
    MEM_PCT,
    IDEAL,
    SLOWEST,
    RATED,
    WITH_FLOPS,
    SAVING,
    PART_COUNT
};

struct figures {
    struct partial parts[PART_COUNT];
    double rated, pct_sum, pct_squares, pct_min, pct_max, peak_tflops, peak_gbps;
    int64_t peak_from; /* its number in `peaks`, or NONE */
};

struct kernels {
    struct report *report;
    struct grouping by;
    struct tally *tally;
    struct dictionary peaks;
    struct buf text;
    bool lacks_tflops, lacks_gbps; /* some kernel has the figure, but no peak */
};

/* A row shows its highest peaks, and the words of a kernel that had them. */
static bool has_higher_peak(const struct figures *f, const struct figures *than)
{
    const double more_tflops = fmax(f->peak_tflops, 0) - fmax(than->peak_tflops, 0);
    return more_tflops > 0 || (more_tflops >= 0 && f->peak_gbps > fmax(than->peak_gbps, 0));
}

static void fold(void *row, const void *item)
{
    struct figures *into = row;
    const struct figures *from = item;
    for (size_t i = 0; i < PART_COUNT; i++) {
        accumulate(&into->parts[i].sum, from->parts[i].sum);
        into->parts[i].ns += from->parts[i].ns;
    }
    into->rated += from->rated;
    accumulate(&into->pct_sum, from->pct_sum);
    accumulate(&into->pct_squares, from->pct_squares);
    into->pct_min = fmin(into->pct_min, from->pct_min);
    into->pct_max = fmax(into->pct_max, from->pct_max);
    if (into->peak_from == NONE || has_higher_peak(from, into))
        into->peak_from = from->peak_from;
    into->peak_tflops = fmax(into->peak_tflops, from->peak_tflops);
    into->peak_gbps = fmax(into->peak_gbps, from->peak_gbps);
}

static void *start(struct report *r)
{
    struct kernels *k = xzalloc(sizeof *k);
    k->report = r;
    k->by = grouping_parse("by", r->by);
    k->tally =
        tally_new((struct tally_extra){sizeof(struct figures), fold, NULL, .needs_spread = true});
    return k;
}

static struct partial part_of(double value, double ns)
{
    return (struct partial){value, isnan(value) ? 0 : ns};
}

static void see(void *state, const struct event *e)
{
    struct kernels *k = state;
    if (!counts_as_kernel(e))
        return;
    const double ns = (double)event_dur(e), pct = event_real(e, F_FLOPS_PCT),
                 mem_pct = event_real(e, F_MEM_PCT), flops = event_real(e, F_FLOPS),
                 bytes = event_real(e, F_BYTES), ideal = event_real(e, F_IDEAL_NS),
                 device_ns = real_of(or_else(event_time(e, F_DEVICE_NS), event_dur(e)));
    const bool is_comm = e->class == CLASS_COMM,
               is_rated = !is_comm && (!isnan(flops) || !isnan(bytes) || !isnan(ideal));
    const struct str merged = event_json(e, F_MERGED),
                     peak_from = unescape(event_string(e, F_PEAK_FROM), &k->text);
    const struct figures figures = {
        {part_of(flops, device_ns), part_of(bytes, device_ns), part_of(pct * ns, ns),
         part_of(mem_pct * ns, ns), part_of(ideal, ns),
         part_of(parse_int(member_find(merged, F_OF)) > 1 ? parse_real(member_find(merged, F_MAX))
                                                          : (double)NAN,
                 parse_real(member_find(merged, F_MEAN))),
         part_of(is_rated ? ns : 0, ns), part_of(is_comm || isnan(flops) ? 0 : ns, ns),
         part_of(ns * (1 - roof_share(e)), ns)},
        !isnan(pct),
        pct,
        pct * pct,
        pct,
        pct,
        event_real(e, F_PEAK_TFLOPS),
        event_real(e, F_PEAK_GBPS),
        peak_from.p ? dictionary_intern(&k->peaks, peak_from, NULL) : NONE};
    k->lacks_tflops |= !is_comm && flops > 0 && isnan(figures.peak_tflops);
    k->lacks_gbps |= !is_comm && bytes > 0 && isnan(figures.peak_gbps);
    const struct str key = grouping_value(&k->by, k->report->catalog, e);
    tally_add(k->tally, key.p ? key : str_of("(none)"), e->dur, &figures);
}

static double per_ns(const struct figures *f, size_t part)
{
    return ratio(f->parts[part].sum, f->parts[part].ns);
}

/* People need to be told only of a row whose figures are of a part. */
static struct cell if_partial(double pct, double whole_pct)
{
    return toned(REAL(pct > 0 && pct < whole_pct - UNSEEN_PCT ? pct : (double)NAN), TONE_DIM);
}

/* Returns whether the row is rated in part. */
static bool add_row(struct kernels *k, struct table *t, const struct tally_row *row)
{
    const struct figures *f = row->extra;
    const double share = percent(row->total, tally_total(k->tally)),
                 mean_pct = f->pct_sum / f->rated;
    const double rated_pct = 100 * per_ns(f, RATED), with_flops_pct = 100 * per_ns(f, WITH_FLOPS);
    const struct cell rated = if_partial(rated_pct, 100),
                      with_flops = if_partial(with_flops_pct, rated_pct);
    const double deviation =
        sqrt(fabs(ratio(f->pct_squares - f->pct_sum * mean_pct, f->rated - 1)));
    const struct str peak_from =
        f->peak_from == NONE ? NO_STR : dictionary_text(&k->peaks, f->peak_from, &k->text);
    table_add(t, &(struct row){.name = symbol_if(grouping_is_symbol(&k->by), TEXT(row->name)),
                               .count = INT(row->count),
                               .total_ns = INT(row->total),
                               .mean_ns = REAL(row->mean),
                               .median_ns = REAL(row->median),
                               .min_ns = INT(row->min),
                               .max_ns = INT(row->max),
                               .stddev_ns = REAL(row->stddev),
                               .pct = REAL(share),
                               .bar = BAR(share, 0, 0),
                               .tflops = REAL(per_ns(f, FLOPS) / 1000),
                               .flops_pct = REAL(per_ns(f, FLOPS_PCT)),
                               .gbps = REAL(per_ns(f, BYTES_MOVED)),
                               .mem_pct = REAL(per_ns(f, MEM_PCT)),
                               .pt_active_pct =
                                   REAL(100 * ratio(f->parts[IDEAL].sum, real_of(row->total))),
                               .imbalance_pct = REAL(100 * (per_ns(f, SLOWEST) - 1)),
                               .flops = REAL(f->parts[FLOPS].sum),
                               .bytes = REAL(f->parts[BYTES_MOVED].sum),
                               .ideal_ns = REAL(f->parts[IDEAL].sum),
                               .flops_pct_min = REAL(f->pct_min),
                               .flops_pct_max = REAL(f->pct_max),
                               .flops_pct_mean = REAL(mean_pct),
                               .flops_pct_stddev = REAL(deviation),
                               .peak_tflops = REAL(f->peak_tflops),
                               .peak_gbps = REAL(f->peak_gbps),
                               .peak_from = TEXT(peak_from),
                               .rated_pct = REAL(rated_pct),
                               .with_flops_pct = REAL(with_flops_pct),
                               .rated = rated,
                               .with_flops = with_flops,
                               .saving_ns = INT(rounded(f->parts[SAVING].sum))});
    return cell_is_known(&rated) || cell_is_known(&with_flops);
}

static void note_missing_peaks(const struct kernels *k, const struct report *r, struct table *t)
{
    if (!stream_applied(r->in, "utilization"))
        return;
    if (k->lacks_tflops)
        table_note(t, "Some kernels have no known peak TFLOP/s: give utilization --peak-tflops.");
    if (k->lacks_gbps)
        table_note(t, "Some kernels have no known peak bandwidth: give utilization --peak-gbps.");
}

static void finish(void *state, struct report *r, struct table *t)
{
    struct kernels *k = state;
    TABLE_START(t, columns, USUAL_TOP);
    table_set_title(t, k->by.keys.n > 1 || !grouping_is_symbol(&k->by) || r->overview.work
                           ? buf_str(&k->by.title)
                           : str_of("operator"));
    report_missing_keys(r, &k->by, t);
    bool has_partial = false;
    for (const struct tally_row *row; (row = tally_next(k->tally));)
        has_partial |= add_row(k, t, row);
    if (has_partial && r->alone)
        table_note(t, PARTIAL_RATES);
    overview_note_peaks(&r->overview, t);
    note_missing_peaks(k, r, t);
    tally_free(k->tally);
    dictionary_free(&k->peaks);
    buf_free(&k->text);
    grouping_free(&k->by);
    free(k);
}

const struct view kernels_view = {
    "kernels",        "time and efficiency by kernel, or --by another key",
    .start = start,   .see = see,
    .finish = finish, .takes_by = true};
