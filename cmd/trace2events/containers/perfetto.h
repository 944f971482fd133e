/*
 * Perfetto's protobuf: the track events in it, as whole slices.
 *
 * The file is a list of packets, which several writers (sequences) fill in turns. Each sequence has
 * its own clocks and its own numbers for names, and a slice's begin and end are packets of their
 * own. So the file is read in two stages:
 *
 *   perfetto_packets.c   takes the packets off the input, and unpacks compressed ones
 *   perfetto_clocks.c    puts their times on one clock
 *   perfetto_events.c    spells out each event's names, and sorts the events by track and time
 *   perfetto.c           then pairs the begins and ends of each track
 */
#ifndef TRACE2EVENTS_PERFETTO_H
#define TRACE2EVENTS_PERFETTO_H

#include "reader.h"

/* A row of the timeline. */
struct perfetto_track {
    int64_t uuid;
    int64_t process_uuid; /* of the process's track above it; 0 without one */
    int64_t pid;          /* its own or an ancestor's; else NONE */
    int64_t tid;          /* NONE unless it is a thread's own track */
    struct escaped name;
};

struct perfetto_slice {
    enum { PERFETTO_SLICE, PERFETTO_INSTANT, PERFETTO_COUNTER, PERFETTO_UNPAIRED } type;
    int64_t ts, dur; /* ns since boot, where the file relates its clocks to that */
    struct escaped name, category;
    struct str annotations; /* as put_*() members */
    int64_t flow;           /* the id of an arrow that touches it, or NONE */
    double value;           /* a counter's */
    const struct perfetto_track *track;
    bool starts_track;
};

typedef void perfetto_taker(void *context, const struct perfetto_slice *slice);

/* Gives out the slices, track by track. False if the profiler's buffer overflowed. */
bool perfetto_read_slices(struct input *in, perfetto_taker *take, void *context);

#endif
