#include "../view.h"

#define COLUMNS(X)                                                                                 \
    X(name, "call", CELL_NAME, 0, 0)                                                               \
    X(count, "count", CELL_COUNT, 0, SUMMED)                                                       \
    X(call_ns, "in call", CELL_NS, 0, SUMMED)                                                      \
    X(mean_call_ns, "mean", CELL_NS, 2, FOR_PEOPLE)                                                \
    X(queue_ns, "queued", CELL_NS, 0, SUMMED)                                                      \
    X(mean_queue_ns, "mean", CELL_NS, 2, FOR_PEOPLE)                                               \
    X(work, "work", CELL_COUNT, 1, SUMMED)                                                         \
    X(device_ns, "device", CELL_NS, 1, SUMMED)
DECLARE_ROWS(row, columns, COLUMNS);

struct started {
    int64_t queue_ns, work, device_ns, call_ns;
};

static void fold(void *row, const void *item)
{
    struct started *into = row;
    const struct started *from = item;
    into->queue_ns = add_ns(into->queue_ns, from->queue_ns);
    into->work += from->work;
    into->device_ns += from->device_ns;
}

static void *start(struct report *r)
{
    (void)r;
    return sorter_new();
}

static void see(void *state, const struct event *e)
{
    const int64_t launch_ts = is_work(e) ? event_time(e, F_LAUNCH_TS) : NONE;
    if (!is_time(launch_ts))
        return;
    const int64_t call_ns = min64(max64(event_time(e, F_LAUNCH_DUR), 0), TIME_LIMIT);
    const struct started started = {e->ts == NONE ? 0 : max64(0, e->ts - launch_ts - call_ns), 1,
                                    event_dur(e), call_ns};
    sorter_add(state, KEY(e->src, e->corr, launch_ts), BYTES(started),
               event_string(e, F_LAUNCH).bytes);
}

/* A graph launch starts many pieces of work, and is still one call. */
static void count_calls(struct sorter *work, struct tally *tally)
{
    struct buf name = {0};
    for (const struct item *item; (item = sorter_next(work));) {
        const struct key call = item->key;
        struct started sum = *(const struct started *)item->data;
        buf_unescape(buf_clear(&name), as_escaped(item->text));
        while ((item = sorter_peek(work)) && !key_less(&call, &item->key))
            fold(&sum, sorter_next(work)->data);
        tally_add(tally, buf_str(&name), sum.call_ns, &sum);
    }
    buf_free(&name);
}

static void finish(void *state, struct report *r, struct table *t)
{
    struct tally *tally =
        tally_new((struct tally_extra){.size = sizeof(struct started), .fold = fold});
    if (!r->overview.linked)
        report_lacks(r, "flowlink", "launches", true);
    count_calls(state, tally);
    TABLE_START(t, columns, USUAL_TOP);
    for (const struct tally_row *row; (row = tally_next(tally));) {
        const struct started *s = row->extra;
        table_add(t, &(struct row){.name = TEXT(row->name),
                                   .count = INT(row->count),
                                   .call_ns = INT(row->total),
                                   .mean_call_ns = REAL(row->mean),
                                   .queue_ns = INT(s->queue_ns),
                                   .mean_queue_ns = REAL((double)s->queue_ns / (double)s->work),
                                   .work = INT(s->work),
                                   .device_ns = INT(s->device_ns)});
    }
    tally_free(tally);
    sorter_free(state);
}

const struct view launches_view = {
    "launches",
    "time in each launching call, and queued after it",
    .start = start,
    .see = see,
    .finish = finish,
    .is_of_device = true,
    .needs = "Trace the runtime's calls: nsys -t cuda, or rocprofv3 --hip-trace."};
