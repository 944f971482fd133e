/* Plays the findings' changes: each alone, and then the best on top of each other. */
#include "rule.h"

/* The plan ends here, as a prediction on top of many others says little. */
enum { LONGEST_PLAN = 8 };

/* False if the stream lacks what they would change, as where hostopfilter has taken it away. */
static bool select_changes(struct graph *g, struct finding *f)
{
    bool has_all = true;
    size_t kept = 0;

    vec_each (struct change, c, &f->changes) {
        change_select(g, c);
        has_all &= c->lost_scope == NONE;
        /* whatif would refuse it. */
        if (!c->matches && !c->edits.end) {
            change_free(c);
            continue;
        }
        buf_text(&f->words, kept ? " " : "");
        buf_change(&f->words, c);
        f->changes.at[kept++] = *c;
    }
    f->changes.n = kept;
    return has_all && kept;
}

/* False if nothing is to be replayed. */
static bool build(struct advice *a)
{
    VEC(struct array *) edits = {0};

    vec_each (struct finding, f, &a->findings) {
        if (!a->can_replay || !select_changes(&a->graph, f))
            finding_drop_changes(f);
        vec_each (struct change, c, &f->changes)
            vec_push(&edits, &c->edits);
    }
    if (edits.n)
        graph_build(&a->graph, edits.at, edits.n);
    free(edits.at);
    return edits.n > 0;
}

/* Leaves the graph with the plan so far, and the finding's changes on top. */
static void apply(struct advice *a, const struct finding *f)
{
    graph_reset(&a->graph);
    vec_each (const struct plan_entry, entry, &a->plan)
        vec_each (struct change, c, &entry->finding->changes)
            graph_apply(&a->graph, c);
    vec_each (struct change, c, &f->changes)
        graph_apply(&a->graph, c);
}

static struct outcome saving_of(struct advice *a, const struct finding *f, struct outcome before)
{
    apply(a, f);
    graph_solve(&a->graph, READING_BEST);
    const struct outcome after = graph_outcome(&a->graph);
    return (struct outcome){before.run_ns == NONE ? 0 : before.run_ns - after.run_ns,
                            before.step_ns == NONE ? NONE : before.step_ns - after.step_ns};
}

static bool matters(int64_t saving_ns, int64_t whole_ns)
{
    return saving_ns > 0 && percent(saving_ns, whole_ns) >= MATTERS_FROM_PCT;
}

void advice_replay(struct advice *a)
{
    if (build(a))
        a->recorded = graph_recorded(&a->graph);
    vec_each (struct finding, f, &a->findings) {
        if (f->changes.n) {
            const struct outcome saving = saving_of(a, f, a->recorded);
            f->saving_ns = saving.run_ns;
            f->step_saving_ns = saving.step_ns;
        } else {
            buf_text(&f->text, " This cannot be replayed, so the saving is only a bound.");
        }
        buf_cstr(&f->text);
        f->is_worth_it = (f->counts_at_any_size && f->saving_ns > 0) ||
                         matters(f->saving_ns, a->recorded.run_ns) ||
                         matters(f->step_saving_ns, a->recorded.step_ns);
    }
}

static bool is_planned(const struct advice *a, const struct finding *f)
{
    vec_each (const struct plan_entry, entry, &a->plan)
        if (entry->finding == f)
            return true;
    return false;
}

static struct plan_entry next_entry(struct advice *a, struct outcome before)
{
    struct plan_entry best = {.saving = {0, NONE}};

    vec_each (const struct finding, f, &a->findings) {
        if (!f->changes.n || is_planned(a, f))
            continue;
        const struct outcome saving =
            a->plan.n ? saving_of(a, f, before) : (struct outcome){f->saving_ns, f->step_saving_ns};
        if (step_or_run(saving) > step_or_run(best.saving))
            best = (struct plan_entry){f, .saving = saving};
    }
    return best;
}

void advice_make_plan(struct advice *a)
{
    for (struct outcome before = a->recorded; a->plan.n < LONGEST_PLAN;) {
        struct plan_entry entry = next_entry(a, before);
        if (!matters(step_or_run(entry.saving), step_or_run(before)))
            return;
        apply(a, entry.finding);
        entry.after = graph_predict(&a->graph);
        before = entry.after.best;
        vec_push(&a->plan, entry);
    }
}
