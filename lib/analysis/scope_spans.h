/*
 * The times of many calls of one scope, in a `scopes` record. `spans` has two numbers for each:
 * how long after the start of the one before it starts, or after `first_ts`, and its length.
 */
#ifndef TRACEWEIR_SCOPE_SPANS_H
#define TRACEWEIR_SCOPE_SPANS_H

#include "stream/event.h"

struct span_reader {
    struct str rest;
    int64_t ts;
};

static inline struct span_reader spans_of(const struct event *record)
{
    return (struct span_reader){event_json(record, F_SPANS), event_time(record, F_FIRST_TS)};
}

/* False after the last, and at one that cannot be. */
static inline bool spans_next(struct span_reader *r, int64_t *ts, int64_t *end)
{
    struct str after, length;
    if (!is_time(r->ts) || !element_next(&r->rest, &after) || !element_next(&r->rest, &length) ||
        !is_span(parse_int(after), parse_int(length)))
        return false;
    *ts = r->ts += parse_int(after);
    *end = *ts + parse_int(length);
    return is_time(*ts);
}

/* Appends a span to a record's members. `last_ts` starts as NONE; close the array after the last.
 */
static inline void put_span(struct buf *b, int64_t *last_ts, int64_t ts, int64_t end)
{
    if (*last_ts == NONE) {
        put_int(b, F_FIRST_TS, ts);
        put_key(b, F_SPANS);
    }
    buf_char(b, *last_ts == NONE ? '[' : ',');
    buf_int(b, ts - or_else(*last_ts, ts));
    buf_char(b, ',');
    buf_int(b, end - ts);
    *last_ts = ts;
}

#endif
