#include "fencing.h"

#include "analysis/nesting.h"

/* With a fence after each kernel, no kernel outlives its range; a few may seem to, by clock error.
 */
enum { FENCED_FROM_PCT = 95 };

struct fencing {
    struct sorter *intervals;
    int64_t kernels, finished_inside;
};

static void *start(struct report *r)
{
    struct fencing *f = xzalloc(sizeof *f);
    (void)r;
    f->intervals = sorter_new();
    return f;
}

static void see(void *state, const struct event *e)
{
    struct fencing *f = state;
    if (e->kind == KIND_RANGE) {
        nesting_add_scope(f->intervals, host_interval(e), NO_STR, NO_STR);
    } else if (e->kind == KIND_KERNEL && e->ts != NONE && event_has(e, F_RANGES)) {
        const int64_t end = e->ts + event_dur(e);
        nesting_add_query(f->intervals, launch_interval(e), BYTES(end), NO_STR);
    }
}

static void visit(void *context, struct nested *inner, struct nested *const *enclosing,
                  size_t count)
{
    struct fencing *f = context;
    if (!count)
        return;
    f->kernels++;
    f->finished_inside +=
        *(const int64_t *)inner->data <= enclosing[count - 1]->at.ts + enclosing[count - 1]->at.dur;
}

static void note(struct fencing *f, const struct report *r, const struct event *source,
                 struct table *t)
{
    const struct escaped framework = event_string(source, F_FRAMEWORK);
    const struct escaped own_word = event_string(source, F_FENCING);
    const struct str setting = own_word.p ? own_word.bytes : str_of("a fence after each kernel");
    nesting_sweep(f->intervals, (struct nesting_visitor){.query = visit, .context = f});
    const double inside = percent(f->finished_inside, f->kernels);
    if (event_flag(source, F_FENCED) || inside >= FENCED_FROM_PCT)
        table_note(t,
                   "%.*s ran with %.*s: a range times its whole kernel, and overlap "
                   "between kernels is lost.",
                   SHOW(framework), SHOW(setting));
    else if (f->kernels)
        table_note(t,
                   "%.*s ran without %.*s: a range times only the launch (%.0f%% of "
                   "kernels end after theirs). Use device time.",
                   SHOW(framework), SHOW(setting), 100 - inside);
    else if (!r->overview.work)
        table_note(t,
                   "%.*s ran on the host, where a range times its whole kernel with or without "
                   "%.*s.",
                   SHOW(framework), SHOW(setting));
    else
        table_note(t, "To tell whether %.*s ranges timed kernels or only launches, add flowlink.",
                   SHOW(framework));
}

static void finish(void *state, struct report *r, struct table *t)
{
    struct fencing *f = state;
    const struct event *record;
    for (size_t i = 0; (record = catalog_at(r->catalog, i)) && !event_has(record, F_FRAMEWORK);)
        i++;
    if (record)
        note(f, r, record, t);
    sorter_free(f->intervals);
    free(f);
}

const struct view fencing_view = {"fencing", NULL, .start = start, .see = see, .finish = finish};
