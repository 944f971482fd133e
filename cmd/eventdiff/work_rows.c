#include "work_rows.h"

#include "changes.h"
#include "sums.h"

enum { USUAL_TOP = 20 };

#define COLUMNS(X)                                                                                 \
    X(name, "name", CELL_NAME, 0, 0)                                                               \
    X(a_ns, "A", CELL_NS, 0, SUMMED)                                                               \
    X(b_ns, "B", CELL_NS, 0, SUMMED)                                                               \
    X(delta_ns, "change", CELL_NS, 0, SUMMED | SIGNED)                                             \
    X(delta_pct, "%", CELL_PERCENT, 1, SIGNED)                                                     \
    X(a_count, "count A", CELL_COUNT, 2, SUMMED)                                                   \
    X(b_count, "count B", CELL_COUNT, 2, SUMMED)                                                   \
    X(status, NULL, CELL_TEXT, 0, 0)                                                               \
    X(noise_ns, "noise", CELL_NS, 3, 0)                                                            \
    X(remark, "status", CELL_TEXT, 1, FOR_PEOPLE)
DECLARE_ROWS(row, columns, COLUMNS);

struct work_rows work_rows_new(void)
{
    return (struct work_rows){.times = {sorter_new(), sorter_new()}};
}

void work_rows_add(struct work_rows *w, struct comparison *c, enum side side, int64_t src,
                   const struct piece *piece)
{
    const int64_t step = whole_step_find(&c->runs[side].whole, src, piece->step);
    if (step == NONE && c->per == PER_STEP)
        return;
    sums_add(w->times[side],
             (struct sum_order){c->rows_are_operators ? piece->op : piece->key,
                                or_else(step, -1 - max64(src, 0)),
                                c->counts_operators ? piece->op_id : NONE},
             piece->dur);
}

/* The runs, steps or calls that a row's time is spread over. */
static double units_of(const struct comparison *c, enum side side, int64_t calls)
{
    return c->per == PER_CALL   ? (double)calls
           : c->per == PER_STEP ? steps_per_source(&c->runs[side].whole)
                                : 1;
}

static void sum_up(struct sorter *times, struct comparison *c, enum side side,
                   struct tally *changes)
{
    struct whole_steps *steps = &c->runs[side].whole;
    for (struct sum sum; sums_next(times, steps, &sum);) {
        const double units = units_of(c, side, sum.calls);
        const struct amount amount = {units == 1 ? sum.ns : rounded((double)sum.ns / units), sum.ns,
                                      sum.calls, scatter_error(&sum.scatter, steps, units)};
        changes_add(changes, label_name(&c->labels, sum.row), label_is_symbol(&c->labels, sum.row),
                    side, amount);
    }
    sorter_free(times);
}

/* A time is the number of calls times their mean. The one that explains more of the change names
 * it. */
static const char *status_of(const struct comparison *c, const struct change *change)
{
    const struct amount *a = &change->of[SIDE_A], *b = &change->of[SIDE_B];
    const int64_t ns = change_ns(change);
    if (!a->calls || !b->calls)
        return a->calls ? "removed" : "added";
    if (!ns)
        return "same";
    const double more_calls = (double)b->calls / units_of(c, SIDE_B, b->calls) -
                              (double)a->calls / units_of(c, SIDE_A, a->calls);
    const double mean_call =
        ((double)a->total_ns / (double)a->calls + (double)b->total_ns / (double)b->calls) / 2;
    if (more_calls * mean_call / (double)ns > 0.5)
        return ns > 0 ? "more" : "fewer";
    return ns > 0 ? "slower" : "faster";
}

static void add_row(struct table *t, const struct comparison *c, struct str name,
                    const struct change *change)
{
    const struct amount *a = &change->of[SIDE_A], *b = &change->of[SIDE_B];
    const int64_t ns = change_ns(change), noise = change_noise(change);
    const char *status = status_of(c, change);
    const enum tone tone = change_tone(change);
    table_add(t, &(struct row){.name = symbol_if(change->is_symbol, TEXT(name)),
                               .a_ns = INT(a->ns),
                               .b_ns = INT(b->ns),
                               .delta_ns = toned(INT(ns), tone),
                               .delta_pct = toned(REAL(percent(ns, a->ns)), tone),
                               .a_count = INT(a->calls),
                               .b_count = INT(b->calls),
                               .status = WORD(status),
                               .noise_ns = toned(INT(noise), TONE_DIM),
                               .remark = WORD(is_within_noise(ns, noise) ? WITHIN_NOISE : status)});
}

static void add_to_totals(struct work_rows *w, const struct change *change)
{
    const struct amount *a = &change->of[SIDE_A], *b = &change->of[SIDE_B];
    if (!a->calls || !b->calls)
        return;
    w->total_ns[SIDE_A] += (double)a->total_ns;
    w->total_ns[SIDE_B] += (double)b->total_ns * (double)a->calls / (double)b->calls;
    w->has_common_name = true;
}

void work_rows_finish(struct work_rows *w, struct comparison *c)
{
    struct tally *changes = changes_new();
    struct table *t = &w->table;
    TABLE_START(t, columns, USUAL_TOP);
    if (c->rows_are_operators)
        table_set_title(t, str_of("operator"));
    /* Means of different calls have no sum. */
    for (size_t i = 0; c->per == PER_CALL && i < t->column_count; i++)
        if (t->columns[i].type == CELL_NS)
            t->columns[i].flags &= (uint8_t)~SUMMED;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        sum_up(w->times[side], c, side, changes);
    for (const struct tally_row *row; (row = tally_next(changes));) {
        add_row(t, c, row->name, row->extra);
        add_to_totals(w, row->extra);
    }
    tally_free(changes);
    for (enum side side = 0; c->per != PER_CALL && side < SIDE_COUNT; side++)
        w->total_ns[side] =
            c->per == PER_STEP ? work_per_step(&c->runs[side]) : (double)c->runs[side].work_ns;
    if (c->per != PER_CALL || w->has_common_name)
        table_note(t, "%s time%s changed by %+.2f%%.",
                   c->runs[SIDE_B].is_on_host ? "Operator" : "Device", unit_words(c->per),
                   growth_from(w->total_ns[SIDE_A], w->total_ns[SIDE_B]));
}
