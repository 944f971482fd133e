/* Rules that add up some waste over single events, and name where most of it is. */
#include "analysis/scope_spans.h"
#include "rule.h"

struct wording {
    const char *rule, *what, *step;
    double factor; /* on the work that leads, as its cure; 0 where that cannot be replayed */
};

struct waste {
    struct tally *by_name;
    int64_t count;
    struct buf raw;
};

static void *start(void)
{
    struct waste *w = xzalloc(sizeof *w);
    w->by_name = tally_new((struct tally_extra){0});
    return w;
}

static void add(struct waste *w, const struct event *e, int64_t ns)
{
    if (ns <= 0 || !is_time(ns))
        return;
    tally_add(w->by_name, unescape(e->name, &w->raw), ns, NULL);
    w->count++;
}

static void tell(struct findings *f, const struct waste *w, struct wording say)
{
    if (!w->count)
        return;
    struct leaders top = leaders_of(f, "name", w->by_name);
    buf_printf(&f->text, "%s: %" PRId64, say.what, w->count);
    say_name(f, ", led by ", buf_str(&top.first));
    buf_printf(&f->text, " (%.0f%% of the time). %s",
               percent(top.first_ns, tally_total(w->by_name)), say.step);
    if (say.factor > 0)
        cure_by(f, CHANGE_WORK, "name", buf_str(&top.regex), say.factor);
    finding_add(f, str_of(say.rule), tally_total(w->by_name));
    leaders_free(&top);
}

static void release(struct waste *w)
{
    tally_free(w->by_name);
    buf_free(&w->raw);
    free(w);
}

static void tell_if_it_matters(struct findings *f, struct waste *w, struct wording say)
{
    if (finding_matters(f, tally_total(w->by_name)))
        tell(f, w, say);
    release(w);
}

static void see_fallback(void *state, const struct event *e)
{
    if (e->kind == KIND_OP && event_flag(e, F_FALLBACK))
        add(state, e, event_dur(e));
    if (e->kind != KIND_SCOPES || !event_flag(e, F_FALLBACK))
        return;
    int64_t ts, end;
    for (struct span_reader spans = spans_of(e); spans_next(&spans, &ts, &end);)
        add(state, e, end - ts);
}

static void conclude_fallback(void *state, struct findings *f)
{
    /* The host runs it once, for all devices. */
    const int64_t devices = f->devices;
    f->devices = 1;
    f->next.counts_at_any_size = ((const struct waste *)state)->count > 0;
    tell(f, state,
         (struct wording){"host-fallback", "Ops that ran on the host",
                          .step = "Replace them with ops that the device has."});
    f->devices = devices;
    release(state);
}

const struct rule fallback_rule = {start, see_fallback, conclude_fallback};

static void see_pageable(void *state, const struct event *e)
{
    if (e->kind == KIND_COPY && event_flag(e, F_PAGEABLE))
        add(state, e, event_dur(e));
}

static void conclude_pageable(void *state, struct findings *f)
{
    tell_if_it_matters(
        f, state,
        (struct wording){"pageable-copy", "Pageable copies, which block the host",
                         "Pin their buffers; the replay takes that to halve their time.",
                         .factor = 0.5});
}

const struct rule pageable_rule = {start, see_pageable, conclude_pageable};

static void see_imbalance(void *state, const struct event *e)
{
    const struct str merged =
        is_work(e) && e->class != CLASS_COMM ? event_json(e, F_MERGED) : NO_STR;
    if (merged.p)
        add(state, e,
            rounded(parse_real(member_find(merged, F_MAX)) -
                    parse_real(member_find(merged, F_MEAN))));
}

static void conclude_imbalance(void *state, struct findings *f)
{
    tell_if_it_matters(
        f, state,
        (struct wording){"imbalance", "Ops where one device is slower than the mean",
                         .step =
                             "Split their work more evenly; report ops has the slowest device."});
}

const struct rule imbalance_rule = {start, see_imbalance, conclude_imbalance};
