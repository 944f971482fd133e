/* The devices in the order of their claim to a place in the timeline, which has room for few. */
#ifndef REPORT_HTML_TIMELINE_DEVICES_H
#define REPORT_HTML_TIMELINE_DEVICES_H

#include "../view.h"
#include "whole_steps.h"

struct timeline_devices {
    struct focus foci[MOST_FOCI];
    size_t focus_count;
    VEC(const struct device_usage *) devices;
};

/* First one of each step in focus, then the one that computes most, then the others by rank. */
struct timeline_devices timeline_devices_new(struct report *r);
void timeline_devices_free(struct timeline_devices *timeline_devices);

#endif
