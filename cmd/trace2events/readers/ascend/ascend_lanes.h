/*
 * The slices of an Ascend timeline that mean nothing without their process, whose name and label
 * may come after them, or without an arrow. They wait here until the file has been read.
 */
#ifndef TRACE2EVENTS_ASCEND_LANES_H
#define TRACE2EVENTS_ASCEND_LANES_H

#include "containers/trace_event.h"

struct ascend_lanes {
    struct source *source;
    struct map processes;
    int64_t framework_pid; /* NONE without one */
    bool has_launch_calls;
    struct sorter *arrow_ends; /* by their id */
    struct sorter *by_start;   /* slices, each after the arrows that end at it */
    int64_t made_up_corr;
    struct buf text, extra;
    struct json_parser parser;
};

struct ascend_lanes ascend_lanes_new(struct source *source);
/* Notes a process's name or label. */
void ascend_lanes_describe(struct ascend_lanes *l, const char *path, const struct slice *metadata);
void ascend_lanes_hold(struct ascend_lanes *l, const struct slice *slice);
/* Either end of an arrow from the host to a task. */
void ascend_lanes_hold_arrow(struct ascend_lanes *l, const struct slice *end,
                             bool is_from_operator);
/* Writes the events, and frees all. */
void ascend_lanes_finish(struct ascend_lanes *l);

#endif
