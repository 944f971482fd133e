#ifndef TRACE2EVENTS_SLICE_H
#define TRACE2EVENTS_SLICE_H

#include "stream/json.h"

/* One element of `traceEvents`. Times are nanoseconds. */
struct slice {
    char phase;
    struct escaped name, cat;
    int64_t ts, dur, pid, tid;
    struct escaped pid_label, tid_label; /* where the id was no usable number */
    const struct json *args, *object;
};

/* The powers of ten from a file's unit of time to nanoseconds. */
enum { IN_NANOSECONDS = 0, IN_MICROSECONDS = 3 };

struct slice slice_parse(const struct json *object, int32_t scale);
/* The `id` or `id2` of an arrow, a counter or an asynchronous slice. */
struct escaped slice_id(const struct slice *slice);
/* Adds the members of `args` to an open object, less those named in `promoted` ("a|b"). */
void put_args(struct buf *b, const struct json *args, const char *promoted);
/* The same, for `args` whose text is already as buf_json() would write it. */
void put_compact_args(struct buf *b, const struct json *args, const char *promoted);
/* Only the members that some filter reads. */
void put_lean_args(struct buf *b, const struct json *args, bool is_compact);

#endif
