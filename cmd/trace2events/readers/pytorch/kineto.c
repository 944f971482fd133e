/*
 * PyTorch's profiler (Kineto) on CUDA, ROCm, MTIA, XPU and AIU, from 2021 on; and, as the default
 * dialect, any other trace in the Trace Event Format.
 *
 *   {"ph":"X","cat":"kernel","name":"gemm","pid":0,"tid":7,"ts":4458677009853.422,"dur":26.669,
 *    "args":{"device":0,"stream":7,"correlation":60047}}
 *   -> {"kind":"kernel","ts":586468000,"dur":26669,"src":0,"device":0,"stream":7,"corr":60047,...}
 *
 * Times are microseconds from `baseTimeNanoseconds`, or from 1970 without it. That member and the
 * rank may follow the events.
 */
#include "containers/trace_event.h"
#include "readers/aiu/aiu_torch.h"
#include "readers/common/gpu_names.h"
#include "readers/common/labels.h"
#include "readers/readers.h"
#include "torch_device.h"
#include "torch_links.h"
#include "torch_ranks.h"
#include "torch_scopes.h"

enum { HEAD_SIZE = 256 << 10 };

enum role {
    OPERATOR,
    CALL,
    KERNEL,
    COPY,
    FILL,
    RANGE,
    FRAME,
    MTIA_DEVICE,
    BESIDE_WORK,
    COUNTERS,
    OVERHEAD,
    UNLISTED
};

/* The commonest first. */
static const struct {
    struct str name;
    enum role role;
} categories[] = {
    {LITERAL("cpu_op"), OPERATOR},
    {LITERAL("cuda_runtime"), CALL},
    {LITERAL("kernel"), KERNEL},
    {LITERAL("python_function"), FRAME},
    {LITERAL("gpu_memcpy"), COPY},
    {LITERAL("gpu_memset"), FILL},
    {LITERAL("user_annotation"), RANGE},
    {LITERAL("cuda_driver"), CALL},
    {LITERAL("gpu_user_annotation"), BESIDE_WORK},
    {LITERAL("cuda_sync"), BESIDE_WORK},
    {LITERAL("cuda_event"), BESIDE_WORK},
    {LITERAL("cuda_profiler_range"), COUNTERS},
    {LITERAL("graph_event_node"), BESIDE_WORK},
    {LITERAL("graph_host_node"), BESIDE_WORK},
    {LITERAL("overhead"), OVERHEAD},
    {LITERAL("mtia_runtime"), CALL},
    {LITERAL("mtia_ccp_events"), MTIA_DEVICE},
    {LITERAL("xpu_runtime"), CALL},
    {LITERAL("xpu_driver"), CALL},
    {LITERAL("xpu_sync"), BESIDE_WORK},
    {LITERAL("privateuse1_runtime"), CALL},
    {LITERAL("privateuse1_driver"), CALL},
    {LITERAL("Operator"), OPERATOR},
    {LITERAL("Runtime"), CALL},
    {LITERAL("Kernel"), KERNEL},
    {LITERAL("Memcpy"), COPY},
    {LITERAL("Memset"), FILL},
};

struct kineto {
    bool is_kineto;
    bool runs_on_gloo; /* so that operators, and not launches, show when a thread is busy */
    struct torch_ranks ranks;
    struct torch_process *process; /* of the event at hand */
    struct torch_links links;
};

static enum role role_of(struct str cats)
{
    for (struct str cat; str_split(&cats, ',', &cat);)
        for (size_t i = 0; i < COUNT(categories); i++)
            if (str_equal(cat, categories[i].name))
                return categories[i].role;
    return UNLISTED;
}

static void convert_work(struct trace_events *t, struct worker *worker, const struct slice *slice,
                         enum kind kind)
{
    struct kineto *k = t->state;
    struct event e = device_work(worker, slice, kind);
    process_note_work(k->process, worker, e.device);
    if (!is_work(&e)) {
        worker_emit(worker, t->source, &e);
    } else if (!comm_awaits_operator(&e, slice)) {
        links_emit(&k->links, t->source, worker, slice, &e);
    } else if (worker_in_order(worker)) {
        k->links.work_has_ids = true;
        comm_hold(&k->process->comm, t->source, &e, buf_str(&worker->extra));
        worker->extra.n = 0;
    }
}

/* CUPTI's overheads belong to no thread, and Kineto files them under process -1. */
static void convert_overhead(struct trace_events *t, struct worker *worker,
                             const struct slice *slice)
{
    struct event e = slice_on_host(t, worker, slice, KIND_OTHER);
    if (e.pid == -1)
        e.pid = e.tid = NONE;
    put_escaped(&worker->extra, F_CAT, slice->cat);
    put_flag(&worker->extra, F_OVERHEAD, gpu_is_profilers_stall(slice->name));
    slice_emit(t->source, worker, slice, &e, "");
}

/* It is an instant, though one of PyTorch's exporters gives it a length. */
static bool convert_memory(struct trace_events *t, struct worker *worker, const struct slice *slice)
{
    const struct kineto *k = t->state;
    const bool has_failed = str_is(slice->name.bytes, "[OutOfMemory]");
    if (!has_failed && !str_is(slice->name.bytes, "[memory]"))
        return false;
    struct event e = slice_on_host(t, worker, slice, KIND_ALLOC);
    e.dur = NONE;
    put_flag(&worker->extra, F_FAILED, has_failed);
    process_take_memory(k->process, worker, slice, &e);
    return true;
}

static void convert_call(struct trace_events *t, struct worker *worker, const struct slice *slice)
{
    struct kineto *k = t->state;
    struct event e = slice_on_host(t, worker, slice, KIND_API);
    e.corr = correlation_of(slice);
    gpu_classify_call(&e, &worker->extra);
    /* A call that asks nothing of the device has got no members. */
    if (worker->extra.n)
        log_add(&k->process->log, worker, &e);
    aiu_adjust(&e, slice, worker);
    /* HIP names the kernel, which is all that a graph's capture records of it. */
    put_escaped(&worker->extra, F_SYMBOL, json_string(slice->args, "kernel"));
    slice_put_args(worker, slice, "correlation");
    links_emit(&k->links, t->source, worker, slice, &e);
}

static void convert_scope(struct trace_events *t, struct worker *worker, const struct slice *slice,
                          enum role role)
{
    const struct kineto *k = t->state;
    struct torch_process *p = k->process;
    const bool is_step = is_profiler_step(slice->name);
    struct event e =
        slice_on_host(t, worker, slice, role == RANGE || is_step ? KIND_RANGE : KIND_OP);
    if (role == FRAME) {
        put_frame_facts(&worker->extra, slice->name);
    } else if (e.kind == KIND_OP) {
        const int64_t forward = put_operator_facts(&worker->extra, slice->name, slice->args);
        if (forward)
            put_int(&worker->extra, F_FORWARD_TID,
                    forward_tid(&p->forward_threads, worker, slice, forward));
    } else {
        put_label_facts(&worker->extra, slice->name);
    }
    /* The backward pass of a step runs on other threads. */
    put_word(&worker->extra, F_SCOPE, is_step ? "process" : NULL);
    slice_put_args(worker, slice, "");
    const bool may_communicate = role != FRAME && may_name_collective(e.name.bytes);
    if (may_communicate || k->runs_on_gloo)
        log_add(&p->log, worker, &e);
    if (!may_communicate || !process_take_collective(p, worker, slice, &e))
        worker_emit(worker, t->source, &e);
}

static bool convert_slice(struct trace_events *t, struct worker *worker, const struct slice *slice)
{
    const enum role role = role_of(slice->cat.bytes);
    const struct kineto *k = t->state;
    if (role == KERNEL || role == COPY || role == FILL) {
        convert_work(t, worker, slice,
                     role == KERNEL ? kind_of_kernel(slice)
                     : role == COPY ? KIND_COPY
                                    : KIND_MEMSET);
    } else if (role == MTIA_DEVICE && !str_starts(slice->name.bytes, "event_")) {
        convert_work(t, worker, slice,
                     str_starts(slice->name.bytes, "dma") ? KIND_COPY : KIND_KERNEL);
    } else if (role == MTIA_DEVICE || role == BESIDE_WORK || role == COUNTERS) {
        struct event e = (role == COUNTERS ? device_counters : device_record)(worker, slice);
        worker_emit(worker, t->source, &e);
    } else if (role == OVERHEAD) {
        convert_overhead(t, worker, slice);
    } else if (role == CALL) {
        convert_call(t, worker, slice);
    } else if (role != UNLISTED) {
        convert_scope(t, worker, slice, role);
    } else if (convert_memory(t, worker, slice)) {
        return true;
    } else if (k->is_kineto || str_is(slice->cat.bytes, "Trace")) {
        struct event e = slice_on_host(t, worker, slice, KIND_OTHER);
        put_escaped(&worker->extra, F_CAT, slice->cat);
        slice_emit(t->source, worker, slice, &e, "");
    } else {
        return false;
    }
    return true;
}

static bool is_redundant(const struct trace_events *t, struct str record)
{
    const struct kineto *k = t->state;
    return links_need_not_see(&k->links, record);
}

static bool convert(struct trace_events *t, struct worker *worker, const struct slice *slice)
{
    struct kineto *k = t->state;
    if (slice->phase == 'X')
        return convert_slice(t, worker, slice);
    if (slice->phase == 'C' && str_is(slice->cat.bytes, "hardware_counters"))
        return process_take_counters(k->process, worker, slice);
    if (slice->phase == 's' || slice->phase == 'f')
        return links_take_arrow(&k->links, t, worker, slice);
    return slice->phase == 'i' && convert_memory(t, worker, slice);
}

static void take_header(struct trace_events *t, struct str key, const struct json *value)
{
    struct kineto *k = t->state;
    struct torch_ranks *ranks = &k->ranks;
    /* A merged profile has the first rank's facts, of which only some hold for all. */
    struct source *source = ranks->merger ? NULL : t->source;
    if (str_is(key, "deviceProperties")) {
        properties_take(&ranks->properties, value);
        if (source && !ranks->properties.is_rocm)
            properties_describe_all(&ranks->properties, source);
    } else if (str_is(key, "baseTimeNanoseconds")) {
        if (is_past_any_clock(json_text(value).bytes, 0))
            trace_damaged(t->in, " baseTimeNanoseconds", PAST_ANY_CLOCK);
        *(source ? &source->base_ns : &ranks->base_ns) =
            or_else(parse_int(json_text(value).bytes), 0);
    } else if (source && str_is(key, "distributedInfo")) {
        put_int(&source->facts, F_RANK, json_int(value, "rank"));
        put_int(&source->facts, F_WORLD_SIZE, json_int(value, "world_size"));
        groups_take(&k->process->gloo.groups, value);
    } else if (source) {
        put_escaped(&source->facts, F_HOST, json_text(value));
    }
}

static void route(struct trace_events *t, struct slice *slice)
{
    struct kineto *k = t->state;
    k->process = ranks_find(&k->ranks, t->path, slice);
    t->source = k->process->source;
}

static void start(struct trace_events *t)
{
    struct kineto *k = t->state;
    k->process = t->source ? ranks_only(&k->ranks, t->source) : NULL;
}

static void finish(struct trace_events *t)
{
    struct kineto *k = t->state;
    arrows_finish(&k->links.arrows);
    ranks_finish(&k->ranks);
}

bool kineto_probe(struct str head)
{
    return trace_events_probe(head) &&
           (str_has(head, "\"schemaVersion\"") || str_has(head, "\"deviceProperties\"") ||
            str_has(head, "\"distributedInfo\"") || str_has(head, "\"correlation\"") ||
            str_has(head, "\"cpu_op\"") || str_has(head, "\"python_function\""));
}

static bool runs_on_gloo(struct str head)
{
    const struct str backend = str_after(str_after(head, "\"distributedInfo\""), "\"backend\"");
    return str_has(str_before(backend, ","), "gloo") || str_has(head, "\"gloo:");
}

static void read_as(struct input *in, const char *format, bool is_kineto)
{
    const struct str head = str_head(input_peek(in, HEAD_SIZE), HEAD_SIZE);
    const enum merger merger = is_kineto ? merger_of(head) : NOT_MERGED;
    const bool is_merged = merger != NOT_MERGED;
    const struct dialect dialect = {
        .format = is_merged ? NULL : format,
        .is_parallel = !is_merged,
        /* Proton's first version writes one for each stream. */
        .has_several_objects = !is_kineto && str_has(head, "\"call_stack\""),
        .route = is_merged ? route : NULL,
        .convert = convert,
        .is_redundant = is_redundant,
        .headers = "deviceProperties|distributedInfo|host_name|baseTimeNanoseconds",
        .take_header = take_header,
        .start = start,
        .finish = finish};
    struct kineto k = {.is_kineto = is_kineto,
                       .runs_on_gloo = runs_on_gloo(head),
                       .ranks = ranks_new(merger),
                       .links.has_arrows = !is_kineto || str_has(head, "\"ac2g\"")};
    trace_events_read(in, &dialect, &k);
}

void kineto_read(struct input *in)
{
    read_as(in, "kineto", true);
}

void chrome_read(struct input *in)
{
    read_as(in, "chrome", false);
}
