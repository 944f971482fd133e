/* How busy each device was: unions of its work, and the cause of each gap. */
#ifndef TRACEWEIR_USAGE_H
#define TRACEWEIR_USAGE_H

#include "spill/sorter.h"
#include "stream/catalog.h"

enum idle_cause { IDLE_HOST, IDLE_DEVICE, IDLE_UNKNOWN, IDLE_CAUSE_COUNT };

/* The time that a union of intervals covers. They come in the order of their starts. */
struct cover {
    int64_t ns, end;
};

/* Zero is ready for use. */
struct class_covers {
    struct cover of[CLASS_COUNT];
    int64_t overlap_ns; /* of compute and communication */
};

/* Returns how much the interval added, which is its last part. */
int64_t cover_add(struct cover *c, int64_t start, int64_t end);
void class_covers_add(struct class_covers *c, enum work_class class, int64_t start, int64_t end);

/* The contents of a `usage` record. */
struct device_usage {
    int64_t src, device;
    int64_t events, first_ts, span_ns, busy_ns, cut_ns, overlap_ns;
    int64_t class_ns[CLASS_COUNT], idle_ns[IDLE_CAUSE_COUNT];

    int64_t profiler_ns; /* the part of the unknown idle time in which the profiler stalled */
    int64_t lead_ns; /* outside the span: from the start of a step to the work that is its first */

    struct class_covers covers; /* these two serve the sweep */
    int64_t window;
};

/* When the host asked for work, and when that call returned; NONE where the trace does not say. */
struct request {
    int64_t ts, end;
};

struct request request_of(const struct event *work);
/* The host's part of the gap before work that starts at `ts`. It is the gap's first part. */
int64_t idle_of_host(int64_t ts, int64_t idle_before, struct request request);

/* All that the sweep needs to know of one piece of work. */
struct usage_work {
    int64_t line_id, ts, dur, window;
    struct request request;
    uint32_t device_index;
    enum work_class class;
};

/* One piece of work, as the sweep passes it. */
struct usage_step {
    int64_t line_id, ts, dur;
    enum work_class class;
    struct device_usage *device;
    int64_t idle_before; /* NONE for a device's first, and after a cut */

    int64_t busy_from, busy_to; /* the busy time that it added */
};

struct usage {
    struct sorter *work;
    struct map devices; /* of struct device_usage */

    struct device_usage *recent;
};

struct usage usage_new(void);
/* After the last work: only then does the stream tell whether a source's gaps can be trusted. */
void device_doubt_gaps(struct device_usage *d, const struct catalog *catalog);
/* Makes up to so much of the host's idle time unknown. Returns how much. */
int64_t device_doubt_host(struct device_usage *d, int64_t ns);
void usage_free(struct usage *u);

/* Counts the work. False if it has no start, or no credible length, and so takes no step. */
bool usage_count(struct usage *u, const struct event *e, int64_t line_id, struct usage_work *work);
/* The order of the sweep: of work that starts together, the first launched ends the gap. */
struct key usage_order(const struct usage_work *work);
/* For work that comes in that order. After the last, `devices` holds the totals. */
struct usage_step usage_take(struct usage *u, const struct usage_work *work);

/* The same for work in any order, behind a sorter. `line_id` comes back in the work's step. */
void usage_add(struct usage *u, const struct event *e, int64_t line_id);
bool usage_next(struct usage *u, struct usage_step *step);

/* For a stream with folded work and none of the records that were taken before the fold. */
void usage_warn_lost_to_fold(void);

/* Starts a `usage` record; the caller may add to it, and ends it. */
void usage_start_record(struct buf *b, const struct device_usage *d);
struct device_usage usage_from_record(const struct event *record);

#endif
