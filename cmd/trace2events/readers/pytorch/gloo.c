#include "gloo.h"

#include "spill/paged.h"
#include "spill/sorter.h"

/* An operator or a range. A range's text is its name, then its members. */
struct call {
    struct logged at;
    struct collective collective;
    size_t name_length;
    bool is_range;
};

struct by_operation {
    int64_t queue, ts;
};

struct claim {
    int64_t has_caller;
};

/* An operator, while the ranges are dealt out. */
struct caller {
    struct call call;
    int64_t below; /* the latest earlier one that was unclaimed when this one came */
    bool is_claimed;
};

/* A range, and what was learnt from its operator. Its text is as in struct call. */
struct paired {
    struct call call;
    struct logged launch; /* `ts` is NONE without an operator */
};

/* A moment at which a thread was seen to be busy, or with data the end of one of its ranges. */
struct by_thread {
    int64_t thread, ts, is_moment;
};

static void add(struct gloo *g, const struct call *call, struct str text)
{
    /* gloo carries out a reduce-scatter as an all-reduce. */
    const enum torch_operation operation = call->collective.operation == TORCH_REDUCE_SCATTER
                                               ? TORCH_ALL_REDUCE
                                               : call->collective.operation;
    const int64_t thread = is_point_to_point(operation) ? call->at.tid : NONE;
    if (!g->events)
        g->events = sorter_new();
    sorter_add(g->events,
               KEY((int64_t)str_hash(IDS(operation, call->at.pid, thread), 0), call->at.ts,
                   call->is_range),
               BYTES(*call), text);
}

void gloo_take_operator(struct gloo *g, const struct slice *op, const struct collective *c)
{
    add(g, &(struct call){.at = {op->ts, op->dur, op->pid, op->tid, NONE}, .collective = *c},
        NO_STR);
}

void gloo_hold(struct gloo *g, const struct event *range, const struct collective *c,
               struct str extra)
{
    struct buf text = {0};
    buf_add(&text, range->name.bytes);
    buf_add(&text, extra);
    add(g,
        &(struct call){
            {range->ts, range->dur, range->pid, range->tid, NONE}, *c, range->name.n, true},
        buf_str(&text));
    g->has_ranges = true;
    buf_free(&text);
}

/*
 * gloo serves its queue in order, but some operators of the same name go to other back ends. So
 * each range first claims the latest unclaimed operator, which passes over those. Its key in
 * `ranges` says whether it found one.
 */
static void claim_callers(struct sorter *events, struct array *callers, struct sorter *ranges)
{
    int64_t queue = 0, top = NONE;
    for (const struct item *item; (item = sorter_next(events));) {
        const struct call *call = item->data;
        top = KEY_AS(struct by_operation, item->key).queue == queue ? top : NONE;
        queue = KEY_AS(struct by_operation, item->key).queue;
        if (!call->is_range) {
            const struct caller caller = {*call, top, false};
            top = ARRAY_PUSH(callers, caller);
            continue;
        }
        sorter_add(ranges, KEY(top != NONE, 0, 0), BYTES(*call), item->text);
        if (top != NONE) {
            ARRAY_EDIT(struct caller, callers, top)->is_claimed = true;
            top = ARRAY_GET(struct caller, callers, top)->below;
        }
    }
}

static void add_by_thread(struct sorter *s, struct logged at, int64_t ts, struct str data,
                          struct str text)
{
    sorter_add(s, KEY((int64_t)str_hash(IDS(at.pid, at.tid), 0), ts, !data.p), data, text);
}

/*
 * The ranges that claimed an operator then take the claimed ones in order. Returns whether any is a
 * send or a receive.
 */
static bool pair_in_order(struct sorter *ranges, struct array *callers, struct sorter *by_thread)
{
    bool has_messages = false;
    int64_t next = 0;
    for (const struct item *item; (item = sorter_next(ranges));) {
        struct paired p = {*(const struct call *)item->data, {.ts = NONE}};
        if (KEY_AS(struct claim, item->key).has_caller && next < callers->end) {
            while (!ARRAY_GET(struct caller, callers, next)->is_claimed)
                next++;
            const struct call *caller = &ARRAY_GET(struct caller, callers, next++)->call;
            collective_complete(&p.call.collective, &caller->collective);
            p.launch = caller->at;
        }
        has_messages |= is_point_to_point(p.call.collective.operation);
        add_by_thread(by_thread, p.call.at, p.call.at.ts + p.call.at.dur, BYTES(p), item->text);
    }
    return has_messages;
}

/* `busy_until` is the last moment before the range's end at which its thread did something. */
static void emit(const struct gloo *g, struct source *source, const struct item *item,
                 int64_t busy_until)
{
    struct paired p = *(const struct paired *)item->data;
    struct collective *c = &p.call.collective;

    struct event e = event_of(KIND_RANGE);
    struct buf extra = {0};
    e.class = CLASS_COMM;
    e.ts = is_point_to_point(c->operation) ? max64(p.call.at.ts, busy_until) : p.call.at.ts;
    e.dur = p.call.at.ts + p.call.at.dur - e.ts;
    e.pid = p.call.at.pid;
    e.tid = p.call.at.tid;
    e.name = stored_name(item->text, p.call.name_length);
    groups_complete(&g->groups, c);
    put_word(&extra, F_COLLECTIVE, operation_name(c->operation));
    put_int(&extra, F_BYTES, collective_bytes(c));
    put_int(&extra, F_COMM_SIZE, c->members);
    put_group(&extra, &g->groups);
    put_partner(&extra, c);
    if (e.ts != p.call.at.ts)
        put_int(&extra, F_POSTED_TS, source_time(source, p.call.at.ts));
    if (p.launch.ts != NONE && p.launch.tid != e.tid) {
        put_int(&extra, F_LAUNCH_TS, source_time(source, p.launch.ts));
        put_int(&extra, F_LAUNCH_DUR, p.launch.dur);
        put_int(&extra, F_LAUNCH_PID, p.launch.pid);
        put_int(&extra, F_LAUNCH_TID, p.launch.tid);
    }
    buf_add(&extra, str_from(item->text, p.call.name_length));
    source_emit(source, e, buf_str(&extra));
    buf_free(&extra);
}

static void emit_all(const struct gloo *g, struct source *source, struct sorter *by_thread)
{
    int64_t thread = 0, busy_until = NONE;
    for (const struct item *item; (item = sorter_next(by_thread));) {
        const struct by_thread at = KEY_AS(struct by_thread, item->key);
        if (!at.is_moment)
            emit(g, source, item, at.thread == thread ? busy_until : NONE);
        thread = at.thread;
        busy_until = at.ts;
    }
}

void gloo_finish(struct gloo *g, struct source *source, struct host_log *log)
{
    if (g->has_ranges) {
        struct sorter *ranges = sorter_new(), *by_thread = sorter_new();
        struct array callers = {0};
        struct logged busy;
        claim_callers(g->events, &callers, ranges);
        const bool has_messages = pair_in_order(ranges, &callers, by_thread);
        for (uint64_t at = 0; has_messages && log_next(log, &at, &busy);) {
            add_by_thread(by_thread, busy, busy.ts, NO_STR, NO_STR);
            add_by_thread(by_thread, busy, busy.ts + busy.dur, NO_STR, NO_STR);
        }
        emit_all(g, source, by_thread);
        array_free(&callers);
        sorter_free(ranges);
        sorter_free(by_thread);
    }
    sorter_free(g->events);
    groups_free(&g->groups);
}
