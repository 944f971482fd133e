/* Events as intervals, and the sorter that stands in front of the sweep. */
#include "analysis/nesting.h"

enum { MOST_DATA = 128 };

/* Precedes the caller's data in the sorter, whose key holds the times. */
struct place {
    int64_t src, pid, tid;
    size_t data_size;
};

/* Of what starts together, the longer comes first, and a scope before a query. */
struct nesting_order {
    int64_t ts, minus_dur, is_query;
};

struct interval host_interval(const struct event *e)
{
    const bool is_wide = e->kind == KIND_RANGE && event_is(e, F_SCOPE, "process");
    return (struct interval){e->ts, event_dur(e), e->src, e->pid, is_wide ? ANY_THREAD : e->tid};
}

struct interval launch_interval(const struct event *work)
{
    const bool has_call = event_has(work, F_LAUNCH_TS);
    const int64_t ts = event_int(work, has_call ? F_LAUNCH_TS : F_RANGE_TS);
    const int64_t dur = or_else(event_int(work, has_call ? F_LAUNCH_DUR : F_RANGE_DUR), 0);
    return (struct interval){is_time(ts) && is_time(dur) ? ts : NONE, dur, work->src,
                             event_int(work, F_LAUNCH_PID), event_int(work, F_LAUNCH_TID)};
}

static void add(struct sorter *s, struct interval at, bool is_query, struct str data,
                struct str text)
{
    struct {
        struct place place;
        char data[MOST_DATA];
    } payload;
    if (at.ts == NONE)
        return;
    if (data.n > sizeof payload.data)
        abort();
    payload.place = (struct place){at.src, at.pid, at.tid, data.n};
    if (data.n)
        memcpy(payload.data, data.p, data.n);
    sorter_add(s, KEY(at.ts, -at.dur, is_query),
               str_head(BYTES(payload), sizeof payload.place + data.n), text);
}

void nesting_add_scope(struct sorter *s, struct interval at, struct str data, struct str text)
{
    add(s, at, false, data, text);
}

void nesting_add_query(struct sorter *s, struct interval at, struct str data, struct str text)
{
    add(s, at, true, data, text);
}

void nesting_sweep(struct sorter *s, struct nesting_visitor visitor)
{
    struct nesting *n = nesting_new(visitor);
    for (const struct item *item; (item = sorter_next(s));) {
        const struct place *place = item->data;
        const struct nesting_order order = KEY_AS(struct nesting_order, item->key);
        const struct interval at = {order.ts, -order.minus_dur, place->src, place->pid, place->tid};
        (order.is_query ? nesting_query : nesting_scope)(
            n, at, (struct str){(const char *)(place + 1), place->data_size}, item->text);
        /* Ties are in order already, and need not gather. */
        nesting_advance(n, INT64_MAX);
    }
    nesting_finish(n);
}
