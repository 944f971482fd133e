#include "gate.h"

#include "base/diag.h"

/* A capture may lose a little, as at its end. This much more than the baseline could hide a
 * slowdown. */
enum { MISSING_MATTERS_FROM_PCT = 1 };

static void check_growth(struct gate *g, const char *figure, const char *of, double a, double b)
{
    const double growth = growth_from(a, b);
    if (growth > g->limit)
        table_note(&g->failures, "%s%s grew by %.2f%%, which is above the limit of %g%%", figure,
                   of, growth, g->limit);
}

/* The median misses what happens in every fourth step, and one slow step in A can mask it in the
 * mean. */
static void compare_steps(struct gate *g, const char *of, const struct step_spread *a,
                          const struct step_spread *b)
{
    check_growth(g, "median step time", of, (double)a->median_ns, (double)b->median_ns);
    check_growth(g, "mean step time", of, mean_step_ns(a), mean_step_ns(b));
}

static void compare_phases(struct gate *g, const struct step_times *a, const struct step_times *b)
{
    struct buf of = {0};
    compare_steps(g, "", &a->all, &b->all);
    for (enum step_phase phase = PHASE_PREFILL; phase < PHASE_COUNT; phase++) {
        if (!phase_stands_apart(a, b, phase))
            continue;
        buf_printf(buf_clear(&of), " of %s", step_phase_name(phase));
        compare_steps(g, buf_cstr(&of), &a->by_phase[phase], &b->by_phase[phase]);
    }
    buf_free(&of);
}

static const char *work_words(const struct run *r)
{
    return r->is_on_host ? "operator time" : "device time";
}

void gate_compare(struct gate *g, const struct comparison *c, const struct work_rows *work)
{
    const struct run *a = &c->runs[SIDE_A], *b = &c->runs[SIDE_B];
    const bool by_steps = g->watches_steps && c->has_steps;
    if (g->watches_steps && !by_steps && b->is_on_host)
        die("a run with no accelerator is judged by its steps, and these have none; name their "
            "marker with flowlink --step, or give --gate work");
    if (by_steps)
        compare_phases(g, &a->steps, &b->steps);
    /* On the host, an operator also lasts for as long as other threads have its processor. */
    if (!g->watches_work || (by_steps && b->is_on_host))
        return;
    if (c->per == PER_CALL && !work->has_common_name)
        die("the runs have no name in common, so there is no call to compare; try --stems");
    check_growth(g, work_words(b), unit_words(c->per), work->total_ns[SIDE_A],
                 work->total_ns[SIDE_B]);
    if (c->per != PER_RUN || !c->has_steps)
        return;
    if (growth_from(work->total_ns[SIDE_A], work->total_ns[SIDE_B]) > g->limit &&
        growth_from(work_per_step(a), work_per_step(b)) <= g->limit)
        inform("the %s of a step is within the limit; for captures of different lengths, use --per "
               "step",
               work_words(b));
    /* A shorter run has less work in all, however slow it is. */
    if (steps_per_source(&b->whole) < steps_per_source(&a->whole))
        check_growth(g, work_words(b), unit_words(PER_STEP), work_per_step(a), work_per_step(b));
}

static void check_budget(struct gate *g, const char *figure, const char *of, double ns)
{
    struct buf text = {0};
    if (!(ns > (double)g->budget_ns))
        return;
    buf_duration(&text, ns);
    buf_text(&text, ", which is ");
    buf_duration(&text, ns - (double)g->budget_ns);
    buf_text(&text, " over the budget of ");
    buf_duration(&text, (double)g->budget_ns);
    table_note(&g->failures, "%s%s is %s", figure, of, buf_cstr(&text));
    buf_free(&text);
}

void gate_check_budget(struct gate *g, const struct run *r, enum per per)
{
    if (!g->watches_steps) {
        check_budget(g, work_words(r), unit_words(per),
                     per == PER_STEP ? work_per_step(r) : (double)r->work_ns);
        return;
    }
    check_budget(g, "median step time", "", (double)r->steps.all.median_ns);
    check_budget(g, "mean step time", "", mean_step_ns(&r->steps.all));
}

/* The time of the steps does not depend on a few lost launches, nor on those after the last step.
 */
static double missing_pct(const struct run *r, bool is_judged_by_steps)
{
    const int64_t lost = is_judged_by_steps ? 0 : r->lost_launches;
    return percent(lost + r->suspect + r->untimed, lost + r->suspect + r->work);
}

static void refuse_fewer(struct gate *g, const char *what, int64_t a, int64_t b)
{
    if (b < a && !g->refusals.notes.n)
        table_note(&g->refusals, "B has fewer %s than A: %" PRId64 " against %" PRId64, what, b, a);
}

static void check_capture(struct gate *g, const struct run *r)
{
    if (r->is_salvaged)
        table_note(&g->refusals, "a trace in %s was cut or damaged", r->title);
    if (r->has_holes)
        table_note(&g->refusals, "the capture of %s lost work: %" PRId64 " launches have none",
                   r->title, r->lost_launches + r->lost_replays);
}

void gate_check_wholeness(struct gate *g, const struct run *a, const struct run *b)
{
    const bool by_steps = g->watches_steps && b->whole.steps.end && (!a || a->whole.steps.end);
    if (g->allows_incomplete)
        return;
    if (a) {
        refuse_fewer(g, "ranks", max64(a->ranks, 1), max64(b->ranks, 1));
        refuse_fewer(g, "devices at work", a->devices, b->devices);
        refuse_fewer(g, "sources with steps", by_steps ? a->whole.sources : 0, b->whole.sources);
        check_capture(g, a);
    } else if (b->ranks < b->world_size) {
        table_note(&g->refusals, "%s has %" PRId64 " of the job's %" PRId64 " ranks", b->title,
                   b->ranks, b->world_size);
    }
    check_capture(g, b);
    if (!b->has_holes &&
        missing_pct(b, by_steps) > (a ? missing_pct(a, by_steps) : 0) + MISSING_MATTERS_FROM_PCT)
        table_note(&g->refusals, "%.1f%% of the work of %s is lost, or has no credible time",
                   missing_pct(b, by_steps), b->title);
    else if (!b->has_holes && !by_steps && b->lost_replays > (a ? a->lost_replays : 0))
        table_note(&g->refusals, "the capture of %s lost the work of graph replays", b->title);
    if (a && (b->is_thinned > a->is_thinned || (!by_steps && b->is_selected > a->is_selected)))
        table_note(&g->refusals, "eventselect has dropped work from B, and not from A");
}

int gate_close(struct gate *g)
{
    struct buf reasons = {0};
    const bool failed = g->failures.notes.n > 0;
    vec_each (char *, note, &g->failures.notes)
        inform("%s", *note);
    vec_each (char *, note, &g->refusals.notes)
        buf_printf(&reasons, "%s; ", *note);
    table_free(&g->failures);
    table_free(&g->refusals);
    if (reasons.n && !failed)
        die("the gate cannot pass: %sgive it whole runs, or --allow-incomplete",
            buf_cstr(&reasons));
    buf_free(&reasons);
    return failed ? EXIT_GATE_FAILED : EXIT_SUCCESS;
}
