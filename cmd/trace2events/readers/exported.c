/*
 * What events2trace wrote. Each event carries the fields that the Trace Event Format has no place
 * for, so the stream comes back whole; slices and arrows that were drawn only for the eye do not.
 *
 *   {"ph":"X","cat":"kernel","name":"gemm","pid":1,"tid":2,"ts":1.000,"dur":4.928,
 *    "args":{"traceweir":{"kind":"kernel","src":0,"device":0,"stream":7,"corr":135071}}}
 */
#include "containers/trace_event.h"
#include "readers.h"
#include "table/homes.h"

struct import {
    struct map sources; /* as numbered in the file -> struct source * */
    int64_t shift;      /* what the export added to every time */
    struct event event;
    struct buf line;
};

bool exported_probe(struct str head)
{
    return str_starts(str_trim(head), "{") && str_has(str_head(head, 256), "\"traceweir\"");
}

/* In a folder, any other trace may be what it was made from. Else it must name that trace. */
bool exported_repeats(struct trace *own, const struct trace *other)
{
    if (other->reader == own->reader || own->in_folder)
        return other->reader != own->reader;
    struct buf path = {0}, scratch = {0};
    put_text(&path, F_PATH, without_homes(str_of(other->path), &scratch));
    buf_free(&scratch);
    const bool names_it = str_has(input_peek(trace_input(own), 64 << 10), buf_cstr(&path));
    buf_free(&path);
    return names_it;
}

static void take_header(struct trace_events *t, struct str key, const struct json *value)
{
    struct import *import = t->state;
    (void)key;
    import->shift = is_time(json_int(value, "shift_ns")) ? json_int(value, "shift_ns") : 0;
}

static struct source *source_of(struct trace_events *t, const struct json *fields)
{
    struct import *import = t->state;
    struct source **source =
        map_intern(&import->sources, IDS(or_else(json_int(fields, "src"), 0)), NULL);
    if (*source)
        return *source;
    *source = source_open(t->path, "traceweir");
    if (str_is(json_string(fields, "kind").bytes, "source")) {
        put_args(buf_clear(&(*source)->facts), fields, "kind|src|origin");
        (*source)->base_ns =
            (int64_t)((uint64_t)or_else(json_int(fields, "origin"), 0) - (uint64_t)import->shift);
    }
    /* With this origin every `*_ts` field is still right. */
    source_start(*source, import->shift);
    return *source;
}

static bool convert(struct trace_events *t, struct worker *worker, const struct slice *slice)
{
    struct import *import = t->state;
    const struct json *in_args = json_get(slice->args, "traceweir"),
                      *fields = in_args ? in_args : json_get(slice->object, "traceweir");
    const struct escaped kind = json_string(fields, "kind");
    if (!fields && !strchr("MCsf", slice->phase))
        warning_counted("%s: offset %" PRIu64 ": an event that events2trace did not write was "
                        "skipped; to keep it, give --format kineto",
                        t->path, worker->offset);
    if (!kind.p || str_is(kind.bytes, "begin") || str_is(kind.bytes, "end"))
        return true;
    struct source *source = source_of(t, fields);
    if (str_is(kind.bytes, "source"))
        return true;

    struct buf *line = buf_clear(&import->line);
    struct event *e = &import->event;
    buf_char(line, '{');
    put_escaped(line, "kind", kind);
    put_args(line, fields, "kind|args");
    const size_t mark = put_object(line, F_ARGS);
    put_args(line, json_get(fields, "args"), "");
    put_args(line, in_args ? slice->args : NULL,
             json_get(fields, "device") ? "traceweir|correlation|device|stream"
                                        : "traceweir|correlation");
    put_object_end(line, mark);
    buf_char(line, '}');
    event_parse(e, buf_str(line));
    if (slice->phase != 'M') {
        e->ts = slice->ts;
        e->dur = slice->phase == 'X' ? slice->dur : e->dur;
        e->name = slice->name;
    }
    vec_each (const struct member, field, &e->fields) {
        put_escaped_key(&worker->extra, field->key);
        buf_add(&worker->extra, field->value);
    }
    put_json(&worker->extra, F_ARGS, e->args);
    worker_emit(worker, source, e);
    return true;
}

static void finish(struct trace_events *t)
{
    const struct import *import = t->state;
    map_each (struct source *, source, &import->sources)
        source_close(*source);
}

void exported_read(struct input *in)
{
    static const struct dialect dialect = {
        .convert = convert, .headers = "traceweir", .take_header = take_header, .finish = finish};
    struct import import = {.sources = MAP_OF(struct source *)};
    trace_events_read(in, &dialect, &import);
    map_free(&import.sources);
    event_free(&import.event);
    buf_free(&import.line);
}
