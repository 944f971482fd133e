#include "xla.h"

#include "readers/common/gpu_names.h"
#include "readers/common/labels.h"
#include "readers/common/sampling.h"
#include "readers/readers.h"

enum { SPARSE_CORE_STEP = 1000 };

struct by_group {
    int64_t group;
};

struct str xla_run_of(struct str path)
{
    path = uncompressed_path(path);
    return str_without_suffix(str_without_suffix(path, ".xplane.pb"), ".trace.json");
}

struct xla xla_open(struct source *source)
{
    return (struct xla){.source = source, .samples = sorter_new(), .tpu.events = sorter_new()};
}

/* A TPU plane's id is not its number, so the name decides. */
struct plane xla_plane_named(struct str name)
{
    const int64_t gpu = parse_leading_int(str_after(name, "/device:GPU:")),
                  tpu = parse_leading_int(str_after(name, "/device:TPU:"));
    const int64_t sparse_core = parse_leading_int(str_after(name, "SparseCore "));
    if (gpu != NONE)
        return (struct plane){GPU_PLANE, gpu};
    if (tpu == NONE || tpu > INT32_MAX || sparse_core > INT32_MAX)
        return (struct plane){HOST_PLANE, NONE};
    return (struct plane){TPU_PLANE, tpu + (or_else(sparse_core, -1) + 1) * SPARSE_CORE_STEP};
}

static void emit(struct xla *x, struct event e, struct str stats)
{
    put_stats(&x->extra, stats);
    source_emit(x->source, e, buf_str(&x->extra));
    x->extra.n = 0;
}

static struct event placed(struct event e, const struct xla_event *from)
{
    e.ts = from->ts;
    e.dur = from->dur;
    e.device = from->plane.device;
    return e;
}

static bool is_operator_type(struct str type)
{
    return type.n && (type.p[0] == '_' || (type.p[0] >= 'A' && type.p[0] <= 'Z')) &&
           !str_has_any(type, ":|.|(|/| ");
}

/* TensorFlow names an operator "scope/name:Type", or by its type alone where it was grouped. */
static bool is_operator(const struct xla_event *e)
{
    return member_find(e->stats, "is_eager").p || member_find(e->stats, "hlo_op").p ||
           (is_operator_type(str_after(e->name.bytes, ":")) && !str_has(e->name.bytes, " "));
}

static void take_call(struct xla *x, struct event *e, struct str stats)
{
    /* CUDA's calls are named after their kernel, and old copies not at all. */
    const char *action = member_find(stats, "kernel_details").p   ? "kernel"
                         : member_find(stats, "memcpy_details").p ? "copy"
                                                                  : NULL;
    if (action) {
        e->kind = KIND_API;
        put_word(&x->extra, F_ACTION, action);
        put_flag(&x->extra, F_ASYNC, str_has(member_find(stats, "memcpy_details"), "async:1"));
    } else {
        gpu_classify_call(e, &x->extra);
    }
}

static void emit_host(struct xla *x, const struct xla_event *from, const struct event *e)
{
    const bool is_placed = is_span(from->ts, from->dur) && e->tid != NONE;
    put_stats(&x->extra, from->stats);
    if (is_placed && (e->kind == KIND_RANGE || e->kind == KIND_OP))
        threads_note_scope(&x->threads, e);
    if (is_placed && e->corr == NONE)
        tasks_see(&x->tasks, from);
    /* The tracer of a GPU's calls gives this name to a line that XLA has not named. */
    if (is_placed && e->corr != NONE && str_starts(from->line.bytes, "Host Threads/"))
        threads_hold_call(&x->threads, x->source, e, buf_str(&x->extra));
    else
        source_emit(x->source, *e, buf_str(&x->extra));
    x->extra.n = 0;
}

/* The runtime's scopes and the user's annotations look alike, so both are ranges. */
static void take_host(struct xla *x, const struct xla_event *from)
{
    struct event e = placed(event_of(KIND_RANGE), from);
    e.name = from->name;
    e.pid = 0;
    e.tid = from->line_id;
    e.corr = str_is(e.name.bytes, "DoEnqueueProgram")
                 ? tpu_run_corr(from->stats, member_int(from->stats, "device_ordinal"))
                 : member_int(from->stats, "correlation_id");
    if (e.corr != NONE) {
        take_call(x, &e, from->stats);
    } else if (is_step(from)) {
        put_flag(&x->extra, F_MARKS_STEP, true);
        put_int(&x->extra, F_STEP, steps_take(&x->steps, from));
        put_word(&x->extra, F_SCOPE, "process");
    } else if (str_starts(e.name.bytes, "$") || is_operator(from)) {
        e.kind = KIND_OP;
        put_flag(&x->extra, F_FRAME, str_starts(e.name.bytes, "$"));
    } else if (from->is_instant) {
        e.kind = KIND_MARK;
        e.dur = NONE;
    } else {
        put_label_facts(&x->extra, e.name);
    }
    emit_host(x, from, &e);
}

/* The host has no event for an instruction but a plain scope, and often none for an operator. */
static struct escaped operator_of(struct str stats)
{
    const struct escaped instruction = member_string(stats, "hlo_op"),
                         type = escaped_after(
                             escaped_before(member_string(stats, "annotation"), "#"), ":");
    return instruction.n ? instruction : is_operator_type(type.bytes) ? type : NO_ESCAPED;
}

static bool is_direct(struct str name, struct str details)
{
    return str_has_any(name, "D2D|P2P|DtoD|PtoP") ||
           (str_has(details, "pinned") && str_has(details, ":device"));
}

static void take_gpu_work(struct xla *x, const struct xla_event *from)
{
    const struct str copy = member_string(from->stats, "memcpy_details").bytes,
                     fill = member_string(from->stats, "Memset_details").bytes;
    const enum kind kind = member_find(from->stats, "kernel_details").p       ? KIND_KERNEL
                           : copy.p || str_starts(from->name.bytes, "Memcpy") ? KIND_COPY
                           : fill.p || str_starts(from->name.bytes, "Memset") ? KIND_MEMSET
                                                                              : KIND_KERNEL;
    struct event e = placed(gpu_work(kind, amd_kernel_name(from->name)), from);
    e.stream = parse_leading_int(str_after(from->line.bytes, "#"));
    e.corr = member_int(from->stats, "correlation_id");
    if (kind != KIND_KERNEL)
        put_int(
            &x->extra, F_BYTES,
            parse_leading_int(copy.p ? str_after(copy, "size:") : str_after(fill, "num_bytes:")));
    put_flag(&x->extra, F_PAGEABLE, str_has(copy, "pageable"));
    put_flag(&x->extra, F_DIRECT, kind == KIND_COPY && is_direct(from->name.bytes, copy));
    put_escaped(&x->extra, F_OP, operator_of(from->stats));
    put_word(&x->extra, F_PASS, pass_of_stats(from->stats));
    put_stats(&x->extra, from->stats);
    const int64_t group = member_int(from->stats, "group_id");
    if (group == NONE)
        source_emit(x->source, e, buf_str(&x->extra));
    else
        held_add(&x->grouped,
                 &(struct held_event){KEY(group, 0, 0), x->source, e, buf_str(&x->extra)});
    x->extra.n = 0;
}

/* The stat names the metric; the event's own name may be only a label. */
static void take_counter(struct xla *x, const struct xla_event *from)
{
    struct str stats = from->stats;
    for (struct member stat; member_next(&stats, &stat);) {
        const double value = parse_real(unquoted(stat.value).bytes);
        if (str_has(stat.key.bytes, "__")) {
            sampling_add(x->samples, from->plane.device, from->ts, stat.key, value);
        } else if (!isnan(value)) {
            struct event sample = placed(event_of(KIND_SAMPLE), from);
            buf_set(&x->name, from->name.bytes);
            buf_char(&x->name, ' ');
            buf_add(&x->name, stat.key.bytes);
            sample.name =
                str_equal(from->name.bytes, stat.key.bytes) ? from->name : buf_escaped(&x->name);
            sample.dur = from->is_instant ? NONE : from->dur;
            put_real(&x->extra, F_VALUE, value);
            put_word(&x->extra, F_COMBINE, "mean");
            emit(x, sample, NO_STR);
        }
    }
}

/* Every other line of a device shows the same time again. */
static void take_derived(struct xla *x, const struct xla_event *from)
{
    const bool holds_ops = from->plane.kind == TPU_PLANE && is_span(from->ts, from->dur);
    const int64_t step = is_step(from) ? steps_take(&x->steps, from) : NONE;
    struct event e = placed(event_of(KIND_OTHER), from);
    e.name = from->name;
    put_escaped(&x->extra, F_CAT, from->line);
    put_flag(&x->extra, F_OVERHEAD,
             str_is(from->line.bytes, "CUPTI overhead") && gpu_is_profilers_stall(from->name));
    emit(x, e, from->stats);
    if (holds_ops && is_step(from))
        tpu_take_step(&x->tpu, from, step);
    else if (holds_ops && str_is(from->line.bytes, "XLA Modules"))
        tpu_take_module(&x->tpu, from);
}

/*
 * Loops, calls and megacore fusions enclose other ops on the same line. In a feed, or an exchange
 * with the host, the core only waits.
 */
static bool is_tpu_work(const struct xla_event *e)
{
    const struct str category = member_string(e->stats, "hlo_category").bytes;
    return e->plane.kind == TPU_PLANE && str_is(e->line.bytes, "XLA Ops") &&
           is_span(e->ts, e->dur) &&
           str_choice(category, "while|conditional|call|megacore fusion|infeed|outfeed") < 0 &&
           !str_starts(category, "host send") && !str_starts(category, "host recv");
}

void xla_take(struct xla *x, const struct xla_event *from)
{
    if (from->plane.kind == HOST_PLANE)
        take_host(x, from);
    else if (str_is(from->line.bytes, "_counters_"))
        take_counter(x, from);
    else if (from->plane.kind == GPU_PLANE && str_starts(from->line.bytes, "Stream #"))
        take_gpu_work(x, from);
    else if (is_tpu_work(from))
        tpu_take_op(&x->tpu, from);
    else
        take_derived(x, from);
}

void xla_finish(struct xla *x)
{
    for (struct held_event held; held_next(&x->grouped, &held);) {
        put_int(buf_clear(&x->extra), F_STEP,
                step_of_group(&x->steps, KEY_AS(struct by_group, held.key).group));
        buf_add(&x->extra, held.extra);
        source_emit(x->source, held.event, buf_str(&x->extra));
    }
    threads_finish(&x->threads);
    tasks_finish(&x->tasks, x->source);
    tpu_finish(&x->tpu, x->source, &x->steps);
    sampling_finish(x->samples, x->source);
    steps_free(&x->steps);
    buf_free(&x->extra);
    buf_free(&x->name);
}
