#include "nsys_syncs.h"

#include "readers/common/gpu_names.h"

/* The order of the items that share a process and a correlation id. */
enum part { CALL, SYNC, EVENT_RECORD };

struct call_order {
    int64_t process, corr, part;
};

struct link_order {
    int64_t process, link, corr;
};

/* The names are those of PyTorch's profiler, so that one pattern finds both. */
static const struct wait_kind {
    const char *in_call, *word, *name;
} wait_kinds[] = {
    {"WaitEvent", "wait", "Stream Wait Event"},
    {"EventSynchronize", "event", "Event Sync"},
    {"StreamSynchronize", "stream", "Stream Sync"},
    {"DeviceSynchronize|CtxSynchronize|ThreadSynchronize", "device", "Context Sync"},
};

struct wait {
    const struct wait_kind *kind; /* NULL for an event record */
    int64_t ts, dur;
    struct nsys_sync sync;
};

/* The records have a type too, but versions disagree on its values. */
void nsys_note_call(struct nsys_session *s, const struct nsys_process *p, const struct event *call)
{
    const struct str name = call->name.bytes;
    if (call->corr <= 0 || (!gpu_is_wait(call->name) && !str_has(name, "WaitEvent")))
        return;
    for (size_t i = 0; i < COUNT(wait_kinds); i++) {
        const struct wait wait = {.kind = &wait_kinds[i], .ts = call->ts, .dur = call->dur};
        if (str_has_any(name, wait.kind->in_call) && is_span(wait.ts, wait.dur)) {
            sorter_add(s->syncs, KEY((int64_t)map_index(p), call->corr, CALL), BYTES(wait), NO_STR);
            return;
        }
    }
}

static void hold(struct nsys_session *s, const struct nsys_sync *sync, enum part part)
{
    const struct nsys_process *p = nsys_process_of(s, sync->at.global_pid);
    const struct wait wait = {.sync = *sync};
    if (sync->at.corr > 0)
        sorter_add(s->syncs, KEY((int64_t)map_index(p), sync->at.corr, part), BYTES(wait), NO_STR);
}

void nsys_take_sync(struct nsys_session *s, const struct nsys_sync *sync)
{
    hold(s, sync, SYNC);
}

void nsys_take_event_record(struct nsys_session *s, const struct nsys_sync *record)
{
    hold(s, record, EVENT_RECORD);
}

static bool is_id(int64_t value)
{
    return value >= 0 && value < UINT32_MAX;
}

/* What a wait shares with the record that it is for; NONE if it is for none. */
static int64_t link_by_event(const struct nsys_sync *sync)
{
    return is_id(sync->event) ? -1 - sync->event : NONE;
}

static int64_t link_by_recording(const struct nsys_sync *sync)
{
    return is_id(sync->recording) && sync->recording ? sync->recording : NONE;
}

/* Correlation ids rise with time, so in this order a wait follows the latest record before it. */
static void add_linked(struct sorter *by_link, int64_t process, int64_t link, const struct wait *w)
{
    if (w->kind || link != NONE)
        sorter_add(by_link, KEY(process, link, w->sync.at.corr), BYTES(*w), NO_STR);
}

/* A record with no waiting call is of a query, or of a call that was not traced. */
static void join_calls(struct sorter *by_corr, struct sorter *by_link)
{
    struct call_order of_call = {NONE, NONE, CALL};
    struct wait call = {0};
    for (const struct item *item; (item = sorter_next(by_corr));) {
        const struct wait *w = item->data;
        const struct call_order at = KEY_AS(struct call_order, item->key);
        if (at.part == CALL) {
            of_call = at;
            call = *w;
        } else if (at.part == EVENT_RECORD) {
            add_linked(by_link, at.process, link_by_event(&w->sync), w);
            add_linked(by_link, at.process, link_by_recording(&w->sync), w);
        } else if (at.process == of_call.process && at.corr == of_call.corr) {
            call.sync = w->sync;
            add_linked(by_link, at.process,
                       w->sync.recording == NONE ? link_by_event(&w->sync)
                                                 : link_by_recording(&w->sync),
                       &call);
        }
    }
}

static void emit(struct source *source, const struct wait *w, const struct nsys_place *record,
                 struct buf *extra)
{
    struct event e = event_of(KIND_OTHER);
    e.ts = w->ts;
    e.dur = w->dur;
    e.device = or_else(w->sync.at.device, 0);
    e.stream = is_id(w->sync.at.stream) ? w->sync.at.stream : NONE;
    e.corr = w->sync.at.corr;
    e.name = escaped_of(w->kind->name);
    put_word(extra, F_CAT, "cuda_sync");
    put_word(extra, F_SYNC, w->kind->word);
    if (record && is_id(record->stream)) {
        put_int(extra, F_RECORD_STREAM, record->stream);
        put_int(extra, F_RECORD_CORR, record->corr);
    }
    source_emit(source, e, buf_str(extra));
}

void nsys_join_syncs(struct nsys_session *s)
{
    struct sorter *by_link = sorter_new();
    join_calls(s->syncs, by_link);
    sorter_free(s->syncs);
    struct link_order of_record = {NONE, NONE, 0};
    struct nsys_place record = {0};
    for (const struct item *item; (item = sorter_next(by_link));) {
        const struct wait *w = item->data;
        const struct link_order at = KEY_AS(struct link_order, item->key);
        const struct nsys_process *p = map_at(&s->processes, (size_t)at.process);
        if (w->kind) {
            const bool has_record = at.process == of_record.process && at.link == of_record.link;
            emit(p->host.source, w, has_record ? &record : NULL, buf_clear(&s->extra));
        } else {
            of_record = at;
            record = w->sync.at;
        }
    }
    sorter_free(by_link);
}
