/* The sentence that a report opens with: the step's time, what bounds it, and the best next move.
 */
#include "advice/advice.h"
#include "headline.h"
#include "table/print.h"

/* With less of the time than this, one cause alone is not what bounds a run. */
enum { BOUND_FROM_PCT = 67 };
/* A finding that cannot be replayed is worth a mention from this share of the run. */
enum { MENTIONED_FROM_PCT = 10 };

struct bound {
    int64_t ns;
    const char *what;
};

/* Idle time is the host's only where the trace shows that it is. */
static const char *cause_of_idle(const struct report *r)
{
    int64_t host = 0, idle = 0;

    if (!r->overview.work)
        return "time outside its operators";
    vec_each (const struct device_usage, d, &r->overview.devices) {
        host = add_ns(host, d->idle_ns[IDLE_HOST]);
        idle = add_ns(idle, d->span_ns - d->busy_ns);
    }
    if (r->advice->scopes.all.end)
        host = max64(host, idle_scope_at(&r->advice->scopes, ROOT_SCOPE).starved_ns);
    return host > idle / 2 ? "waiting for the host" : "idle time";
}

static int largest_first(const void *left, const void *right)
{
    const struct bound *a = left, *b = right;

    return a->ns != b->ns ? compare64(b->ns, a->ns) : strcmp(a->what, b->what);
}

static void say_bound(struct buf *text, const struct report *r, const struct step_split *s)
{
    struct bound bounds[] = {{s->compute_ns, r->overview.work ? "compute" : "its operators"},
                             {s->exposed_comm_ns, "communication"},
                             {s->busy_ns - s->compute_ns - s->exposed_comm_ns, "copies"},
                             {s->idle_ns - s->unseen_ns, cause_of_idle(r)},
                             {s->unseen_ns, "time that the trace does not explain"}};
    const int64_t whole = s->busy_ns + s->idle_ns;

    qsort(bounds, COUNT(bounds), sizeof *bounds, largest_first);
    if (percent(bounds[0].ns, whole) >= BOUND_FROM_PCT)
        buf_printf(text, ", bound by %s (%.0f%%)", bounds[0].what, percent(bounds[0].ns, whole));
    else if (bounds[0].ns)
        buf_printf(text, ", split between %s (%.0f%%) and %s (%.0f%%)", bounds[0].what,
                   percent(bounds[0].ns, whole), bounds[1].what, percent(bounds[1].ns, whole));
}

/* The largest finding, if it cannot be replayed and may be worth much more than the best move. */
static const struct finding *greater_unknown(const struct advice *a, const struct finding *best)
{
    const struct finding *top = a->findings.n ? a->findings.at : NULL;

    return top && !top->changes.n &&
                   percent(top->saving_ns, a->recorded.run_ns) >= MENTIONED_FROM_PCT &&
                   (!best || top->saving_ns / 2 > best->saving_ns)
               ? top
               : NULL;
}

static void say_move(struct buf *text, const struct advice *a)
{
    const struct finding *best = advice_best_move(a), *unknown = greater_unknown(a, best);

    if (best) {
        buf_printf(text, "; %s would take it to %s", finding_cure(best),
                   best->is_upper_bound ? "" : "about ");
        buf_duration(text, (double)(step_or_run(a->recorded) -
                                    or_else(best->step_saving_ns, best->saving_ns)));
        buf_text(text, best->is_upper_bound ? " at best" : "");
    }
    if (unknown)
        buf_printf(text, "%s see the advice %s, which cannot be replayed", best ? ", but" : ";",
                   unknown->rule);
    else if (!best && a->can_replay)
        buf_text(text, "; no change that can be replayed gains 1%");
    buf_char(text, '.');
}

void headline_note_verdict(const struct report *r, struct table *t)
{
    const struct step_split split = headline_split(r);
    const int64_t ns = step_or_run(r->advice->recorded);
    struct buf text = {0};

    /* A record of allocations alone tells nothing of where the time went. */
    if (ns <= 0 || r->overview.allocs == r->overview.events)
        return;
    buf_text(&text, r->steps.all.count ? "A step takes " : "The run takes ");
    buf_duration(&text, (double)ns);
    if (!any_source_lacks_work(r->catalog))
        say_bound(&text, r, &split);
    say_move(&text, r->advice);
    table_note(t, "%s", buf_cstr(&text));
    buf_free(&text);
}

struct step_split headline_split(const struct report *r)
{
    struct step_split sum = {0};

    if (r->steps.all.count)
        return r->steps.all.usual;
    vec_each (const struct device_usage, d, &r->overview.devices)
        step_split_add(
            &sum, &(struct step_split){.busy_ns = d->busy_ns,
                                       .compute_ns = d->class_ns[CLASS_COMPUTE],
                                       .exposed_comm_ns = d->class_ns[CLASS_COMM] - d->overlap_ns,
                                       .idle_ns = d->span_ns - d->busy_ns});
    return sum;
}
