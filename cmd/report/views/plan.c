#include "../advice/advice.h"
#include "../view.h"

#define COLUMNS(X)                                                                                 \
    X(rule, "plan", CELL_TEXT, 0, 0)                                                               \
    X(change, NULL, CELL_TEXT, 0, 0)                                                               \
    X(step_ns, "step after", CELL_NS, 0, 0)                                                        \
    X(step_saving_ns, "saves", CELL_NS, 0, 0)                                                      \
    X(run_ns, NULL, CELL_NS, 0, 0)                                                                 \
    X(saving_ns, NULL, CELL_NS, 0, 0)                                                              \
    X(whole_run_ns, "run after", CELL_NS, 0, FOR_PEOPLE)                                           \
    X(run_saving_ns, "saves", CELL_NS, 0, FOR_PEOPLE)                                              \
    X(saving_is, "", CELL_TEXT, 0, 0)                                                              \
    X(bar, "", CELL_BAR, 2, FOR_PEOPLE)                                                            \
    X(low_ns, NULL, CELL_NS, 0, 0)                                                                 \
    X(high_ns, NULL, CELL_NS, 0, 0)                                                                \
    X(from_ns, "from", CELL_NS, 1, FOR_PEOPLE)                                                     \
    X(to_ns, "to", CELL_NS, 1, FOR_PEOPLE | TIED)                                                  \
    X(text, "finding", CELL_PROSE, 0, 0)                                                           \
    X(test, "test", CELL_PROSE, 0, FOR_PEOPLE | UNBROKEN)
DECLARE_ROWS(row, columns, COLUMNS);

static void *start(struct report *r)
{
    struct advice *a = advice_wanted(r);

    a->wants_plan = true;
    return a;
}

/* Returns whether people see a range. */
static bool add_entry(const struct advice *a, const struct plan_entry *entry, struct table *t)
{
    const struct finding *f = entry->finding;
    const struct outcome after = entry->after.best;
    const int64_t low = step_or_run(entry->after.low), high = step_or_run(entry->after.high);
    const bool has_range = percent(high - low, step_or_run(after)) >= MATTERS_FROM_PCT,
               has_steps = after.step_ns != NONE;
    struct buf test = {0};

    buf_printf(&test, "whatif %.*s", (int)f->words.n, f->words.p);
    table_add(t, &(struct row){
                     .rule = toned(WORD(f->rule), TONE_DOUBTFUL),
                     .change = TEXT(buf_str(&f->words)),
                     .step_ns = toned(INT(after.step_ns), TONE_STRONG),
                     .step_saving_ns = INT(entry->saving.step_ns),
                     .run_ns = INT(after.run_ns),
                     .saving_ns = INT(entry->saving.run_ns),
                     .whole_run_ns = toned(INT(has_steps ? NONE : after.run_ns), TONE_STRONG),
                     .run_saving_ns = INT(has_steps ? NONE : entry->saving.run_ns),
                     .saving_is = toned(WORD(f->is_upper_bound ? "at most" : "about"), TONE_DIM),
                     .bar = BAR(percent(step_or_run(after), step_or_run(a->recorded)), 0, 0),
                     .low_ns = INT(low),
                     .high_ns = INT(high),
                     .from_ns = INT(has_range ? low : NONE),
                     .to_ns = INT(has_range ? high : NONE),
                     .text = TEXT(buf_str(&f->text)),
                     .test = toned(TEXT(buf_str(&test)), TONE_DIM)});
    buf_free(&test);
    return has_range;
}

static void finish(void *state, struct report *r, struct table *t)
{
    const struct advice *a = state;
    bool has_range = false;

    TABLE_START(t, columns, ALL_ROWS);
    vec_each (const struct plan_entry, entry, &a->plan)
        has_range |= add_entry(a, entry, t);

    if (a->plan.n > 1)
        table_note(t, "Each change is replayed on top of those above it.");
    if (has_range)
        table_note(
            t, "Some waits are guessed; from and to are the replays that take them the other way.");
    if (!r->overview.linked)
        report_lacks(r, "flowlink", "a plan", false);
    report_lacks(r, "utilization", "a plan", false);
}

const struct view plan_view = {
    "plan", "the changes to make, in order, and the step after each", .start = start,
    .finish = finish, .needs = "No change that can be replayed gains 1%; see: report advice."};
