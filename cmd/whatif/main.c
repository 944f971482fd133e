#include "refusals.h"
#include "retime.h"
#include "summary.h"

#include "analysis/graph/graph_warnings.h"
#include "analysis/graph/recording.h"
#include "table/health_notes.h"

/* A change of less than this, a twentieth of a percent, is printed as none. */
#define UNSEEN_PCT 0.05

/* Records of what was measured on the recorded times. The waits are written anew. */
#define STALE_KINDS                                                                                \
    (KIND_BIT(KIND_USAGE) | KIND_BIT(KIND_IDLE) | KIND_BIT(KIND_JOB) | KIND_BIT(KIND_PREDICTION) | \
     KIND_BIT(KIND_WAIT))

struct replay {
    VEC(struct change) changes;
    struct stream *in;
    struct recording recording;
    struct graph graph;
    struct buf text, patch;
};

static struct words parse_options(struct replay *r, int argc, char **argv)
{
    static struct words uses[CHANGE_SORTS];
    static struct flag flags[CHANGE_SORTS + 1];
    static const struct tool tool = {
        .name = "whatif",
        .operands = "[FILE]...",
        .purpose = "Write the stream as it would be after a change, and say what that gains.",
        .flags = flags,
        .more_help = keys_list,
        .example = "trace2events t.json | flowlink | whatif --work name:gemm=0.5 | report steps",
        .writes = WRITES_STREAM,
    };
    for (size_t i = 0; i < CHANGE_SORTS; i++)
        flags[i] = (struct flag){transformations[i].option, transformations[i].form,
                                 transformations[i].help, NULL, &uses[i]};
    const struct words files = cli_parse(&tool, argc, argv);
    for (size_t i = 0; i < CHANGE_SORTS; i++)
        vec_each (const char *, argument, &uses[i])
            vec_push(&r->changes, change_parse(&transformations[i], *argument));
    return files;
}

static void select_changes(struct replay *r)
{
    struct graph *g = &r->graph;
    struct array **edits = xzalloc(r->changes.n * sizeof *edits);
    vec_each (struct change, c, &r->changes) {
        change_select(g, c);
        refuse_if_unanswerable(g, c);
        edits[c - r->changes.at] = &c->edits;
    }
    graph_build(g, edits, r->changes.n);
    free(edits);
}

static struct summary predict(struct replay *r)
{
    bool has_edited = false;
    vec_each (struct change, c, &r->changes) {
        if (graph_apply(&r->graph, c))
            has_edited |= !c->how->has_factor || c->factor != 1;
        else
            warning("--%s%s%s%s moves nothing: %s", c->how->option, c->how->form ? " '" : "",
                    c->argument, c->how->form ? "'" : "", c->how->if_idle);
    }
    const struct summary s = {graph_recorded(&r->graph), graph_predict(&r->graph)};
    summary_say(&s);
    if (has_edited && s.recorded.run_ns > 0 &&
        percent(llabs(s.predicted.best.run_ns - s.recorded.run_ns), s.recorded.run_ns) < UNSEEN_PCT)
        inform("what changes is too small, or off the critical path; see what is on it with: "
               "critpath | report path");
    return s;
}

/* Work that is fused into another leaves that its id, so that the waits for it go there. */
static void hand_ids_on(struct replay *r)
{
    vec_each (struct change, c, &r->changes) {
        for (int64_t i = 0; i < c->edits.end; i++) {
            const struct edit edit = *ARRAY_GET(struct edit, &c->edits, i);
            struct activity *a = &source_at(&r->graph, edit.source)->activity;
            if (edit.kind == EDIT_REMOVE_WORK)
                work_edit(a, edit.from)->id = work_at(a, edit.to)->id;
        }
    }
}

static void put_prediction(struct replay *r, int64_t src)
{
    const struct event *source = catalog_source(stream_catalog(r->in), src);
    buf_clear(&r->text);
    if (!event_is(source, F_PREDICTED, "no change"))
        buf_unescape(&r->text, event_string(source, F_PREDICTED));
    vec_each (const struct change, c, &r->changes) {
        buf_text(&r->text, r->text.n ? " " : "");
        buf_change(&r->text, c);
    }
    put_text(&r->patch, F_PREDICTED, r->text.n ? buf_str(&r->text) : str_of("no change"));
}

/* What mergedevices promised of the last calls no longer holds. */
static void mark_source(struct replay *r, struct event *source)
{
    put_null(buf_clear(&r->patch), F_CALLS_UNTIL_TS);
    put_null(&r->patch, F_FENCES_UNTIL_TS);
    put_prediction(r, source->src);
    event_patch(source, buf_str(&r->patch));
}

static void write_missing_sources(struct replay *r)
{
    map_each (const struct graph_source, s, &r->graph.sources) {
        if (catalog_source(stream_catalog(r->in), s->activity.src)->kind == KIND_SOURCE)
            continue;
        struct event source = event_of(KIND_SOURCE);
        source.src = s->activity.src;
        mark_source(r, &source);
        event_write(output(), &source);
        event_free(&source);
    }
}

static void write_untimed(struct replay *r)
{
    write_missing_sources(r);
    for (struct playback p = {.lines = &r->recording.untimed}; playback_next(&p);) {
        if (STALE_KINDS & KIND_BIT(p.kind))
            continue;
        struct event *e = playback_event(&p);
        if (e->kind == KIND_STEP && event_has(e, F_IDLE_IN))
            continue;
        if (e->kind == KIND_SOURCE)
            mark_source(r, e);
        else
            retime(&r->graph, e, p.number, &r->patch);
        event_write(output(), e);
        stream_count(!is_record(e));
    }
    graph_write_guesses(&r->graph);
    hand_ids_on(r);
    retime_waits(&r->graph);
}

/* Counters were read at moments that the changed run does not have. */
static void write_timed(struct replay *r)
{
    struct sorter *lines = r->graph.has_moved ? sorter_new() : NULL;
    int64_t samples = 0;
    for (struct playback p = {.lines = &r->recording.timed}; playback_next(&p);) {
        if (lines && p.kind == KIND_SAMPLE) {
            samples++;
            continue;
        }
        struct event *e = playback_event(&p);
        if (!retime(&r->graph, e, p.number, &r->patch))
            continue;
        event_write(lines ? buf_clear(&r->text) : output(), e);
        if (lines)
            sorter_add(lines, KEY(e->ts, -event_dur(e), 0), NO_STR, buf_str(&r->text));
        stream_count(1);
    }
    for (const struct item *item; lines && (item = sorter_next(lines));)
        output_write(item->text);
    sorter_free(lines);
    if (samples)
        inform("left out %" PRId64 " counter samples, which cannot be predicted", samples);
}

int main(int argc, char **argv)
{
    struct replay r = {0};
    struct table notes = {0};
    r.in = stream_open(parse_options(&r, argc, argv));
    graph_start(&r.graph, r.in, false);
    vec_each (const struct change, c, &r.changes)
        change_prepare(&r.graph, c);
    r.recording = recording_read(r.in, &r.graph);
    if (r.graph.is_folded)
        die("folded work stands for several devices; put whatif before mergedevices --fold");
    select_changes(&r);
    health_note_links(&r.graph.health, stream_catalog(r.in), &notes);
    warn_of_notes(&notes);
    graph_warn(&r.graph);
    const struct summary summary = predict(&r);
    /* At a terminal, the lines on standard error are the answer. */
    if (output_is_terminal()) {
        output_close();
    } else {
        stream_begin(r.in, ORDER_SORTED);
        write_untimed(&r);
        summary_write(&summary);
        write_timed(&r);
        stream_finish();
    }
    vec_each (struct change, c, &r.changes)
        change_free(c);
    free(r.changes.at);
    graph_free(&r.graph);
    recording_free(&r.recording);
    stream_close(r.in);
    buf_free(&r.text);
    buf_free(&r.patch);
    return EXIT_SUCCESS;
}
