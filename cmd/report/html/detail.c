#include "detail.h"

#include "table/html/markup.h"

enum { DETAILED_DEVICES = 8 };

/* A layer with no more slices than this is drawn whole, as far as its bytes last. */
static const struct {
    const char *name;
    int64_t slices;
    size_t bytes;
} allowances[LAYER_COUNT] = {
    {"work", 24000, 900 << 10}, {"host", 16000, 440 << 10}, {"path", 9000, 240 << 10}};

struct detail {
    const struct report *report;
    struct slices *slices;
    const struct focus *foci;
    size_t focus_count;
    struct map devices, sources; /* those that get detail where not all can */
    struct map name_numbers, lane_numbers;
    struct buf names, lanes, raw;
};

static void choose_devices(struct detail *d, const struct timeline_devices *timeline_devices)
{
    for (size_t i = 0; i < timeline_devices->devices.n && i < DETAILED_DEVICES; i++) {
        const struct device_usage *device = timeline_devices->devices.at[i];
        map_intern(&d->devices, IDS(device->src, device->device), NULL);
        map_intern(&d->sources, IDS(device->src), NULL);
    }
}

static bool is_whole(const struct detail *d, enum layer layer)
{
    return d->slices->counts[layer] <= allowances[layer].slices;
}

static bool is_chosen(const struct detail *d, const struct slice *s)
{
    return s->layer == LAYER_WORK   ? map_find(&d->devices, IDS(s->src, s->place)) != NULL
           : s->layer == LAYER_HOST ? !d->sources.values.n || map_find(&d->sources, IDS(s->src))
                                    : true;
}

static int64_t focus_length(const struct focus *f)
{
    return max64(f->step.last_ts - f->step.first_ts, 1);
}

/* The shortest step in focus that a slice lies in. */
static const struct focus *focus_of(const struct detail *d, const struct slice *s)
{
    const struct focus *found = NULL;
    for (const struct focus *f = d->foci; f < d->foci + d->focus_count; f++)
        if (s->ts < f->step.last_ts && s->ts + max64(s->dur, 1) > f->step.first_ts &&
            (!found || focus_length(f) < focus_length(found)))
            found = f;
    return found;
}

struct by_width {
    int64_t layer, less_width, slice;
};

/* A slice ranks by its width when its step fills the view, so a huge step starves no other. */
static void offer(struct sorter *wanted, const struct detail *d, int64_t index)
{
    const struct slice s = slices_at(d->slices, index);
    const struct focus *focus = focus_of(d, &s);
    double width = (double)s.dur;
    if (!is_whole(d, s.layer) && !((focus || !d->focus_count) && is_chosen(d, &s)))
        return;
    if (focus)
        width *= (double)focus_length(&d->foci[d->focus_count - 1]) / (double)focus_length(focus);
    sorter_add(wanted, KEY(s.layer, -(int64_t)fmin(width, (double)TIME_LIMIT), index), NO_STR,
               NO_STR);
}

static int64_t name_number(struct detail *d, text_ref text, bool is_symbol)
{
    bool is_new;
    if (text == NONE)
        return NONE;
    const struct str raw = slices_text(d->slices, text, &d->raw);
    const void *known =
        map_intern(&d->name_numbers, IDS((int64_t)str_hash(raw, is_symbol)), &is_new);
    if (is_new)
        json_name(&d->names, raw, is_symbol);
    return (int64_t)map_index(known);
}

/* A lane is [source, rank, device or process, stream or thread, name]. */
static int64_t lane_number(struct detail *d, const struct slice *s)
{
    bool is_new;
    const void *known =
        map_intern(&d->lane_numbers, IDS(s->layer, s->src, s->place, s->track), &is_new);
    if (is_new) {
        const text_ref name = s->layer == LAYER_HOST ? slices_thread_name(d->slices, s) : NONE;
        json_open(&d->lanes, '[');
        json_int(&d->lanes, s->src);
        json_int(&d->lanes, event_int(catalog_source(d->report->catalog, s->src), F_RANK));
        json_int(&d->lanes, s->place);
        json_int(&d->lanes, s->track);
        json_int(&d->lanes, name_number(d, name, false));
        buf_char(&d->lanes, ']');
    }
    return (int64_t)map_index(known);
}

/* A slice is [lane, start, length, name, sort and whether critical], and for work [lead, op]. */
static void add_slice(struct buf *out, struct detail *d, const struct slice *s)
{
    json_open(out, '[');
    json_int(out, lane_number(d, s));
    json_int(out, s->ts - d->slices->origin);
    json_int(out, s->dur);
    json_int(out, name_number(d, s->name, s->layer != LAYER_HOST));
    json_int(out, 2 * s->sort + s->is_critical);
    if (s->layer == LAYER_WORK) {
        json_int(out, s->ts - s->launch_ts);
        json_int(out, name_number(d, s->op, false));
    }
    buf_char(out, ']');
}

static size_t spent(const struct buf *out, const struct detail *d)
{
    return out->n + d->names.n + d->lanes.n;
}

/* Takes a layer's slices off `wanted`, widest first, while its bytes last. */
static void add_layer(struct buf *out, struct detail *d, struct sorter *wanted, enum layer layer)
{
    const size_t limit = spent(out, d) + allowances[layer].bytes;
    int64_t left_out = 0, longest_left_out = 0;
    json_key(out, allowances[layer].name), json_open(out, '{');
    json_key(out, "slices"), json_open(out, '[');
    for (const struct item *item;
         (item = sorter_peek(wanted)) && KEY_AS(struct by_width, item->key).layer == layer;
         sorter_next(wanted)) {
        const struct slice s = slices_at(d->slices, KEY_AS(struct by_width, item->key).slice);
        if (spent(out, d) < limit) {
            add_slice(out, d, &s);
        } else {
            left_out++;
            longest_left_out = max64(longest_left_out, s.dur);
        }
    }
    buf_char(out, ']');
    json_key(out, "everywhere"), json_int(out, is_whole(d, layer) || !d->focus_count);
    json_key(out, "count"), json_int(out, d->slices->counts[layer]);
    json_key(out, "leftOut"), json_int(out, left_out);
    json_key(out, "longestLeftOut"), json_int(out, longest_left_out);
    buf_char(out, '}');
}

static void add_foci(struct buf *out, const struct detail *d)
{
    json_key(out, "foci"), json_open(out, '[');
    for (const struct focus *f = d->foci; f < d->foci + d->focus_count; f++) {
        json_open(out, '{');
        json_key(out, "title"), json_text(out, str_of(f->title));
        json_key(out, "step"), json_int(out, f->step.step);
        json_key(out, "source"), json_int(out, f->step.src);
        json_key(out, "from"), json_int(out, f->step.first_ts - d->slices->origin);
        json_key(out, "to"), json_int(out, f->step.last_ts - d->slices->origin);
        buf_char(out, '}');
    }
    buf_char(out, ']');
}

void detail_add(struct buf *out, const struct report *r, struct slices *slices,
                const struct timeline_devices *timeline_devices)
{
    struct detail d = {.report = r,
                       .slices = slices,
                       .foci = timeline_devices->foci,
                       .focus_count = timeline_devices->focus_count,
                       .devices = MAP_OF(char),
                       .sources = MAP_OF(char),
                       .name_numbers = MAP_OF(char),
                       .lane_numbers = MAP_OF(char)};
    struct sorter *wanted = sorter_new();
    choose_devices(&d, timeline_devices);
    for (int64_t i = 0; i < slices->all.end; i++)
        offer(wanted, &d, i);
    add_foci(out, &d);
    json_key(out, "detailedDevices"), json_int(out, (int64_t)d.devices.values.n);
    json_key(out, "layers"), json_open(out, '{');
    for (enum layer layer = 0; layer < LAYER_COUNT; layer++)
        add_layer(out, &d, wanted, layer);
    buf_printf(out, "},\"names\":[%s],\"lanes\":[%s]", buf_cstr(&d.names), buf_cstr(&d.lanes));
    sorter_free(wanted);
    map_free(&d.devices);
    map_free(&d.sources);
    map_free(&d.name_numbers);
    map_free(&d.lane_numbers);
    buf_free(&d.names);
    buf_free(&d.lanes);
    buf_free(&d.raw);
}
