#include "../view.h"
#include "spill/id_queue.h"

#define COLUMNS(X)                                                                                 \
    X(src, NULL, CELL_ID, 0, 0)                                                                    \
    X(rank, NULL, CELL_ID, 0, 0)                                                                   \
    X(device, NULL, CELL_ID, 0, 0)                                                                 \
    X(label, "device", CELL_TEXT, 0, FOR_PEOPLE)                                                   \
    X(name, "model", CELL_NAME, 4, 0)                                                              \
    X(span_ns, "span", CELL_NS, 0, 0)                                                              \
    X(busy_ns, "busy", CELL_NS, 3, 0)                                                              \
    X(busy_pct, "busy%", CELL_PERCENT, 0, 0)                                                       \
    X(bar, "", CELL_BAR, 1, FOR_PEOPLE)                                                            \
    X(compute_ns, "compute", CELL_NS, 3, 0)                                                        \
    X(comm_ns, "comm", CELL_NS, 2, UNLESS_ZERO)                                                    \
    X(memory_ns, "memory", CELL_NS, 3, UNLESS_ZERO)                                                \
    X(overlap_ns, "overlap", CELL_NS, 5, UNLESS_ZERO)                                              \
    X(idle_ns, "idle", CELL_NS, 0, 0)                                                              \
    X(idle_host_ns, NULL, CELL_NS, 0, 0)                                                           \
    X(known_host_ns, "host idle", CELL_NS, 1, FOR_PEOPLE)                                          \
    X(idle_device_ns, NULL, CELL_NS, 0, 0)                                                         \
    X(idle_unknown_ns, NULL, CELL_NS, 0, 0)                                                        \
    X(tflops, "TFLOP/s", CELL_REAL, 4, 0)                                                          \
    X(flops_pct, "of peak", CELL_PERCENT, 4, OF_PEAK | TIED)                                       \
    X(flops_coverage_pct, "covers", CELL_PERCENT, 4, TIED)                                         \
    X(peak_from, NULL, CELL_TEXT, 0, 0)                                                            \
    X(lead_ns, NULL, CELL_NS, 0, 0)                                                                \
    X(long_lead_ns, "idle before", CELL_NS, 1, FOR_PEOPLE)                                         \
    X(idle_profiler_ns, NULL, CELL_NS, 0, 0)
DECLARE_ROWS(row, columns, COLUMNS);

/* Sums over a device's kernels: all, those with FLOPs, and those also with a peak. */
struct rates {
    double kernel_ns, counted_ns, flops, rated_ns, weighted_pct;
    int64_t peak_ns;
    struct buf peak; /* the one that most of the rated time was set against */
};

struct peak_use {
    struct id_queue_head head; /* a hash of the device and the peak's words */
    int64_t ns;
};

struct devices {
    struct map rates;
    struct id_queue peak_uses;
    bool is_folded;
};

static void *start(struct report *r)
{
    struct devices *d = xzalloc(sizeof *d);
    (void)r;
    *d = (struct devices){.rates = MAP_OF(struct rates),
                          .peak_uses = {.entry_size = sizeof(struct peak_use)}};
    return d;
}

static void count_peak(struct devices *d, struct rates *rates, const struct event *e)
{
    const struct escaped peak = event_string(e, F_PEAK_FROM);
    const int64_t id =
        (int64_t)str_hash(peak.bytes, str_hash(IDS(e->src, or_else(e->device, 0)), 0));
    struct peak_use *use = id_queue_intern(&d->peak_uses, id, &(struct peak_use){0});
    use->ns = add_ns(use->ns, e->dur);
    if (peak.p && use->ns > rates->peak_ns) {
        rates->peak_ns = use->ns;
        buf_unescape(buf_clear(&rates->peak), peak);
    }
}

static void see(void *state, const struct event *e)
{
    struct devices *d = state;
    /* A folded kernel stands on the device where it was slowest, which is no fair
     * sample of that. */
    const bool is_spread = parse_int(member_find(event_json(e, F_MERGED), F_DEVICES)) > 1;
    d->is_folded |= is_spread;
    if (e->kind != KIND_KERNEL || !event_dur(e))
        return;
    struct rates *rates = map_intern(&d->rates, IDS(e->src, or_else(e->device, 0)), NULL);
    const double dur = (double)e->dur, flops = event_real(e, F_FLOPS),
                 pct = event_real(e, F_FLOPS_PCT);
    rates->kernel_ns += dur;
    if (!isnan(flops)) {
        rates->counted_ns += dur;
        rates->flops += flops;
    }
    if (!isnan(pct)) {
        rates->rated_ns += dur;
        rates->weighted_pct += pct * dur;
        count_peak(d, rates, e);
    }
}

static void add_device(const struct report *r, const struct device_usage *u,
                       const struct rates *rates, struct table *t)
{
    struct buf label = {0}, raw = {0};
    const bool timed = u->first_ts != NONE;
    const int64_t compute = u->class_ns[CLASS_COMPUTE],
                  exposed = u->class_ns[CLASS_COMM] - u->overlap_ns;
    buf_device_label(&label, r->catalog, u->src, u->device);
#define IF_TIMED(value) INT(timed ? (value) : NONE)
    table_add(t,
              &(struct row){
                  .src = INT(u->src),
                  .rank = INT(event_int(catalog_source(r->catalog, u->src), F_RANK)),
                  .device = INT(u->device),
                  .label = TEXT(buf_str(&label)),
                  .name = TEXT(unescape(catalog_device(r->catalog, u->src, u->device)->name, &raw)),
                  .span_ns = IF_TIMED(u->span_ns),
                  .busy_ns = IF_TIMED(u->busy_ns),
                  .busy_pct = toned(REAL(percent(u->busy_ns, u->span_ns)), TONE_STRONG),
                  .bar = BAR(percent(compute, u->span_ns), percent(exposed, u->span_ns),
                             percent(u->busy_ns - compute - exposed, u->span_ns)),
                  .compute_ns = IF_TIMED(compute),
                  .comm_ns = IF_TIMED(u->class_ns[CLASS_COMM]),
                  .memory_ns = IF_TIMED(u->class_ns[CLASS_MEMORY]),
                  .overlap_ns = IF_TIMED(u->overlap_ns),
                  .idle_ns = IF_TIMED(u->span_ns - u->busy_ns),
                  .idle_host_ns = IF_TIMED(u->idle_ns[IDLE_HOST]),
                  .known_host_ns = IF_TIMED(r->overview.linked ? u->idle_ns[IDLE_HOST] : NONE),
                  .idle_device_ns = IF_TIMED(u->idle_ns[IDLE_DEVICE]),
                  .idle_unknown_ns = IF_TIMED(u->idle_ns[IDLE_UNKNOWN]),
                  .tflops = REAL(ratio(rates->flops, rates->counted_ns) / 1000),
                  .flops_pct = REAL(ratio(rates->weighted_pct, rates->rated_ns)),
                  .flops_coverage_pct =
                      REAL(rates->counted_ns > 0 ? 100 * rates->counted_ns / rates->kernel_ns
                                                 : (double)NAN),
                  .peak_from = TEXT(rates->peak.n ? buf_str(&rates->peak) : NO_STR),
                  .lead_ns = IF_TIMED(u->lead_ns),
                  .long_lead_ns = IF_TIMED(u->lead_ns > u->span_ns / 100 ? u->lead_ns : NONE),
                  .idle_profiler_ns = IF_TIMED(u->profiler_ns)});
    buf_free(&label);
    buf_free(&raw);
}

static void finish(void *state, struct report *r, struct table *t)
{
    static const struct rates none;
    struct devices *d = state;
    TABLE_START(t, columns, ALL_ROWS);
    vec_each (const struct device_usage, u, &r->overview.devices) {
        const struct rates *rates = map_find(&d->rates, IDS(u->src, u->device));
        add_device(r, u, rates && !d->is_folded ? rates : &none, t);
    }
    if (overview_span(&r->overview))
        table_set_busy_legend(t);
    if (r->alone && d->is_folded)
        table_note(t, "For each device's FLOP rate, leave out mergedevices --fold.");
    else if (r->alone)
        overview_note_peaks(&r->overview, t);
    if (!r->overview.linked)
        report_lacks(r, "flowlink", "the causes of idle time", false);
    if (r->overview.measured_here)
        report_lacks(r, "utilization", "rates and shares of peak", false);
    map_each (struct rates, rates, &d->rates)
        buf_free(&rates->peak);
    map_free(&d->rates);
    id_queue_free(&d->peak_uses);
    free(d);
}

const struct view devices_view = {"devices",        "busy and idle time of each device",
                                  .start = start,   .see = see,
                                  .finish = finish, .is_of_device = true};
