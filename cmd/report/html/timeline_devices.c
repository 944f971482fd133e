#include "timeline_devices.h"

/* Of one source, or of any for NONE. */
static const struct device_usage *busiest(const struct overview *o, int64_t src)
{
    const struct device_usage *most = NULL;
    vec_each (const struct device_usage, d, &o->devices)
        if ((src == NONE || d->src == src) &&
            (!most || d->class_ns[CLASS_COMPUTE] > most->class_ns[CLASS_COMPUTE]))
            most = d;
    return most;
}

struct by_claim {
    int64_t less_claim, rank, device;
};

struct timeline_devices timeline_devices_new(struct report *r)
{
    const struct overview *o = &r->overview;
    const struct device_usage *first[MOST_FOCI + 1] = {busiest(o, NONE)};
    struct timeline_devices timeline_devices = {0};
    struct sorter *order = sorter_new();
    timeline_devices.focus_count = whole_steps_focus(&r->steps, timeline_devices.foci);
    for (size_t i = 0; i < timeline_devices.focus_count; i++)
        first[i + 1] = busiest(o, timeline_devices.foci[i].step.src);
    vec_each (const struct device_usage, d, &o->devices) {
        int64_t claim = 0;
        for (size_t i = 0; i < COUNT(first); i++)
            claim = d == first[i] ? (int64_t)i + 1 : claim;
        sorter_add(
            order,
            KEY(-claim, event_int(catalog_source(r->catalog, d->src), F_RANK), d - o->devices.at),
            NO_STR, NO_STR);
    }
    for (const struct item *item; (item = sorter_next(order));)
        vec_push(&timeline_devices.devices,
                 &o->devices.at[KEY_AS(struct by_claim, item->key).device]);
    sorter_free(order);
    return timeline_devices;
}

void timeline_devices_free(struct timeline_devices *timeline_devices)
{
    free((void *)timeline_devices->devices.at);
}
