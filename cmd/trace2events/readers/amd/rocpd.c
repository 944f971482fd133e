/*
 * rocpd, the SQLite database that rocprofv3 writes since ROCm 7 (schema 3), and rocprof-sys too.
 *
 *   rocpd_kernel_dispatch_<uuid>(pid, agent_id, kernel_id, start, end, event_id, ...)
 *   -> a `kernel` named by rocpd_info_kernel_symbol, whose `corr` is rocpd_event.stack_id
 *
 * Each process has its own set of tables, told apart by the suffix. Columns are picked one by
 * one: rocpd_info_process also holds the whole environment.
 */
#include "containers/database.h"
#include "readers/common/gpu_names.h"
#include "readers/readers.h"
#include "rocprof.h"
#include "stream/json.h"

enum lookup { STRING, EVENT, SYMBOL, THREAD, COUNTER, LOOKUP_COUNT };

struct tables {
    const struct database *db;
    struct buf suffix; /* escaped for use between double quotes */
    int64_t process_row;
    struct rocprof process;
    struct query *lookups[LOOKUP_COUNT];
    struct json_parser parser;
    struct buf details, domain;
};

bool rocpd_probe(struct str head)
{
    return database_probe(head) &&
           (str_has(head, "rocpd_info_") || str_has(head, "rocpd_kernel_dispatch"));
}

static struct query *look_up(struct tables *t, enum lookup table, int64_t id)
{
    query_find(t->lookups[table], id);
    return t->lookups[table];
}

static struct str string_of(struct tables *t, int64_t id)
{
    return query_find_text(t->lookups[STRING], id, "string");
}

static struct query *rows_of(struct tables *t, const char *table, const char *order)
{
    return query_open(t->db, "SELECT * FROM \"rocpd_%s%s\" WHERE pid = %lld %s", table, t->suffix.p,
                      (long long)t->process_row, order);
}

static const struct json *extra_data(struct tables *t, struct query *q)
{
    return json_parse(&t->parser, query_text(q, "extdata"), false);
}

static void read_agents(struct tables *t)
{
    struct query *q = rows_of(t, "info_agent", "");
    while (query_next(q)) {
        const struct json *more = extra_data(t, q);
        const struct agent agent = {.handle = query_int(q, "id"),
                                    .absolute = query_int(q, "absolute_index"),
                                    .relative = query_int(q, "logical_index"),
                                    .type_relative = query_int(q, "type_index"),
                                    .compute_units = json_int(more, "cu_count"),
                                    .clock_mhz = json_int(more, "max_engine_clk_fcompute"),
                                    .is_gpu = str_is(query_text(q, "type"), "GPU")};
        buf_escape(buf_clear(&t->details), query_text(q, "name"));
        agents_add(&t->process.agents, agent, buf_escaped(&t->details),
                   source_name(t->process.host.source, query_text(q, "product_name")));
    }
    query_close(q);
}

static struct activity activity_of(struct tables *t, struct query *q, struct str name)
{
    const int64_t thread = query_int(q, "tid"), start = query_int(q, "start|timestamp");
    return (struct activity){source_name(t->process.host.source, name),
                             start,
                             or_else(query_int(q, "end"), start),
                             NONE,
                             query_int(look_up(t, EVENT, query_int(q, "event_id")), "stack_id"),
                             or_else(query_int(look_up(t, THREAD, thread), "tid"), thread),
                             query_int(q, "stream_id|queue_id"),
                             query_int(q, "size")};
}

/* `values` runs beside the dispatches, both in the order of their events. */
static void put_counters(struct tables *t, struct query *values, int64_t event)
{
    const size_t mark = put_object(&t->details, F_COUNTERS);
    for (int64_t own; (own = query_int(values, "event_id")) != NONE && own <= event;
         query_next(values)) {
        if (own < event || !isfinite(query_real(values, "value")))
            continue;
        put_escaped_key(
            &t->details,
            source_name(t->process.host.source,
                        query_text(look_up(t, COUNTER, query_int(values, "pmc_id")), "name")));
        buf_real(&t->details, query_real(values, "value"));
    }
    put_object_end(&t->details, mark);
}

static void read_kernels(struct tables *t)
{
    struct query *values =
        query_open(t->db,
                   "SELECT event_id, pmc_id, sum(value) AS value FROM \"rocpd_pmc_event%s\" WHERE "
                   "event_id NOTNULL GROUP BY 1, 2 ORDER BY 1, 2",
                   t->suffix.p);
    struct query *q = rows_of(t, "kernel_dispatch", query_next(values) ? "ORDER BY event_id" : "");
    while (query_next(q)) {
        struct buf *details = buf_clear(&t->details);
        put_counters(t, values, query_int(q, "event_id"));
        const size_t mark = put_object(details, F_ARGS);
        const struct str region = string_of(t, query_int(q, "region_name_id"));
        put_int(details, "dispatch", query_int(q, "dispatch_id"));
        put_int(details, "queue", query_int(q, "queue_id"));
        put_triple(details, "grid", query_int(q, "grid_size_x"), query_int(q, "grid_size_y"),
                   query_int(q, "grid_size_z"));
        put_triple(details, "workgroup", query_int(q, "workgroup_size_x"),
                   query_int(q, "workgroup_size_y"), query_int(q, "workgroup_size_z"));
        put_int(details, "lds", query_int(q, "group_segment_size"));
        put_int(details, "scratch", query_int(q, "private_segment_size"));
        put_text(details, "region", region.n ? region : NO_STR);
        put_object_end(details, mark);
        struct query *symbol = look_up(t, SYMBOL, query_int(q, "kernel_id"));
        const struct str shown = query_text(symbol, "display_name");
        struct activity a = activity_of(t, q, shown.n ? shown : query_text(symbol, "kernel_name"));
        rocprof_kernel(&t->process, &a, rocprof_agent(&t->process, query_int(q, "agent_id")),
                       buf_str(details));
    }
    query_close(q);
    query_close(values);
}

/* A marker's name is its ROCTx call, and its text is `message` in the event's extra data. */
static void take_call(struct tables *t, struct query *q)
{
    struct query *event = look_up(t, EVENT, query_int(q, "event_id"));
    buf_set(&t->domain, string_of(t, query_int(event, "category_id")));
    const struct str operation = string_of(t, query_int(q, "name_id"));
    struct activity a = activity_of(t, q, operation);
    const struct escaped message = str_has(buf_str(&t->domain), "MARKER")
                                       ? json_string(extra_data(t, event), "message")
                                       : NO_ESCAPED;
    a.name = message.p ? message : a.name;
    rocprof_call(&t->process, &a, buf_str(&t->domain),
                 str_starts(operation, "roctx") ? operation : NO_STR);
}

/* A sample is a counter's reading, which only rocprof-sys takes, or else a call of no length. */
static void take_sample(struct tables *t, struct query *q)
{
    struct query *counter = look_up(t, COUNTER, query_int(q, "pmc_id"));
    const struct str name = query_text(counter, "name");
    const struct activity a =
        activity_of(t, q, name.n ? name : string_of(t, query_int(q, "name_id")));
    rocprof_sample(&t->process, &a, rocprof_agent(&t->process, query_int(counter, "agent_id")),
                   query_real(q, "value"));
}

static void read_calls(struct tables *t, struct query *q)
{
    while (query_next(q))
        (isnan(query_real(q, "value")) ? take_call : take_sample)(t, q);
    query_close(q);
}

static void read_memory(struct tables *t)
{
    struct rocprof *p = &t->process;
    struct query *q = rows_of(t, "memory_copy", "");
    while (query_next(q)) {
        const struct activity a = activity_of(t, q, string_of(t, query_int(q, "name_id")));
        rocprof_copy(p, &a, rocprof_agent(p, query_int(q, "src_agent_id")),
                     rocprof_agent(p, query_int(q, "dst_agent_id")));
    }
    query_close(q);
    for (q = rows_of(t, "memory_allocate", ""); query_next(q);) {
        buf_printf(buf_clear(&t->domain), "%.*s_%.*s", SHOW(query_text(q, "level")),
                   SHOW(query_text(q, "type")));
        buf_printf(buf_clear(&t->details), "0x%016" PRIx64,
                   (uint64_t)or_else(query_int(q, "address"), 0));
        const struct activity a = activity_of(t, q, buf_str(&t->domain));
        rocprof_allocation(p, &a, rocprof_agent(p, query_int(q, "agent_id")),
                           buf_escaped(&t->details));
    }
    query_close(q);
}

static void read_process(struct tables *t, struct query *info)
{
    const char *suffix = t->suffix.p;
    t->process = rocprof_open(t->db->path, "rocpd");
    t->process.pid = query_int(info, "pid");
    t->process_row = query_int(info, "id");
    struct query *node =
        query_open(t->db, "SELECT hostname FROM \"rocpd_info_node%s\" WHERE id = ?", suffix);
    query_find(node, query_int(info, "nid"));
    put_text(&t->process.host.source->facts, F_HOST, query_text(node, "hostname"));
    query_close(node);
    read_agents(t);
    read_kernels(t);
    read_calls(t, rows_of(t, "region", ""));
    read_calls(
        t, query_open(t->db,
                      "SELECT s.timestamp, s.event_id, k.tid, k.name_id, v.pmc_id, v.value FROM "
                      "\"rocpd_sample%s\" s JOIN \"rocpd_track%s\" k ON k.id = s.track_id LEFT "
                      "JOIN \"rocpd_pmc_event%s\" v ON v.event_id = s.event_id WHERE k.pid = %lld",
                      suffix, suffix, suffix, (long long)t->process_row));
    read_memory(t);
    rocprof_close(&t->process);
}

static void read_table_set(const struct database *db, struct str suffix)
{
    static const char *const lookups[LOOKUP_COUNT] = {"string", "event", "info_kernel_symbol",
                                                      "info_thread", "info_pmc"};
    struct tables t = {.db = db};
    for (size_t i = 0; i < suffix.n; i++)
        buf_add(&t.suffix, suffix.p[i] == '"' ? str_of("\"\"") : (struct str){suffix.p + i, 1});
    for (size_t i = 0; i < LOOKUP_COUNT; i++)
        t.lookups[i] = query_open(db, "SELECT * FROM \"rocpd_%s%s\" WHERE id = ?", lookups[i],
                                  buf_cstr(&t.suffix));
    struct query *info = query_open(db, "SELECT * FROM \"rocpd_info_process%s\"", t.suffix.p);
    while (query_next(info))
        read_process(&t, info);
    query_close(info);
    for (size_t i = 0; i < LOOKUP_COUNT; i++)
        query_close(t.lookups[i]);
    json_parser_free(&t.parser);
    buf_free(&t.suffix);
    buf_free(&t.details);
    buf_free(&t.domain);
}

void rocpd_read(struct input *in)
{
    struct database db = database_open(in);
    struct query *sets =
        query_open(&db, "SELECT substr(name, 19) AS suffix FROM sqlite_master WHERE type = 'table' "
                        "AND name GLOB 'rocpd_info_process*'");
    bool any = false;
    for (; query_next(sets); any = true)
        read_table_set(&db, query_text(sets, "suffix"));
    if (!any && !db.is_unreadable)
        die("%s: this database has no rocpd_info_process table; convert it with: rocpd convert -f "
            "csv -i FILE",
            in->name);
    query_close(sets);
    database_close(&db);
}
