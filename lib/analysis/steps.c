#include "analysis/steps.h"

#include "analysis/causes.h"
#include "analysis/usage.h"
#include "base/diag.h"
#include "spill/tally.h"

enum {
    PARTIAL_BELOW_PCT = 90,
    OUTLIER_FROM_PCT = 25,
    FEWEST_FOR_OUTLIERS = 3,

};

static const char *const phase_names[PHASE_COUNT] = {NULL, "prefill", "decode", "mixed"};

enum piece_sort { PIECE_OF_DEVICE, PIECE_OF_HOST, PIECE_MARKER, PIECE_BORDER };

/* What a step is made of. */
struct piece {
    int64_t dur, launch_ts, window, tokens;
    float peak_share; /* of its length, what its FLOPs would take at the peak */
    uint8_t sort, class, pass, phase, device;
};

struct piece_order {
    int64_t src, step, ts;
};

struct block_order {
    int64_t src, host_ts, is_loose;
};

/* A step, or one piece of work outside any; filed by source and by its start on the host. */
struct block {
    int64_t end, window;
    int64_t row;    /* NONE for work outside the steps */
    int64_t border; /* that a selection has kept, or NONE */
};

struct unlinked {
    struct block block;
    int64_t device, stream;
};

const char *step_phase_name(enum step_phase phase)
{
    return phase_names[phase];
}

static enum step_phase phase_of(const struct event *e)
{
    const struct str name = event_string(e, F_PHASE).bytes;
    for (enum step_phase phase = PHASE_PREFILL; name.p && phase < PHASE_COUNT; phase++)
        if (str_is(name, phase_names[phase]))
            return phase;
    return PHASE_NONE;
}

static void file_under(struct sorter **s, struct key key, struct str data)
{
    *s = *s ? *s : sorter_new();
    sorter_add(*s, key, data, NO_STR);
}

static void note_first_launch(struct step_times *t, const struct event *e)
{
    bool is_new;

    t->streams.value_size = sizeof e->ts;
    int64_t *first = map_intern(&t->streams, IDS(e->src, e->device, e->stream), &is_new);
    *first = is_new ? e->ts : min64(*first, e->ts);
}

/* Work that runs before all the launched work of its stream was launched before the capture. */
static void place_unlinked(struct step_times *t)
{
    for (const struct item *item; t->unlinked && (item = sorter_next(t->unlinked));) {
        const struct unlinked *work = item->data;
        const struct block_order at = KEY_AS(struct block_order, item->key);
        const int64_t *first = map_find(&t->streams, IDS(at.src, work->device, work->stream));
        const bool is_older = first && at.host_ts < *first;
        file_under(&t->blocks, KEY(at.src, is_older ? NONE : at.host_ts, true), BYTES(work->block));
    }
}

static void see_work(struct step_times *t, const struct event *e)
{
    const int64_t step = event_int(e, F_STEP), window = event_int(e, F_WINDOW),
                  launch_ts = event_time(e, F_LAUNCH_TS);
    if (launch_ts != NONE && is_work(e))
        note_first_launch(t, e);
    if (step == NONE && !is_work(e))
        return;
    if (step == NONE) {
        const struct unlinked work = {{event_end_ts(e), window, NONE, NONE}, e->device, e->stream};
        if (launch_ts == NONE)
            file_under(&t->unlinked, KEY(e->src, e->ts, 0), BYTES(work));
        else
            file_under(&t->blocks, KEY(e->src, launch_ts, true), BYTES(work.block));
        t->work_outside++;
        return;
    }
    const struct piece piece = {
        event_dur(e),
        or_else(launch_ts, e->ts),
        window,
        NONE,
        (float)ratio(event_real(e, F_FLOPS),
                     1000 * event_real(e, F_PEAK_TFLOPS) * (double)event_dur(e)),
        is_work(e) ? PIECE_OF_DEVICE : PIECE_OF_HOST,
        (uint8_t)event_class(e),
        (uint8_t)event_pass(e),
        (uint8_t)phase_of(e),
        (uint8_t)or_else(e->device, 0)};
    file_under(&t->pieces, KEY(e->src, step, e->ts), BYTES(piece));
    t->is_guessed = t->is_guessed || event_flag(e, F_STEP_GUESSED);
}

void step_times_see(struct step_times *t, const struct event *e)
{
    if (e->kind == KIND_SOURCE && event_flag(e, F_HOST_ONLY))
        map_intern(&t->host_only, IDS(e->src), NULL);
    if (e->kind == KIND_STEP && event_has(e, F_STEP) && event_time(e, F_FIRST_TS) != NONE)
        file_under(&t->pieces, KEY(e->src, event_int(e, F_STEP), event_time(e, F_FIRST_TS)),
                   BYTES((struct piece){.sort = PIECE_BORDER}));
    if (e->ts == NONE)
        return;
    if ((is_work(e) && !is_suspect(e)) || is_host_work(e)) {
        see_work(t, e);
    } else if ((e->kind == KIND_RANGE || e->kind == KIND_MARK) && event_flag(e, F_MARKS_STEP) &&
               event_int(e, F_STEP) != NONE) {
        const struct piece marker = {e->kind == KIND_RANGE ? e->dur : NONE,
                                     .tokens = event_time(e, F_TOKENS), .sort = PIECE_MARKER};
        file_under(&t->pieces, KEY(e->src, event_int(e, F_STEP), e->ts), BYTES(marker));
    }
}

/* One step, while its pieces come. */
struct gathering {
    struct step_time row;
    struct cover busy;
    struct class_covers covers;
    int64_t first_launch, window, border, counted_until;
    uint64_t devices[4]; /* a bit for each that computed */
};

static void gather_marker(struct gathering *g, int64_t ts, const struct piece *marker)
{
    struct step_time *row = &g->row;

    row->host_ts = or_else(row->host_ts, ts);
    if (marker->dur != NONE)
        row->host_ns = max64(row->host_ns, ts + marker->dur - row->host_ts);
    /* Several of a serving engine's steps may lie in the profiler's. One inside another repeats it.
     */
    if (marker->tokens > 0 && ts >= g->counted_until) {
        row->split.tokens = add_ns(row->split.tokens, marker->tokens);
        g->counted_until = ts + or_else(marker->dur, 0);
    }
}

static void gather_work(struct gathering *g, int64_t ts, const struct piece *piece)
{
    struct step_time *row = &g->row;
    struct step_split *split = &row->split;
    g->window = row->work++ ? g->window : piece->window;
    g->first_launch = min64(g->first_launch, piece->launch_ts);
    row->first_ts = or_else(row->first_ts, ts);
    row->last_ts = max64(row->last_ts, ts + piece->dur);
    row->phase = !row->phase || row->phase == piece->phase ? piece->phase
                 : piece->phase                            ? PHASE_MIXED
                                                           : row->phase;
    split->pass_ns[piece->pass] = add_ns(split->pass_ns[piece->pass], piece->dur);
    cover_add(&g->busy, ts, ts + piece->dur);
    class_covers_add(&g->covers, piece->class, ts, ts + piece->dur);
    if (piece->class != CLASS_COMPUTE)
        return;
    g->devices[piece->device / 64] |= UINT64_C(1) << piece->device % 64;
    split->kernel_ns += piece->dur;
    if (piece->peak_share > 0) {
        split->peak_ns += (double)piece->peak_share * (double)piece->dur;
        split->with_peak_ns += piece->dur;
    }
}

static void gather(struct gathering *g, int64_t ts, const struct piece *piece)
{
    if (piece->sort == PIECE_BORDER)
        g->border = ts;
    else if (piece->sort == PIECE_MARKER)
        gather_marker(g, ts, piece);
    else if ((piece->sort == PIECE_OF_HOST) == g->row.is_on_host)
        gather_work(g, ts, piece);
}

static void sum_up(struct gathering *g)
{
    struct step_time *row = &g->row;
    int32_t devices = 0;
    for (size_t i = 0; i < COUNT(g->devices); i++)
        devices += __builtin_popcountll(g->devices[i]);
    row->split.peak_ns /= fmax(devices, 1);
    row->split.busy_ns = g->busy.ns;
    row->split.compute_ns = g->covers.of[CLASS_COMPUTE].ns;
    row->split.comm_ns = g->covers.of[CLASS_COMM].ns;
    row->split.exposed_comm_ns = row->split.comm_ns - g->covers.overlap_ns;
    row->host_ts = or_else(row->host_ts, g->first_launch);
    if (row->work && row->first_ts - g->first_launch > LONGEST_LATENCY_NS)
        row->split.unseen_ns = row->first_ts - g->first_launch;
    if (row->is_on_host && row->host_ns != NONE)
        row->last_ts = row->host_ts + row->host_ns;
}

static void gather_step(struct step_times *t, struct array *rows)
{
    const struct piece_order of = KEY_AS(struct piece_order, sorter_peek(t->pieces)->key);
    struct gathering g = {.row = {.src = of.src,
                                  .step = of.step,
                                  .first_ts = NONE,
                                  .last_ts = NONE,
                                  .host_ts = NONE,
                                  .host_ns = NONE,
                                  .is_on_host = map_find(&t->host_only, IDS(of.src))},
                          .first_launch = INT64_MAX,
                          .window = NONE,
                          .border = NONE,
                          .counted_until = NONE};

    for (const struct item *item; (item = sorter_peek(t->pieces)); sorter_next(t->pieces)) {
        const struct piece_order at = KEY_AS(struct piece_order, item->key);
        if (at.src != of.src || at.step != of.step)
            break;
        gather(&g, at.ts, item->data);
    }
    if (!g.row.work && !(g.row.is_on_host && g.row.host_ns != NONE))
        return;
    sum_up(&g);
    const struct block block = {g.row.last_ts, g.window, ARRAY_PUSH(rows, g.row), g.border};
    file_under(&t->blocks, KEY(of.src, g.row.host_ts, false), BYTES(block));
}

/* After a cut that has kept no border, as one by time does, the step begins with its work. */
static void set_wall(struct step_time *row, const struct block *own, int64_t work_before_ends)
{
    const bool follows_cut = own->window != NONE;
    const int64_t alone = row->is_on_host ? row->host_ts
                          : follows_cut   ? row->first_ts
                                          : min64(row->host_ts, row->first_ts);
    struct step_split *s = &row->split;
    row->follows_work = work_before_ends != NONE && own->border == NONE &&
                        !(row->is_on_host && row->host_ns != NONE);
    row->first_ts =
        min64(row->follows_work ? work_before_ends : or_else(own->border, alone), row->last_ts);
    s->wall_ns = row->last_ts - row->first_ts;
    s->idle_ns = max64(0, s->wall_ns - s->busy_ns);
    s->unseen_ns = work_before_ends == NONE && !follows_cut && !row->is_on_host
                       ? min64(s->unseen_ns, s->idle_ns)
                       : 0;
}

/* Each source's first and last are marked. */
static void set_walls(struct step_times *t, struct array *rows)
{
    int64_t src = NONE, last_row = NONE;
    struct block before = {0};
    for (const struct item *item; (item = sorter_next(t->blocks));) {
        const struct block block = *(const struct block *)item->data;
        const int64_t own_src = KEY_AS(struct block_order, item->key).src;
        const bool follows = own_src == src && block.window == before.window;
        if (own_src != src && last_row != NONE)
            ARRAY_EDIT(struct step_time, rows, last_row)->is_partial = true;
        last_row = own_src == src ? last_row : NONE;
        if (block.row != NONE) {
            struct step_time *row = ARRAY_EDIT(struct step_time, rows, block.row);
            set_wall(row, &block, follows ? before.end : NONE);
            row->is_partial = last_row == NONE;
            last_row = block.row;
        }
        before.end = follows ? max64(before.end, block.end) : block.end;
        before.window = block.window;
        src = own_src;
    }
    if (last_row != NONE)
        ARRAY_EDIT(struct step_time, rows, last_row)->is_partial = true;
}

/* Ranks can differ in their work, so each is judged by its own steps of the same phase. */
static void keep_true_partials(struct array *rows)
{
    struct tally *work = tally_new((struct tally_extra){.needs_spread = true});
    struct map usual = MAP_OF(double);
    for (int64_t i = 0; i < rows->end; i++) {
        const struct step_time row = *ARRAY_GET(struct step_time, rows, i);
        tally_add(work, IDS(row.src, row.phase), row.work, NULL);
    }
    for (const struct tally_row *sum; (sum = tally_next(work));)
        *(double *)map_intern(&usual, sum->name, NULL) = sum->median;
    for (int64_t i = 0; i < rows->end; i++) {
        struct step_time *row = ARRAY_EDIT(struct step_time, rows, i);
        const double median = *(const double *)map_find(&usual, IDS(row->src, row->phase));
        row->is_partial = row->is_partial && 100 * (double)row->work < PARTIAL_BELOW_PCT * median;
    }
    map_free(&usual);
    tally_free(work);
}

void step_split_add(struct step_split *sum, const struct step_split *part)
{
    sum->wall_ns = add_ns(sum->wall_ns, part->wall_ns);
    sum->busy_ns = add_ns(sum->busy_ns, part->busy_ns);
    sum->compute_ns = add_ns(sum->compute_ns, part->compute_ns);
    sum->comm_ns = add_ns(sum->comm_ns, part->comm_ns);
    sum->exposed_comm_ns = add_ns(sum->exposed_comm_ns, part->exposed_comm_ns);
    sum->idle_ns = add_ns(sum->idle_ns, part->idle_ns);
    sum->unseen_ns = add_ns(sum->unseen_ns, part->unseen_ns);
    sum->peak_ns += part->peak_ns;
    sum->with_peak_ns = add_ns(sum->with_peak_ns, part->with_peak_ns);
    sum->kernel_ns = add_ns(sum->kernel_ns, part->kernel_ns);
    sum->tokens = add_ns(sum->tokens, part->tokens);
    fold_sums(sum->pass_ns, part->pass_ns, PASS_COUNT);
}

static struct step_spread *spread_at(struct step_times *t, size_t index)
{
    return index < PHASE_COUNT ? &t->by_phase[index] : &t->all;
}

static void measure_spreads(struct step_times *t, struct array *rows)
{
    struct tally *walls = tally_new((struct tally_extra){.needs_spread = true});
    for (int64_t i = 0; i < rows->end; i++) {
        const struct step_time row = *ARRAY_GET(struct step_time, rows, i);
        const uint8_t groups[] = {(uint8_t)row.phase, PHASE_COUNT};
        for (size_t g = 0; !row.is_partial && g < COUNT(groups); g++) {
            tally_add(walls, BYTES(groups[g]), row.split.wall_ns, NULL);
            step_split_add(&spread_at(t, groups[g])->total, &row.split);
        }
    }
    for (const struct tally_row *sum; (sum = tally_next(walls));) {
        struct step_spread *spread = spread_at(t, (uint8_t)sum->name.p[0]);
        *spread = (struct step_spread){sum->count,  rounded(sum->median), sum->min,     sum->max,
                                       sum->stddev, spread->total,        spread->usual};
    }
    tally_free(walls);
}

static void put_in_order(struct step_times *t, struct array *rows)
{
    struct sorter *ordered = sorter_new();
    for (int64_t i = 0; i < rows->end; i++) {
        struct step_time row = *ARRAY_GET(struct step_time, rows, i);
        const struct step_spread *usual = &t->by_phase[row.phase];
        row.is_outlier =
            !row.is_partial && usual->count >= FEWEST_FOR_OUTLIERS &&
            fabs(percent(row.split.wall_ns, usual->median_ns) - 100) >= OUTLIER_FROM_PCT;
        t->partial += row.is_partial;
        t->outliers += row.is_outlier;
        if (!row.is_partial && !row.is_outlier) {
            step_split_add(&t->by_phase[row.phase].usual, &row.split);
            step_split_add(&t->all.usual, &row.split);
        }
        sorter_add(ordered, KEY(row.step, row.src, 0), BYTES(row), NO_STR);
    }
    for (size_t i = 0; i <= PHASE_COUNT; i++)
        if (!spread_at(t, i)->usual.wall_ns)
            spread_at(t, i)->usual = spread_at(t, i)->total;
    int64_t previous = NONE;
    for (const struct item *item; (item = sorter_next(ordered));) {
        const int64_t number = ((const struct step_time *)item->data)->step;
        t->numbers += number != previous;
        previous = number;
        array_push(&t->rows, item->data, sizeof(struct step_time));
    }
    sorter_free(ordered);
}

static void free_input(struct step_times *t)
{
    sorter_free(t->pieces);
    sorter_free(t->blocks);
    sorter_free(t->unlinked);
    t->pieces = t->blocks = t->unlinked = NULL;
    map_free(&t->streams);
    map_free(&t->host_only);
}

void step_times_finish(struct step_times *t)
{
    struct array rows = {0};
    for (size_t i = 0; i <= PHASE_COUNT; i++)
        *spread_at(t, i) = (struct step_spread){.median_ns = NONE, .min_ns = NONE, .max_ns = NONE};
    while (t->pieces && sorter_peek(t->pieces))
        gather_step(t, &rows);
    if (rows.end) {
        place_unlinked(t);
        set_walls(t, &rows);
        keep_true_partials(&rows);
        measure_spreads(t, &rows);
        put_in_order(t, &rows);
    }
    array_free(&rows);
    free_input(t);
}

void step_times_free(struct step_times *t)
{
    free_input(t);
    array_free(&t->rows);
    *t = (struct step_times){0};
}
