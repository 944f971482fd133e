/*
 * The results.json of rocprof v1. Its `pid` is a lane of the display, which a record names.
 *
 *   {"args":{"name":"GPU0"},"ph":"M","pid":6,"name":"process_name"}
 *   {"ph":"X","name":"add","pid":6,"tid":1,"ts":"10","dur":"5","args":{"BeginNs":"10250",...}}
 *   -> {"kind":"kernel","ts":0,"dur":4960,"src":0,"device":0,"stream":1,"name":"add",...}
 *
 * `ts` and `dur` are whole microseconds; the arguments have the nanoseconds since boot.
 */
#include "containers/trace_event.h"
#include "readers/common/gpu_names.h"
#include "readers/common/labels.h"
#include "readers/common/launch_arrows.h"
#include "readers/readers.h"
#include "rocprof.h"

enum { MOST_LANES = 4096 };

struct lane {
    enum { OTHER, MARKERS, CALLS, COPIES, GPU } holds;
    int64_t device;
};

struct results {
    struct map lanes; /* by pid */
    struct launch_arrows arrows;
    /* With HSA and HIP both traced, each kernel is there twice, and only HIP's has its launch. */
    struct held_events dispatches;
    bool has_hip_kernels;
};

bool rocprof_v1_probe(struct str head)
{
    return trace_events_probe(head) && str_has(head, "\"process_name\"") &&
           str_has(head, "\"BeginNs\"") &&
           (str_has(head, "\"GPU0\"") || str_has(head, "\"CPU HIP API\"") ||
            str_has(head, "\"CPU HSA API\""));
}

static void take_lane(struct trace_events *t, const struct slice *slice)
{
    struct results *r = t->state;
    if (r->lanes.values.n > MOST_LANES)
        die("%s: this is past the limit of %d processes in rocprof's results; split it", t->path,
            MOST_LANES);
    const struct str name = json_string(slice->args, "name").bytes;
    const int64_t gpu = str_starts(name, "GPU") ? parse_int(str_after(name, "GPU")) : NONE;
    if (str_is(slice->name.bytes, "process_name"))
        *(struct lane *)map_intern(&r->lanes, IDS(slice->pid), NULL) =
            (struct lane){gpu != NONE                   ? GPU
                          : str_is(name, "COPY")        ? COPIES
                          : str_ends(name, " API")      ? CALLS
                          : str_starts(name, "Markers") ? MARKERS
                                                        : OTHER,
                          gpu};
}

static struct event timed(struct event e, const struct slice *slice)
{
    const int64_t begin = parse_int(json_string(slice->args, "BeginNs").bytes),
                  end = parse_int(json_string(slice->args, "EndNs").bytes);
    e.ts = or_else(begin, slice->ts);
    e.dur = or_else(duration_between(begin, end), slice->dur);
    return e;
}

static void put_counters(struct buf *b, const struct json *args)
{
    const size_t mark = put_object(b, F_COUNTERS);
    bool is_past_object = false;
    json_each_member (key, args) {
        const double value = parse_real(json_text(key + 1).bytes);
        if (is_past_object && is_legacy_counter(key->text) && !isnan(value)) {
            put_escaped_key(b, json_text(key));
            buf_real(b, value);
        }
        is_past_object |= str_is(key->text, "obj");
    }
    put_object_end(b, mark);
}

static void take_work(struct trace_events *t, struct worker *worker, const struct slice *slice,
                      struct lane lane)
{
    struct results *r = t->state;
    const enum kind kind = lane.holds == GPU                    ? KIND_KERNEL
                           : str_has(slice->name.bytes, "Fill") ? KIND_MEMSET
                                                                : KIND_COPY;
    struct event e = timed(gpu_work(kind, amd_kernel_name(slice->name)), slice);
    e.device = or_else(lane.device, or_else(json_int(slice->args, "dev-id"), 0));
    e.stream = or_else(json_int(slice->args, "queue-id"), slice->tid);
    put_counters(&worker->extra, slice->args);
    slice_put_args(worker, slice, "BeginNs|EndNs|DurationNs|Name|KernelName");
    const struct held_event held = {KEY(0, 0, 0), t->source, e, buf_str(&worker->extra)};
    if (json_get(slice->args, "KernelName")) {
        held_add(&r->dispatches, &held);
    } else {
        r->has_hip_kernels |= kind == KIND_KERNEL;
        arrows_hold(&r->arrows, slice, held);
    }
}

static void take_host(struct trace_events *t, struct worker *worker, const struct slice *slice,
                      struct lane lane)
{
    struct results *r = t->state;
    struct event e = timed(
        slice_on_host(t, worker, slice, lane.holds == MARKERS ? KIND_RANGE : KIND_OTHER), slice);
    e.pid = lane.holds == OTHER ? e.pid : 0;
    if (lane.holds == CALLS)
        gpu_classify_call(&e, &worker->extra);
    else if (lane.holds == MARKERS)
        put_label_facts(&worker->extra, e.name);
    slice_put_args(worker, slice, "BeginNs|EndNs|DurationNs|Name");
    if (lane.holds == CALLS && gpu_starts_work(e.name))
        arrows_hold(
            &r->arrows, slice,
            (struct held_event){.source = t->source, .event = e, .extra = buf_str(&worker->extra)});
    else
        worker_emit(worker, t->source, &e);
}

static bool convert(struct trace_events *t, struct worker *worker, const struct slice *slice)
{
    struct results *r = t->state;
    const struct lane *lane = map_find(&r->lanes, IDS(slice->pid));
    if (slice->phase == 'M')
        take_lane(t, slice);
    else if (str_is(slice->cat.bytes, "DataFlow"))
        arrows_add_end(&r->arrows, t->source, slice);
    else if (slice->phase != 'X')
        return false;
    else if (lane && (lane->holds == GPU || lane->holds == COPIES))
        take_work(t, worker, slice, *lane);
    else
        take_host(t, worker, slice, lane ? *lane : (struct lane){OTHER, NONE});
    worker->extra.n = 0;
    return true;
}

static void finish(struct trace_events *t)
{
    struct results *r = t->state;
    arrows_finish(&r->arrows);
    for (struct held_event held; held_next(&r->dispatches, &held);) {
        if (r->has_hip_kernels)
            warning_counted(
                "%s: HSA's record of '%.*s' was skipped, since HIP's records have the kernels too",
                t->path, SHOW(held.event.name));
        else
            source_emit(held.source, held.event, held.extra);
    }
}

void rocprof_v1_read(struct input *in)
{
    static const struct dialect dialect = {
        .format = "rocprof-v1-json", .convert = convert, .finish = finish};
    struct results r = {.lanes = MAP_OF(struct lane)};
    trace_events_read(in, &dialect, &r);
    map_free(&r.lanes);
}
