#include "memory_chart.h"

#include "../views/memory.h"
#include "collector.h"
#include "table/html/markup.h"

enum { MOST_DEVICES = 8 };

struct memory_chart {
    struct footprint footprint;
    int64_t from, to;
};

static void *start(struct report *r)
{
    struct memory_chart *m = xzalloc(sizeof *m);
    (void)r;
    *m = (struct memory_chart){footprint_new(), INT64_MAX, NONE};
    return m;
}

static void see(void *state, const struct event *e)
{
    struct memory_chart *m = state;
    if (!is_device_alloc(e) || e->ts == NONE)
        return;
    footprint_add(&m->footprint, e, NO_STR);
    m->from = min64(m->from, e->ts);
    m->to = max64(m->to, e->ts);
}

const struct view memory_chart_view = {"memory chart", NULL, .start = start, .see = see,
                                       .finish = keep_state};

static void add_series(struct buf *out, const struct report *r, const struct memory_series *s,
                       int64_t origin)
{
    struct buf label = {0};
    buf_device_label(&label, r->catalog, s->src, s->device);
    json_open(out, '{');
    json_key(out, "label"), json_text(out, buf_str(&label));
    json_key(out, "peak"), json_int(out, s->peak_bytes);
    json_key(out, "peakTime"), json_int(out, s->peak_ts - origin);
    json_key(out, "hasTotals"), json_int(out, s->has_totals);
    json_key(out, "from"), json_int(out, s->from - origin);
    json_key(out, "interval"), json_int(out, s->interval_ns);
    json_key(out, "inUse"), json_open(out, '[');
    for (size_t i = 0; i < MEMORY_POINTS; i++)
        json_int(out, s->points[i].in_use);
    buf_char(out, ']');
    json_key(out, "reserved"), json_open(out, '[');
    for (size_t i = 0; i < MEMORY_POINTS; i++)
        json_int(out, s->points[i].reserved);
    buf_text(out, "]}");
    buf_free(&label);
}

/* Keeps the fullest devices, in order, at the start of an array that has one more place. */
static void rank_last(struct memory_series *fullest, size_t last)
{
    for (; last && fullest[last].peak_bytes > fullest[last - 1].peak_bytes; last--) {
        const struct memory_series swapped = fullest[last];
        fullest[last] = fullest[last - 1];
        fullest[last - 1] = swapped;
    }
}

void memory_chart_print(struct memory_chart *m, const struct report *r, int64_t origin)
{
    struct memory_series *fullest = xzalloc((MOST_DEVICES + 1) * sizeof *fullest);
    size_t kept = 0;
    int64_t count = 0;
    for (; m->to != NONE && memory_series_next(&m->footprint, m->from, m->to, &fullest[kept]);
         count++) {
        rank_last(fullest, kept);
        kept += kept < MOST_DEVICES;
    }
    if (kept) {
        struct buf *out = figure_start("memory");
        json_key(out, "count"), json_int(out, count);
        json_key(out, "devices"), json_open(out, '[');
        for (size_t i = 0; i < kept; i++)
            add_series(out, r, &fullest[i], origin);
        buf_char(out, ']');
        figure_end();
    }
    free(fullest);
}

void memory_chart_free(struct memory_chart *m)
{
    footprint_free(&m->footprint);
    free(m);
}
