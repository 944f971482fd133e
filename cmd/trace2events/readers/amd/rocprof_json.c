/*
 * rocprofv3's results JSON (ROCm 6.2 to 7.0), one element for each process.
 *
 *   {"rocprofiler-sdk-tool":[{"agents":[...],"kernel_symbols":[...],"buffer_records":{"kernel_dispatch":[
 *     {"correlation_id":{"internal":1},"start_timestamp":63857982592000,"dispatch_info":{"kernel_id":8,...
 *
 * Every table precedes the records that refer to it, so one pass is enough.
 */
#include "base/map.h"
#include "containers/id_table.h"
#include "containers/json_records.h"
#include "readers/common/gpu_names.h"
#include "readers/readers.h"
#include "rocprof.h"

/* The key of an operation's name is its kind times this, plus its index. */
enum { OPERATIONS_PER_KIND = 1 << 20 };

struct results {
    struct json_file file;
    struct rocprof process;
    struct id_table symbols, kinds, operations, markers, renames, counters;
    int64_t kinds_read;
    struct id_table dispatch_counters; /* by dispatch id */
    struct sorter *counted;            /* dispatches that came with counters, by id */
    bool has_kernel_records;
};

typedef void taker(struct results *r, struct worker *worker, const struct json *record);

struct array {
    struct results *results;
    taker *take;
};

bool rocprof_json_probe(struct str head)
{
    return str_starts(str_trim(head), "{") &&
           str_has(str_head(head, 256), "\"rocprofiler-sdk-tool\"");
}

static int64_t handle(const struct json *object, const char *name)
{
    return json_int(json_get(object, name), "handle");
}

static void take_agent(struct results *r, struct worker *worker, const struct json *a)
{
    struct agent agent = {.handle = handle(a, "id"),
                          .absolute = json_int(a, "node_id"),
                          .relative =
                              or_else(json_int(a, "logical_node_id"), json_int(a, "node_id")),
                          .compute_units = json_int(a, "cu_count"),
                          .clock_mhz = json_int(a, "max_engine_clk_fcompute"),
                          .is_gpu = json_int(a, "type") == 2};
    (void)worker;
    vec_each (const struct agent, earlier, &r->process.agents)
        agent.type_relative += earlier->is_gpu == agent.is_gpu;
    agent.type_relative = or_else(json_int(a, "logical_node_type_id"), agent.type_relative);
    agents_add(&r->process.agents, agent, json_string(a, "name"), json_string(a, "product_name"));
}

static void take_symbol(struct results *r, struct worker *worker, const struct json *symbol)
{
    const struct escaped formatted = json_string(symbol, "formatted_kernel_name"),
                         mangled = json_string(symbol, "kernel_name");
    (void)worker;
    if (formatted.n || mangled.n)
        id_table_put(&r->symbols, json_int(symbol, "kernel_id"),
                     formatted.n ? formatted.bytes : mangled.bytes);
}

static void take_counter_name(struct results *r, struct worker *worker, const struct json *counter)
{
    (void)worker;
    id_table_put(&r->counters, handle(counter, "id"), json_string(counter, "name").bytes);
}

static void take_kind(struct results *r, struct worker *worker, const struct json *kind)
{
    const struct json *operations = json_get(kind, "operations");
    int64_t index = r->kinds_read * OPERATIONS_PER_KIND;
    (void)worker;
    id_table_put(&r->kinds, r->kinds_read++, json_string(kind, "kind").bytes);
    json_each (operation, operations)
        id_table_put(&r->operations, index++, json_text(operation).bytes);
}

static void take_marker_text(struct results *r, struct worker *worker, const struct json *pair)
{
    (void)worker;
    id_table_put(&r->markers, json_int(pair, "key"), json_string(pair, "value").bytes);
}

static void take_rename(struct results *r, struct worker *worker, const struct json *pair)
{
    (void)worker;
    id_table_put(&r->renames, json_int(pair, "key"), json_string(pair, "value").bytes);
}

static struct escaped name_in(struct id_table *names, int64_t id)
{
    return as_escaped(id_table_get(names, id));
}

static struct escaped operation_of(struct results *r, const struct json *record)
{
    const int64_t kind = json_int(record, "kind"), operation = json_int(record, "operation");
    const bool is_index =
        kind >= 0 && kind < r->kinds_read && operation >= 0 && operation < OPERATIONS_PER_KIND;
    return is_index ? name_in(&r->operations, kind * OPERATIONS_PER_KIND + operation) : NO_ESCAPED;
}

/* One that is too large for us gives an impossible time, so that the event is skipped aloud. */
static int64_t time_in(const struct results *r, const struct worker *worker,
                       const struct json *record, const char *name)
{
    const struct str text = json_string(record, name).bytes;
    if (parse_int(text) != NONE || !text.n)
        return parse_int(text);
    if (is_past_any_clock(text, 0))
        trace_damaged_at(r->file.in, worker->offset, PAST_ANY_CLOCK);
    return TIME_LIMIT;
}

static struct activity activity_of(const struct results *r, const struct worker *worker,
                                   const struct json *record, struct escaped name)
{
    if (!name.p)
        warning_counted("%s: offset %" PRIu64
                        ": the tables have no name for this record; it stays, as 'unknown'",
                        r->file.in->name, worker->offset);
    return (struct activity){
        name.p ? name : escaped_of("unknown"),
        time_in(r, worker, record, "start_timestamp"),
        time_in(r, worker, record, "end_timestamp"),
        NONE,
        json_int(json_get(record, "correlation_id"), "internal"),
        json_int(record, "thread_id"),
        handle(record, "stream_id"),
        or_else(json_int(record, "bytes"), json_int(record, "allocation_size"))};
}

static void put_size(struct buf *b, const char *key, const struct json *size)
{
    put_triple(b, key, json_int(size, "x"), json_int(size, "y"), json_int(size, "z"));
}

static void emit_dispatch(struct results *r, struct worker *worker, const struct json *record)
{
    const struct json *info = json_get(record, "dispatch_info");
    const struct escaped label =
        name_in(&r->renames, json_int(json_get(record, "correlation_id"), "external"));
    const struct escaped symbol = name_in(&r->symbols, json_int(info, "kernel_id"));
    struct activity a = activity_of(r, worker, record, label.n ? label : symbol);
    struct buf *details = buf_clear(&worker->extra);
    a.stream = or_else(a.stream, handle(info, "queue_id"));
    buf_add(details, id_table_get(&r->dispatch_counters, json_int(info, "dispatch_id")));
    put_escaped(details, F_SYMBOL, label.n ? symbol : NO_ESCAPED);
    const size_t mark = put_object(details, F_ARGS);
    put_int(details, "dispatch", json_int(info, "dispatch_id"));
    put_int(details, "queue", handle(info, "queue_id"));
    put_size(details, "grid", json_get(info, "grid_size"));
    put_size(details, "workgroup", json_get(info, "workgroup_size"));
    put_int(details, "lds", json_int(info, "group_segment_size"));
    put_int(details, "scratch", json_int(info, "private_segment_size"));
    put_object_end(details, mark);
    rocprof_kernel(&r->process, &a, rocprof_agent(&r->process, handle(info, "agent_id")),
                   buf_str(details));
}

static void take_kernel(struct results *r, struct worker *worker, const struct json *record)
{
    r->has_kernel_records = true;
    emit_dispatch(r, worker, record);
}

/* There is one value for each instance of the hardware, and they add up. */
static void take_counters(struct results *r, struct worker *worker, const struct json *record)
{
    const struct json *values = json_get(record, "records"),
                      *dispatch = json_get(record, "dispatch_data");
    struct map sums = MAP_OF(double);
    json_each (value, values) {
        const struct json *counter = json_get(value, "record_counter");
        const struct str name = id_table_get(&r->counters, handle(value, "counter_id"));
        accumulate(map_intern(&sums, name.p ? name : str_of("unknown"), NULL),
                   counter ? json_real(counter, "counter_value") : json_real(value, "value"));
    }
    const size_t mark = put_object(buf_clear(&worker->extra), F_COUNTERS);
    map_each (const double, sum, &sums) {
        put_escaped_key(&worker->extra, as_escaped(map_key(sum)));
        buf_real(&worker->extra, isfinite(*sum) ? *sum : 0);
    }
    put_object_end(&worker->extra, mark);
    map_free(&sums);
    if (!dispatch || dispatch->type != JSON_OBJECT)
        return;
    id_table_put(&r->dispatch_counters,
                 json_int(json_get(dispatch, "dispatch_info"), "dispatch_id"),
                 buf_str(&worker->extra));
    buf_json(buf_clear(&worker->name), dispatch);
    sorter_add(r->counted, KEY(0, 0, 0), NO_STR, buf_str(&worker->name));
}

static void take_call(struct results *r, struct worker *worker, const struct json *record)
{
    const struct str domain = id_table_get(&r->kinds, json_int(record, "kind"));
    const struct escaped operation = operation_of(r, record);
    const struct escaped text =
        str_has(domain, "MARKER")
            ? name_in(&r->markers, json_int(json_get(record, "correlation_id"), "internal"))
            : NO_ESCAPED;
    const struct activity a = activity_of(r, worker, record, text.p ? text : operation);
    rocprof_call(&r->process, &a, domain, operation.bytes);
}

static void take_copy(struct results *r, struct worker *worker, const struct json *record)
{
    const struct activity a = activity_of(r, worker, record, operation_of(r, record));
    rocprof_copy(&r->process, &a, rocprof_agent(&r->process, handle(record, "src_agent_id")),
                 rocprof_agent(&r->process, handle(record, "dst_agent_id")));
}

static void take_allocation(struct results *r, struct worker *worker, const struct json *record)
{
    const struct activity a = activity_of(r, worker, record, operation_of(r, record));
    const struct json *address = json_get(record, "address");
    rocprof_allocation(&r->process, &a, rocprof_agent(&r->process, handle(record, "agent_id")),
                       json_text(address && address->size > 2 ? address + 2 : address));
}

static void take_unread(struct results *r, struct worker *worker, const struct json *record)
{
    (void)record;
    warning_counted("%s: offset %" PRIu64
                    ": a record of a kind that is not read, such as a PC sample, was skipped",
                    r->file.in->name, worker->offset);
}

/* By their path from the process's object. */
static const struct {
    const char *path;
    taker *take;
} arrays[] = {
    {"/agents/", take_agent},
    {"/counters/", take_counter_name},
    {"/kernel_symbols/", take_symbol},
    {"/strings/buffer_records/", take_kind},
    {"/strings/marker_api/", take_marker_text},
    {"/strings/correlation_id/external/", take_rename},
    {"/callback_records/counter_collection/", take_counters},
    {"/buffer_records/kernel_dispatch/", take_kernel},
    {"/buffer_records/memory_copy/", take_copy},
    {"/buffer_records/memory_allocation/", take_allocation},
    {"/buffer_records/scratch_memory/", take_allocation},
};

static void convert(void *context, struct worker *worker, const struct json *record)
{
    const struct array *array = context;
    array->take(array->results, worker, record);
}

static taker *taker_for(struct str path)
{
    for (size_t i = 0; i < COUNT(arrays); i++)
        if (str_is(path, arrays[i].path))
            return arrays[i].take;
    return !str_starts(path, "/buffer_records/") ? NULL
           : str_ends(path, "_api/")             ? take_call
                                                 : take_unread;
}

/* `metadata` also holds the command line and the environment, which must not reach the stream. */
static void take_metadata(struct results *r)
{
    const struct json *metadata = json_file_value(&r->file);
    r->process.pid = json_int(metadata, "pid");
    put_escaped(&r->process.host.source->facts, F_HOST,
                json_string(json_get(metadata, "node"), "hostname"));
}

static void read_object(struct results *r, struct buf *path)
{
    const size_t length = path->n;
    for (struct str key; json_file_key(&r->file, &key); path->n = length) {
        buf_printf(path, "%.*s/", SHOW(key));
        struct array array = {r, json_file_peek(&r->file) == '[' ? taker_for(buf_str(path)) : NULL};
        if (array.take)
            json_file_records(&r->file,
                              (struct record_handler){.convert = convert, .context = &array});
        else if (str_is(buf_str(path), "/metadata/"))
            take_metadata(r);
        else if (str_choice(
                     buf_str(path),
                     "/strings/|/strings/correlation_id/|/callback_records/|/buffer_records/") >=
                     0 &&
                 json_file_enter(&r->file, '{'))
            read_object(r, path);
        else
            json_file_skip(&r->file);
    }
}

/* A run that collected only counters has no kernel records. */
static void emit_counted(struct results *r)
{
    struct worker worker = {0};
    for (const struct item *item; !r->has_kernel_records && (item = sorter_next(r->counted));)
        emit_dispatch(r, &worker, json_parse(&r->file.parser, item->text, false));
    worker_free(&worker);
}

static void read_process(struct json_file *file)
{
    struct results r = {.file = *file,
                        .process = rocprof_open(file->in->name, "rocprof-json"),
                        .counted = sorter_new()};
    struct id_table *tables[] = {&r.symbols, &r.kinds,    &r.operations,       &r.markers,
                                 &r.renames, &r.counters, &r.dispatch_counters};
    struct buf path = {0};
    buf_char(&path, '/');
    read_object(&r, &path);
    emit_counted(&r);
    rocprof_close(&r.process);
    for (size_t i = 0; i < COUNT(tables); i++)
        id_table_free(tables[i]);
    sorter_free(r.counted);
    buf_free(&path);
    *file = r.file;
}

void rocprof_json_read(struct input *in)
{
    struct json_file file = json_file_open(in);
    if (!json_file_enter(&file, '{'))
        die("%s: this is not rocprofv3's JSON; check --format", in->name);
    for (struct str key; json_file_key(&file, &key);) {
        if (!str_is(key, "rocprofiler-sdk-tool") || !json_file_enter(&file, '[')) {
            json_file_skip(&file);
            continue;
        }
        while (json_file_element(&file))
            if (json_file_enter(&file, '{'))
                read_process(&file);
            else
                json_file_unexpected(&file);
    }
    json_file_close(&file);
}
