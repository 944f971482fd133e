#include "../view.h"

#define COLUMNS(X)                                                                                 \
    X(src, NULL, CELL_ID, 0, 0)                                                                    \
    X(device, NULL, CELL_ID, 0, 0)                                                                 \
    X(label, "device", CELL_TEXT, 0, FOR_PEOPLE)                                                   \
    X(name, "counter", CELL_NAME, 0, 0)                                                            \
    X(samples, "samples", CELL_COUNT, 2, 0)                                                        \
    X(sum, "sum", CELL_REAL, 0, 0)                                                                 \
    X(mean, "mean", CELL_REAL, 0, 0)                                                               \
    X(min, "min", CELL_REAL, 3, 0)                                                                 \
    X(max, "max", CELL_REAL, 3, 0)                                                                 \
    X(coverage_pct, "coverage", CELL_PERCENT, 1, 0)
DECLARE_ROWS(row, columns, COLUMNS);

struct reading {
    int64_t src, device, dur, arrival;
    double value;
    bool is_sampled; /* on a grid that the device's other counters share, so holes can be seen */
    bool adds;
};

struct reading_key {
    int64_t series, pid, ts;
};

struct series {
    struct reading first;
    int64_t samples, covered_ns;
    double sum, weighted, min, max;
};

struct extent {
    int64_t from, to;
};

struct counters {
    struct sorter *readings;
    struct map sampled; /* device -> struct extent */
    int64_t arrivals;
    struct buf raw;
};

static void *start(struct report *r)
{
    struct counters *c = xzalloc(sizeof *c);
    (void)r;
    *c = (struct counters){.readings = sorter_new(), .sampled = MAP_OF(struct extent)};
    return c;
}

static void add(struct counters *c, const struct event *e, struct escaped counter, double value)
{
    const struct escaped combine = event_string(e, F_COMBINE);
    const struct reading reading = {e->src,
                                    e->device,
                                    e->dur,
                                    c->arrivals++,
                                    value,
                                    event_flag(e, F_PERIODIC) && e->dur != NONE && e->ts != NONE,
                                    !str_is(combine.bytes, "mean") && !event_flag(e, F_DERIVED)};
    const struct str name = unescape(counter, &c->raw);
    if (!isnan(value))
        sorter_add(c->readings,
                   KEY((int64_t)str_hash(name, str_hash(IDS(e->src, e->device), 0)), e->pid, e->ts),
                   BYTES(reading), name);
    if (!reading.is_sampled)
        return;
    bool is_new;
    struct extent *extent = map_intern(&c->sampled, IDS(e->src, e->device), &is_new);
    extent->from = is_new ? e->ts : min64(extent->from, e->ts);
    extent->to = is_new ? e->ts + e->dur : max64(extent->to, e->ts + e->dur);
}

static void see(void *state, const struct event *e)
{
    if (e->kind == KIND_SAMPLE) {
        add(state, e, e->name, event_real(e, F_VALUE));
        return;
    }
    /* Counters that were measured for each kernel; those shared out from samples
     * would count twice. */
    struct str counters = event_has(e, F_COUNTERS_FROM) ? NO_STR : event_json(e, F_COUNTERS);
    for (struct member m; member_next(&counters, &m);)
        add(state, e, m.key, parse_real(unquoted(m.value).bytes));
}

static struct reading_key key_of(const struct item *item)
{
    return KEY_AS(struct reading_key, item->key);
}

/* A value with no length of its own holds until the next. */
static void sum_series(struct counters *c, struct buf *name, struct sorter *rows)
{
    const struct item *item = sorter_peek(c->readings);
    const int64_t series = key_of(item).series;
    struct series s = {.first = *(const struct reading *)item->data, .min = NAN, .max = NAN};
    buf_set(name, item->text);
    while (item && key_of(item).series == series) {
        const struct reading reading = *(const struct reading *)item->data;
        const struct reading_key at = key_of(sorter_next(c->readings));
        item = sorter_peek(c->readings);
        const bool has_next =
            item && key_of(item).series == series && key_of(item).pid == at.pid && at.ts != NONE;
        const int64_t dur = or_else(reading.dur, has_next ? key_of(item).ts - at.ts : 0);
        s.first.arrival = min64(s.first.arrival, reading.arrival);
        s.samples++;
        s.covered_ns += dur;
        s.sum += reading.value;
        s.weighted += reading.value * (double)dur;
        s.min = fmin(s.min, reading.value);
        s.max = fmax(s.max, reading.value);
    }
    sorter_add(rows, KEY(s.first.src, s.first.device, s.first.arrival), BYTES(s), buf_str(name));
}

static void finish(void *state, struct report *r, struct table *t)
{
    struct counters *c = state;
    struct sorter *rows = sorter_new();
    struct buf text = {0};
    bool has_holes = false;
    while (sorter_peek(c->readings))
        sum_series(c, &text, rows);
    TABLE_START(t, columns, 3 * USUAL_TOP);
    for (const struct item *item; (item = sorter_next(rows));) {
        const struct series *s = item->data;
        const struct extent *extent =
            s->first.is_sampled ? map_find(&c->sampled, IDS(s->first.src, s->first.device)) : NULL;
        const double coverage =
            extent ? percent(s->covered_ns, extent->to - extent->from) : (double)NAN;
        buf_device_label(buf_clear(&text), r->catalog, s->first.src, s->first.device);
        has_holes |= coverage < 100;
        table_add(t, &(struct row){
                         .src = INT(s->first.src),
                         .device = INT(s->first.device),
                         .label = TEXT(s->first.device == NONE ? str_of("host") : buf_str(&text)),
                         .name = TEXT(item->text),
                         .samples = INT(s->samples),
                         .sum = REAL(s->first.adds ? s->sum : (double)NAN),
                         .mean = REAL(s->covered_ns ? s->weighted / (double)s->covered_ns
                                                    : s->sum / (double)s->samples),
                         .min = REAL(s->min),
                         .max = REAL(s->max),
                         .coverage_pct =
                             toned(REAL(coverage), coverage < 100 ? TONE_DOUBTFUL : TONE_PLAIN)});
    }
    if (has_holes)
        table_note(t, "Below 100%% coverage some samples are missing, and a sum is a lower bound.");
    buf_free(&text);
    sorter_free(rows);
    sorter_free(c->readings);
    map_free(&c->sampled);
    buf_free(&c->raw);
    free(c);
}

const struct view counters_view = {
    "counters",
    "sums and means of each device's counters",
    .start = start,
    .see = see,
    .finish = finish,
    .is_of_device = true,
    .needs = "Record counters: nsys --gpu-metrics-devices, rocprofv3 --pmc, or ncu."};
