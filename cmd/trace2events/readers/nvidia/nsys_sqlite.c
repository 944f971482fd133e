/*
 * Nsight Systems' SQLite export, schemas 2.9 to 3.25.
 *
 *   CUPTI_ACTIVITY_KIND_KERNEL(start, end, deviceId, streamId, correlationId, globalPid, ...)
 *   -> {"kind":"kernel","ts":...,"src":<one for each process>,"device":0,"stream":7,"corr":135,...}
 *
 * Times are ns from the start of the session. Only the tables named here are read, so the
 * environment and program output that an export also holds never reach the stream.
 */
#include "nsys_sqlite.h"

#include "nsys_gpus.h"
#include "nsys_nvtx.h"
#include "nsys_stalls.h"
#include "nsys_streams.h"
#include "nsys_syncs.h"
#include "readers/readers.h"
#include "stream/json.h"

enum { BACKTRACE_TWIN = 67 };

bool nsys_sqlite_probe(struct str head)
{
    return database_probe(head) &&
           (str_has(head, "StringIds") || str_has(head, "CUPTI_ACTIVITY_KIND") ||
            str_has(head, "NVTX_EVENTS"));
}

static void read_clocks(struct nsys_export *x)
{
    struct query *q = query_open(&x->db, "SELECT * FROM TARGET_INFO_SESSION_START_TIME");
    query_next(q);
    x->session.epoch_ns = query_int(q, "utcEpochNs");
    query_close(q);
    /* The condition leaves out an export whose times were shifted. */
    q = query_open(&x->db, "SELECT * FROM ANALYSIS_DETAILS "
                           "WHERE duration > (SELECT min(start) FROM NVTX_EVENTS)");
    query_next(q);
    nsys_set_span(&x->session, query_int(q, "startTime"), query_int(q, "duration"));
    query_close(q);
}

static void read_gpus(struct nsys_export *x)
{
    struct query *q = query_open(&x->db, "SELECT * FROM TARGET_INFO_GPU");
    while (query_next(q)) {
        const struct nsys_gpu gpu = {.id = query_int(q, "id"),
                                     .default_device = query_int(q, "cuDevice"),
                                     .cores = query_int(q, "smCount"),
                                     .memory_bytes = query_int(q, "totalMemory"),
                                     .clock_hz = query_real(q, "clockRate"),
                                     .bytes_per_second = query_real(q, "memoryBandwidth")};
        nsys_add_gpu(&x->session, &gpu, query_text(q, "name"));
    }
    query_close(q);
    q = query_open(&x->db, "SELECT * FROM TARGET_INFO_CUDA_DEVICE");
    while (query_next(q))
        nsys_map_device(&x->session, query_int(q, "pid"), query_int(q, "cudaId"),
                        query_int(q, "gpuId"));
    query_close(q);
}

static void read_streams(struct nsys_export *x)
{
    struct query *q = query_open(&x->db, "SELECT * FROM TARGET_INFO_CUDA_STREAM");
    while (query_next(q))
        nsys_add_stream(&x->session, query_int(q, "processId"), query_int(q, "contextId"),
                        query_int(q, "streamId"), query_int(q, "flag"));
    query_close(q);
}

static struct nsys_place place_of(struct query *q)
{
    return (struct nsys_place){query_int(q, "globalPid"), query_int(q, "deviceId"),
                               query_int(q, "contextId"), query_int(q, "streamId"),
                               query_int(q, "correlationId")};
}

static void read_work(struct nsys_export *x, const char *table, enum kind kind)
{
    struct query *q = query_open(&x->db, "SELECT * FROM CUPTI_ACTIVITY_KIND_%s", table);
    while (query_next(q)) {
        const struct nsys_work work = {
            .kind = kind,
            .start = query_int(q, "start"),
            .end = query_int(q, "end"),
            .at = place_of(q),
            .kernel =
                string_by_id(x, or_else(query_int(q, "demangledName"), query_int(q, "shortName"))),
            .bytes = query_int(q, "bytes"),
            .copy = {query_int(q, "copyKind"), query_int(q, "srcKind"), query_int(q, "dstKind")},
            .grid = {query_int(q, "gridX"), query_int(q, "gridY"), query_int(q, "gridZ")},
            .block = {query_int(q, "blockX"), query_int(q, "blockY"), query_int(q, "blockZ")},
            .registers = query_int(q, "registersPerThread"),
            .static_shared = query_int(q, "staticSharedMemory"),
            .dynamic_shared = query_int(q, "dynamicSharedMemory"),
            .graph = query_int(q, "graphId"),
            .graph_node = query_int(q, "graphNodeId")};
        nsys_take_work(&x->session, &work);
    }
    query_close(q);
}

static void read_calls(struct nsys_export *x, const char *table,
                       void (*take)(struct nsys_session *, const struct nsys_call *))
{
    struct query *q = query_open(&x->db, "SELECT * FROM %s", table);
    while (query_next(q)) {
        const struct nsys_call call = {query_int(q, "start"), query_int(q, "end"),
                                       query_int(q, "globalTid"), query_int(q, "correlationId"),
                                       string_by_id(x, query_int(q, "nameId"))};
        if (query_int(q, "eventClass") != BACKTRACE_TWIN)
            take(&x->session, &call);
    }
    query_close(q);
}

static void read_syncs(struct nsys_export *x, const char *table,
                       void (*take)(struct nsys_session *, const struct nsys_sync *))
{
    struct query *q = query_open(&x->db, "SELECT * FROM CUPTI_ACTIVITY_KIND_%s", table);
    while (query_next(q))
        take(&x->session, &(struct nsys_sync){place_of(q), query_int(q, "eventId"),
                                              query_int(q, "eventSyncId")});
    query_close(q);
}

static void read_nvtx(struct nsys_export *x)
{
    struct query *q = query_open(&x->db, "SELECT * FROM NVTX_EVENTS");
    while (query_next(q)) {
        const struct nsys_nvtx nvtx = {query_int(q, "eventType"),    query_int(q, "start"),
                                       query_int(q, "end"),          query_int(q, "globalTid"),
                                       query_int(q, "endGlobalTid"), query_int(q, "domainId")};
        const struct str registered = string_by_id(x, query_int(q, "textId"));
        nsys_take_nvtx(&x->session, &nvtx, registered.p ? registered : query_text(q, "text"));
    }
    query_close(q);
}

static void take_metric(struct nsys_export *x, struct query *q, struct str name, double value)
{
    nsys_take_metric(&x->session, query_int(q, "typeId"),
                     or_else(query_int(q, "timestamp"), query_int(q, "rawTimestamp")), name, value);
}

/* Returns whether there were any. */
static bool read_metrics(struct nsys_export *x)
{
    bool any = false;
    struct query *q = query_open(
        &x->db, "SELECT m.*, n.metricName FROM GPU_METRICS m CROSS JOIN "
                "TARGET_INFO_GPU_METRICS n ON n.typeId = m.typeId AND n.metricId = m.metricId");
    for (; query_next(q); any = true)
        take_metric(x, q, query_text(q, "metricName"), query_real(q, "value"));
    query_close(q);
    return any;
}

/*
 * Older exports have a JSON object for each sample: {"SM Active":"80","SM Issue":"31",...}. The
 * table also holds kernel trace points and the like, with the same form.
 */
static void read_generic_metrics(struct nsys_export *x)
{
    struct json_parser parser = {0};
    struct buf name = {0};
    struct query *sources =
        query_open(&x->db, "SELECT s.data FROM GENERIC_EVENT_TYPES t JOIN GENERIC_EVENT_SOURCES s "
                           "USING (sourceId) WHERE t.typeId = ?");
    struct query *q = query_open(&x->db, "SELECT * FROM GENERIC_EVENTS WHERE data NOT NULL");
    while (query_next(q)) {
        const struct str data = query_text(q, "data");
        if (!str_has(query_find_text(sources, query_int(q, "typeId"), "data"), "GpuMetrics") &&
            !str_has_any(data, "\"SM Active|\"SMs Active|\"GR Active"))
            continue;
        const struct json *sample = json_parse(&parser, data, false);
        if (!sample)
            warning_counted("%s: a sample of GPU metrics is no JSON; it was skipped", x->db.path);
        json_each_member (key, sample)
            take_metric(x, q, unescape(as_escaped(key->text), &name),
                        parse_real(json_text(key + 1).bytes));
    }
    query_close(q);
    query_close(sources);
    json_parser_free(&parser);
    buf_free(&name);
}

static void read_thread_names(struct nsys_export *x)
{
    struct query *q = query_open(&x->db, "SELECT * FROM ThreadNames");
    while (query_next(q)) {
        const int64_t thread = query_int(q, "globalTid");
        struct nsys_process *p = nsys_find_process(&x->session, thread);
        if (p)
            nsys_name_thread(p, thread, string_by_id(x, query_int(q, "nameId")));
    }
    query_close(q);
}

void nsys_sqlite_read(struct input *in)
{
    struct nsys_export x = {.db = database_open(in), .session = nsys_open(in->name, "nsys")};
    nsys_sqlite_check_columns(&x.db);
    x.strings = query_open(&x.db, "SELECT value FROM StringIds WHERE id = ?");
    read_clocks(&x);
    read_gpus(&x);
    read_streams(&x);
    read_work(&x, "KERNEL", KIND_KERNEL);
    read_work(&x, "MEMCPY", KIND_COPY);
    read_work(&x, "MEMSET", KIND_MEMSET);
    read_work(&x, "GRAPH_TRACE", KIND_GRAPH);
    read_calls(&x, "CUPTI_ACTIVITY_KIND_RUNTIME", nsys_take_call);
    read_calls(&x, "PROFILER_OVERHEAD", nsys_take_overhead);
    read_syncs(&x, "SYNCHRONIZATION", nsys_take_sync);
    read_syncs(&x, "CUDA_EVENT", nsys_take_event_record);
    read_nvtx(&x);
    nsys_sqlite_read_mpi(&x);
    /* Some versions write the metrics in both forms. */
    if (!read_metrics(&x))
        read_generic_metrics(&x);
    read_thread_names(&x);
    nsys_close(&x.session);
    query_close(x.strings);
    database_close(&x.db);
}
