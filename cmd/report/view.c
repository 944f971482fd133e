#include "view.h"
#include "advice/advice.h"
#include "base/budget.h"

#include <stdio.h>

/* Suspect work counts, but has no times to add up. */
static void show(struct report *r, struct part *parts, const struct part *end,
                 const struct event *e)
{
    const struct event *summed = e;
    struct event timeless;
    if (is_work(e) && is_suspect(e)) {
        timeless = *e;
        timeless.ts = timeless.dur = NONE;
        summed = &timeless;
    }
    for (struct part *part = parts; part < end; part++)
        if (part->view->see)
            part->view->see(part->state, part->view->lists_events ? e : summed);
    if (r->advice)
        advice_see(r->advice, e, summed);
}

void report_read(struct report *r, struct part *parts, size_t count)
{
    struct part *const end = parts + count;
    for (struct part *part = parts; part < end; part++) {
        r->by = part->by;
        part->state = part->view->start(r);
    }
    for (const struct event *e; (e = stream_next(r->in));) {
        overview_see(&r->overview, e);
        if (r->wants_steps)
            step_times_see(&r->steps, e);
        if (r->wants_ranks)
            rank_times_see(&r->ranks, e);
        show(r, parts, end, e);
    }
    overview_finish(&r->overview, r->catalog);
    step_times_finish(&r->steps);
    if (r->wants_ranks)
        rank_times_finish(&r->ranks, &r->overview, r->catalog);
    if (r->advice) {
        const size_t budget = budget_size();
        budget_set(r->replay_budget > budget ? r->replay_budget : budget);
        advice_finish(r->advice, r);
        budget_set(budget);
    }
    for (struct part *part = parts; part < end; part++)
        part->view->finish(part->state, r, &part->table);
}

void report_lacks(const struct report *r, const char *filter, const char *what, bool essential)
{
    if (!r->alone || !r->overview.work || stream_applied(r->in, filter))
        return;
    (essential ? die : warning)("for %s, add %s to the pipeline before report", what, filter);
}

void report_missing_keys(const struct report *r, const struct grouping *by, struct table *t)
{
    const struct work_key *key = grouping_missing(by);
    char what[64];
    /* This key is the kernel's name until utilization adds to it. */
    if (!key && strcmp(by->keys.at[0]->name, "memory") == 0)
        report_lacks(r, "utilization", "the memory of each input", true);
    if (!key)
        return;
    snprintf(what, sizeof what, "the %s of each kernel", key->title);
    report_lacks(r, key->filter, what, true);
    if (key->capture && r->alone)
        warning("no work has the key %s; the trace needs %s", key->name, key->capture);
    else if (key->capture)
        table_note(t, "No work has the key %s: the trace needs %s.", key->name, key->capture);
}

void report_note_next_step(const struct report *r, struct table *t)
{
    const bool lacks_links = !r->overview.linked && !stream_applied(r->in, "flowlink");
    const bool lacks_usage = !stream_applied(r->in, "utilization");
    if (!r->overview.work && !(catalog_has_flag(r->catalog, F_HOST_ONLY) && r->steps.all.count))
        table_note(
            t, "There is no device work in this trace. For the host's side, see: report ranges.");
    else if (lacks_links || lacks_usage)
        table_note(t, "For the causes of idle time and for more advice, add: | %s%s%s",
                   lacks_links ? "flowlink" : "", lacks_links && lacks_usage ? " | " : "",
                   lacks_usage ? "utilization" : "");
}

void table_set_busy_legend(struct table *t)
{
    static const char *const parts[] = {"compute", "communication alone", "memory alone", "idle"};
    memcpy(t->legend, parts, sizeof parts);
}
