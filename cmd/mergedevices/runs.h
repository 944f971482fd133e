/* Stretches of plain files that are in time order. They are read a second time, and not held. */
#ifndef MERGEDEVICES_RUNS_H
#define MERGEDEVICES_RUNS_H

#include "clocks.h"
#include "spill/sorter.h"
#include "stream/stream.h"

/* A line of the input, on its way to the output. */
struct line {
    struct key key;
    struct str text;
    const struct clock *clock;
    int64_t line_id;     /* NONE unless it may be patched */
    struct event *event; /* if it is parsed already; its `src` overrides that in `text` */
};

/* The longer of two events that start together comes first, as it holds the other. */
static inline struct key key_at(int64_t time, const struct event *e, int64_t position)
{
    return KEY(time, -event_dur(e), position);
}

/* `has_line_id` must tell which lines were given one. */
struct runs *runs_new(bool (*has_line_id)(const struct event *e));
void runs_start_segment(struct runs *r);
/*
 * Is shown every line of a sorted segment; true if it will bring that line back. `position` less
 * the line's offset is the same all through a segment.
 */
bool runs_take(struct runs *r, const struct event *e, struct stream_place place,
               const struct clock *clock, int64_t position, int64_t line_id);

/* Once the shifts are final: gives up the lines of runs whose sources have moved against each
 * other. */
void runs_start_merge(struct runs *r, void (*hold)(void *context, const struct line *line),
                      void *context);
/* The least line of all runs, or NULL. */
struct line *runs_peek(struct runs *r);
void runs_advance(struct runs *r);
void runs_free(struct runs *r);

#endif
