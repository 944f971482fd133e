#include "busy.h"
#include "rating.h"

struct measure {
    struct stream *in;
    struct hold hold;
    int64_t interval;
    struct busy busy;
    struct rating *rating;
};

static void start(void *context, bool is_sorted)
{
    struct measure *m = context;
    (void)is_sorted;
    busy_start(&m->busy, &m->hold, stream_catalog(m->in), m->interval);
    m->rating = rating_start(&m->hold, stream_catalog(m->in));
}

static enum treatment treat(void *context, const struct event *e)
{
    struct measure *m = context;
    const enum treatment busy = busy_treat(&m->busy, e), rating = rating_treat(m->rating, e);
    return busy == LINE_DROPPED || rating == LINE_DROPPED ? LINE_DROPPED
           : busy > rating                                ? busy
                                                          : rating;
}

static void see(void *context, const struct event *e, int64_t line_id)
{
    struct measure *m = context;
    busy_see(&m->busy, e, line_id);
    rating_see(m->rating, e, line_id);
}

static void finish(void *context)
{
    struct measure *m = context;
    busy_finish(&m->busy);
    rating_finish(m->rating);
}

int main(int argc, char **argv)
{
    static const char *interval;
    static struct flags flags;
    static struct tool tool = {
        .name = "utilization",
        .operands = "[FILE]...",
        .purpose = "Measure how busy each device was, and how well each kernel used it.",
        .example = "trace2events trace.json | flowlink | utilization | report devices",
        .writes = WRITES_ALL_IT_READS,
    };
    static const struct flag own_flags[] = {{"interval", "TIME",
                                             "add busy % as a sample for every TIME, such as 10ms",
                                             &interval, NULL},
                                            {0}};
    flags_add(&flags, own_flags);
    rating_flags(&flags);
    tool.flags = flags.at;
    const struct words files = cli_parse(&tool, argc, argv);
    struct measure m = {.interval = option_duration("interval", interval)};
    if (!m.interval)
        die_usage("--interval must be at least 1ns");
    rating_check_options();

    m.in = stream_open(files);
    sweep_run(m.in, &m.hold, (struct sweeper){start, treat, see, finish, &m, interval != NULL});
    stream_finish();
    stream_close(m.in);
    return EXIT_SUCCESS;
}
