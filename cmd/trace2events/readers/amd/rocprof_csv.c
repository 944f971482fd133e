/*
 * The CSV set of rocprofv3 (ROCm 6.2 to 7) and of `rocpd convert`; also rocprof v1 and v2.
 *
 *   "Kind","Agent_Id","Queue_Id",...,"Kernel_Name","Correlation_Id","Start_Timestamp","End_Timestamp"
 *   "KERNEL_DISPATCH","Agent 2",1,...,"add",7,1552082594648838,1552082594660478
 *   -> {"kind":"kernel","ts":0,"dur":11640,"src":0,"id":2,"device":0,"stream":1,"corr":7,...}
 *
 * Rows that name an agent wait in the sorter until the whole set is read: the agent table may
 * come last, only all rows together tell how agents were numbered and whose a row is, and
 * counters join by dispatch.
 */
#include "containers/csv_file.h"
#include "readers/common/gpu_names.h"
#include "readers/readers.h"
#include "rocprof_agents.h"
#include "rocprof_owners.h"

/* Its text is the name, the counter's name or the address, then the members of `args`. */
struct row {
    enum table table;
    struct activity activity;
    struct written_agent agents[2];
    double value;
    size_t detail_length;
    int64_t owner, dispatch;
};

struct set {
    struct owners owners;
    struct agents agents; /* of the processes that have no table of their own */
    enum table table;
    struct sorter *rows;
    struct rocprof *process; /* whose rows are being written */
    struct numbering numbering;
    struct buf text, counters, kernel;
    bool lacks_dispatch_ids; /* in its kernel trace, as in ROCm 6.2 */
};

static const char start_column[] = "Start_Timestamp|BeginNs", end_column[] = "End_Timestamp|EndNs",
                  name_column[] = "Kernel_Name|KernelName";

static enum table table_of(struct csv *csv)
{
    if (csv_has(csv, "Node_Id") && csv_has(csv, "Agent_Type"))
        return AGENTS;
    if (csv_has(csv, "Counter_Name") && csv_has(csv, "Counter_Value") && csv_has(csv, name_column))
        return csv_has(csv, "Timestamp") ? STREAMED_COUNTERS : COUNTERS;
    if (csv_has(csv, name_column) && csv_has(csv, "gpu-id|GPU_ID"))
        return LEGACY_KERNELS;
    if (!csv_has(csv, start_column) || !csv_has(csv, end_column))
        return NOT_A_TRACE;
    return csv_has(csv, name_column)                         ? KERNELS
           : csv_has(csv, "Direction")                       ? COPIES
           : csv_has(csv, "Function")                        ? CALLS
           : csv_has(csv, "Operation|Kernel_Dispatch_Count") ? OPERATIONS
                                                             : NOT_A_TRACE;
}

static bool is_header(struct csv *csv)
{
    return table_of(csv) != NOT_A_TRACE;
}

static bool is_header_without_dispatch(struct csv *csv)
{
    return table_of(csv) == KERNELS && !csv_has(csv, "Dispatch_Id");
}

bool rocprof_csv_probe(struct str head)
{
    return csv_probe(head, is_header);
}

static void start(void *context, struct csv *csv)
{
    struct set *s = context;
    s->table = table_of(csv);
}

static struct activity activity_of(struct set *s, struct csv *csv, struct str name)
{
    const struct activity a = {source_name(s->owners.processes.at[0]->host.source, name),
                               csv_int(csv, start_column),
                               csv_int(csv, end_column),
                               (int64_t)csv->line,
                               csv_int(csv, "Correlation_Id"),
                               csv_int(csv, "Thread_Id|tid"),
                               csv_int(csv, "Stream_Id|Queue_Id|queue-id"),
                               csv_int(csv, "Allocation_Size|Bytes")};
    if ((a.start == NONE || a.end == NONE) && s->table != COUNTERS)
        warning_counted(CSV_AT "this row has no start or end time; it stays, without them",
                        CSV_HERE(csv));
    return a;
}

static void put_kernel_args(struct buf *b, struct csv *csv)
{
    const size_t mark = put_object(b, F_ARGS);
    put_int(b, "dispatch", csv_int(csv, "Dispatch_Id|Index"));
    put_int(b, "queue", csv_int(csv, "Queue_Id|queue-id"));
    put_triple(b, "grid", csv_int(csv, "Grid_Size_X"), csv_int(csv, "Grid_Size_Y"),
               csv_int(csv, "Grid_Size_Z"));
    put_triple(b, "workgroup", csv_int(csv, "Workgroup_Size_X"), csv_int(csv, "Workgroup_Size_Y"),
               csv_int(csv, "Workgroup_Size_Z"));
    put_int(b, "grid_size", csv_int(csv, "Grid_Size|grd"));
    put_int(b, "workgroup_size", csv_int(csv, "Workgroup_Size|wgr"));
    put_int(b, "lds", csv_int(csv, "LDS_Block_Size|Group_Segment_Size|lds|LDS_Per_Workgroup"));
    put_int(b, "scratch",
            csv_int(csv, "Scratch_Size|Private_Segment_Size|scr|Scratch_Per_Workitem"));
    put_int(b, "vgpr", csv_int(csv, "VGPR_Count|arch_vgpr"));
    put_object_end(b, mark);
}

/* v1 has one column for each counter after `obj`, and v2 after the correlation id. */
static void put_legacy_counters(struct buf *b, struct csv *csv)
{
    const int32_t before = columns_find(&csv->columns, "obj|Correlation_ID");
    const size_t mark = put_object(b, F_COUNTERS);
    for (size_t c = (size_t)before + 1; before >= 0 && c < csv->columns.names.n; c++) {
        const char *name = csv->columns.names.at[c];
        const double value = is_legacy_counter(str_of(name)) ? csv_real(csv, name) : (double)NAN;
        if (isnan(value))
            continue;
        buf_text(b, b->p[b->n - 1] == '{' ? "\"" : ",\"");
        buf_escape(b, str_of(name));
        buf_text(b, "\":");
        buf_real(b, value);
    }
    put_object_end(b, mark);
}

static void take_legacy_kernel(struct set *s, struct rocprof *p, struct csv *csv)
{
    struct activity a = activity_of(s, csv, csv_text(csv, name_column));
    put_legacy_counters(buf_clear(&s->text), csv);
    put_kernel_args(&s->text, csv);
    rocprof_kernel(p, &a, (struct agent_ref){NULL, csv_int(csv, "gpu-id|GPU_ID")},
                   buf_str(&s->text));
}

static void hold_row(struct set *s, int64_t owner, struct csv *csv)
{
    const bool is_kernel = s->table == KERNELS || s->table == COUNTERS;
    struct row row = {
        s->table,
        activity_of(s, csv, csv_text(csv, is_kernel ? name_column : "Direction|Operation|Kind")),
        {agent_written(csv, "Agent_Id|Source_Agent_Id"),
         agent_written(csv, "Destination_Agent_Id")},
        csv_real(csv, "Counter_Value"),
        0,
        owner,
        NONE};
    owners_note(&s->owners, s->table, owner, &row.activity);
    buf_set(&s->text, row.activity.name.bytes);
    buf_escape(&s->text, csv_text(csv, "Counter_Name|Address|Starting_Address"));
    row.detail_length = s->text.n - row.activity.name.n;
    if (is_kernel) {
        put_kernel_args(&s->text, csv);
        numbering_observe(&s->numbering, row.agents[0], true);
    } else if (s->table == COPIES) {
        numbering_observe(&s->numbering, row.agents[0],
                          str_has(csv_text(csv, "Direction"), "DEVICE_TO"));
        numbering_observe(&s->numbering, row.agents[1],
                          str_has(csv_text(csv, "Direction"), "TO_DEVICE"));
    }
    /* Without dispatch ids, a kernel and its counters share only the correlation id. */
    row.dispatch = s->lacks_dispatch_ids && row.activity.corr > 0
                       ? row.activity.corr
                       : or_else(csv_int(csv, "Dispatch_Id"), row.activity.corr);
    sorter_add(s->rows, KEY(0, 0, 0), BYTES(row), buf_str(&s->text));
}

static void take_row(void *context, struct csv *csv)
{
    struct set *s = context;
    const int64_t owner = owners_named(&s->owners, csv);
    struct rocprof *p = s->owners.processes.at[or_else(owner, 0)];
    if (s->table == AGENTS) {
        agents_take_row(owner == NONE ? &s->agents : &p->agents, p->host.source, csv);
    } else if (s->table == LEGACY_KERNELS) {
        take_legacy_kernel(s, p, csv);
    } else if (s->table == STREAMED_COUNTERS) {
        warning_counted(CSV_AT "a streamed counter (SPM) was skipped", CSV_HERE(csv));
    } else if (s->table == CALLS) {
        const struct activity a = activity_of(s, csv, csv_text(csv, "Function"));
        owners_note(&s->owners, CALLS, owner, &a);
        rocprof_call(p, &a, csv_text(csv, "Domain"), NO_STR);
    } else {
        hold_row(s, owner, csv);
    }
}

/* Each process has two parts: its dispatches, then its other rows. */
struct row_order {
    int64_t part, dispatch, table;
};

static bool are_counters_of(const struct item *item, struct row_order dispatch)
{
    const struct row_order own = KEY_AS(struct row_order, item->key);
    return own.part == dispatch.part && own.dispatch == dispatch.dispatch && own.table == COUNTERS;
}

/* Of each process the dispatches come first, each before its counters. */
static void sort_by_owner(struct set *s)
{
    struct sorter *sorted = sorter_new();
    for (const struct item *item; (item = sorter_next(s->rows));) {
        struct row row = *(const struct row *)item->data;
        row.activity.name.p = item->text.p;
        row.owner = owners_settle(&s->owners, row.table, row.owner, &row.activity);
        sorter_add(sorted,
                   row.table <= COUNTERS ? KEY(2 * row.owner, row.dispatch, row.table)
                                         : KEY(2 * row.owner + 1, 0, 0),
                   BYTES(row), item->text);
    }
    sorter_free(s->rows);
    s->rows = sorted;
}

static void turn_to(struct set *s, struct rocprof *p)
{
    if (s->process == p)
        return;
    s->process = p;
    if (!p->agents.n)
        vec_each (const struct agent, agent, &s->agents)
            agents_add(&p->agents, *agent, escaped_of(agent->arch), escaped_of(agent->product));
    numbering_settle(&s->numbering, p);
}

static struct escaped detail_of(const struct row *row, struct str text)
{
    return stored_name(str_from(text, row->activity.name.n), row->detail_length);
}

static void take_kernel_row(struct set *s, struct key key)
{
    sorter_next(s->rows);
    const struct item *next = sorter_peek(s->rows);
    const int64_t dispatch = KEY_AS(struct row_order, key).dispatch;
    if (next && !key_less(&key, &next->key) && dispatch > 0 && !s->lacks_dispatch_ids)
        warning_counted("%s: dispatch %" PRId64
                        " is there twice, so several processes or runs share these files and their "
                        "correlation ids; profile with %%pid%% in the output name",
                        s->owners.path, dispatch);
}

/* A dispatch is one row of the kernel trace, or one row for each counter, or both. */
static void emit_dispatch(struct set *s)
{
    const struct item *item = sorter_peek(s->rows);
    const struct key key = item->key;
    struct row first = *(const struct row *)item->data;
    const struct str text = buf_set(&s->kernel, item->text);
    const size_t mark = put_object(buf_clear(&s->counters), F_COUNTERS);
    if (first.table == KERNELS)
        take_kernel_row(s, key);
    else if (first.activity.start == NONE || first.activity.end == NONE)
        warning_counted("%s: the counters of '%.*s' have no times; the kernel stays, without them; "
                        "profile with --kernel-trace too",
                        s->process->host.source->path, SHOW(str_head(text, first.activity.name.n)));
    for (; (item = sorter_peek(s->rows)) && are_counters_of(item, KEY_AS(struct row_order, key));
         sorter_next(s->rows)) {
        const struct row *row = item->data;
        if (isnan(row->value))
            continue;
        put_escaped_key(&s->counters, detail_of(row, item->text));
        buf_real(&s->counters, row->value);
    }
    put_object_end(&s->counters, mark);
    buf_add(&s->counters, str_from(text, first.activity.name.n + first.detail_length));
    first.activity.name.p = text.p;
    rocprof_kernel(s->process, &first.activity,
                   agent_resolve(s->process, &s->numbering, first.agents[0]),
                   buf_str(&s->counters));
}

static void emit_rows(struct set *s)
{
    for (const struct item *item; (item = sorter_peek(s->rows));) {
        struct row row = *(const struct row *)item->data;
        turn_to(s, s->owners.processes.at[row.owner]);
        if (row.table == KERNELS || row.table == COUNTERS) {
            emit_dispatch(s);
            continue;
        }
        const struct agent_ref first = agent_resolve(s->process, &s->numbering, row.agents[0]);
        row.activity.name.p = item->text.p;
        if (row.table == COPIES)
            rocprof_copy(s->process, &row.activity, first,
                         agent_resolve(s->process, &s->numbering, row.agents[1]));
        else if (!str_has_any(row.activity.name.bytes, "ALLOC|FREE|SCRATCH"))
            rocprof_other(s->process, &row.activity, first);
        else
            rocprof_allocation(s->process, &row.activity, first,
                               row.detail_length ? detail_of(&row, item->text) : NO_ESCAPED);
        sorter_next(s->rows);
    }
}

void rocprof_csv_read(struct trace *files, size_t count)
{
    static const struct csv_dialect dialect = {.is_header = is_header,
                                               .start = start,
                                               .row = take_row,
                                               .free_text = {"Function|Kernel_Name|KernelName"}};
    struct buf path = {0};
    buf_printf(&path, count > 1 ? "%s*.csv" : "%s",
               count > 1 ? files->run : trace_input(files)->name);
    struct set s = {
        .owners = owners_new(path.p), .rows = sorter_new(), .numbering = numbering_new()};
    for (size_t i = 0; i < count; i++)
        s.lacks_dispatch_ids |=
            csv_probe(input_peek(trace_input(&files[i]), 4096), is_header_without_dispatch);
    for (size_t i = 0; i < count; i++)
        csv_read(trace_input(&files[i]), &dialect, &s);
    sort_by_owner(&s);
    emit_rows(&s);
    owners_free(&s.owners);
    agents_free(&s.agents);
    map_free(&s.numbering.uses);
    sorter_free(s.rows);
    buf_free(&s.text);
    buf_free(&s.counters);
    buf_free(&s.kernel);
    buf_free(&path);
}
