/* Takes the lines, and writes them in time order with their patches and shifts. */
#ifndef MERGEDEVICES_TIMELINE_H
#define MERGEDEVICES_TIMELINE_H

#include "runs.h"
#include "spill/patches.h"

struct timeline {
    struct clocks clocks;
    struct runs *runs;   /* the lines that can be read again */
    struct sorter *held; /* all others */
    struct patches patches;
    bool (*has_line_id)(const struct event *e);
    int64_t position, segment_position; /* in bytes, of all input as if it were one file */
    bool is_sorted;                     /* this segment */
    /* Sees each line that was patched, before it is written. May be NULL. */
    void (*inspect)(void *context, const struct event *e);
    void *context;
};

/* Only lines for which `has_line_id` holds can be patched. */
struct timeline timeline_new(bool (*has_line_id)(const struct event *e));
void timeline_start_segment(struct timeline *t, const struct event *begin);
/* Takes the line that `in` has just given. Returns its line id, or NONE. */
int64_t timeline_add(struct timeline *t, const struct stream *in, const struct event *e);
/* A record of the tool's own making. */
void timeline_add_record(struct timeline *t, const struct event *record);
void timeline_drop(struct timeline *t, int64_t line_id);
/* After clocks_settle(). Frees the timeline. */
void timeline_write(struct timeline *t);

#endif
