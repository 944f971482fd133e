#include "analysis/graph/graph_warnings.h"
#include "analysis/graph/recording.h"
#include "path.h"
#include "table/health_notes.h"

static const struct tool tool = {
    .name = "critpath",
    .operands = "[FILE]...",
    .purpose = "Mark the chain of host and device events that sets the length of the run.",
    .flags = (const struct flag[]){{0}},
    .example = "trace2events rank*.json.gz | mergedevices | flowlink | critpath | report path",
    .writes = WRITES_ALL_IT_READS,
};

static void pass_line(const struct playback *p)
{
    struct buf *out = output();
    buf_add(out, p->line);
    buf_char(out, '\n');
    stream_count(p->kind < KIND_BEGIN);
}

static void write_events(struct recording *r, struct array *critical)
{
    struct buf patch = {0};
    for (struct playback p = {.lines = &r->timed}; playback_next(&p);) {
        const int64_t ns = p.number < critical->end ? *ARRAY_GET(int64_t, critical, p.number) : 0;
        if (!ns) {
            pass_line(&p);
            continue;
        }
        struct event *e = playback_event(&p);
        put_int(buf_clear(&patch), F_CRITICAL_NS, ns);
        event_patch(e, buf_str(&patch));
        event_write(output(), e);
        stream_count(1);
    }
    buf_free(&patch);
}

int main(int argc, char **argv)
{
    struct stream *in = stream_open(cli_parse(&tool, argc, argv));
    struct graph graph;
    struct table notes = {0};
    graph_start(&graph, in, true);
    graph_add_key(&graph, str_of("name"));
    struct recording recording = recording_read(in, &graph);
    graph_build(&graph, NULL, 0);
    health_note_links(&graph.health, stream_catalog(in), &notes);
    warn_of_notes(&notes);
    graph_warn(&graph);
    struct array path = path_find(&graph);

    stream_begin(in, ORDER_SORTED);
    for (struct playback p = {.lines = &recording.untimed}; playback_next(&p);)
        pass_line(&p);
    graph_write_guesses(&graph);
    struct array critical = path_write(&graph, &path);
    array_free(&path);
    graph_free(&graph);
    write_events(&recording, &critical);
    stream_finish();
    array_free(&critical);
    recording_free(&recording);
    stream_close(in);
    return EXIT_SUCCESS;
}
