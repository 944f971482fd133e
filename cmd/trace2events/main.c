#include "list.h"
#include "readers/readers.h"
#include "reading.h"
#include "stream/stream.h"

enum { DEFAULT_JOBS_AT_MOST = 8 };

static const char *format, *salvage, *jobs, *list, *lean;
static struct words comm;

static const struct flag own_flags[] = {
    {"format", "NAME", "read as this format; default: found from the content", &format, NULL},
    {"salvage", NULL, "keep the whole events of a cut or damaged trace", &salvage, NULL},
    {"jobs", "N", "threads to use (default: the cores, up to 8)", &jobs, NULL},
    {"comm", "REGEX", "work with a matching name is communication too; repeatable", NULL, &comm},
    {"lean", NULL, "leave out the args of Trace Event JSON that no filter reads", &lean, NULL},
    {"list", NULL, "only list the runs that would be read, with their files", &list, NULL},
    {0}};

static void list_formats(struct buf *out)
{
    buf_text(out, "\nFormats:\n");
    for (size_t i = 0; i < reader_count; i++)
        buf_printf(out, "  %-24s%s\n", readers[i].name, readers[i].about);
}

static struct tool tool = {
    .name = "trace2events",
    .operands = "[FILE|FOLDER]...",
    .purpose = "Turn profiler traces into one stream of events.",
    .more_help = list_formats,
    .example = "trace2events rank*.json.gz | mergedevices | flowlink | utilization | report",
    .writes = WRITES_STREAM,
};

static const struct reader *forced_reader(void)
{
    for (size_t i = 0; format && i < reader_count; i++)
        if (strcmp(readers[i].name, format) == 0)
            return &readers[i];
    if (format)
        die_usage("there is no format '%s'", format);
    return NULL;
}

/* NULL also where an earlier reader has the same. */
static const struct reader_options *new_options(size_t reader)
{
    for (size_t i = 0; i < reader; i++)
        if (readers[i].options == readers[reader].options)
            return NULL;
    return readers[reader].options;
}

static struct words parse_options(int argc, char **argv)
{
    struct flags flags = {0};
    flags_add(&flags, own_flags);
    for (size_t i = 0; i < reader_count; i++)
        flags_add(&flags, new_options(i) ? new_options(i)->flags : NULL);
    tool.flags = flags.at;
    const struct words operands = cli_parse(&tool, argc, argv);
    settings.comm = pattern_compile("comm", comm);
    settings.is_lean = lean != NULL;
    settings.salvage = salvage != NULL;
    settings.jobs = (uint32_t)or_else(option_integer("jobs", jobs, 1, 64),
                                      min64(cli_usable_cores(), DEFAULT_JOBS_AT_MOST));
    for (size_t i = 0; i < reader_count; i++)
        if (new_options(i))
            new_options(i)->convert();
    return operands;
}

int main(int argc, char **argv)
{
    const struct words operands = parse_options(argc, argv);
    const struct reader *forced = forced_reader();
    const struct words inputs = cli_inputs(operands);
    if (!list)
        stream_announce();
    struct plan plan = plan_make(inputs, forced);
    if (list) {
        list_runs(&plan);
        plan_free(&plan);
        return EXIT_SUCCESS;
    }
    stream_begin(NULL, ORDER_LOST);
    read_runs(&plan);
    plan_free(&plan);
    if (comm.n && !settings.comm_has_matched)
        warning("--comm matches no device work; report kernels --format csv has the full names");
    stream_finish();
    return EXIT_SUCCESS;
}
