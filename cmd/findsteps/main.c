#include "cuts.h"
#include "order.h"
#include "spill/hold.h"
#include "stream/stream.h"

enum { LANES_TOLD = 8, FEWEST_LAYERS = 6 };

static const char *about;

static const struct tool tool = {
    .name = "findsteps",
    .operands = "[FILE]...",
    .purpose = "Guess the steps from the repetition in the device's work.",
    .flags =
        (const struct flag[]){
            {"about", "N", "of nested loops, take the one that has about N steps", &about, NULL},
            {0}},
    .example = "trace2events run.sqlite | flowlink | findsteps | utilization | report steps",
    .writes = WRITES_ALL_IT_READS,
};

struct source {
    bool work_is_marked, host_is_marked;
    int64_t steps; /* of the last of its devices that had any */
};

struct finder {
    const struct catalog *catalog;
    int64_t about;
    struct hold hold;
    struct ordering ordering;
    struct balance balance;
    struct map sources;
    int64_t lanes, untold_without_steps;
};

struct outcome {
    int64_t steps, period, pieces;
    struct stretch extent;
    int64_t first_ts, last_ts; /* the starts of the first step and of the last */
};

static void number_step(struct finder *f, struct sequence *s, struct stretch step, int64_t number)
{
    struct buf patch = {0};
    put_int(&patch, F_STEP, number);
    put_flag(&patch, F_STEP_GUESSED, true);
    for (int64_t at = step.from; at < step.to; at++)
        hold_patch(&f->hold, piece_at(s, at).line_id, buf_str(&patch));
    buf_free(&patch);
}

/* Several loops of one length can pass for one period. A dry run shows that few steps fit it. */
static bool is_worthwhile(struct cutter cutter)
{
    int64_t pieces = 0;
    for (struct stretch step; cutter_next(&cutter, &step);)
        pieces += length_of(step);
    return 3 * pieces >= cutter.s->pieces.end;
}

static struct outcome number_steps(struct finder *f, struct sequence *s)
{
    const struct period period = period_find(s, &f->balance, f->about);
    struct outcome o = {.period = length_of(period.samples[0])};
    if (!period.laps)
        return o;
    struct cutter cutter = cutter_new(s, &f->balance, &period);
    if (!is_worthwhile(cutter))
        return o;
    for (struct stretch step; cutter_next(&cutter, &step);) {
        number_step(f, s, step, ++o.steps);
        o.pieces += length_of(step);
        o.last_ts = piece_at(s, step.from).ts;
        o.first_ts = o.steps == 1 ? o.last_ts : o.first_ts;
        o.extent = (struct stretch){o.steps == 1 ? step.from : o.extent.from, step.to};
    }
    return o;
}

static void describe(struct buf *b, const struct outcome *o, int64_t pieces)
{
    if (!o->steps) {
        buf_printf(b, "no step was set, as most of its work does not repeat");
        return;
    }
    buf_printf(b, "guessed %" PRId64 " step%s from a period of %" PRId64 " piece%s of work",
               o->steps, o->steps == 1 ? "" : "s", o->period, o->period == 1 ? "" : "s");
    if (o->first_ts != NONE && o->last_ts > o->first_ts) {
        buf_text(b, ", or ");
        buf_duration(b, (double)(o->last_ts - o->first_ts) / (double)(o->steps - 1));
    }
    if (pieces > o->pieces)
        buf_printf(b, "; %" PRId64 " of %" PRId64 " pieces are in no step", pieces - o->pieces,
                   pieces);
}

/* A model has other work around its layers; the last layer may have taken in what follows it. */
static bool may_be_layers(const struct outcome *o, int64_t early, int64_t pieces)
{
    const int64_t before = o->extent.from + early;
    return o->steps >= FEWEST_LAYERS && before && (o->extent.to < pieces || before > 2 * o->period);
}

static void tell(struct finder *f, const struct lane *lane, const struct outcome *o, int64_t pieces)
{
    if (++f->lanes > LANES_TOLD) {
        f->untold_without_steps += !o->steps;
        return;
    }
    struct buf text = {0};
    buf_device_label(&text, f->catalog, lane->src, lane->device);
    buf_text(&text, ": ");
    describe(&text, o, pieces + lane->early);
    if (may_be_layers(o, lane->early, pieces))
        buf_text(&text, "; if the capture holds one step, these are its layers");
    inform("%s", buf_cstr(&text));
    buf_free(&text);
}

static void treat_lane(struct finder *f, const struct lane *lane, struct sequence *s)
{
    struct source *source = map_intern(&f->sources, IDS(lane->src), NULL);
    if (source->work_is_marked)
        return;
    const struct outcome outcome = number_steps(f, s);
    tell(f, lane, &outcome, s->pieces.end);
    if (source->host_is_marked)
        warning_counted("source %" PRId64 " has step markers, which are better than a guess; put "
                        "flowlink first",
                        lane->src);
    if (outcome.steps && source->steps && outcome.steps != source->steps)
        warning_counted("the devices of source %" PRId64 " differ in their number of steps, so one "
                        "number may not mean the same step on each",
                        lane->src);
    source->steps = outcome.steps ? outcome.steps : source->steps;
}

static void finish_segment(struct finder *f)
{
    struct sequence sequence = {0};
    for (struct lane lane; ordering_next(&f->ordering, f->catalog, &lane, &sequence);) {
        treat_lane(f, &lane, &sequence);
        sequence_free(&sequence);
    }
    ordering_free(&f->ordering);
    hold_finish(&f->hold);
}

static void take(struct finder *f, const struct event *e, bool is_linked)
{
    const bool was_guessed = is_work(e) && event_flag(e, F_STEP_GUESSED);
    const bool is_marked = is_work(e) && !was_guessed && event_has(e, F_STEP);
    if (is_marked || (!is_linked && event_has(e, F_MARKS_STEP))) {
        struct source *source = map_intern(&f->sources, IDS(e->src), NULL);
        *(is_marked ? &source->work_is_marked : &source->host_is_marked) = true;
    }
    if (!is_work(e) || is_marked) {
        hold_pass(&f->hold, e);
        return;
    }
    const int64_t line_id = hold_add(&f->hold, e);
    ordering_add(&f->ordering, e, line_id);
    if (was_guessed)
        hold_patch(&f->hold, line_id, str_of(",\"" F_STEP "\":null,\"" F_STEP_GUESSED "\":null"));
}

static void tell_the_rest(const struct finder *f)
{
    int64_t marked = 0;
    map_each (const struct source, source, &f->sources)
        marked += source->work_is_marked;
    if (f->lanes > LANES_TOLD)
        inform("of %" PRId64 " more devices, %" PRId64 " got no step", f->lanes - LANES_TOLD,
               f->untold_without_steps);
    if (marked)
        inform("kept the steps that markers gave to %" PRId64 " source%s", marked,
               marked == 1 ? "" : "s");
    else if (!f->lanes)
        inform("no step was set, as the stream has no device work");
}

int main(int argc, char **argv)
{
    const struct words files = cli_parse(&tool, argc, argv);
    struct finder f = {.about = option_integer("about", about, 1, INT32_MAX),
                       .ordering = ordering_new(),
                       .balance = balance_new(),
                       .sources = MAP_OF(struct source)};
    struct stream *in = stream_open(files);
    bool is_linked = false;
    f.catalog = stream_catalog(in);
    for (const struct event *e; (e = stream_next(in));) {
        if (e->kind != KIND_BEGIN) {
            take(&f, e, is_linked);
            continue;
        }
        finish_segment(&f);
        f.ordering = ordering_new();
        is_linked = str_has(event_json(e, F_APPLIED), "\"flowlink\"");
        stream_pass(e);
    }
    finish_segment(&f);
    tell_the_rest(&f);
    stream_finish();
    stream_close(in);
    balance_free(&f.balance);
    map_free(&f.sources);
    return EXIT_SUCCESS;
}
