/* Holds the lines of each source until its steps are known. guess.h tells how they are guessed. */
#include "guess.h"
#include "order.h"
#include "spill/hold.h"
#include "stream/stream.h"

enum { DEVICES_TOLD = 8 };

static const char *about, *unless_marked;

static const struct tool tool = {
    .name = "findsteps",
    .operands = "[FILE]...",
    .purpose = "Guess the steps from the repetition in the device's work.",
    .flags =
        (const struct flag[]){
            {"about", "N", "take the loop that has about N steps, even if in doubt", &about, NULL},
            {"unless-marked", NULL, "keep any steps that a source has, and tell only of new ones",
             &unless_marked, NULL},
            {0}},
    .example = "trace2events run.sqlite | flowlink | findsteps | utilization | report steps",
    .writes = WRITES_ALL_IT_READS,
};

struct source {
    bool keeps_its_steps, has_unread_markers;
    bool is_held;       /* the output waits at `first_line`, until the source is decided */
    int64_t first_line; /* a line id */
    int64_t steps;      /* of its main device */
};

struct finder {
    const struct catalog *catalog;
    int64_t about;
    bool is_linked;
    struct hold hold;
    struct ordering ordering;
    struct multiset_diff diff;
    struct map sources;
    int64_t devices, untold_without_steps;
};

static void number_steps(struct finder *f, struct sequence *s, const struct loop *loop)
{
    struct cutter cutter = cutter_new(s, &f->diff, loop);
    struct buf patch = {0};
    struct stretch step;
    for (int64_t number = 1; cutter_next(&cutter, &step); number++) {
        put_int(buf_clear(&patch), F_STEP, number);
        put_flag(&patch, F_STEP_GUESSED, true);
        for (int64_t at = step.from; at < step.to; at++)
            hold_patch(&f->hold, piece_at(s, at).line_id, buf_str(&patch));
    }
    buf_free(&patch);
}

static void describe_steps(struct buf *b, struct device_work *d, const struct guess *g)
{
    const int64_t period = loop_period(&g->loop), pieces = d->sequence.pieces.end + d->early;
    const int64_t first_ts = piece_at(&d->sequence, g->first.from).ts,
                  last_ts = piece_at(&d->sequence, g->last.from).ts;
    buf_printf(b, "guessed %" PRId64 " step%s from a period of %" PRId64 " piece%s of work",
               g->steps, g->steps == 1 ? "" : "s", period, period == 1 ? "" : "s");
    if (first_ts != NONE && last_ts > first_ts) {
        buf_text(b, ", or ");
        buf_duration(b, (double)(last_ts - first_ts) / (double)(g->steps - 1));
    }
    if (pieces > g->pieces)
        buf_printf(b, "; %" PRId64 " of %" PRId64 " pieces are in no step", pieces - g->pieces,
                   pieces);
}

static void tell(struct finder *f, struct device_work *d, const struct guess *g, bool has_steps)
{
    if (unless_marked && !has_steps)
        return;
    if (++f->devices > DEVICES_TOLD) {
        f->untold_without_steps += !has_steps;
        return;
    }
    struct buf text = {0};
    buf_device_label(&text, f->catalog, d->src, d->device);
    buf_text(&text, has_steps ? ": " : ": no step was set, as ");
    if (has_steps)
        describe_steps(&text, d, g);
    else if (g->result == NO_LOOP)
        buf_text(&text, "most of its work does not repeat");
    else if (g->result == STEPS_FOUND)
        buf_text(&text, "its work does not repeat with that of the busiest device");
    else
        buf_printf(&text,
                   "what repeats may be the layers or micro-batches of one step; --about %" PRId64
                   " takes them for steps",
                   g->steps);
    inform("%s", buf_cstr(&text));
    buf_free(&text);
}

static void find_steps(struct finder *f, struct device_work *d)
{
    struct source *source = map_find(&f->sources, IDS(d->src));
    if (source->keeps_its_steps)
        return;
    const struct guess g = guess_steps(&d->sequence, &f->diff, f->about);
    if (d->is_main)
        source->steps = g.result == STEPS_FOUND ? g.steps : 0;
    /* A source has one numbering, so a loop of another length on a minor device is not its step. */
    const bool has_steps =
        g.result == STEPS_FOUND && source->steps &&
        (llabs(g.steps - source->steps) <= 1 || lengths_agree(g.steps, source->steps));
    if (has_steps)
        number_steps(f, &d->sequence, &g.loop);
    tell(f, d, &g, has_steps);
    if (source->has_unread_markers)
        warning_counted("source %" PRId64 " has step markers, which are better than a guess; put "
                        "flowlink first",
                        d->src);
    if (has_steps && g.steps != source->steps)
        warning_counted("the devices of source %" PRId64 " differ in their number of steps, so one "
                        "number may not mean the same step on each",
                        d->src);
}

static void finish_segment(struct finder *f)
{
    for (struct device_work d; ordering_next(&f->ordering, f->catalog, &d);) {
        find_steps(f, &d);
        sequence_free(&d.sequence);
    }
    ordering_free(&f->ordering);
    hold_finish(&f->hold);
    map_each (struct source, source, &f->sources)
        source->is_held = false;
}

/* From here on the source's lines wait only for those of other sources that came before them. */
static void keep_steps(struct finder *f, struct source *source)
{
    if (source->is_held)
        hold_done(&f->hold, source->first_line);
    source->is_held = false;
    source->keeps_its_steps = true;
    hold_release(&f->hold);
}

static void take_work(struct finder *f, const struct event *e)
{
    struct source *source = map_intern(&f->sources, IDS(e->src), NULL);
    const bool replaces_guess = !unless_marked && event_flag(e, F_STEP_GUESSED);
    if (!source->keeps_its_steps && !replaces_guess && event_has(e, F_STEP))
        keep_steps(f, source);
    if (source->keeps_its_steps) {
        hold_pass(&f->hold, e);
        return;
    }
    const int64_t line_id = hold_add(&f->hold, e);
    if (!source->is_held)
        hold_wait(&f->hold, source->first_line = line_id);
    source->is_held = true;
    ordering_add(&f->ordering, e, line_id);
    if (replaces_guess)
        hold_patch(&f->hold, line_id, str_of(",\"" F_STEP "\":null,\"" F_STEP_GUESSED "\":null"));
}

static void take_other(struct finder *f, const struct event *e)
{
    if ((unless_marked || !f->is_linked) && event_has(e, F_MARKS_STEP)) {
        struct source *source = map_intern(&f->sources, IDS(e->src), NULL);
        if (unless_marked)
            keep_steps(f, source);
        else
            source->has_unread_markers = true;
    }
    hold_pass(&f->hold, e);
}

static void tell_the_rest(const struct finder *f)
{
    int64_t kept = 0;
    map_each (const struct source, source, &f->sources)
        kept += source->keeps_its_steps;
    if (f->devices > DEVICES_TOLD)
        inform("of %" PRId64 " more devices, %" PRId64 " got no step", f->devices - DEVICES_TOLD,
               f->untold_without_steps);
    if (kept)
        inform("kept the steps that markers gave to %" PRId64 " source%s", kept,
               kept == 1 ? "" : "s");
    else if (!f->devices)
        inform("no step was set, as the stream has no device work");
}

int main(int argc, char **argv)
{
    const struct words files = cli_parse(&tool, argc, argv);
    struct finder f = {.about = option_integer("about", about, 1, INT32_MAX),
                       .ordering = ordering_new(),
                       .sources = MAP_OF(struct source)};
    struct stream *in = stream_open(files);
    f.catalog = stream_catalog(in);
    for (const struct event *e; (e = stream_next(in));) {
        if (e->kind != KIND_BEGIN) {
            (is_work(e) ? take_work : take_other)(&f, e);
            continue;
        }
        finish_segment(&f);
        f.ordering = ordering_new();
        f.is_linked = str_has(event_json(e, F_APPLIED), "\"flowlink\"");
        stream_pass(e);
    }
    finish_segment(&f);
    if (!unless_marked)
        tell_the_rest(&f);
    stream_finish();
    stream_close(in);
    diff_free(&f.diff);
    map_free(&f.sources);
    return EXIT_SUCCESS;
}
