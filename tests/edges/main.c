/*
 * Prints the edges of a stream's graph, for tests to assert on. Each line has an edge's kind, the
 * points that it joins, the readings in which it holds, and whether it binds in the best one:
 *
 *     wake gemm.end thread1@1015 all binds
 */
#include "analysis/graph/recording.h"

static const struct tool tool = {
    .name = "edges",
    .operands = "[FILE]...",
    .purpose = "Print the edges of the graph that critpath and whatif build.",
    .flags = (const struct flag[]){{0}},
    .example = "trace2events t.json | flowlink | edges",
};

static const char *const kind_names[] = {
    [EDGE_LAUNCH] = "launch",
    [EDGE_UNSEEN_LAUNCH] = "unseen-launch",
    [EDGE_ORDER] = "order",
    [EDGE_AFTER_GAP] = "after-gap",
    [EDGE_STREAM_WAIT] = "stream-wait",
    [EDGE_WAKE] = "wake",
    [EDGE_ROOM] = "room",
    [EDGE_THREAD] = "thread",
    [EDGE_WAITING] = "waiting",
    [EDGE_NOT_BEFORE] = "not-before",
    [EDGE_RUN] = "run",
    [EDGE_PROGRESS] = "progress",
    [EDGE_HOST] = "host",
    [EDGE_NEEDLESS_WAIT] = "needless-wait",
    [EDGE_COPY_RETURN] = "copy-return",
    [EDGE_OTHER_CLOCK] = "other-clock",
};

static const char *readings_name(uint8_t readings)
{
    return readings == IN_ALL     ? "all"
           : readings & IN_BEST   ? "best"
           : readings & IN_FEWEST ? "fewest"
                                  : "most";
}

/* Work goes by its name, and a thread by its id. Times are in microseconds. */
static void buf_point(struct buf *out, struct graph *g, int64_t index, struct buf *scratch)
{
    const struct point point = *point_at(g, index);
    struct graph_source *s = source_at(g, point.source);
    if (point.kind == POINT_ON_THREAD) {
        buf_printf(out, " thread%" PRId64 "@%" PRId64, thread_at(&s->activity, point.thread)->tid,
                   point.ts / 1000);
    } else if (point.kind == POINT_OF_COLLECTIVE) {
        buf_printf(out, " collective@%" PRId64, point.ts / 1000);
    } else {
        buf_char(out, ' ');
        buf_add(out,
                graph_value(g, detail_at(s, work_of_point(s, index))->description, 0, scratch));
        buf_text(out, point.kind == POINT_START ? ".start" : ".end");
    }
}

int main(int argc, char **argv)
{
    struct stream *in = stream_open(cli_parse(&tool, argc, argv));
    struct graph graph;
    struct buf scratch = {0};
    graph_start(&graph, in, false);
    graph_add_key(&graph, str_of("name"));
    struct recording recording = recording_read(in, &graph);
    graph_build(&graph, NULL, 0);
    for (int64_t point = 0; point < graph.points.end; point++) {
        for (int64_t at = point_at(&graph, point)->edges; at != NONE;) {
            const struct edge edge = *edge_at(&graph, at);
            struct buf *out = output();
            buf_text(out, kind_names[edge.kind]);
            buf_point(out, &graph, edge.from, &scratch);
            buf_point(out, &graph, point, &scratch);
            buf_printf(out, " %s%s\n", readings_name(edge.readings),
                       edge.binds & IN_BEST ? " binds" : "");
            at = edge.next;
        }
    }
    output_close();
    buf_free(&scratch);
    graph_free(&graph);
    recording_free(&recording);
    stream_close(in);
    return EXIT_SUCCESS;
}
