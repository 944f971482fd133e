/*
 * When the run in each of rocprofv3's forms took place. A later run with the same output name
 * overwrites only the forms that it writes, so the names do not show that files belong together.
 */
#include "containers/csv_file.h"
#include "containers/database.h"
#include "containers/perfetto_packets.h"
#include "readers/readers.h"

enum { HEAD_SIZE = 64 << 10 };

static struct str head_of(struct trace *t)
{
    return str_head(input_peek(trace_input(t), HEAD_SIZE), HEAD_SIZE);
}

/* Looking into a compressed database would mean unpacking it twice. */
struct period rocpd_period(struct trace *t)
{
    if (!trace_input(t)->is_plain_file)
        return UNKNOWN_PERIOD;
    struct database db = database_open(t->in);
    struct query *q = query_open(&db, "SELECT * FROM rocpd_info_process");
    struct period period = UNKNOWN_PERIOD;
    while (query_next(q))
        period = period_union(period, (struct period){query_int(q, "init"), query_int(q, "fini")});
    query_close(q);
    database_close(&db);
    return period;
}

/* Of the first process. */
struct period rocprof_json_period(struct trace *t)
{
    const struct str head = head_of(t);
    return (struct period){parse_leading_int(str_trim(str_after(head, "\"init_time\":"))),
                           parse_leading_int(str_trim(str_after(head, "\"fini_time\":")))};
}

static bool has_times(struct csv *csv)
{
    return csv_has(csv, "Start_Timestamp");
}

static bool is_agent_table(struct csv *csv)
{
    return csv_has(csv, "Agent_Type");
}

static void take_time(void *context, struct csv *csv)
{
    struct period *period = context;
    period->first = period->last = parse_int(csv_text(csv, "Start_Timestamp"));
}

/* Only the moment of the first row. A marker's is left alone: its text may span lines. */
struct period rocprof_csv_period(struct trace *t)
{
    static const struct csv_dialect dialect = {
        .is_header = has_times, .row = take_time, .free_text = {"Function|Kernel_Name"}};
    const struct str head = head_of(t), rows = str_after(head, "\n"), row = str_before(rows, "\n");
    struct period period = UNKNOWN_PERIOD;
    if (csv_probe(head, is_agent_table))
        return NO_PERIOD;
    if (row.n == rows.n || str_has(row, "MARKER") ||
        !csv_probe(str_between(head.p, rows.p), has_times))
        return period;
    struct input start = {.name = t->path, .ended = true};
    buf_set(&start.window, str_between(head.p, row.p + row.n + 1));
    csv_read(&start, &dialect, &period);
    buf_free(&start.window);
    return period;
}

/* Its end is not known before all of it is read. */
struct period perfetto_period(struct trace *t)
{
    return (struct period){perfetto_first_time(head_of(t)), TIME_LIMIT};
}
