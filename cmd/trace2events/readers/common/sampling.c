#include "sampling.h"

#include "base/diag.h"

struct counter_value {
    double value;
    size_t name_at, name_length;
};

struct by_device {
    int64_t device, ts;
};

struct by_length {
    int64_t ns;
};

/* The counters of one device at one time. */
struct moment {
    struct by_device at;
    VEC(struct counter_value) values;
    struct buf names, extra;
};

struct device_totals {
    struct sorter *gaps;
    int64_t moments, values, widest;
};

void sampling_add(struct sorter *samples, int64_t device, int64_t ts, struct escaped name,
                  double value)
{
    if (is_time(ts))
        sorter_add(samples, KEY(device, ts, 0), BYTES(value), name.bytes);
}

/* NVIDIA's roll-ups are across hardware units: with no further ending they are counts. */
static const char *how_to_combine(struct str name)
{
    return str_has(name, "__") && (str_ends(name, ".sum") || str_ends(name, ".avg") ||
                                   str_ends(name, ".min") || str_ends(name, ".max"))
               ? "sum"
               : "mean";
}

static void gather(struct sorter *samples, struct moment *m)
{
    const struct key key = sorter_peek(samples)->key;
    m->at = KEY_AS(struct by_device, key);
    m->values.n = m->names.n = 0;
    for (const struct item *item; (item = sorter_peek(samples)) && !key_less(&key, &item->key);
         sorter_next(samples)) {
        if (!isnan(*(const double *)item->data))
            vec_push(&m->values,
                     (struct counter_value){*(const double *)item->data, m->names.n, item->text.n});
        buf_add(&m->names, item->text);
    }
}

static void emit(struct source *source, struct moment *m, int64_t dur)
{
    vec_each (const struct counter_value, counter, &m->values) {
        struct event sample = event_of(KIND_SAMPLE);
        sample.device = m->at.device;
        sample.ts = m->at.ts;
        sample.dur = dur;
        sample.name =
            stored_name(str_from(buf_str(&m->names), counter->name_at), counter->name_length);
        put_real(buf_clear(&m->extra), F_VALUE, counter->value);
        put_word(&m->extra, F_COMBINE, how_to_combine(sample.name.bytes));
        put_flag(&m->extra, F_PERIODIC, true);
        source_emit(source, sample, buf_str(&m->extra));
    }
}

/* The first sample may be far longer than the rest, so the mean would be wrong. */
static int64_t median_gap(const struct device_totals *totals)
{
    const struct item *item = sorter_next(totals->gaps);
    for (int64_t i = 0; i < (totals->moments - 2) / 2; i++)
        item = sorter_next(totals->gaps);
    return item ? KEY_AS(struct by_length, item->key).ns : NONE;
}

static void finish_device(struct sorter *samples, struct source *source, struct moment *m)
{
    struct device_totals totals = {.gaps = sorter_new()};
    for (bool more = true; more;) {
        gather(samples, m);
        const struct item *next = sorter_peek(samples);
        more = next && KEY_AS(struct by_device, next->key).device == m->at.device;
        const int64_t gap = more ? KEY_AS(struct by_device, next->key).ts - m->at.ts : NONE;
        totals.moments++;
        totals.values += (int64_t)m->values.n;
        totals.widest = max64(totals.widest, (int64_t)m->values.n);
        if (more)
            sorter_add(totals.gaps, KEY(gap, 0, 0), NO_STR, NO_STR);
        emit(source, m, more ? gap : median_gap(&totals));
    }
    const int64_t holes = totals.moments * totals.widest - totals.values;
    if (holes)
        warning("%s: counter values of device %" PRId64 " are missing or NaN (%" PRId64
                " in all); report counters gives the coverage",
                source->path, m->at.device, holes);
    sorter_free(totals.gaps);
}

void sampling_finish(struct sorter *samples, struct source *source)
{
    struct moment m = {0};
    while (sorter_peek(samples))
        finish_device(samples, source, &m);
    free(m.values.at);
    buf_free(&m.names);
    buf_free(&m.extra);
    sorter_free(samples);
}
