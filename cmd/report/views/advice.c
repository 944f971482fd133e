#include "../advice/advice.h"
#include "../view.h"

#define COLUMNS(X)                                                                                 \
    X(rule, "advice", CELL_TEXT, 0, 0)                                                             \
    X(saving_ns, NULL, CELL_NS, 0, 0)                                                              \
    X(run_saving_ns, "off the run", CELL_NS, 0, FOR_PEOPLE)                                        \
    X(saving_pct, NULL, CELL_PERCENT, 0, 0)                                                        \
    X(run_pct, "share", CELL_PERCENT, 1, FOR_PEOPLE)                                               \
    X(text, "finding", CELL_PROSE, 0, 0)                                                           \
    X(step_saving_ns, "off a step", CELL_NS, 0, 0)                                                 \
    X(step_pct, "share", CELL_PERCENT, 1, FOR_PEOPLE)                                              \
    X(saving_is, "", CELL_TEXT, 0, 0)                                                              \
    X(change, NULL, CELL_TEXT, 0, 0)                                                               \
    X(test, "test", CELL_PROSE, 0, FOR_PEOPLE | UNBROKEN)
DECLARE_ROWS(row, columns, COLUMNS);

static void *start(struct report *r)
{
    return advice_wanted(r);
}

/* Beside other views, a finding that shortens the step is given by the step alone. */
static void add_finding(const struct advice *a, const struct finding *f, bool by_step,
                        struct table *t)
{
    const double step_pct = percent(f->step_saving_ns, a->recorded.step_ns),
                 run_pct = percent(f->saving_ns, a->recorded.run_ns);
    const bool shows_run = !(by_step && step_pct >= MATTERS_FROM_PCT);
    struct buf test = {0};

    if (f->changes.n)
        buf_printf(&test, "whatif %.*s", (int)f->words.n, f->words.p);
    table_add(t, &(struct row){
                     .rule = toned(WORD(f->rule), TONE_DOUBTFUL),
                     .saving_ns = INT(f->saving_ns),
                     .run_saving_ns = INT(shows_run ? f->saving_ns : NONE),
                     .saving_pct = REAL(run_pct),
                     .run_pct = REAL(shows_run ? run_pct : (double)NAN),
                     .text = TEXT(buf_str(&f->text)),
                     .step_saving_ns = INT(f->step_saving_ns),
                     .step_pct = REAL(step_pct),
                     .saving_is = toned(WORD(f->is_upper_bound ? "at most" : "about"), TONE_DIM),
                     .change = TEXT(f->changes.n ? buf_str(&f->words) : NO_STR),
                     .test = toned(TEXT(f->changes.n ? buf_str(&test) : NO_STR), TONE_DIM)});
    buf_free(&test);
}

/* A bound is spread evenly over the run. A gain in start-up alone counts for nothing. */
static int64_t off_a_step(const struct advice *a, const struct finding *f)
{
    if (a->recorded.step_ns == NONE)
        return 0;
    if (!f->changes.n)
        return rounded((double)f->saving_ns *
                       fmin(ratio((double)a->recorded.step_ns, (double)a->recorded.run_ns), 1));
    return percent(f->step_saving_ns, a->recorded.step_ns) >= MATTERS_FROM_PCT ? f->step_saving_ns
                                                                               : 0;
}

struct ranking {
    int64_t less_off_step, index;
};

static void finish(void *state, struct report *r, struct table *t)
{
    const struct advice *a = state;
    struct sorter *ranked = sorter_new();

    vec_each (const struct finding, f, &a->findings) {
        if (f->is_worth_it)
            sorter_add(ranked, KEY(r->alone ? 0 : -off_a_step(a, f), f - a->findings.at, 0), NO_STR,
                       NO_STR);
    }
    TABLE_START(t, columns, USUAL_TOP);
    for (const struct item *item; (item = sorter_next(ranked));)
        add_finding(a, &a->findings.at[KEY_AS(struct ranking, item->key).index], !r->alone, t);
    if (t->rows.count > 1 && r->alone)
        table_note(t, "Each saving is of that change alone, so they do not add up. For one on top "
                      "of another, see: report plan.");
    if (!r->overview.linked)
        report_lacks(r, "flowlink", "advice on idle time", false);
    report_lacks(r, "utilization", "advice on gaps and efficiency", false);
    sorter_free(ranked);
}

const struct view advice_view = {"advice", "what to change, ranked by what a replay gains",
                                 .start = start, .finish = finish};
