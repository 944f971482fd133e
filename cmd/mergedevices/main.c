#include "align.h"
#include "collectives.h"
#include "fold.h"
#include "match.h"
#include "waits.h"

static const char *fold, *collective, *align;

static const struct tool tool = {
    .name = "mergedevices",
    .operands = "[FILE]...",
    .purpose = "Merge streams into one, in time order and on one origin.",
    .flags =
        (const struct flag[]){
            {"align", "collectives", "correct each source's clock by when collectives end", &align,
             NULL},
            {"fold", NULL, "keep one event for the same work on all devices", &fold, NULL},
            {"collective", "TIME", "a folded collective's time: mean, min or max", &collective,
             NULL},
            {0}},
    .example = "trace2events rank*.json.gz | mergedevices | utilization | report devices",
    .writes = WRITES_ALL_IT_READS,
};

struct merge {
    struct stream *in;
    struct timeline timeline;
    struct collectives collectives;
    struct waits waits;
    struct matcher other_work;
    struct fold fold;
};

static void take_collective(void *context, struct group group)
{
    struct merge *m = context;
    waits_write(&m->waits, group);
    if (fold && group.at->device != NONE)
        fold_group(&m->fold, group);
}

static void take_other_work(void *context, struct group group)
{
    struct merge *m = context;
    sort_group(group);
    fold_group(&m->fold, group);
}

static bool is_matched(const struct event *e)
{
    return (is_communication(e) || (fold && is_work(e))) && !event_has(e, F_MERGED);
}

/* What is written afresh from the catalog, or from the work that is about to be folded. */
static bool is_replaced(const struct event *e)
{
    return e->kind == KIND_BEGIN || e->kind == KIND_SOURCE || e->kind == KIND_DEVICE ||
           (fold && e->kind == KIND_USAGE && !event_flag(e, F_FOLDED));
}

static void read_all(struct merge *m)
{
    for (const struct event *e; (e = stream_next(m->in));) {
        if (e->kind == KIND_BEGIN)
            timeline_start_segment(&m->timeline, e);
        const int64_t line_id = is_replaced(e) ? NONE : timeline_add(&m->timeline, m->in, e);
        if (line_id == NONE)
            continue;
        struct piece piece = piece_of(e, clock_of(&m->timeline.clocks, e->src), line_id);
        if (fold && is_work(e))
            fold_add(&m->fold, e, &piece);
        if (piece.is_comm)
            collectives_add(&m->collectives, &piece);
        else
            matcher_add(&m->other_work, &piece);
    }
}

static enum collective_time check_options(struct words files)
{
    option_choice("align", align, "collectives");
    if (collective && !fold)
        die_usage("--collective goes with --fold");
    /* A fold drops events, so its output is no replacement for its input. */
    for (size_t i = 0; fold && i < files.n; i++)
        output_refuse_side_input(files.at[i]);
    if (fold && !files.n)
        output_refuse_side_input("-");
    return (enum collective_time)option_choice("collective", collective, "mean|min|max");
}

int main(int argc, char **argv)
{
    const struct words files = cli_parse(&tool, argc, argv);
    const enum collective_time time = check_options(files);
    struct merge m = {.in = stream_open(files),
                      .timeline = timeline_new(is_matched),
                      .collectives.run_in_step = fold != NULL,
                      .other_work = matcher_new((struct sink){take_other_work, &m})};
    const struct catalog *catalog = stream_catalog(m.in);
    struct clocks *clocks = &m.timeline.clocks;
    clocks->will_align = align != NULL;
    m.waits = (struct waits){.clocks = clocks, .patches = &m.timeline.patches};
    m.fold = fold_new(&m.timeline, time);
    m.timeline.inspect = fold ? fold_name_incomplete : NULL;
    m.timeline.context = &m.fold;

    read_all(&m);
    clocks_settle(clocks, catalog);
    collectives_match(&m.collectives, clocks);
    collectives_hand_over(&m.collectives, (struct sink){take_collective, &m});
    waits_mark_repeats(&m.waits);
    matcher_run(&m.other_work);
    fold_keep_usage(&m.fold);
    if (align)
        align_apply(clocks);

    stream_begin(m.in, ORDER_SORTED);
    clocks_write_records(clocks, catalog);
    timeline_write(&m.timeline);
    stream_finish();
    stream_close(m.in);
    fold_free(&m.fold);
    waits_free(&m.waits);
    return EXIT_SUCCESS;
}
