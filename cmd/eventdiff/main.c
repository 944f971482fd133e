/*
 * Both runs are read and put aside first, because the terms of the comparison depend on what each
 * holds. Their work then goes to two tables: by cause (cause_rows.h) and by name (work_rows.h).
 */
#include "analysis/keys.h"
#include "noise.h"
#include "show.h"
#include "stream/stream.h"
#include "table/html/format_html.h"

static const char *format, *by, *per, *watched, *fail_above, *budget, *allow_incomplete, *stems,
    *top, *color;

static void list_keys(struct buf *out)
{
    keys_list(out);
    buf_text(out, "  cause\n");
}

static const struct tool tool = {
    .name = "eventdiff",
    .operands = "A B",
    .purpose = "Show what changed between two runs, and why the step's time did.",
    .flags =
        (const struct flag[]){
            {"by", "KEY", "group by cause, by a key, or by several: op,shape", &by, NULL},
            {"stems", NULL, "match names that differ in generated numbers or hashes", &stems, NULL},
            {"per", "UNIT", "give the time of one: run, step or call", &per, NULL},
            {"fail-above", "PERCENT", "exit 3 if device time or step time grew by more",
             &fail_above, NULL},
            {"budget", "TIME", "exit 3 if B's step takes longer; A may be left out", &budget, NULL},
            {"gate", "FIGURE", "watch only one figure: work or step", &watched, NULL},
            {"allow-incomplete", NULL, "let a run pass that lacks work or ranks", &allow_incomplete,
             NULL},
            {"format", "FORMAT", "text, csv, json, markdown or html", &format, NULL},
            {"top", "N|all", "the rows to show (default: 20 in text, else all)", &top, NULL},
            {"color", "WHEN", "auto, always or never", &color, NULL},
            {0}},
    .more_help = list_keys,
    .example = "eventdiff --fail-above 5 old.events new.events",
};

static bool is_by_cause(void)
{
    return by && strcmp(by, "cause") == 0;
}

static bool is_by_operator(const char *keys)
{
    struct grouping grouping = grouping_parse("by", keys);
    bool has_op = false, has_kernel = false;
    vec_each (const struct work_key *, key, &grouping.keys) {
        has_op |= strcmp((*key)->name, "op") == 0;
        has_kernel |= (*key)->is_symbol;
    }
    grouping_free(&grouping);
    return has_op && !has_kernel;
}

static struct gate parse_gate(void)
{
    enum { WORK, STEP };
    const int32_t only = option_choice("gate", watched, "work|step");
    char *const number = fail_above ? str_copy(str_without_suffix(str_of(fail_above), "%")) : NULL;
    const struct gate gate = {.watches_work = only == WORK,
                              .watches_steps = !watched || only == STEP,
                              .limit = option_real("fail-above", number, -100, 1e9),
                              .budget_ns = option_duration("budget", budget),
                              .allows_incomplete = allow_incomplete != NULL};
    free(number);
    return gate;
}

static struct run_options parse_options(const struct gate *gate)
{
    const enum per unit = (enum per)option_choice("per", per, "run|step|call");
    if (budget && unit == PER_CALL && !gate->watches_steps)
        die_usage("a budget for work is per run or per step, not per call");
    return (struct run_options){.by = is_by_cause() ? NULL : by,
                                .per = unit,
                                .needs_work = fail_above || budget,
                                .needs_steps =
                                    is_by_cause() || unit == PER_STEP || !gate->watches_work};
}

static double mean_idle_ns(const struct run *r)
{
    return ratio((double)r->steps.all.total.idle_ns, (double)r->steps.all.count);
}

/* A run need not name scopes if it never waits for the host, or idles too little to mislead. */
static bool explains_idle(const struct run *r, const struct run *other)
{
    enum { MANY_TIMES = 10 };
    return r->has_scope_idle || (r->is_measured && !r->may_wait_for_host) ||
           MANY_TIMES * mean_idle_ns(r) <= mean_idle_ns(other);
}

static bool explains_waits(const struct run *r)
{
    return r->has_waits || !r->steps.all.total.comm_ns;
}

static bool has_operators(const struct run *r)
{
    return r->with_op_ns > r->work_ns / 2;
}

static void set_terms(struct comparison *c, const struct run_options *options, bool by_operator)
{
    const struct run *a = &c->runs[SIDE_A], *b = &c->runs[SIDE_B];
    c->has_steps = a->whole.steps.end && b->whole.steps.end;
    c->step_noise_ns = noise_between(step_time_error(&c->runs[SIDE_A].whole),
                                     step_time_error(&c->runs[SIDE_B].whole));
    c->names_operators = devices_differ(c) && has_operators(a) && has_operators(b);
    c->rows_are_operators = c->names_operators && !options->by;
    c->counts_operators = (by_operator || c->rows_are_operators) && a->has_op_ids && b->has_op_ids;
    c->splits_idle = explains_idle(a, b) && explains_idle(b, a);
    c->splits_waits = explains_waits(a) && explains_waits(b);
}

static void fill_tables(struct comparison *c, struct work_rows *work, struct cause_rows *causes)
{
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        for (const struct item *item; (item = sorter_next(c->runs[side].pieces));) {
            const struct piece_order at = KEY_AS(struct piece_order, item->key);
            work_rows_add(work, c, side, at.src, item->data);
            if (causes)
                cause_rows_add(causes, c, side, at, item->data);
        }
    }
    work_rows_finish(work, c);
    if (causes)
        cause_rows_finish(causes, c);
}

static void compare(struct words files, struct run_options options, struct gate *gate,
                    struct printer *printer)
{
    const bool by_operator = is_by_operator(options.by);
    struct comparison c = {.labels.by_stems = stems != NULL, .per = options.per};
    struct run *a = &c.runs[SIDE_A], *b = &c.runs[SIDE_B];
    *a = run_read(files.at[0], "A", &options, &c.labels);
    options.needs_steps |= gate->watches_steps && (budget || (fail_above && a->whole.steps.end));
    *b = run_read(files.at[1], "B", &options, &c.labels);
    set_terms(&c, &options, by_operator);

    struct work_rows work = work_rows_new();
    struct cause_rows causes = c.has_steps ? cause_rows_new() : (struct cause_rows){0};
    fill_tables(&c, &work, c.has_steps ? &causes : NULL);
    if (fail_above)
        gate_compare(gate, &c, &work);
    if (budget)
        gate_check_budget(gate, b, c.per);
    if (fail_above || budget)
        gate_check_wholeness(gate, a, b);

    struct outcome o = {a,
                        b,
                        heading_of(&c, c.has_steps ? &causes : NULL),
                        c.has_steps ? &causes.table : NULL,
                        is_by_cause() ? NULL : &work.table,
                        gate};
    show(&o, printer);
    heading_free(&o.heading);
    table_free(&work.table);
    table_free(&causes.table);
    run_free(a);
    run_free(b);
    labels_free(&c.labels);
}

static void hold_to_budget(const char *path, struct run_options options, struct gate *gate,
                           struct printer *printer)
{
    struct labels labels = {0};
    options.needs_steps |= gate->watches_steps;
    struct run run = run_read(path, "the run", &options, &labels);
    struct outcome o = {.b = &run, .heading = heading_of_one(&run), .gate = gate};
    gate_check_budget(gate, &run, options.per);
    gate_check_wholeness(gate, NULL, &run);
    show(&o, printer);
    heading_free(&o.heading);
    run_free(&run);
    labels_free(&labels);
}

int main(int argc, char **argv)
{
    static const struct table_format *const formats[] = {&format_text, &format_csv, &format_json,
                                                         &format_markdown, &format_html};
    const struct words files = cli_parse(&tool, argc, argv);
    struct printer printer = printer_for(
        formats[option_choice("format", format, "text|csv|json|markdown|html")], top, color);
    struct gate gate = parse_gate();
    const struct run_options options = parse_options(&gate);
    if (files.n == 1 && budget && !fail_above)
        hold_to_budget(files.at[0], options, &gate, &printer);
    else if (files.n == 2 && (strcmp(files.at[0], "-") != 0 || strcmp(files.at[1], "-") != 0))
        compare(files, options, &gate, &printer);
    else
        die_usage("name two streams, A and B; one may be -");
    output_close();
    return gate_close(&gate);
}
