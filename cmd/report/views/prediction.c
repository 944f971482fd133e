#include "../view.h"

#define COLUMNS(X)                                                                                 \
    X(what, "what", CELL_TEXT, 0, 0)                                                               \
    X(recorded_ns, "recorded", CELL_NS, 0, 0)                                                      \
    X(predicted_ns, "predicted", CELL_NS, 0, 0)                                                    \
    X(change_pct, "change", CELL_PERCENT, 0, SIGNED | FOR_PEOPLE)                                  \
    X(low_ns, "low", CELL_NS, 0, 0)                                                                \
    X(high_ns, "high", CELL_NS, 0, 0)

DECLARE_ROWS(row, columns, COLUMNS);

struct prediction_rows {
    struct table table;
    bool has_range, has_step;
};

static void *start(struct report *r)
{
    struct prediction_rows *p = xzalloc(sizeof *p);
    (void)r;
    TABLE_START(&p->table, columns, ALL_ROWS);
    return p;
}

static void see(void *state, const struct event *e)
{
    struct prediction_rows *p = state;
    if (e->kind != KIND_PREDICTION)
        return;
    const int64_t recorded = event_time(e, F_RECORDED_NS),
                  predicted = event_time(e, F_PREDICTED_NS);
    const bool is_step = event_is(e, F_WHAT, "step");
    p->has_step |= is_step;
    p->has_range |= event_time(e, F_LOW_NS) != event_time(e, F_HIGH_NS);
    table_add(&p->table, &(struct row){.what = WORD(is_step ? "step" : "run"),
                                       .recorded_ns = INT(recorded),
                                       .predicted_ns = toned(INT(predicted), TONE_STRONG),
                                       .change_pct = REAL(percent(predicted, recorded) - 100),
                                       .low_ns = INT(event_time(e, F_LOW_NS)),
                                       .high_ns = INT(event_time(e, F_HIGH_NS))});
}

static void finish(void *state, struct report *r, struct table *t)
{
    struct prediction_rows *p = state;
    (void)r;
    *t = p->table;
    if (t->rows.count)
        table_note(t, "%s%s No figure allows for contention or clock speed.",
                   p->has_step ? "The step is the median. " : "",
                   p->has_range ? "Low and high take each wait that was guessed the other way."
                                : "No guess about a wait bears on this.");
    free(p);
}

const struct view prediction_view = {
    "prediction",     "what whatif predicts, with its range",
    .start = start,   .see = see,
    .finish = finish, .needs = "Put whatif before report, and after any eventselect."};
