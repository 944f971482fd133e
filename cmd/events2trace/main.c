#include "arrows.h"
#include "counters.h"
#include "stream/stream.h"
#include "table/homes.h"
#include "writer.h"

static const struct tool tool = {
    .name = "events2trace",
    .operands = "[FILE]...",
    .purpose = "Write a stream as Chrome trace JSON, for Perfetto.",
    .example = "trace2events rank*.json.gz | mergedevices | flowlink | events2trace -o all.json",
};

struct exporter {
    struct sorter *lines, *arrow_ends;
    struct tracks tracks;
    struct usage usage;
    struct footprint footprint;
    const struct catalog *catalog;
    struct buf text, line;
    int64_t first_ts, last_ts;
    bool has_busy_samples;
};

/* Of two slices that start together, the longer comes first. Records have no `ts`. */
struct line_order {
    int64_t ts, minus_dur;
};

static void cover(struct exporter *x, int64_t from, int64_t to)
{
    x->first_ts = min64(x->first_ts, from);
    x->last_ts = max64(x->last_ts, to);
}

/* A `path` record has no `ts`, but its stretch is drawn in its turn, as any slice is. */
static void add_path(struct exporter *x, const struct event *record)
{
    const int64_t ts = event_time(record, F_FIRST_TS), dur = event_time(record, F_CRITICAL_NS);
    if (!is_span(ts, dur))
        return;
    cover(x, ts, ts + dur);
    sorter_add(x->lines, KEY(ts, -dur, 0), NO_STR, record->line);
}

static void read_all(struct exporter *x, struct stream *in)
{
    for (const struct event *e; (e = stream_next(in));) {
        if (e->kind == KIND_PATH)
            add_path(x, e);
        if (is_work(e) && !event_has(e, F_MERGED))
            usage_add(&x->usage, e, NONE);
        footprint_add(&x->footprint, e, NO_STR);
        if (e->ts != NONE)
            cover(x, min64(e->ts, or_else(event_time(e, F_LAUNCH_TS), e->ts)), event_end_ts(e));
        x->has_busy_samples |= e->kind == KIND_SAMPLE && event_flag(e, F_DERIVED);
        if (e->kind != KIND_BEGIN && e->kind != KIND_SOURCE && e->kind != KIND_DEVICE)
            sorter_add(x->lines, KEY(is_record(e) ? NONE : e->ts, -or_else(e->dur, -1), 0), NO_STR,
                       e->line);
    }
}

static void write_record(struct exporter *x, const struct event *record)
{
    struct event e = {0};
    event_write(buf_clear(&x->text), record);
    event_parse(&e, without_homes(str_without_suffix(buf_str(&x->text), "\n"), &x->line));
    write_event(&e, (struct spot){0, 0});
    event_free(&e);
}

static void write_records(struct exporter *x)
{
    static const enum kind order[] = {KIND_SOURCE, KIND_DEVICE};
    const struct event *record;
    int64_t origin = NONE;
    bool origins_differ = false;
    for (size_t turn = 0; turn < COUNT(order); turn++) {
        for (size_t i = 0; (record = catalog_at(x->catalog, i)); i++) {
            origin = or_else(origin, event_int(record, F_ORIGIN));
            origins_differ |= or_else(event_int(record, F_ORIGIN), origin) != origin;
            if (record->kind == order[turn])
                write_record(x, record);
        }
    }
    if (origins_differ)
        warning(
            "the sources have different origins, so they do not line up; add mergedevices before "
            "events2trace");
}

static void draw_path(struct exporter *x, const struct event *record, int64_t ts, int64_t dur)
{
    struct event stretch = event_of(KIND_RANGE);
    struct buf *args = buf_clear(&x->text);
    stretch.ts = ts;
    stretch.dur = dur;
    stretch.src = 0;
    stretch.pid = PATH_PROCESS;
    buf_text(args, "{\"on\":\"");
    buf_process_label(args, x->catalog, or_else(record->src, 0), record->device);
    buf_char(args, '"');
    put_escaped(args, F_CAUSE, event_string(record, F_CAUSE));
    buf_char(args, '}');
    const struct escaped name = record->name.n ? record->name : event_string(record, F_CAUSE);
    write_for_the_eye("critical_path", name.n ? name.bytes : str_of("unknown"),
                      tracks_place(&x->tracks, &stretch), ts, dur, buf_str(args));
}

static void write_lines(struct exporter *x)
{
    struct event e = {0};
    for (const struct item *item; (item = sorter_next(x->lines));) {
        const struct line_order order = KEY_AS(struct line_order, item->key);
        event_parse(&e, without_homes(item->text, &x->line));
        if (e.kind == KIND_TRACK)
            tracks_name(&x->tracks, &e);
        if (e.kind == KIND_PATH && order.ts != NONE) {
            draw_path(x, &e, order.ts, -order.minus_dur);
            continue;
        }
        if (e.ts == NONE || is_record(&e)) {
            write_event(&e, (struct spot){0, 0});
            continue;
        }
        e.src = or_else(e.src, 0);
        const bool is_slice = e.dur != NONE && e.kind != KIND_SAMPLE && e.kind != KIND_FLOW;
        const struct spot at =
            is_slice ? tracks_place(&x->tracks, &e) : tracks_locate(&x->tracks, &e);
        write_event(&e, at);
        if (is_slice)
            arrows_note(x->arrow_ends, &e, at);
        if (is_work(&e))
            counters_write_efficiency(&e, at);
    }
    event_free(&e);
}

int main(int argc, char **argv)
{
    struct stream *in = stream_open(cli_parse(&tool, argc, argv));
    struct exporter x = {.lines = sorter_new(),
                         .arrow_ends = sorter_new(),
                         .tracks = tracks_new(),
                         .usage = usage_new(),
                         .footprint = footprint_new(),
                         .catalog = stream_catalog(in),
                         .first_ts = INT64_MAX,
                         .last_ts = NONE};
    read_all(&x, in);
    writer_open(x.last_ts == NONE ? 0 : x.first_ts);
    write_records(&x);
    write_lines(&x);
    arrows_write(x.arrow_ends, &x.tracks);
    if (x.last_ts != NONE && !x.has_busy_samples)
        counters_write_busy(&x.usage, x.first_ts, x.last_ts, &x.tracks);
    counters_write_memory(&x.footprint, &x.tracks);
    tracks_finish(&x.tracks, x.catalog);
    writer_close();
    output_close();
    stream_close(in);
    sorter_free(x.lines);
    sorter_free(x.arrow_ends);
    usage_free(&x.usage);
    footprint_free(&x.footprint);
    buf_free(&x.text);
    buf_free(&x.line);
    return EXIT_SUCCESS;
}
