/*
 * The trace reports of `nsys stats --format csv`, and nvprof's --print-gpu-trace.
 *
 *   Start (ns),Duration (ns),CorrId,GrdX,...,Device,Ctx,Strm,Name
 *   792573162,1600,1285,,...,NVIDIA GeForce RTX 4070 (0),1,31,[CUDA memset]
 *   -> {"kind":"memset","ts":0,"dur":1600,"src":0,"id":2,"device":0,"stream":31,"corr":1285,...}
 *
 * nsys puts units in the header, and nvprof in a row below it. The reports of one run are one
 * source.
 */
#include "base/map.h"
#include "containers/csv_file.h"
#include "nsys_copies.h"
#include "readers/common/gpu_names.h"
#include "readers/common/host_events.h"
#include "readers/readers.h"

/* In the order of reading: the later ones repeat what the earlier have. */
enum report { API_TRACE, GPU_TRACE, NVTX_TRACE, EXEC_TRACE, PROJECTED_TRACE, NOT_A_TRACE };

struct run {
    struct host_events host;
    enum report report;
    bool has_read[NOT_A_TRACE], is_repeat, wants_units;
    int32_t start_scale, duration_scale; /* nvprof's */
    double size_unit;
    int64_t pid;
    bool has_several_pids;
    struct map devices;
    struct buf extra;
};

static enum report report_of(struct csv *csv)
{
    if (csv_has(csv, "Kernel Start") && csv_has(csv, "API Start") && csv_has(csv, "Kernel Name"))
        return EXEC_TRACE;
    if (csv_has(csv, "Orig Start") && csv_has(csv, "Name"))
        return PROJECTED_TRACE;
    if (!csv_has(csv, "Start") || !csv_has(csv, "Duration") || !csv_has(csv, "Name"))
        return NOT_A_TRACE;
    return csv_has(csv, "Strm|Stream")   ? GPU_TRACE
           : csv_has(csv, "CorrID")      ? API_TRACE
           : csv_has(csv, "RangeId|Lvl") ? NVTX_TRACE
                                         : NOT_A_TRACE;
}

static bool is_header(struct csv *csv)
{
    return report_of(csv) != NOT_A_TRACE;
}

static bool is_api_header(struct csv *csv)
{
    return report_of(csv) == API_TRACE;
}

static bool is_full_header(struct csv *csv)
{
    return report_of(csv) <= NVTX_TRACE;
}

bool nsys_csv_probe(struct str head)
{
    return csv_probe(head, is_header);
}

struct str nsys_run_of(struct str path)
{
    static const char *const endings[] = {".gz",
                                          ".zst",
                                          ".nsys-rep",
                                          ".qdrep",
                                          ".csv",
                                          ".sqlite",
                                          "_cuda_gpu_trace",
                                          "_cuda_api_trace",
                                          "_nvtx_pushpop_trace",
                                          "_nvtx_startend_trace",
                                          "_nvtx_gpu_proj_trace",
                                          "_cuda_kern_exec_trace",
                                          "_gputrace",
                                          "_cudaapitrace",
                                          "_nvtxpptrace"};
    for (size_t i = 0; i < COUNT(endings); i++)
        path = str_without_suffix(path, endings[i]);
    return path;
}

static void start(void *context, struct csv *csv)
{
    struct run *r = context;
    r->report = report_of(csv);
    r->wants_units = r->report == GPU_TRACE && !csv_unit(csv, "Start").p;
    r->is_repeat = (r->report == EXEC_TRACE && r->has_read[GPU_TRACE]) ||
                   (r->report == GPU_TRACE && r->has_read[EXEC_TRACE]) ||
                   (r->report == PROJECTED_TRACE && r->has_read[NVTX_TRACE]) ||
                   (r->report == NVTX_TRACE && r->has_read[PROJECTED_TRACE]);
    r->has_read[r->report] |= !r->is_repeat;
    if (r->is_repeat)
        warning(CSV_AT "skipped: another report of this run holds the same events", CSV_HERE(csv));
}

static int32_t scale_of(struct csv *csv, struct str unit)
{
    const int32_t scale = time_unit_scale(str_without_suffix(unit, "ec"));
    if (scale < 0)
        die(CSV_AT "the unit of time is '%.*s', not ns, us, ms or s; keep the units as the "
                   "profiler wrote them",
            CSV_HERE(csv), SHOW(unit));
    return scale;
}

/* nvprof's kB and MB are powers of 1024. */
static double size_unit_of(struct str unit, double kilo)
{
    const char *prefixes = "bkmg", *prefix = unit.n ? strchr(prefixes, unit.p[0] | 0x20) : NULL;
    return prefix ? pow(str_has(unit, "iB") ? 1024 : kilo, (double)(prefix - prefixes))
                  : (double)NAN;
}

static struct event timed_event(struct run *r, struct csv *csv, const char *start_column,
                                const char *duration_column, struct str name)
{
    const bool is_nvprof = !csv_unit(csv, start_column).p && r->report == GPU_TRACE;
    struct event e = event_of(KIND_OTHER);
    e.ts = csv_time(csv, start_column,
                    is_nvprof ? r->start_scale : scale_of(csv, csv_unit(csv, start_column)));
    e.dur = csv_time(csv, duration_column,
                     is_nvprof ? r->duration_scale : scale_of(csv, csv_unit(csv, duration_column)));
    e.id = (int64_t)csv->line;
    e.pid = csv_int(csv, "PID");
    e.tid = csv_int(csv, "TID");
    e.name = source_name(r->host.source, name);
    if (e.ts == NONE || e.dur == NONE)
        warning_counted(CSV_AT "this row lacks its start or duration; it stays, without them",
                        CSV_HERE(csv));
    return e;
}

/* Splits "text (12)" or "text [12]". */
static int64_t take_trailing_number(struct str *text, char opener)
{
    size_t at = text->n ? text->n - 1 : 0;
    while (at && is_digit(text->p[at - 1]))
        at--;
    const int64_t number = at > 1 && text->p[at - 1] == opener && text->p[at - 2] == ' '
                               ? parse_leading_int(str_from(*text, at))
                               : NONE;
    if (number != NONE)
        text->n = at - 2;
    return number;
}

static int64_t device_of(struct run *r, struct csv *csv)
{
    struct str name = csv_text(csv, "Device");
    struct event record = event_of(KIND_DEVICE);
    bool is_new;
    record.device = or_else(take_trailing_number(&name, '('), or_else(parse_int(name), 0));
    map_intern(&r->devices, IDS(record.device), &is_new);
    record.name = is_new ? source_name(r->host.source, name) : NO_ESCAPED;
    if (is_new)
        source_emit(r->host.source, record, NO_STR);
    return record.device;
}

static void emit_work(struct run *r, struct event timed, enum kind kind, int64_t device,
                      int64_t stream)
{
    struct event e = gpu_work(kind, timed.name);
    e.ts = timed.ts;
    e.dur = timed.dur;
    e.id = timed.id;
    e.corr = timed.corr;
    e.device = device;
    e.stream = stream;
    source_emit(r->host.source, e, buf_str(&r->extra));
}

/* No kernel's name starts with a bracket, as "[CUDA memcpy HtoD]" does. */
static enum kind kind_of(struct str name)
{
    if (!str_starts(name, "["))
        return KIND_KERNEL;
    return str_has_nocase(name, "memset")   ? KIND_MEMSET
           : str_has_nocase(name, "memcpy") ? KIND_COPY
                                            : KIND_KERNEL;
}

static void take_work(struct run *r, struct csv *csv)
{
    const int64_t device = device_of(r, csv);
    struct str name = csv_text(csv, "Name");
    const int64_t corr = csv_has(csv, "CorrId|Correlation_ID")
                             ? csv_int(csv, "CorrId|Correlation_ID")
                             : take_trailing_number(&name, '[');
    const enum kind kind = kind_of(name);
    const double unit =
        csv_has(csv, "Bytes") ? size_unit_of(csv_unit(csv, "Bytes"), 1000) : r->size_unit;
    const int64_t bytes = rounded(csv_real(csv, "Bytes|Size") * unit);
    struct event e = timed_event(r, csv, "Start", "Duration", name);
    e.corr = r->has_several_pids ? NONE : corr;
    /* Three decimals of a megabyte turn a small size into 0, which is not what it was. */
    put_int(&r->extra, F_BYTES, bytes ? bytes : NONE);
    if (kind == KIND_COPY)
        put_copy_facts(&r->extra, nsys_copy_named(name, csv_text(csv, "SrcMemKd|SrcMemType"),
                                                  csv_text(csv, "DstMemKd|DstMemType")));
    const size_t mark = put_object(&r->extra, F_ARGS);
    put_triple(&r->extra, "grid", csv_int(csv, "GrdX|Grid X"), csv_int(csv, "GrdY|Grid Y"),
               csv_int(csv, "GrdZ|Grid Z"));
    put_triple(&r->extra, "block", csv_int(csv, "BlkX|Block X"), csv_int(csv, "BlkY|Block Y"),
               csv_int(csv, "BlkZ|Block Z"));
    put_int(&r->extra, "registers", csv_int(csv, "Reg/Trd|Registers Per Thread"));
    put_int(&r->extra, "context", csv_int(csv, "Ctx|Context"));
    put_object_end(&r->extra, mark);
    emit_work(r, e, kind, device, csv_int(csv, "Strm|Stream"));
}

static void take_call(struct run *r, struct csv *csv)
{
    struct event call =
        timed_event(r, csv, "Start", "Duration", cuda_call_name(csv_text(csv, "Name")));
    call.corr = csv_int(csv, "CorrID");
    r->pid = or_else(r->pid, call.pid);
    if (call.pid != NONE && call.pid != r->pid && !r->has_several_pids) {
        warning(CSV_AT
                "several processes were traced, and the GPU report does not say whose work is "
                "whose; for links, read the SQLite export",
                CSV_HERE(csv));
        r->has_several_pids = true;
    }
    host_call(&r->host, call, NO_STR);
}

/* Each row is a launch and its kernel. Negative ids cannot meet those of an API report. */
static void take_execution(struct run *r, struct csv *csv)
{
    struct event call =
        timed_event(r, csv, "API Start", "API Dur", cuda_call_name(csv_text(csv, "API Function")));
    call.corr = -call.id;
    host_call(&r->host, call, NO_STR);
    struct event kernel =
        timed_event(r, csv, "Kernel Start", "Kernel Dur", csv_text(csv, "Kernel Name"));
    kernel.corr = call.corr;
    emit_work(r, kernel, KIND_KERNEL, or_else(csv_int(csv, "DevId"), 0), NONE);
}

/* Names are "domain:name", with a bare colon for the default domain. */
static void take_range(struct run *r, struct csv *csv)
{
    const bool is_projected = r->report == PROJECTED_TRACE;
    struct str name = csv_text(csv, "Name");
    const struct str domain = str_before(name, ":"), rest = str_after(name, ":");
    if (rest.p && (!domain.n ||
                   (!str_starts(rest, ":") && !str_starts(rest, " ") && !str_has(domain, " ")))) {
        put_text(&r->extra, F_DOMAIN, domain.n ? domain : NO_STR);
        name = rest;
    }
    const bool is_pushed =
        is_projected ? !str_starts(csv_text(csv, "Style"), "Start") : csv_has(csv, "Lvl");
    const struct event range = timed_event(r, csv, is_projected ? "Orig Start" : "Start",
                                           is_projected ? "Orig Duration" : "Duration", name);
    host_range(&r->host, range, is_pushed ? RANGE_PUSHED : RANGE_STARTED, buf_str(&r->extra));
}

static void take_row(void *context, struct csv *csv)
{
    static void (*const takers[])(struct run *, struct csv *) = {take_call, take_work, take_range,
                                                                 take_execution, take_range};
    struct run *r = context;
    r->extra.n = 0;
    if (!r->is_repeat)
        takers[r->report](r, csv);
}

static bool take_units(void *context, struct csv *csv)
{
    struct run *r = context;
    if (!r->wants_units)
        return false;
    r->start_scale = scale_of(csv, csv_text(csv, "Start"));
    r->duration_scale = scale_of(csv, csv_text(csv, "Duration"));
    r->size_unit = size_unit_of(csv_text(csv, "Size"), 1024);
    r->wants_units = false;
    return true;
}

static size_t turn_of(struct trace *file)
{
    const struct str head = input_peek(trace_input(file), 64 << 10);
    return csv_probe(head, is_api_header) ? 0 : csv_probe(head, is_full_header) ? 1 : 2;
}

void nsys_csv_read(struct trace *files, size_t count)
{
    static const struct csv_dialect dialect = {
        is_header, start, take_row, {"Name|Kernel Name", "NameTree"}, "Processing [", take_units};
    struct run r = {.host = host_events_open(source_open(trace_input(files)->name, "nsys-csv")),
                    .pid = NONE,
                    .size_unit = NAN,
                    .devices = MAP_OF(char)};
    source_set_private_clock(r.host.source);
    for (size_t turn = 0; turn < 3; turn++)
        for (size_t i = 0; i < count; i++)
            if (input_peek(trace_input(&files[i]), 1).n && turn_of(&files[i]) == turn)
                csv_read(trace_input(&files[i]), &dialect, &r);
    host_events_close(&r.host);
    map_free(&r.devices);
    buf_free(&r.extra);
}
