#include "trace_event.h"

enum { LABELS_REMEMBERED = 1 << 16 };

bool trace_events_probe(struct str head)
{
    head = str_trim(head);
    if (str_starts(head, "{"))
        return str_has(head, "\"traceEvents\"") || str_has(head, "\"schemaVersion\"") ||
               str_has(head, "\"stackFrames\"") || str_has(head, "\"displayTimeUnit\"");
    const struct str first = str_trim(str_from(head, 1));
    return str_starts(head, "[") &&
           (!first.n || str_is(first, "]") ||
            (first.p[0] == '{' && (str_has(first, "\"ph\"") || starts_event(first))));
}

static void name_track(struct trace_events *t, int64_t pid, int64_t tid, struct escaped label)
{
    bool is_new = false;
    /* Forgetting only makes a record come twice. */
    if (t->labels.values.n == LABELS_REMEMBERED)
        map_free(&t->labels);
    if (label.p)
        map_intern(&t->labels, IDS(t->source->id, pid, tid), &is_new);
    struct event track = event_of(KIND_TRACK);
    track.pid = pid;
    track.tid = tid;
    track.name = label;
    if (is_new)
        source_emit(t->source, track, NO_STR);
}

struct event slice_on_host(struct trace_events *t, struct worker *worker, const struct slice *slice,
                           enum kind kind)
{
    struct event e = event_of(kind);
    e.ts = slice->ts;
    e.dur = slice->dur;
    e.pid = slice->pid;
    e.tid = slice->tid;
    e.name = slice->name;
    if ((slice->pid_label.p || slice->tid_label.p) && worker_in_order(worker)) {
        name_track(t, e.pid, NONE, slice->pid_label);
        name_track(t, e.pid, e.tid, slice->tid_label);
    }
    return e;
}

void slice_put_args(struct worker *worker, const struct slice *slice, const char *promoted)
{
    const size_t mark = put_object(&worker->extra, F_ARGS);
    if (settings.is_lean)
        put_lean_args(&worker->extra, slice->args, worker->is_compact);
    else
        (worker->is_compact ? put_compact_args : put_args)(&worker->extra, slice->args, promoted);
    put_object_end(&worker->extra, mark);
}

void slice_emit(struct source *source, struct worker *worker, const struct slice *slice,
                struct event *e, const char *promoted)
{
    slice_put_args(worker, slice, promoted);
    worker_emit(worker, source, e);
}

static void convert_metadata(struct trace_events *t, struct worker *worker,
                             const struct slice *slice)
{
    struct event track = slice_on_host(t, worker, slice, KIND_TRACK);
    const bool is_name =
        str_is(slice->name.bytes, "process_name") || str_is(slice->name.bytes, "thread_name");
    track.ts = track.dur = NONE;
    track.tid = str_starts(slice->name.bytes, "process_") ? NONE : track.tid;
    track.name = is_name ? json_string(slice->args, "name") : NO_ESCAPED;
    slice_emit(t->source, worker, slice, &track, is_name ? "name" : "");
}

static void convert_counter(struct trace_events *t, struct worker *worker,
                            const struct slice *slice)
{
    const struct escaped id = slice_id(slice);
    json_each_member (series, slice->args) {
        const double value = parse_real(json_text(series + 1).bytes);
        if (isnan(value)) {
            if (worker_in_order(worker))
                warning_counted("%s: offset %" PRIu64
                                ": a counter value that is no number was skipped",
                                t->path, worker->offset);
            continue;
        }
        struct event sample = slice_on_host(t, worker, slice, KIND_SAMPLE);
        buf_set(&worker->name, slice->name.bytes);
        buf_text(&worker->name, id.n ? " " : "");
        buf_add(&worker->name, id.bytes);
        if (!str_is(series->text, "value")) {
            buf_char(&worker->name, '.');
            buf_add(&worker->name, series->text);
        }
        sample.name = buf_escaped(&worker->name);
        put_real(&worker->extra, F_VALUE, value);
        worker_emit(worker, t->source, &sample);
    }
}

void slice_default(struct trace_events *t, struct worker *worker, const struct slice *slice)
{
    const char phase = slice->phase;
    if (phase == 'M' || phase == 'C') {
        (phase == 'M' ? convert_metadata : convert_counter)(t, worker, slice);
        return;
    }
    const bool is_flow = phase == 's' || phase == 't' || phase == 'f';
    const bool is_instant = phase == 'i' || phase == 'I' || phase == 'n' || phase == 'R';
    struct event e = slice_on_host(t, worker, slice,
                                   phase == 'X' ? KIND_RANGE
                                   : is_flow    ? KIND_FLOW
                                   : is_instant ? KIND_MARK
                                                : KIND_OTHER);
    put_escaped(&worker->extra, F_CAT, slice->cat);
    if (is_flow) {
        put_escaped(&worker->extra, F_FLOW, slice_id(slice));
        put_word(&worker->extra, F_PHASE, phase == 's' ? "start" : phase == 't' ? "step" : "end");
    } else if (e.kind == KIND_OTHER) {
        put_text(&worker->extra, F_PH, (struct str){&phase, 1});
    }
    slice_emit(t->source, worker, slice, &e, "");
}

static void slice_convert(struct trace_events *t, struct worker *worker, const struct slice *slice)
{
    if (t->dialect->convert(t, worker, slice))
        return;
    if (!strchr("BEbeSF", slice->phase))
        slice_default(t, worker, slice);
    else if (worker_in_order(worker))
        pairs_add(&t->pairs, slice);
}

/* For an event without its phase, start or length. Returns whether it is kept. */
static bool report_lack(const struct trace_events *t, const struct worker *worker,
                        const struct slice *slice)
{
    const char *lacks = !slice->phase ? "ph" : slice->ts == NONE ? "ts" : NULL;
    if (is_past_any_clock(json_string(slice->object, lacks ? "ts" : "dur").bytes, t->pairs.scale)) {
        trace_damaged_at(t->in, worker->offset, PAST_ANY_CLOCK);
        return false;
    }
    if (lacks)
        warning_counted("%s: offset %" PRIu64 ": an event with no usable \"%s\" was skipped",
                        t->path, worker->offset, lacks);
    else
        warning_counted("%s: offset %" PRIu64
                        ": a slice has no usable \"dur\"; it was kept, with no length",
                        t->path, worker->offset);
    return !lacks;
}

static void convert_record(void *context, struct worker *worker, const struct json *record)
{
    struct trace_events *t = context;
    struct slice slice = slice_parse(record, t->pairs.scale);
    const bool is_whole = slice.phase == 'M' || (slice.phase && slice.ts != NONE &&
                                                 (slice.phase != 'X' || slice.dur != NONE));
    /* Some writers end the array with {}, to spare themselves the last comma. */
    if (record->type == JSON_OBJECT && record->size == 1)
        return;
    if (!is_whole && (!worker_in_order(worker) || !report_lack(t, worker, &slice)))
        return;
    if (t->dialect->route)
        t->dialect->route(t, &slice);
    slice_convert(t, worker, &slice);
}

static bool is_redundant(void *context, struct str record)
{
    const struct trace_events *t = context;
    return t->dialect->is_redundant(t, record);
}

static bool is_settled(void *context)
{
    const struct trace_events *t = context;
    return t->dialect->is_parallel && t->source->first_ns != NONE;
}

static void read_object_form(struct trace_events *t, struct json_file *f,
                             struct record_handler handler)
{
    bool has_events = false;
    for (struct str key; json_file_key(f, &key);) {
        if (str_is(key, "traceEvents")) {
            json_file_records(f, handler);
            has_events = true;
        } else if (t->dialect->headers && str_choice(key, t->dialect->headers) >= 0) {
            t->dialect->take_header(t, key, json_file_value(f));
        } else {
            json_file_skip(f);
        }
    }
    if (!has_events && !f->stopped)
        die("%s: this JSON has no \"traceEvents\"; --help lists the formats that are read",
            t->path);
}

struct pairing {
    struct trace_events *trace;
    struct worker worker;
};

static void take_paired(void *context, const struct slice *paired)
{
    struct pairing *p = context;
    struct slice slice = *paired;
    if (p->trace->dialect->route)
        p->trace->dialect->route(p->trace, &slice);
    if (slice.phase == 'X') {
        slice_convert(p->trace, &p->worker, &slice);
        return;
    }
    warning_counted("%s: '%.*s' begins and never ends, or the reverse; it was kept as kind other",
                    p->trace->path, SHOW(slice.name));
    slice_default(p->trace, &p->worker, &slice);
}

void trace_events_read(struct input *in, const struct dialect *dialect, void *state)
{
    struct json_file f = json_file_open(in);
    struct trace_events t = {
        .dialect = dialect,
        .state = state,
        .in = in,
        .path = in->name,
        .source = dialect->format ? source_open(in->name, dialect->format) : NULL,
        .pairs = {.scale = dialect->times_are_ns ? IN_NANOSECONDS : IN_MICROSECONDS},
        .labels = MAP_OF(char)};
    struct pairing pairing = {.trace = &t};
    struct record_handler handler = {convert_record, dialect->is_redundant ? is_redundant : NULL,
                                     is_settled, &t, false};
    if (dialect->start)
        dialect->start(&t);
    if (json_file_enter(&f, '{')) {
        do
            read_object_form(&t, &f, handler);
        while (dialect->has_several_objects && json_file_enter(&f, '{'));
    } else {
        handler.may_lack_bracket = true;
        json_file_records(&f, handler);
    }
    json_file_close(&f);
    pairs_finish(&t.pairs, take_paired, &pairing);
    if (dialect->finish)
        dialect->finish(&t);
    if (dialect->format)
        source_close(t.source);
    worker_free(&pairing.worker);
    map_free(&t.labels);
}
