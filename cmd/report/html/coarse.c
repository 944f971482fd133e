#include "coarse.h"

#include "analysis/busy_sampler.h"
#include "table/html/markup.h"

/* A share of a bin is one character, from '?' to '[': none of those needs an escape. */
enum { MOST_BINS = 4096, BINS_OF_ALL_DEVICES = 96 << 10, LEVELS = 28, LEVEL_ZERO = '?' };
enum { MOST_CHARTED_DEVICES = 128, WORK_CLASSES = CLASS_COUNT - CLASS_COMPUTE };

struct bins {
    int64_t start, width, count;
    struct map strips; /* by device: WORK_CLASSES levels for each bin */
};

/* Each level includes those before it, and is rounded up, so that the shortest leaves a mark. */
static void set_levels(char *levels, const int64_t *ns, size_t count, int64_t width)
{
    double below = 0;
    for (size_t i = 0; i < count; i++) {
        below += (double)ns[i];
        levels[i] = (char)(LEVEL_ZERO + (int)fmin(ceil(LEVELS * below / (double)width), LEVELS));
    }
}

static void take_reading(void *context, const struct busy_sampler_reading *reading)
{
    const struct bins *bins = context;
    char *strip = map_find(&bins->strips, IDS(reading->device->src, reading->device->device));
    const int64_t bin = (reading->ts - bins->start) / bins->width;
    if (strip && bin >= 0 && bin < bins->count)
        set_levels(strip + bin * WORK_CLASSES, reading->class_ns + CLASS_COMPUTE, WORK_CLASSES,
                   bins->width);
}

static void add_device(struct buf *out, const struct report *r, const struct device_usage *device,
                       struct str strip)
{
    struct buf label = {0};
    buf_device_label(&label, r->catalog, device->src, device->device);
    json_open(out, '{');
    json_key(out, "label"), json_text(out, buf_str(&label));
    json_key(out, "source"), json_int(out, device->src);
    json_key(out, "rank"),
        json_int(out, event_int(catalog_source(r->catalog, device->src), F_RANK));
    json_key(out, "device"), json_int(out, device->device);
    json_key(out, "busy"), json_real(out, percent(device->busy_ns, device->span_ns));
    json_key(out, "strip"), json_text(out, strip);
    buf_char(out, '}');
    buf_free(&label);
}

static void add_devices(struct buf *out, const struct report *r, struct usage *usage,
                        struct bins *bins, const struct device_usage *const *devices, size_t count)
{
    const size_t size = (size_t)bins->count * WORK_CLASSES;
    struct busy_sampler busy_sampler = {
        .start = bins->start, .interval = bins->width, .report = take_reading, .context = bins};
    bins->strips = (struct map){.value_size = size};
    for (size_t i = 0; i < count; i++)
        memset(map_intern(&bins->strips, IDS(devices[i]->src, devices[i]->device), NULL),
               LEVEL_ZERO, size);
    for (struct usage_step step; usage_next(usage, &step);)
        busy_sampler_add(&busy_sampler, &step);
    busy_sampler_finish(&busy_sampler);
    json_key(out, "devices"), json_open(out, '[');
    for (size_t i = 0; i < count; i++)
        add_device(
            out, r, devices[i],
            (struct str){map_find(&bins->strips, IDS(devices[i]->src, devices[i]->device)), size});
    buf_char(out, ']');
    map_free(&bins->strips);
}

/* What one bin holds of the slices. */
struct bin {
    int64_t path_ns[CAUSE_COUNT];
    int64_t work, first_launch, last_launch; /* of the work that runs in it */
};

static void spread_path(struct bin *all, const struct bins *bins, const struct slice *s)
{
    const int64_t from = max64(s->ts - bins->start, 0),
                  to = min64(s->ts + s->dur - bins->start, bins->count * bins->width);
    for (int64_t at = from, next; at < to; at = next) {
        next = min64((at / bins->width + 1) * bins->width, to);
        int64_t *ns = &all[at / bins->width].path_ns[s->sort];
        *ns = min64(*ns + next - at, bins->width);
    }
}

static void note_launch(struct bin *bin, int64_t launch_ts)
{
    bin->first_launch = bin->work ? min64(bin->first_launch, launch_ts) : launch_ts;
    bin->last_launch = bin->work ? max64(bin->last_launch, launch_ts) : launch_ts;
    bin->work++;
}

static void spread_launch(struct bin *all, const struct bins *bins, const struct slice *s)
{
    const int64_t last = (s->ts + max64(s->dur - 1, 0) - bins->start) / bins->width;
    for (int64_t i = (s->ts - bins->start) / bins->width; i <= last; i++)
        note_launch(&all[i], s->launch_ts);
}

static void add_path(struct buf *out, const struct bin *all, const struct bins *bins)
{
    const size_t size = (size_t)bins->count * CAUSE_COUNT;
    char *strip = xzalloc(size);
    for (int64_t i = 0; i < bins->count; i++)
        set_levels(strip + i * CAUSE_COUNT, all[i].path_ns, CAUSE_COUNT, bins->width);
    json_key(out, "path"), json_text(out, (struct str){strip, size});
    free(strip);
}

/* Rows of [bin, first launch, last launch], the last two counted from the start of the bin. */
static void add_launches(struct buf *out, const struct bin *all, const struct bins *bins)
{
    json_key(out, "launches"), json_open(out, '[');
    for (int64_t i = 0; i < bins->count; i++) {
        if (!all[i].work)
            continue;
        json_open(out, '[');
        json_int(out, i);
        json_int(out, all[i].first_launch - bins->start - i * bins->width);
        json_int(out, all[i].last_launch - bins->start - i * bins->width);
        buf_char(out, ']');
    }
    buf_char(out, ']');
}

void coarse_add(struct buf *out, const struct report *r, struct usage *usage, struct slices *slices,
                const struct timeline_devices *timeline_devices, struct stretch shown)
{
    const int64_t start = shown.from, end = shown.to;
    const int64_t devices = min64((int64_t)r->overview.devices.n, MOST_CHARTED_DEVICES),
                  most = min64(MOST_BINS, BINS_OF_ALL_DEVICES / max64(devices, 1)),
                  width = (end - start) / most + 1;
    struct bins bins = {.start = start, .width = width, .count = (end - start) / width + 1};
    struct bin *all = xzalloc((size_t)bins.count * sizeof *all);
    for (int64_t i = 0; i < slices->all.end; i++) {
        const struct slice s = slices_at(slices, i);
        if (s.layer == LAYER_PATH)
            spread_path(all, &bins, &s);
        else if (s.layer == LAYER_WORK)
            spread_launch(all, &bins, &s);
    }
    json_key(out, "bin"), json_int(out, width);
    json_key(out, "deviceCount"), json_int(out, (int64_t)r->overview.devices.n);
    add_devices(out, r, usage, &bins, timeline_devices->devices.at, (size_t)devices);
    add_launches(out, all, &bins);
    if (slices->counts[LAYER_PATH])
        add_path(out, all, &bins);
    free(all);
}
