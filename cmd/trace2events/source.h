/* Where readers send events. A source is one process's capture, with its own clock. */
#ifndef TRACE2EVENTS_SOURCE_H
#define TRACE2EVENTS_SOURCE_H

#include <stdatomic.h>

#include "numbered_steps.h"
#include "spill/spool.h"
#include "stream/event.h"
#include "text.h"

struct source {
    int64_t id;
    const char *path;
    int64_t first_ns;      /* its first non-zero time, on the reader's clock; NONE until then */
    int64_t base_ns;       /* from the reader's clock to the one that other sources share */
    struct buf facts;      /* put_*() here adds to the `source` record, at any time */
    atomic_bool has_steps; /* a marker sets it, or a reader that numbers the work itself */

    size_t facts_written;
    int64_t base_written;
    uint64_t damage_before;
    bool is_partial; /* also if damage is salvaged while it is open */
    struct numbered_steps numbered;
    atomic_bool has_scopes, uses_device; /* what its events have shown so far */
    struct spool early;                  /* what came before the first time */
    struct buf *name;                    /* for source_name() */
};

struct source *source_open(const char *path, const char *format);
/* Says that the clock starts with this capture, so that no other file shares it. */
void source_set_private_clock(struct source *s);
/* Sets the origin, for a reader that must know it. Else the first event does. */
void source_start(struct source *s, int64_t first_ns);
/* Takes the origin from this event, if it is the first that has a time. */
void source_meet(struct source *s, const struct event *e);
/* A time of the reader's as the stream has it, for a field such as `posted_ts`; else NONE. */
int64_t source_time(const struct source *s, int64_t ts);
void source_close(struct source *s);
/* How many sources were closed as partial so far. */
uint64_t partial_source_count(void);

/* Writes an event or record. `ts` is on the reader's clock; `extra` holds put_*() members. */
void source_emit(struct source *s, struct event e, struct str extra);
/* The same from any thread, into `out`. False if the event must go through source_emit(). */
bool source_format(struct source *s, struct event *e, struct str extra, struct buf *out);

/* The escaped form of a name that did not come from JSON. Valid until the next call on `s`. */
struct escaped source_name(const struct source *s, struct str raw);

/* The length from `start` to `end`; negative, so that the event is refused, if either is absurd. */
int64_t duration_between(int64_t start, int64_t end);

/* The pid or tid for a label that is no number, or too large a one. */
int64_t label_id(struct escaped label);

#endif
