#include "rocprof.h"

#include "base/map.h"
#include "readers/common/gpu_names.h"
#include "readers/readers.h"

/* The `device` of a copy between two host buffers. */
enum { HOST_DEVICE = -1 };

static const char *agent_index_flag, *input_agent_index_flag;
static enum agent_index agent_index = AGENT_TYPE_RELATIVE, input_agent_index = AGENT_DETECT;

static void convert_options(void)
{
    static const char modes[] = "type-relative|absolute|relative";
    agent_index = (enum agent_index)option_choice("agent-index", agent_index_flag, modes);
    if (input_agent_index_flag)
        input_agent_index =
            (enum agent_index)option_choice("input-agent-index", input_agent_index_flag, modes);
}

const struct reader_options rocprof_options = {
    (const struct flag[]){
        {"agent-index", "MODE", "number AMD GPUs: type-relative, absolute or relative",
         &agent_index_flag, NULL},
        {"input-agent-index", "MODE", "what `Agent 2` is in the input: absolute or relative",
         &input_agent_index_flag, NULL},
        {0}},
    convert_options};

enum agent_index rocprof_input_agent_index(void)
{
    return input_agent_index;
}

struct str rocprof_run_of(struct str path)
{
    static const char *const kinds[] = {"kernel_trace",
                                        "memory_copy_trace",
                                        "memory_allocation_trace",
                                        "scratch_memory_trace",
                                        "hip_api_trace",
                                        "hsa_api_trace",
                                        "marker_api_trace",
                                        "rccl_api_trace",
                                        "rocdecode_api_trace",
                                        "rocjpeg_api_trace",
                                        "regions_trace",
                                        "graph_launch_trace",
                                        "spm_counter_collection_trace",
                                        "spm_counter_collection",
                                        "counter_collection_trace",
                                        "counter_collection",
                                        "hip_event_trace",
                                        "agent_info",
                                        "results"};
    static const char *const endings[] = {".csv", ".json", ".db", ".pftrace"};
    struct str stem = uncompressed_path(path);
    for (size_t i = 0; i < COUNT(endings); i++)
        stem = str_without_suffix(stem, endings[i]);
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (str_ends(stem, kinds[i]))
            return str_without_suffix(stem, kinds[i]);
    return path;
}

struct rocprof rocprof_open(const char *path, const char *format)
{
    return (struct rocprof){.host = host_events_open(source_open(path, format)), .pid = NONE};
}

struct allocation_order {
    int64_t block, ts, bytes;
};

static void emit_allocations(struct rocprof *p)
{
    struct {
        int64_t block, bytes, device;
    } live = {NONE, NONE, NONE};
    for (struct held_event held; held_next(&p->allocations, &held);) {
        struct event *e = &held.event;
        const struct allocation_order own = KEY_AS(struct allocation_order, held.key);
        const bool frees = str_has_any(e->name.bytes, "FREE|RECLAIM"),
                   was_seen = live.block == own.block;
        int64_t bytes = own.bytes < 0 || (frees && !own.bytes) ? NONE : own.bytes;
        if (frees && was_seen) {
            bytes = or_else(live.bytes, bytes);
            e->device = live.device;
        }
        live.block = frees ? NONE : own.block;
        live.bytes = bytes;
        live.device = e->device;
        put_int(buf_clear(&p->extra), F_BYTES, frees && bytes != NONE ? -bytes : bytes);
        buf_add(&p->extra, held.extra);
        source_emit(held.source, *e, buf_str(&p->extra));
    }
}

void rocprof_close(struct rocprof *p)
{
    nested_finish(&p->nested);
    emit_allocations(p);
    put_int(&p->host.source->facts, F_PROCESS, p->pid);
    host_events_close(&p->host);
    agents_free(&p->agents);
    buf_free(&p->extra);
}

void agents_free(struct agents *all)
{
    vec_each (struct agent, agent, all) {
        free(agent->arch);
        free(agent->product);
    }
    free(all->at);
}

void agents_add(struct agents *all, struct agent agent, struct escaped arch, struct escaped product)
{
    agent.arch = str_copy(arch.bytes);
    agent.product = str_copy(product.n ? product.bytes : arch.bytes);
    vec_push(all, agent);
}

struct agent_ref rocprof_agent(struct rocprof *p, int64_t handle)
{
    vec_each (struct agent, agent, &p->agents)
        if (agent->handle == handle)
            return (struct agent_ref){agent, handle};
    if (or_else(handle, 0) && p->agents.n)
        warning_counted("%s: agent %" PRId64 " is not in the agent table; it keeps that number",
                        p->host.source->path, handle);
    return (struct agent_ref){NULL, or_else(handle, 0) ? handle : NONE};
}

/* The number that --agent-index asks for. The first use also writes the `device` record. */
static int64_t device_of(struct rocprof *p, struct agent_ref ref)
{
    struct agent *agent = ref.agent;
    if (!agent || !agent->is_gpu)
        return agent ? HOST_DEVICE : ref.number;
    struct event record = event_of(KIND_DEVICE);
    record.device = agent_index == AGENT_ABSOLUTE   ? agent->absolute
                    : agent_index == AGENT_RELATIVE ? agent->relative
                                                    : agent->type_relative;
    if (!agent->is_described) {
        agent->is_described = true;
        record.name = escaped_of(agent->product);
        put_escaped(buf_clear(&p->extra), F_ARCH, escaped_of(agent->arch));
        put_int(&p->extra, F_CORES, agent->compute_units);
        put_int(&p->extra, F_CLOCK_MHZ, agent->clock_mhz);
        source_emit(p->host.source, record, buf_str(&p->extra));
    }
    return record.device;
}

static int64_t gpu_of(struct rocprof *p, struct agent_ref ref)
{
    return ref.agent && !ref.agent->is_gpu ? NONE : device_of(p, ref);
}

static void fill(struct event *e, const struct activity *a)
{
    e->name = a->name;
    e->ts = a->start;
    e->dur = duration_between(a->start, a->end);
    e->id = a->id;
    e->corr = a->corr ? a->corr : NONE;
    e->stream = a->stream;
}

void rocprof_name_run(struct rocprof *p, struct escaped name)
{
    if (!p->has_named_run)
        put_escaped(&p->host.source->facts, F_RUN, name);
    p->has_named_run = true;
}

/*
 * The hardware counts only a few things at once, so the profiler runs the program once for each
 * group of counters. The processes of one such pass have the same counters, which thus name it.
 */
static void name_counter_pass(struct rocprof *p, struct str details)
{
    struct str counters = str_after(details, "\"" F_COUNTERS "\":");
    buf_clear(&p->extra);
    for (struct member counter; member_next(&counters, &counter);) {
        buf_text(&p->extra, p->extra.n ? " " : "");
        buf_add(&p->extra, counter.key.bytes);
    }
    rocprof_name_run(p, buf_escaped(&p->extra));
}

void rocprof_kernel(struct rocprof *p, const struct activity *a, struct agent_ref agent,
                    struct str details)
{
    struct event e = gpu_work(KIND_KERNEL, a->name);
    fill(&e, a);
    e.name = amd_kernel_name(a->name);
    e.device = or_else(device_of(p, agent), 0);
    if (e.device == HOST_DEVICE)
        warning_counted("%s: a kernel is on agent %" PRId64
                        ", which is a CPU; see --input-agent-index",
                        p->host.source->path, agent.number);
    if (!p->has_named_run && str_starts(details, ",\"" F_COUNTERS "\":"))
        name_counter_pass(p, details);
    nested_add_work(&p->nested, p->host.source, e, details);
}

/* Whether an agent's type is the one that a copy's direction wants at that end. */
static bool copy_end_agrees(struct str direction, const struct agent *agent, bool is_source)
{
    const struct str side =
        is_source ? str_before(direction, "_TO_") : str_after(direction, "_TO_");
    return !agent || !str_has(direction, "_TO_") || str_has(side, "DEVICE") == agent->is_gpu;
}

void rocprof_copy(struct rocprof *p, const struct activity *a, struct agent_ref from,
                  struct agent_ref to)
{
    struct event e = gpu_work(KIND_COPY, a->name);
    const bool reads_host = from.agent ? !from.agent->is_gpu : str_has(a->name.bytes, "HOST_TO_");
    if (!copy_end_agrees(a->name.bytes, from.agent, true) ||
        !copy_end_agrees(a->name.bytes, to.agent, false))
        warning_counted("%s: the direction %.*s contradicts the types of agents %" PRId64
                        " and %" PRId64
                        "; check that the agent table is this run's, and --input-agent-index",
                        p->host.source->path, SHOW(a->name), from.number, to.number);
    fill(&e, a);
    e.device = or_else(device_of(p, reads_host ? to : from), 0);
    const int64_t peer = reads_host || !to.agent || !to.agent->is_gpu ? NONE : device_of(p, to);
    put_int(buf_clear(&p->extra), F_BYTES, a->bytes);
    put_int(&p->extra, F_TO_DEVICE, peer);
    /* Whether host memory was pinned is not recorded. */
    put_flag(&p->extra, F_DIRECT,
             peer != NONE || str_has_any(a->name.bytes, "DEVICE_TO_DEVICE|DeviceToDevice"));
    nested_add_work(&p->nested, p->host.source, e, buf_str(&p->extra));
}

void rocprof_memset(struct rocprof *p, const struct activity *a, struct agent_ref agent)
{
    struct event e = gpu_work(KIND_MEMSET, a->name);
    fill(&e, a);
    e.device = or_else(device_of(p, agent), 0);
    nested_add_work(&p->nested, p->host.source, e, NO_STR);
}

/* A free has no agent and no size: it waits, with its allocation, under their address. */
void rocprof_allocation(struct rocprof *p, const struct activity *a, struct agent_ref agent,
                        struct escaped address)
{
    struct event e = event_of(KIND_ALLOC);
    fill(&e, a);
    e.pid = a->tid == NONE ? NONE : p->pid;
    e.tid = a->tid;
    e.device = gpu_of(p, agent);
    /* Scratch memory has no address, and a queue has one block of it. */
    const int64_t place = or_else(parse_id(address.bytes), 0),
                  block = place ? place : -(int64_t)(str_hash(IDS(e.device, e.stream), 0) >> 1);
    put_escaped(buf_clear(&p->extra), F_ADDRESS, address);
    held_add(&p->allocations, &(struct held_event){KEY(block, e.ts, a->bytes), p->host.source, e,
                                                   buf_str(&p->extra)});
}

void rocprof_other(struct rocprof *p, const struct activity *a, struct agent_ref agent)
{
    struct event e = event_of(KIND_OTHER);
    fill(&e, a);
    e.device = gpu_of(p, agent);
    source_emit(p->host.source, e, NO_STR);
}

void rocprof_sample(struct rocprof *p, const struct activity *a, struct agent_ref agent,
                    double value)
{
    struct event e = event_of(KIND_SAMPLE);
    e.name = a->name;
    e.ts = a->start;
    e.device = gpu_of(p, agent);
    put_real(buf_clear(&p->extra), F_VALUE, value);
    put_word(&p->extra, F_COMBINE, "mean");
    source_emit(p->host.source, e, buf_str(&p->extra));
}

static void take_marker(struct rocprof *p, struct event e, struct str operation)
{
    if (str_has(operation, "Mark") || (!event_dur(&e) && !str_has(operation, "Range")))
        host_mark(&p->host, e, NO_STR);
    else
        host_range(&p->host, e,
                   str_has(operation, "Push") || str_has(operation, "Thread") ? RANGE_PUSHED
                   : str_has(operation, "Range")                              ? RANGE_STARTED
                                                 : RANGE_OF_UNKNOWN_STYLE,
                   NO_STR);
}

/* rocprof-sys and Perfetto files have categories in lower case, most of them for the program's own
 * regions. */
static bool is_marker_domain(struct str domain)
{
    if (!domain.n || domain.p[0] < 'a')
        return str_has(domain, "MARKER_CORE");
    return str_has(domain, "marker") ||
           !(str_ends(domain, "_api") ||
             str_has_any(domain, "mpi|pthread|numa|rccl|rocm_hip|rocm_hsa"));
}

void rocprof_call(struct rocprof *p, const struct activity *a, struct str domain,
                  struct str operation)
{
    struct event e = event_of(KIND_OTHER);
    fill(&e, a);
    e.pid = p->pid;
    e.tid = a->tid;
    e.stream = NONE;
    /* Sampled call stacks are drawn as regions, which never ran as such. */
    if (str_ends(domain, "_sampling")) {
        put_text(buf_clear(&p->extra), F_CAT, domain);
        source_emit(p->host.source, e, buf_str(&p->extra));
    } else if (is_marker_domain(domain)) {
        take_marker(p, e, operation);
    } else {
        nested_add_call(&p->nested, &e, str_starts(e.name.bytes, "hsa_"));
        host_call(&p->host, e, NO_STR);
    }
}
