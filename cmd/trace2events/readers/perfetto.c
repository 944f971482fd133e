/*
 * Perfetto's protobuf, from any producer. Each process is a source.
 *
 *   timestamp: 1000  track_event { type: BEGIN  track_uuid: 7  name: "load" }
 *   timestamp: 1500  track_event { type: END    track_uuid: 7 }
 *   -> {"kind":"range","ts":0,"dur":500,"src":0,"pid":40,"tid":41,"name":"load"}
 *
 * What AMD's profilers wrote goes to amd/rocprof_perfetto.c. Checked against Perfetto 44 and 46.
 */
#include "containers/perfetto.h"

#include "amd/rocprof_perfetto.h"
#include "base/map.h"
#include "common/labels.h"
#include "readers.h"

static const char overflow[] = "the profiler's buffer overflowed, so events are missing; "
                               "capture again with a larger one";

struct reading {
    const char *path;
    struct map processes;
    struct perfetto_process *process; /* the current track's */
    struct held_work work;
    struct buf extra;
};

/* Ranks in containers may share a pid, but not the uuid of their process's track. */
static struct perfetto_process *process_of(struct reading *r, const struct perfetto_track *track)
{
    bool is_new;
    struct perfetto_process *p =
        map_intern(&r->processes, IDS(track->process_uuid, track->pid), &is_new);
    if (is_new) {
        *p = perfetto_process_open(r->path);
        p->rocprof.pid = track->pid;
    }
    return p;
}

static struct event event_on_track(enum kind kind, const struct perfetto_track *track)
{
    struct event e = event_of(kind);
    e.pid = track->pid;
    e.tid = perfetto_thread_of(track);
    e.name = track->name;
    return e;
}

static void emit_sample(struct reading *r, const struct perfetto_slice *slice)
{
    struct event e = event_of(KIND_SAMPLE);
    e.ts = slice->ts;
    e.pid = slice->track->pid;
    e.name = slice->name;
    put_real(buf_clear(&r->extra), F_VALUE, isfinite(slice->value) ? slice->value : (double)NAN);
    put_word(&r->extra, F_COMBINE, "mean");
    source_emit(r->process->rocprof.host.source, e, buf_str(&r->extra));
}

static void emit_on_host(struct reading *r, const struct perfetto_slice *slice)
{
    struct host_events *host = &r->process->rocprof.host;
    struct event e = event_on_track(KIND_OTHER, slice->track);
    e.ts = slice->ts;
    e.dur = slice->dur;
    e.name = slice->name;
    put_escaped(buf_clear(&r->extra), F_CAT, slice->category.n ? slice->category : NO_ESCAPED);
    const size_t mark = put_object(&r->extra, F_ARGS);
    buf_add(&r->extra, str_from(slice->annotations, strlen(",")));
    put_object_end(&r->extra, mark);
    if (slice->type == PERFETTO_SLICE) {
        e.kind = KIND_RANGE;
        put_label_facts(&r->extra, e.name);
    } else if (slice->type == PERFETTO_INSTANT) {
        e.kind = KIND_MARK;
    } else {
        warning_counted(
            "%s: '%.*s' begins and never ends, or the reverse; it was kept as kind other", r->path,
            SHOW(slice->name));
    }
    source_emit(host->source, e, buf_str(&r->extra));
}

static void take_slice(void *context, const struct perfetto_slice *slice)
{
    struct reading *r = context;
    if (slice->starts_track)
        r->process = process_of(r, slice->track);
    if (slice->type == PERFETTO_COUNTER) {
        emit_sample(r, slice);
        return;
    }
    if (slice->type != PERFETTO_UNPAIRED && rocprof_take_slice(r->process, &r->work, slice))
        return;
    emit_on_host(r, slice);
    if (slice->starts_track && slice->track->name.n)
        source_emit(r->process->rocprof.host.source, event_on_track(KIND_TRACK, slice->track),
                    NO_STR);
}

void perfetto_read(struct input *in)
{
    struct reading r = {.path = in->name, .processes = MAP_OF(struct perfetto_process)};
    const uint64_t damage = damage_count();
    const bool is_whole = perfetto_read_slices(in, take_slice, &r);
    if (!r.processes.values.n) {
        warning("%s: this Perfetto trace has no events", in->name);
        process_of(&r, &(struct perfetto_track){.pid = NONE});
    }
    if (!is_whole)
        warning("%s: %s", in->name, overflow);
    rocprof_finish_work(&r.work);
    map_each (struct perfetto_process, p, &r.processes) {
        struct source *source = p->rocprof.host.source;
        source->is_partial = damage_count() > damage;
        if (!is_whole) {
            put_key(&source->facts, F_WARNINGS);
            buf_printf(&source->facts, "[\"%s\"]", overflow);
        }
        rocprof_close(&p->rocprof);
    }
    map_free(&r.processes);
    buf_free(&r.extra);
}
