#include "analysis/usage.h"

#include "analysis/causes.h"
#include "analysis/health.h"
#include "base/diag.h"

static const char *const class_fields[CLASS_COUNT] = {NULL, F_COMPUTE_NS, F_COMM_NS, F_MEMORY_NS};
static const char *const idle_fields[IDLE_CAUSE_COUNT] = {F_IDLE_HOST_NS, F_IDLE_DEVICE_NS,
                                                          F_IDLE_UNKNOWN_NS};

int64_t cover_add(struct cover *c, int64_t start, int64_t end)
{
    const int64_t added = max64(0, end - (c->ns ? max64(start, c->end) : start));
    c->ns += added;
    c->end = added ? end : c->end;
    return added;
}

void class_covers_add(struct class_covers *c, enum work_class class, int64_t start, int64_t end)
{
    const int64_t from = end - cover_add(&c->of[class], start, end);
    /* All earlier work began by `start`, so the other class runs unbroken from there to its end. */
    const struct cover *other = &c->of[class == CLASS_COMM ? CLASS_COMPUTE : CLASS_COMM];
    if (class != CLASS_MEMORY && other->ns && other->end > from)
        c->overlap_ns += min64(end, other->end) - from;
}

struct request request_of(const struct event *work)
{
    const int64_t issued = event_time(work, F_ISSUED_TS);
    if (issued != NONE)
        return (struct request){issued, issued};
    const int64_t ts = event_time(work, F_LAUNCH_TS), dur = event_time(work, F_LAUNCH_DUR);
    return (struct request){ts, ts != NONE && dur != NONE ? ts + dur : NONE};
}

int64_t idle_of_host(int64_t ts, int64_t idle_before, struct request request)
{
    const int64_t from = ts - idle_before;
    if (request.ts == NONE)
        return 0;
    /* A call that began while the device was busy is at fault only until it returns. */
    if (request.ts <= from)
        return max64(0, min64(or_else(request.end, from), ts) - from);
    const bool is_late = request.end != NONE && request.end < ts - LONGEST_LATENCY_NS;
    return is_late ? max64(0, request.end - from) : idle_before;
}

struct usage usage_new(void)
{
    return (struct usage){.work = sorter_new(), .devices = MAP_OF(struct device_usage)};
}

static struct device_usage *device_of(struct usage *u, int64_t src, int64_t device)
{
    bool is_new = false;
    if (!u->recent || u->recent->src != src || u->recent->device != device)
        u->recent = map_intern(&u->devices, IDS(src, device), &is_new);
    if (is_new)
        *u->recent = (struct device_usage){.src = src, .device = device, .first_ts = NONE};
    return u->recent;
}

bool usage_count(struct usage *u, const struct event *e, int64_t line_id, struct usage_work *work)
{
    struct device_usage *d = device_of(u, e->src, or_else(e->device, 0));
    d->events++;
    *work = (struct usage_work){.line_id = line_id,
                                .ts = e->ts,
                                .dur = event_dur(e),
                                .window = event_int(e, F_WINDOW),
                                .request = request_of(e),
                                .device_index = (uint32_t)map_index(d),
                                .class = event_class(e)};
    return e->ts != NONE && !is_suspect(e);
}

struct key usage_order(const struct usage_work *work)
{
    return KEY(work->ts, or_else(work->request.ts, INT64_MAX), -work->dur);
}

static void charge_gap(struct device_usage *d, const struct usage_work *work, int64_t gap)
{
    const int64_t host = idle_of_host(work->ts, gap, work->request);

    d->idle_ns[IDLE_HOST] += host;
    d->idle_ns[work->request.ts == NONE ? IDLE_UNKNOWN : IDLE_DEVICE] += gap - host;
}

struct usage_step usage_take(struct usage *u, const struct usage_work *work)
{
    struct device_usage *d = map_at(&u->devices, work->device_index);
    const int64_t start = work->ts, end = start + work->dur;
    const bool follows_nothing = d->first_ts == NONE || d->window != work->window;
    d->first_ts = or_else(d->first_ts, start);

    const int64_t busy_until = d->first_ts + d->span_ns + d->cut_ns;
    const int64_t from = max64(start, busy_until), to = max64(end, busy_until);
    const int64_t gap = from - busy_until;

    charge_gap(d, work, follows_nothing ? 0 : gap);
    d->cut_ns += follows_nothing ? gap : 0;
    d->window = end >= busy_until ? work->window : d->window;
    d->busy_ns += to - from;
    d->span_ns = to - d->first_ts - d->cut_ns;
    class_covers_add(&d->covers, work->class, start, end);
    d->class_ns[work->class] = d->covers.of[work->class].ns;
    d->overlap_ns = d->covers.overlap_ns;
    return (struct usage_step){.line_id = work->line_id,
                               .ts = start,
                               .dur = work->dur,
                               .class = work->class,
                               .device = d,
                               .idle_before = follows_nothing ? NONE : gap,

                               .busy_from = from,
                               .busy_to = to};
}

void usage_add(struct usage *u, const struct event *e, int64_t line_id)
{
    struct usage_work work;
    if (usage_count(u, e, line_id, &work))
        sorter_add(u->work, usage_order(&work), BYTES(work), NO_STR);
}

bool usage_next(struct usage *u, struct usage_step *step)
{
    const struct item *item = sorter_next(u->work);
    if (item)
        *step = usage_take(u, item->data);
    return item != NULL;
}

int64_t device_doubt_host(struct device_usage *d, int64_t ns)
{
    ns = min64(ns, d->idle_ns[IDLE_HOST]);
    d->idle_ns[IDLE_HOST] -= ns;
    d->idle_ns[IDLE_UNKNOWN] += ns;
    return ns;
}

void device_doubt_gaps(struct device_usage *d, const struct catalog *catalog)
{
    if (gaps_are_trusted(catalog_source(catalog, d->src)))
        return;
    d->idle_ns[IDLE_UNKNOWN] += d->idle_ns[IDLE_HOST] + d->idle_ns[IDLE_DEVICE];
    d->idle_ns[IDLE_HOST] = d->idle_ns[IDLE_DEVICE] = 0;
}

void usage_warn_lost_to_fold(void)
{
    warning("the work was folded and its usage records are gone, so busy time is too low; put "
            "eventselect before mergedevices --fold");
}

void usage_free(struct usage *u)
{
    sorter_free(u->work);
    map_free(&u->devices);
}

void usage_start_record(struct buf *b, const struct device_usage *d)
{
    struct event record = event_of(KIND_USAGE);
    record.src = d->src;
    record.device = d->device;
    event_start(b, &record);
    put_int(b, F_EVENTS, d->events);
    if (d->first_ts == NONE)
        return;
    put_int(b, F_FIRST_TS, d->first_ts);
    put_int(b, F_SPAN_NS, d->span_ns);
    put_int(b, F_BUSY_NS, d->busy_ns);
    for (enum work_class class = CLASS_COMPUTE; class < CLASS_COUNT; class ++)
        put_int(b, class_fields[class], d->class_ns[class]);
    put_int(b, F_OVERLAP_NS, d->overlap_ns);
    put_int(b, F_IDLE_NS, d->span_ns - d->busy_ns);
    for (enum idle_cause cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
        put_int(b, idle_fields[cause], d->idle_ns[cause]);
    put_int(b, F_CUT_NS, d->cut_ns ? d->cut_ns : NONE);
    put_int(b, F_IDLE_PROFILER_NS, d->profiler_ns ? d->profiler_ns : NONE);
    put_int(b, F_LEAD_NS, d->lead_ns ? d->lead_ns : NONE);
}

static int64_t figure(const struct event *record, const char *key)
{
    return or_else(event_int(record, key), 0);
}

struct device_usage usage_from_record(const struct event *record)
{
    struct device_usage d = {.src = record->src,
                             .device = or_else(record->device, 0),
                             .events = figure(record, F_EVENTS),
                             .first_ts = event_time(record, F_FIRST_TS),
                             .span_ns = figure(record, F_SPAN_NS),
                             .busy_ns = figure(record, F_BUSY_NS),
                             .cut_ns = figure(record, F_CUT_NS),
                             .profiler_ns = figure(record, F_IDLE_PROFILER_NS),
                             .lead_ns = figure(record, F_LEAD_NS),
                             .overlap_ns = figure(record, F_OVERLAP_NS)};
    for (enum work_class class = CLASS_COMPUTE; class < CLASS_COUNT; class ++)
        d.class_ns[class] = figure(record, class_fields[class]);
    for (enum idle_cause cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
        d.idle_ns[cause] = figure(record, idle_fields[cause]);
    return d;
}
