/* Waits as `wait` records, which traceweir(5) describes. They outlive hostopfilter. */
#include "analysis/waits/waits.h"

static const char *const sort_names[WAIT_SORTS] = {"fence", "copy",   "launch", "queue",
                                                   "other", "thread", "stream"};
static const char *const evidence_names[] = {"recorded", "guessed", "possible"};

static void start_record(struct buf *out, const struct activity *a,
                         const struct host_thread *thread)
{
    struct event record = event_of(KIND_WAIT);
    record.src = a->src;
    record.pid = thread ? thread->pid : NONE;
    record.tid = thread ? thread->tid : NONE;
    event_start(out, &record);
}

static int64_t id_of(struct activity *a, int64_t work)
{
    return work == NONE ? NONE : work_at(a, work)->id;
}

void wait_write(struct buf *out, struct activity *a, const struct wait *wait)
{
    start_record(out, a, wait->thread == NO_THREAD ? NULL : thread_at(a, wait->thread));
    put_word(out, F_IN, sort_names[wait->sort]);
    if (wait->call != NO_NAME) {
        struct buf name = {0};
        put_escaped(out, F_CALL, as_escaped(dictionary_text(&a->names, wait->call, &name)));
        buf_free(&name);
    }
    put_int(out, F_FIRST_TS, wait->from);
    put_int(out, F_LAST_TS, wait->to);
    put_int(out, F_WAITING_WORK, id_of(a, wait->waiting_work));
    put_int(out, F_FOR_WORK, id_of(a, wait->work));
    if (wait->other_thread != NO_THREAD) {
        put_int(out, F_FOR_PID, thread_at(a, wait->other_thread)->pid);
        put_int(out, F_FOR_TID, thread_at(a, wait->other_thread)->tid);
        put_int(out, F_FOR_TS, wait->other_ts);
    }
    put_word(out, F_EVIDENCE, evidence_names[wait->evidence]);
    event_end(out);
}

void wait_write_facts(struct buf *out, struct activity *a)
{
    map_each (struct host_thread, t, &a->threads) {
        if (!t->waiter)
            continue;
        start_record(out, a, t);
        put_int(out, F_WAITING_TID, thread_group(t)->tid);
        event_end(out);
    }
    map_each (const struct device_stream, s, &a->streams) {
        struct event record = event_of(KIND_WAIT);
        if (!s->queue_depth || s->is_on_host)
            continue;
        record.src = a->src;
        record.device = s->device;
        record.stream = s->number;
        event_start(out, &record);
        put_int(out, F_QUEUE_DEPTH, s->queue_depth);
        event_end(out);
    }
}

static int32_t index_among(struct str name, const char *const *names, int32_t count)
{
    int32_t index = 0;
    while (index < count - 1 && !str_is(name, names[index]))
        index++;
    return index;
}

/* The streams are known only after the last work, so a queue's depth waits among the waits. */
static struct wait queue_depth_of(const struct event *record)
{
    return (struct wait){WAIT_SORTS, .from = or_else(record->device, 0), .to = record->stream,
                         .work = event_time(record, F_QUEUE_DEPTH)};
}

void wait_read(struct activity *a, const struct event *record)
{
    const struct escaped call = event_string(record, F_CALL);
    if (event_has(record, F_WAITING_TID)) {
        threads_unite(activity_thread(a, record->pid, record->tid),
                      activity_thread(a, record->pid, event_int(record, F_WAITING_TID)));
        return;
    }
    struct wait wait = {
        (enum wait_sort)index_among(event_string(record, F_IN).bytes, sort_names, WAIT_SORTS),
        (enum wait_evidence)index_among(event_string(record, F_EVIDENCE).bytes, evidence_names,
                                        COUNT(evidence_names)),
        NO_THREAD,
        call.p ? (int32_t)dictionary_intern(&a->names, call.bytes, NULL) : NO_NAME,
        event_time(record, F_FIRST_TS),
        event_time(record, F_LAST_TS),
        event_int(record, F_WAITING_WORK),
        event_int(record, F_FOR_WORK),
        NO_THREAD,
        event_time(record, F_FOR_TS)};
    if (event_has(record, F_QUEUE_DEPTH))
        wait = queue_depth_of(record);
    else if (wait.sort != WAIT_OF_WORK)
        wait.thread = thread_index(activity_thread(a, record->pid, record->tid));
    if (wait.sort == WAIT_FOR_THREAD)
        wait.other_thread = thread_index(
            activity_thread(a, event_int(record, F_FOR_PID), event_int(record, F_FOR_TID)));
    ARRAY_PUSH(&a->waits, wait);
}

/* A user's filter may have cut or changed the record. */
static bool is_sound(const struct wait *wait)
{
    if (wait->sort == WAIT_OF_WORK)
        return wait->waiting_work != NONE && wait->work != NONE && wait->waiting_work != wait->work;
    return wait->thread != NO_THREAD && wait->from != NONE && wait->to >= wait->from &&
           (wait->sort != WAIT_FOR_THREAD ||
            (wait->other_thread != NO_THREAD && wait->other_ts != NONE));
}

void waits_resolve(struct activity *a)
{
    struct array kept = {0};
    for (int64_t i = 0; i < a->waits.end; i++) {
        struct wait wait = *ARRAY_GET(struct wait, &a->waits, i);
        if (wait.sort == WAIT_SORTS) {
            struct device_stream *s = map_find(&a->streams, IDS(wait.from, wait.to));
            if (s)
                s->queue_depth = max64(wait.work, 0);
            continue;
        }
        const bool has_work = wait.work != NONE;
        wait.work = activity_find_work(a, wait.work);
        wait.waiting_work = activity_find_work(a, wait.waiting_work);
        /* A fence whose work is gone still took its time, and that is not the host's. */
        if (is_sound(&wait) && (!has_work || wait.work != NONE || wait.evidence == WAIT_RECORDED))
            ARRAY_PUSH(&kept, wait);
    }
    array_free(&a->waits);
    a->waits = kept;
}
