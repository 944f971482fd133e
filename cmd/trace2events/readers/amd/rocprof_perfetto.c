/*
 * A slice's category says what it is, and its annotations give the rest:
 *
 *                 kernels                copies                calls
 *   rocprofv3     kernel_dispatch        memory_copy           hip_api, hsa_api
 *   rocprof-sys   rocm_kernel_dispatch   rocm_memory_copy      rocm_hip_api
 *                 or both rocm_hip_stream
 *   Omnitrace     both device_hip                              rocm_hip, rocm_hsa
 *
 * These files have no table of agents, so a device keeps the number that is written.
 */
#include "rocprof_perfetto.h"

/* What the annotations say. Numbers that they lack are NONE. */
struct notes {
    bool has_begin;
    int64_t corr, tid, stream, queue, dispatch, bytes, agent, from, to;
    struct str operation;
};

/* Its text is its name. */
struct work {
    struct perfetto_process *process;
    enum kind kind;
    struct activity activity;
    int64_t agent, from, to, gpu, queue, dispatch;
};

struct perfetto_process perfetto_process_open(const char *path)
{
    return (struct perfetto_process){.rocprof = rocprof_open(path, "perfetto"),
                                     .kernel_gpus = {NONE, NONE},
                                     .copy_agents = {NONE, NONE}};
}

/* `2`, `Agent-2` or `GPU-0`. */
static int64_t agent_number(struct str text)
{
    return parse_int(str_has(text, "-") ? str_after(text, "-") : text);
}

static struct notes notes_of(struct str annotations)
{
    struct notes n = {false, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NO_STR};
    for (struct member m; member_next(&annotations, &m);) {
        const struct str key = m.key.bytes, value = unquoted(m.value).bytes;
        if (str_is(key, "begin_ns"))
            n.has_begin = true;
        else if (str_is(key, "corr_id") || str_is(key, "stack_id"))
            n.corr = parse_int(value);
        else if (str_is(key, "tid"))
            n.tid = parse_int(value);
        else if (str_is(key, "stream_id") || str_is(key, "stream_ID"))
            n.stream = parse_int(value);
        else if (str_is(key, "queue"))
            n.queue = parse_int(value);
        else if (str_is(key, "dispatch_id"))
            n.dispatch = parse_int(value);
        else if (str_is(key, "copy_bytes"))
            n.bytes = parse_int(value);
        else if (str_is(key, "agent") || str_is(key, "node_id") || str_is(key, "device"))
            n.agent = agent_number(value);
        else if (str_is(key, "src_agent"))
            n.from = agent_number(value);
        else if (str_is(key, "dst_agent"))
            n.to = agent_number(value);
        else if (str_is(key, "op") || str_is(key, "operation"))
            n.operation = value;
    }
    return n;
}

/* A call may have only an arrow to its work, whose id is the correlation id XOR the process's. */
static int64_t corr_of(const struct perfetto_slice *slice, const struct notes *n)
{
    const int64_t by_arrow = slice->flow == NONE ? NONE : slice->flow ^ slice->track->process_uuid;
    return or_else(n->corr, by_arrow > 0 && by_arrow < EXACT_IN_DOUBLE ? by_arrow : NONE);
}

/* KIND_API for what the host did. */
static enum kind kind_of(const struct perfetto_slice *slice, const struct notes *n)
{
    const struct str category = slice->category.bytes, name = slice->name.bytes;
    if (str_is(category, "kernel_dispatch") || str_is(category, "rocm_kernel_dispatch"))
        return KIND_KERNEL;
    if (str_is(category, "memory_copy") || str_is(category, "rocm_memory_copy"))
        return KIND_COPY;
    /* HSA's record of a copy repeats HIP's. */
    if (str_is(category, "device_hsa") || str_ends(category, "scratch_memory"))
        return KIND_OTHER;
    if (!str_is(category, "device_hip") && !str_is(category, "rocm_hip_stream"))
        return KIND_API;
    if (str_is(name, "FillBuffer"))
        return KIND_MEMSET;
    if (str_is(n->operation, "COPY") || str_starts(name, "MEMORY_COPY_") ||
        str_starts(name, "CopyHostTo") || str_starts(name, "CopyDeviceTo"))
        return KIND_COPY;
    return str_is(n->operation, "BARRIER") || str_is(name, "Marker") ||
                   str_starts(name, "SCRATCH_MEMORY_")
               ? KIND_OTHER
               : KIND_KERNEL;
}

/* rocprof-sys also has many categories for the program's own code, which it annotates alike. */
static bool is_amds(const struct perfetto_slice *slice, const struct notes *n)
{
    const struct str category = slice->category.bytes;
    return (n->has_begin && category.n && category.p[0] >= 'a') || str_starts(category, "rocm_") ||
           str_choice(category, "kernel_dispatch|memory_copy|hip_api|hsa_api|marker_api|device_hip|"
                                "device_hsa|timer_sampling|overflow_sampling") >= 0;
}

static void widen(struct number_range *range, int64_t number)
{
    if (number >= 0 && number <= INT32_MAX)
        *range = (struct number_range){min64(or_else(range->low, number), number),
                                       max64(range->high, number)};
}

static void hold_work(struct held_work *held, struct work w, struct str track)
{
    struct perfetto_process *p = w.process;
    const struct str name = w.activity.name.bytes;
    w.agent = or_else(w.agent, parse_leading_int(str_after(track, "HIP Activity Device ")));
    w.to = or_else(w.to, parse_leading_int(str_after(track, "Copy to Agent [")));
    w.gpu = parse_leading_int(str_after(track, "Kernel Dispatch ["));
    if (w.kind == KIND_KERNEL && w.agent == NONE) {
        p->has_kernel_without_agent = true;
        p->has_kernel_without_gpu |= w.gpu == NONE;
        widen(&p->kernel_gpus, w.gpu);
    }
    widen(&p->copy_agents, str_has(name, "DEVICE_TO") ? w.from : NONE);
    widen(&p->copy_agents, str_has(name, "TO_DEVICE") ? w.to : NONE);
    if (!held->sorter)
        held->sorter = sorter_new();
    sorter_add(held->sorter, KEY(0, 0, 0), BYTES(w), name);
}

bool rocprof_take_slice(struct perfetto_process *p, struct held_work *work,
                        const struct perfetto_slice *slice)
{
    const struct notes n = notes_of(slice->annotations);
    if (!is_amds(slice, &n))
        return false;
    const enum kind kind = kind_of(slice, &n);
    const struct str track = slice->track->name.bytes;
    const int64_t stream = or_else(n.stream, parse_leading_int(str_after(track, " Stream "))),
                  queue = or_else(n.queue, parse_leading_int(str_after(track, "Queue ")));
    const struct activity a = {
        .name = slice->name,
        .start = slice->ts,
        .end = slice->ts + or_else(slice->dur, 0),
        .id = NONE,
        .corr = corr_of(slice, &n),
        .tid = or_else(slice->track->tid, or_else(n.tid, perfetto_thread_of(slice->track))),
        .stream = or_else(stream, queue),
        .bytes = n.bytes};
    if (kind == KIND_API)
        rocprof_call(&p->rocprof, &a, slice->category.bytes,
                     str_starts(n.operation, "roctx") ? n.operation : NO_STR);
    else
        hold_work(work, (struct work){p, kind, a, n.agent, n.from, n.to, NONE, queue, n.dispatch},
                  track);
    return true;
}

/*
 * Agents are numbered in a row, CPUs first. So where kernels count the GPUs from 0, and copies span
 * as many, the lowest agent is the lowest GPU. Returns what to take off an agent's number.
 */
static int64_t first_gpu_agent(const struct perfetto_process *p)
{
    const struct number_range gpus = p->kernel_gpus, agents = p->copy_agents;
    if (!p->has_kernel_without_agent)
        return 0;
    const int64_t more_gpus = or_else(gpus.high, 0) - or_else(gpus.low, 0),
                  more_agents = agents.low == NONE ? more_gpus : agents.high - agents.low;
    if (more_gpus != more_agents || (more_gpus && p->has_kernel_without_gpu))
        warning_counted("%s: process %" PRId64 " used several GPUs, and this file does not say of "
                        "all its work which; read rocprof-sys's rocpd database instead",
                        p->rocprof.host.source->path, or_else(p->rocprof.pid, 0));
    return or_else(agents.low, 0) - or_else(gpus.low, 0);
}

static struct agent_ref end_of_copy(struct perfetto_process *p, bool is_host, int64_t agent,
                                    int64_t shift)
{
    return (struct agent_ref){is_host ? &p->rocprof.unlisted_cpu : NULL,
                              agent >= 0 && agent <= INT32_MAX ? agent - shift
                                                               : p->kernel_gpus.low};
}

static void emit_work(struct held_work *held, const struct work *w)
{
    struct perfetto_process *p = w->process;
    const struct str name = w->activity.name.bytes;
    const int64_t shift = first_gpu_agent(p);
    const struct agent_ref agent = {NULL, or_else(w->agent, or_else(w->gpu, p->kernel_gpus.low))};
    if (w->kind == KIND_KERNEL) {
        const size_t mark = put_object(buf_clear(&held->text), F_ARGS);
        put_int(&held->text, "dispatch", w->dispatch);
        put_int(&held->text, "queue", w->queue);
        put_object_end(&held->text, mark);
        rocprof_kernel(&p->rocprof, &w->activity, agent, buf_str(&held->text));
    } else if (w->kind == KIND_MEMSET) {
        rocprof_memset(&p->rocprof, &w->activity, agent);
    } else if (w->kind == KIND_OTHER) {
        rocprof_other(&p->rocprof, &w->activity, agent);
    } else if (w->agent != NONE) {
        rocprof_copy(&p->rocprof, &w->activity, agent, agent);
    } else {
        rocprof_copy(&p->rocprof, &w->activity,
                     end_of_copy(p, str_has(name, "HOST_TO"), w->from, shift),
                     end_of_copy(p, str_has(name, "TO_HOST"), w->to, shift));
    }
}

void rocprof_finish_work(struct held_work *work)
{
    for (const struct item *item; work->sorter && (item = sorter_next(work->sorter));) {
        struct work w = *(const struct work *)item->data;
        w.activity.name = as_escaped(item->text);
        emit_work(work, &w);
    }
    sorter_free(work->sorter);
    buf_free(&work->text);
}
