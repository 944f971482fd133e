/*
 * An Nsight Systems report (.nsys-rep, .qdrep), checked up to version 2026.1.
 *
 *   {107: {1: start, 2: end, 3: correlation, 6: stream, 8: process, 101: {1: id of the name}}}
 *   -> {"kind":"kernel","ts":...,"src":<one for each process>,"device":0,"stream":7,"corr":135,...}
 *
 * The numbers are protobuf fields, which nothing in the file names or versions. A string leaves the
 * report only as the name of an event, a thread or a GPU: the rest holds the environment.
 */
#include "nsys_rep_facts.h"
#include "nsys_rep_metrics.h"
#include "nsys_rep_mpi.h"
#include "nsys_stalls.h"
#include "nsys_syncs.h"
#include "readers/readers.h"

enum { BATCH_EVENT = 1, BATCH_GENERIC_EVENT };
enum payload {
    NVTX = 102,
    CPU_SAMPLE = 104,
    SCHEDULING = 106,
    ON_GPU = 107,
    CALL = 108,
    MEMORY_MAP = 109,
    DIAGNOSTIC = 110,
    PROCESS = 113
};
enum { GPU_START = 1, GPU_END, GPU_CORR, GPU_DEVICE, GPU_CONTEXT, GPU_STREAM, GPU_PROCESS = 8 };
enum gpu_variant { KERNEL = 101, COPY, MEMSET, SYNC = 105, EVENT_RECORD, GRAPH };
enum { KERNEL_NAME = 1, KERNEL_SHORT_NAME, KERNEL_GRID = 10, KERNEL_BLOCK = 13 };
enum { KERNEL_STATIC_SHARED = 16, KERNEL_DYNAMIC_SHARED, KERNEL_REGISTERS = 21 };
enum { MEMORY_BYTES = 1, COPY_KIND, COPY_FROM = 4, COPY_TO };
enum { GRAPH_ID = 1 };
enum { CUDA_EVENT = 1, RECORD_RECORDING, SYNC_RECORDING };
enum { CALL_START = 1, CALL_END, CALL_CORR, CALL_CLASS = 6, CALL_NAME, CALL_THREAD = 13 };
enum { RUNTIME_CLASS, DRIVER_CLASS, OVERHEAD_CLASS = 3 };
enum {
    NVTX_TYPE = 1,
    NVTX_START,
    NVTX_TEXT = 7,
    NVTX_PAYLOAD,
    NVTX_THREAD,
    NVTX_END,
    NVTX_END_THREAD
};
enum { NVTX_TEXT_ID = 12, NVTX_DOMAIN_ID };
enum { THREAD_NAME = 2, THREAD_ID = 4 };

struct reading {
    struct nsys_report report;
    struct nsys_session session;
    struct nsys_rep_metrics metrics;
    uint64_t offset; /* of the batch */
    bool lacks_work;
};

bool nsys_rep_probe(struct str head)
{
    return str_starts(head, NSYS_REPORT_MAGIC);
}

/* False if the record that refers to it cannot be trusted. */
static bool find_string(struct reading *r, int64_t id, struct str *text)
{
    *text = id_table_get(&r->report.strings, id);
    if (!text->p && !r->report.pb.stopped)
        nsys_report_damaged(&r->report, r->offset, "a record names a string that is not there");
    return text->p && !r->report.pb.stopped;
}

static void take_work(struct reading *r, const int64_t *gpu, struct nsys_place at, enum kind kind,
                      const int64_t *own)
{
    const bool is_kernel = kind == KIND_KERNEL;
    struct nsys_work work = {.kind = kind,
                             .start = gpu[GPU_START],
                             .end = gpu[GPU_END],
                             .at = at,
                             .bytes = is_kernel || kind == KIND_GRAPH ? NONE : own[MEMORY_BYTES],
                             .copy = {own[COPY_KIND], own[COPY_FROM], own[COPY_TO]},
                             .registers = is_kernel ? own[KERNEL_REGISTERS] : NONE,
                             .static_shared = is_kernel ? own[KERNEL_STATIC_SHARED] : NONE,
                             .dynamic_shared = is_kernel ? own[KERNEL_DYNAMIC_SHARED] : NONE,
                             .graph = kind == KIND_GRAPH ? own[GRAPH_ID] : NONE,
                             .graph_node = NONE};
    for (size_t i = 0; i < COUNT(work.grid); i++) {
        work.grid[i] = is_kernel ? own[KERNEL_GRID + i] : NONE;
        work.block[i] = is_kernel ? own[KERNEL_BLOCK + i] : NONE;
    }
    if (!is_kernel ||
        find_string(r, or_else(own[KERNEL_NAME], own[KERNEL_SHORT_NAME]), &work.kernel))
        nsys_take_work(&r->session, &work);
}

static enum kind kind_of(uint64_t variant)
{
    return variant == KERNEL   ? KIND_KERNEL
           : variant == COPY   ? KIND_COPY
           : variant == MEMSET ? KIND_MEMSET
           : variant == GRAPH  ? KIND_GRAPH
                               : KIND_OTHER;
}

static void take_gpu_record(struct reading *r, const struct numbered *record)
{
    const int64_t *gpu = record->number;
    const uint64_t variant = record->variant.number;
    const struct nsys_place at = {gpu[GPU_PROCESS], gpu[GPU_DEVICE], gpu[GPU_CONTEXT],
                                  gpu[GPU_STREAM], gpu[GPU_CORR]};
    const enum kind kind = kind_of(variant);
    struct numbered own;
    if (variant == SYNC || variant == EVENT_RECORD) {
        read_numbered(&r->report, record->variant.body, &own);
        const struct nsys_sync sync = {
            at, own.number[CUDA_EVENT],
            own.number[variant == SYNC ? SYNC_RECORDING : RECORD_RECORDING]};
        (variant == SYNC ? nsys_take_sync : nsys_take_event_record)(&r->session, &sync);
    } else if (kind != KIND_OTHER && gpu[GPU_START] != NONE && gpu[GPU_END] != NONE) {
        read_numbered(&r->report, record->variant.body, &own);
        take_work(r, gpu, at, kind, own.number);
    } else {
        warning_counted("%s: a GPU record of an unknown kind (%" PRIu64 ") was skipped. It may be "
                        "work; to count it, " NSYS_EXPORT_IT,
                        r->session.path, variant, r->session.path);
        r->lacks_work = true;
    }
}

/* The other classes are calls into the system, backtraces and the driver's own time. */
static void take_call(struct reading *r, const int64_t *f)
{
    struct nsys_call call = {f[CALL_START], f[CALL_END], f[CALL_THREAD], f[CALL_CORR], NO_STR};
    const bool is_cuda = f[CALL_CLASS] == RUNTIME_CLASS || f[CALL_CLASS] == DRIVER_CLASS;
    if ((is_cuda || f[CALL_CLASS] == OVERHEAD_CLASS) && find_string(r, f[CALL_NAME], &call.name))
        (is_cuda ? nsys_take_call : nsys_take_overhead)(&r->session, &call);
}

static void take_nvtx(struct reading *r, const struct numbered *record)
{
    const int64_t *f = record->number;
    const struct nsys_nvtx nvtx = {f[NVTX_TYPE],   f[NVTX_START],      f[NVTX_END],
                                   f[NVTX_THREAD], f[NVTX_END_THREAD], f[NVTX_DOMAIN_ID]};
    struct str text = message_text(record->body[NVTX_TEXT]);
    if (f[NVTX_TEXT_ID] != NONE && !find_string(r, f[NVTX_TEXT_ID], &text))
        return;
    if (!nsys_rep_take_mpi_call(&r->report, &r->session, &nvtx, text, record->body[NVTX_PAYLOAD]))
        nsys_take_nvtx(&r->session, &nvtx, text);
}

/* Whether the export's reader would pass over it too. */
static bool is_about_the_system(uint64_t payload)
{
    return payload == CPU_SAMPLE || payload == SCHEDULING || payload == MEMORY_MAP ||
           payload == DIAGNOSTIC || payload == PROCESS;
}

static void take_payload(struct reading *r, const struct field *payload)
{
    struct numbered record;
    if (payload->number != ON_GPU && payload->number != CALL && payload->number != NVTX) {
        warning_counted("%s: a record of an unknown kind (%" PRIu64
                        ") was skipped; to be sure of all "
                        "events, " NSYS_EXPORT_IT,
                        r->session.path, payload->number, r->session.path);
        return;
    }
    read_numbered(&r->report, payload->body, &record);
    if (r->report.pb.stopped)
        return;
    if (payload->number == ON_GPU)
        take_gpu_record(r, &record);
    else if (payload->number == CALL)
        take_call(r, record.number);
    else
        take_nvtx(r, &record);
}

static void read_batch(struct reading *r, struct message batch)
{
    struct protobuf *pb = &r->report.pb;
    r->offset = batch.offset;
    for (struct field event, f; protobuf_next(pb, &batch, &event);) {
        if (event.number > BATCH_GENERIC_EVENT || event.wire != WIRE_BYTES) {
            nsys_report_damaged(&r->report, r->offset, "this batch holds more than events");
            return;
        }
        if (event.number == BATCH_GENERIC_EVENT)
            nsys_rep_take_generic_event(&r->metrics, &r->report, event.body);
        while (event.number == BATCH_EVENT && protobuf_next(pb, &event.body, &f))
            if (f.wire == WIRE_BYTES && !is_about_the_system(f.number))
                take_payload(r, &f);
    }
}

/* Every thread of the machine is listed. */
static void name_threads(struct reading *r)
{
    struct message threads = r->report.thread_names;
    struct numbered f;
    struct str name;
    r->offset = threads.offset;
    for (struct field thread; protobuf_next(&r->report.pb, &threads, &thread);) {
        read_numbered(&r->report, thread.body, &f);
        struct nsys_process *p = nsys_find_thread(&r->session, f.number[THREAD_ID]);
        if (p && find_string(r, f.number[THREAD_NAME], &name))
            nsys_name_thread(p, f.number[THREAD_ID], name);
    }
}

void nsys_rep_read(struct input *in)
{
    struct reading r = {0};
    if (!nsys_report_open(&r.report, in)) {
        nsys_report_close(&r.report);
        return;
    }
    r.session = nsys_open(in->name, "nsys-rep");
    nsys_rep_read_facts(&r.report, &r.session);
    r.metrics = nsys_rep_metrics_open(&r.report);
    for (struct message batch; nsys_report_next_batch(&r.report, &batch);)
        read_batch(&r, batch);
    nsys_rep_read_communicators(&r.report, &r.session);
    nsys_rep_metrics_close(&r.metrics, &r.session);
    name_threads(&r);
    /* Else the time of what was skipped would pass for idle, unannounced. */
    r.session.is_partial = r.lacks_work || r.report.is_damaged || r.report.pb.stopped;
    nsys_close(&r.session);
    nsys_report_close(&r.report);
}
