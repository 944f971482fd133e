#include "counters.h"

#include "analysis/busy_sampler.h"
#include "writer.h"

enum { BUSY_STEPS = 1000 };

void counters_write_efficiency(const struct event *work, struct spot at)
{
    static const char *const fields[] = {FIELDS_OF_EFFICIENCY};
    for (size_t i = 0; i < COUNT(fields); i++) {
        if (isnan(event_real(work, fields[i])))
            continue;
        write_counter(fields[i], at, work->ts, event_real(work, fields[i]));
        write_counter(fields[i], at, work->ts + max64(event_dur(work) - 1, 0), 0);
    }
}

static struct spot spot_of_device(struct tracks *tracks, int64_t src, int64_t device)
{
    struct event place = event_of(KIND_KERNEL);
    place.src = src;
    place.device = device;
    return (struct spot){tracks_process(tracks, &place), 0};
}

static void write_reading(void *tracks, const struct busy_sampler_reading *reading)
{
    write_counter("busy_pct", spot_of_device(tracks, reading->device->src, reading->device->device),
                  reading->ts, percent(reading->busy_ns, reading->dur));
}

void counters_write_busy(struct usage *usage, int64_t from, int64_t to, struct tracks *tracks)
{
    struct busy_sampler busy_sampler = {.start = from,
                                        .interval = (to - from) / BUSY_STEPS + 1,
                                        .report = write_reading,
                                        .context = tracks};
    for (struct usage_step step; usage_next(usage, &step);)
        busy_sampler_add(&busy_sampler, &step);
    busy_sampler_finish(&busy_sampler);
}

void counters_write_memory(struct footprint *footprint, struct tracks *tracks)
{
    int64_t reserved = NONE;
    for (const struct footprint_change *c; (c = footprint_next(footprint));) {
        if (c->ts == NONE)
            continue;
        const struct spot at = spot_of_device(tracks, c->src, c->device);
        write_count(c->has_totals ? "memory_allocated_bytes" : "memory_growth_bytes", at, c->ts,
                    c->in_use);
        if (c->reserved != NONE && (c->reserved != reserved || c->is_first || c->is_last))
            write_count("memory_reserved_bytes", at, c->ts, c->reserved);
        reserved = c->reserved;
    }
}
