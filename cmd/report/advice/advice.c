#include "rule.h"

static const struct rule *const rules[] = {
    &loader_rule,       &allocation_rule, &idle_rule,         &blocking_rule, &copies_rule,
    &exposed_comm_rule, &straggler_rule,  &fallback_rule,     &hints_rule,    &pageable_rule,
    &imbalance_rule,    &efficiency_rule, &far_from_roof_rule};

/* Those by which the rules pick work. */
static const char *const keys[] = {"name", "op", "category", "class", "shape", "hint"};

static const struct {
    const char *rule, *cure;
} cures[] = {
    {"allocation", "reusing device memory"},
    {"blocking-launch", "launching without blocking"},
    {"blocking-sync", "waiting less for the device"},
    {"copy-bound", "copying less"},
    {"data-loader", "loading data ahead"},
    {"elementwise-chain", "fusing elementwise kernels"},
    {"exposed-comm", "hiding communication"},
    {"far-from-roof", "tuning a kernel that is far from its roof"},
    {"host-starved", "shortening the host's work"},
    {"launch-bound", "replaying the launches as a graph"},
    {"layout-conversion", "keeping tensors channels-last"},
    {"op-to-op-gap", "replaying the launches as a trace"},
    {"pageable-copy", "pinning host memory"},
    {"straggler", "balancing the ranks"},
    {"tiny-collectives", "fusing tiny collectives"},
    {"unaligned-matmul", "padding matrix sizes"},
    {"unfused-attention", "fusing attention"},
};

struct advice *advice_wanted(struct report *r)
{
    if (r->advice)
        return r->advice;
    struct advice *a = r->advice = xzalloc(sizeof *a);
    r->wants_steps = r->wants_ranks = true;
    graph_start(&a->graph, r->in, true);
    for (size_t i = 0; i < COUNT(keys); i++)
        graph_add_key(&a->graph, str_of(keys[i]));
    a->states = xzalloc(COUNT(rules) * sizeof *a->states);
    for (size_t i = 0; i < COUNT(rules); i++)
        a->states[i] = rules[i]->start ? rules[i]->start() : NULL;
    return a;
}

void advice_see(struct advice *a, const struct event *e, const struct event *summed)
{
    graph_see(&a->graph, e, 0);
    idle_scopes_see(&a->scopes, e);
    for (size_t i = 0; i < COUNT(rules); i++)
        if (rules[i]->see)
            rules[i]->see(a->states[i], summed);
}

static int by_saving(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    const int by_rule = strcmp(a->rule, b->rule);

    return a->saving_ns != b->saving_ns ? compare64(b->saving_ns, a->saving_ns)
           : by_rule                    ? by_rule
                                        : strcmp(a->text.p, b->text.p);
}

/* What happened between two windows of a selection is gone, so nothing says how they would move. */
static bool has_time_cut_out(const struct overview *o)
{
    vec_each (const struct device_usage, device, &o->devices)
        if (device->cut_ns)
            return true;
    return false;
}

void advice_finish(struct advice *a, struct report *r)
{
    const struct overview *o = &r->overview;
    struct graph *g = &a->graph;
    struct findings f = {.report = r,
                         .advice = a,
                         .devices = o->folded ? 1 : max64((int64_t)o->devices.n, 1),
                         .span_ns = o->work || o->last_ts == NONE ? overview_span(o)
                                                                  : o->last_ts - o->first_ts};

    graph_finish(g, &r->steps);
    a->can_replay = !g->obstacle && !g->is_folded && !graph_lacks_links(g) && !has_time_cut_out(o);
    a->recorded = (struct outcome){f.span_ns, r->steps.all.median_ns};
    for (size_t i = 0; i < COUNT(rules); i++)
        rules[i]->conclude(a->states[i], &f);
    advice_replay(a);
    vec_sort(&a->findings, by_saving);
    if (a->wants_plan)
        advice_make_plan(a);
    buf_free(&f.text);
}

const struct finding *advice_best_move(const struct advice *a)
{
    const struct finding *best = NULL;
    int64_t most = step_or_run(a->recorded) * MATTERS_FROM_PCT / 100;

    vec_each (const struct finding, f, &a->findings) {
        const int64_t gain = or_else(f->step_saving_ns, f->saving_ns);
        best = f->changes.n && gain > most ? f : best;
        most = best == f ? gain : most;
    }
    return best;
}

const char *finding_cure(const struct finding *f)
{
    for (size_t i = 0; i < COUNT(cures); i++)
        if (!strcmp(cures[i].rule, f->rule))
            return cures[i].cure;
    return "following the advice";
}

void advice_free(struct advice *a)
{
    if (!a)
        return;
    vec_each (struct finding, f, &a->findings) {
        finding_drop_changes(f);
        free(f->rule);
        buf_free(&f->text);
    }
    graph_free(&a->graph);
    idle_scopes_free(&a->scopes);
    free(a->findings.at);
    free(a->plan.at);
    free(a->states);
    free(a);
}
