/*
 * Huawei Ascend's timelines: torch_npu's trace_view.json and msprof's JSON, from 2023 on.
 *
 *   {"name":"aclnnMm_MatMul","pid":800,"tid":3,"ts":"1704161511422904.204","dur":1.35,"ph":"X",
 *    "args":{"Task Type":"AI_CORE","Stream Id":3,"connection_id":8}}
 *   -> {"kind":"kernel","ts":...,"dur":1350,"src":0,"device":0,"stream":3,"corr":9,...}
 *
 * Times are microseconds, on one clock for host and device. The framework's events are written
 * at once, and all others by ascend_lanes.c.
 */
#include "ascend.h"
#include "ascend_lanes.h"
#include "readers/common/labels.h"
#include "readers/pytorch/torch_scopes.h"
#include "readers/readers.h"

/* A file may open with more operators than a probe sees. Kineto's have an id that these lack. */
static bool starts_with_operators(struct str head)
{
    const bool quotes_times = str_starts(str_trim(str_after(head, "\"ts\":")), "\"");
    return str_starts(str_trim(head), "[") && !str_has_any(head, "External id|\"correlation\"") &&
           (str_has(head, "\"cpu_op\"") || str_has(head, "\"python_function\"")) &&
           (quotes_times || str_has(head, "\"Sequence number\""));
}

bool ascend_probe(struct str head)
{
    if (!trace_events_probe(head) || str_has(head, "\"schemaVersion\""))
        return false;
    return str_has(head, "Ascend Hardware\"") || str_has(head, "\"Task Type\"") ||
           str_has(head, "\"AscendCL@") || str_has(head, "\"Node@launch\"") ||
           str_has(head, "\"CANN\"") || str_has(head, "\"async_npu\"") ||
           str_has(head, "\"async_task_queue\"") || starts_with_operators(head);
}

static void convert_operator(struct trace_events *t, struct worker *worker,
                             const struct slice *slice)
{
    const bool is_step = is_profiler_step(slice->name);
    struct event e = slice_on_host(t, worker, slice, is_step ? KIND_RANGE : KIND_OP);
    if (is_step) {
        put_label_facts(&worker->extra, slice->name);
        put_word(&worker->extra, F_SCOPE, "process");
    } else if (str_is(slice->cat.bytes, "python_function")) {
        put_frame_facts(&worker->extra, slice->name);
    } else {
        put_operator_facts(&worker->extra, slice->name, slice->args);
    }
    slice_emit(t->source, worker, slice, &e, "");
}

static bool convert(struct trace_events *t, struct worker *worker, const struct slice *slice)
{
    const struct str cat = slice->cat.bytes;
    const bool is_arrow = (slice->phase == 's' || slice->phase == 'f') &&
                          (str_is(cat, "async_npu") || str_is(cat, "HostToDevice"));
    if (slice->phase == 'X' && str_choice(cat, "cpu_op|python_function|enqueue|dequeue") >= 0) {
        convert_operator(t, worker, slice);
        return true;
    }
    if (slice->phase != 'X' && slice->phase != 'M' && !is_arrow)
        return false;
    if (!worker_in_order(worker))
        return true;
    if (slice->phase == 'M')
        ascend_lanes_describe(t->state, t->path, slice);
    else if (is_arrow)
        ascend_lanes_hold_arrow(t->state, slice, str_is(cat, "async_npu"));
    else
        ascend_lanes_hold(t->state, slice);
    return slice->phase != 'M';
}

static void start(struct trace_events *t)
{
    const struct ascend_lanes *lanes = t->state;
    t->source = lanes->source;
}

static void read_timeline(struct trace *const *slices, size_t count)
{
    static const struct dialect dialect = {.is_parallel = true, .convert = convert, .start = start};
    struct source *source = source_open(trace_input(*slices)->name, "ascend");
    struct ascend_lanes lanes = ascend_lanes_new(source);
    for (size_t i = 0; i < count; i++)
        trace_events_read(trace_input(slices[i]), &dialect, &lanes);
    ascend_lanes_finish(&lanes);
    ascend_settle_clock(source);
    source_close(source);
}

void ascend_read(struct trace *files, size_t count)
{
    ascend_read_fullest(files, count, read_timeline);
}
