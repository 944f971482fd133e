#include "../headline.h"

#define COLUMNS(X)                                                                                 \
    X(step, "step", CELL_ID, 0, 0)                                                                 \
    X(src, NULL, CELL_ID, 0, 0)                                                                    \
    X(rank, NULL, CELL_ID, 0, 0)                                                                   \
    X(label, "rank", CELL_ID, 0, FOR_PEOPLE)                                                       \
    X(phase, "phase", CELL_TEXT, 0, 0)                                                             \
    X(wall_ns, "wall", CELL_NS, 0, 0)                                                              \
    X(bar, "", CELL_BAR, 1, FOR_PEOPLE)                                                            \
    X(host_ns, "host", CELL_NS, 3, 0)                                                              \
    X(busy_ns, "busy", CELL_NS, 2, 0)                                                              \
    X(compute_ns, "compute", CELL_NS, 5, 0)                                                        \
    X(comm_ns, "comm", CELL_NS, 6, UNLESS_ZERO)                                                    \
    X(exposed_comm_ns, "exposed", CELL_NS, 2, UNLESS_ZERO)                                         \
    X(idle_ns, "idle", CELL_NS, 0, 0)                                                              \
    X(forward_ns, "forward", CELL_NS, 4, UNLESS_ZERO)                                              \
    X(backward_ns, "backward", CELL_NS, 4, UNLESS_ZERO | TIED)                                     \
    X(optimizer_ns, "optimizer", CELL_NS, 4, UNLESS_ZERO | TIED)                                   \
    X(work, "work", CELL_COUNT, 3, 0)                                                              \
    X(remark, "", CELL_TEXT, 0, 0)                                                                 \
    X(first_ts, NULL, CELL_NS, 0, 0)                                                               \
    X(mfu_pct, "MFU", CELL_PERCENT, 3, 0)                                                          \
    X(tokens, "tokens", CELL_COUNT, 3, 0)                                                          \
    X(tokens_per_s, "tokens/s", CELL_REAL, 2, 0)
DECLARE_ROWS(row, columns, COLUMNS);

static void *start(struct report *r)
{
    r->wants_steps = true;
    return NULL;
}

static struct cell remark_on(const struct step_time *step)
{
    return step->is_partial   ? toned(WORD("partial"), TONE_DIM)
           : step->is_outlier ? toned(WORD("outlier"), TONE_DOUBTFUL)
                              : TEXT(NO_STR);
}

static void add_step(const struct report *r, const struct step_time *step, struct table *t)
{
    const struct step_split *s = &step->split;
    const int64_t rank = event_int(catalog_source(r->catalog, step->src), F_RANK),
                  whole = s->busy_ns + s->idle_ns;
    const bool has_ranks = r->steps.rows.end > r->steps.numbers,
               has_passes = s->pass_ns[PASS_FORWARD] || s->pass_ns[PASS_BACKWARD] ||
                            s->pass_ns[PASS_OPTIMIZER];
    table_add(t, &(struct row){
                     .step = INT(step->step),
                     .src = INT(step->src),
                     .rank = INT(rank),
                     .label = INT(has_ranks ? or_else(rank, step->src) : NONE),
                     .phase = WORD(step_phase_name(step->phase)),
                     .wall_ns = toned(INT(s->wall_ns), TONE_STRONG),
                     .bar = BAR(percent(s->compute_ns, whole), percent(s->exposed_comm_ns, whole),
                                percent(s->busy_ns - s->compute_ns - s->exposed_comm_ns, whole)),
                     .host_ns = INT(step->host_ns),
                     .busy_ns = INT(s->busy_ns),
                     .compute_ns = INT(s->compute_ns),
                     .comm_ns = INT(s->comm_ns),
                     .exposed_comm_ns = INT(s->exposed_comm_ns),
                     .idle_ns = INT(s->idle_ns),
                     .forward_ns = INT(has_passes ? s->pass_ns[PASS_FORWARD] : NONE),
                     .backward_ns = INT(has_passes ? s->pass_ns[PASS_BACKWARD] : NONE),
                     .optimizer_ns = INT(has_passes ? s->pass_ns[PASS_OPTIMIZER] : NONE),
                     .work = INT(step->work),
                     .remark = remark_on(step),
                     .first_ts = INT(step->first_ts),
                     .mfu_pct = REAL(step_mfu_pct(s)),
                     .tokens = INT(s->tokens ? s->tokens : NONE),
                     .tokens_per_s = REAL(step_tokens_per_s(s))});
}

static void finish(void *state, struct report *r, struct table *t)
{
    const struct step_times *steps = &r->steps;
    (void)state;
    TABLE_START(t, columns, 2 * USUAL_TOP);
    for (int64_t i = 0; i < steps->rows.end; i++) {
        const struct step_time step = step_time_at(&r->steps, i);
        add_step(r, &step, t);
    }
    if (!steps->rows.end) {
        report_lacks(r, "flowlink", "steps", false);
        return;
    }
    table_set_busy_legend(t);
    if (r->alone)
        headline_note_steps(r, t);
    headline_note_slowest(r, t);
    if (steps->outliers)
        table_note(t, "Outliers, a quarter or more off the median: %" PRId64 ".", steps->outliers);
    if (steps->partial)
        table_note(t,
                   "Partial, with less work than usual, and left out of the median: %" PRId64 ".",
                   steps->partial);
    if (steps->work_outside)
        table_note(t, "Device events outside any step: %" PRId64 ".", steps->work_outside);
}

const struct view steps_view = {
    "steps", "the time of each step, and where it went", .start = start,

    .finish = finish,
    .needs =
        "Call the profiler's step(), name your own marker with flowlink --step, or add findsteps."};
