#include "dispatch.h"

enum { DEFAULT_HORIZON = 4096 };

static const char *rename_kernels, *capture, *horizon;
static struct words markers;

static const struct tool tool = {
    .name = "flowlink",
    .operands = "[FILE]...",
    .purpose = "Tie device work to its launch, operator, modules, step and waiting fence.",
    .flags =
        (const struct flag[]){
            {"rename", NULL, "name each kernel after its innermost range", &rename_kernels, NULL},
            {"step", "REGEX", "each range or mark that matches begins a step", NULL, &markers},
            {"capture", "FILE", "a stream of the graphs' capture, for their operators", &capture,
             NULL},
            {"horizon", "N", "launches for which a call is kept at hand (default 4096)", &horizon,
             NULL},
            {0}},
    .example = "trace2events trace.json | flowlink | report kernels --by op",
    .writes = WRITES_ALL_IT_READS,
};

static void report_gaps_in_links(const struct links *l)
{
    const bool too_late =
        stream_applied(l->in, "hostopfilter") || stream_applied(l->in, "eventselect");
    if (l->unlinked)
        warning("%" PRIu64 " of %" PRIu64 " pieces of device work found no launch; %s", l->unlinked,
                l->work,
                too_late ? "put flowlink before hostopfilter and eventselect, which drop launches"
                         : "it was not traced, or came before the capture began");
    if (markers.n && !l->markers_found)
        warning("no range or mark matches --step, so there are no steps; report ranges lists the "
                "names");
}

int main(int argc, char **argv)
{
    const struct words files = cli_parse(&tool, argc, argv);
    struct links l = {.renames = rename_kernels != NULL,
                      .horizon =
                          or_else(option_integer("horizon", horizon, BATCHES_IN_HORIZON, INT32_MAX),
                                  DEFAULT_HORIZON),
                      .markers = pattern_compile("step", markers)};
    if (capture) {
        output_refuse_side_input(capture);
        capture_read(&l.capture, capture);
    }
    /* The steps that --step replaces cannot be had again from its output. */
    for (size_t i = 0; markers.n && i < cli_inputs(files).n; i++)
        output_refuse_side_input(cli_inputs(files).at[i]);
    l.in = stream_open(files);
    sweep_run(l.in, &l.hold, links_sweeper(&l));
    report_gaps_in_links(&l);
    capture_finish(&l.capture);
    stream_finish();
    stream_close(l.in);
    pattern_free(&l.markers);
    free(l.touched.at);
    buf_free(&l.patch);
    buf_free(&l.text);
    return EXIT_SUCCESS;
}
