#include "heading.h"

#include "noise.h"

/* A part of the change in step time is named if it is at least this share of the largest. */
enum { NAMED_FROM_PCT = 5 };

static void add_change(struct buf *b, double ns)
{
    buf_text(b, ns > 0 ? "+" : "");
    buf_duration(b, ns);
}

static void note_times(struct table *t, const char *figure, const char *phase, double a, double b,
                       const char *more)
{
    struct buf times = {0};
    buf_duration(&times, a);
    buf_text(&times, " in A, ");
    buf_duration(&times, b);
    table_note(t, "%s step time%s%s: %s in B (%+.2f%%)%s%s.", figure, phase ? " of " : "",
               phase ? phase : "", buf_cstr(&times), growth_from(a, b), *more ? "; " : "", more);
    buf_free(&times);
}

static void note_step_times(struct heading *h, const struct comparison *c)
{
    const struct step_times *a = &c->runs[SIDE_A].steps, *b = &c->runs[SIDE_B].steps;
    const int64_t change = rounded(mean_step_ns(&b->all) - mean_step_ns(&a->all));
    const int64_t noise = c->step_noise_ns;
    if (change && noise == NONE) {
        buf_text(&h->noise, "too few steps to tell their noise");
    } else if (change) {
        buf_printf(&h->noise, "%s the steps' noise of ",
                   is_within_noise(change, noise) ? "within" : "beyond");
        buf_duration(&h->noise, (double)noise);
    }
    note_times(&h->step_times, "Median", NULL, (double)a->all.median_ns, (double)b->all.median_ns,
               "");
    note_times(&h->step_times, "Mean", NULL, mean_step_ns(&a->all), mean_step_ns(&b->all),
               buf_cstr(&h->noise));
    for (enum step_phase phase = PHASE_PREFILL; phase < PHASE_COUNT; phase++)
        if (phase_stands_apart(a, b, phase))
            note_times(&h->findings, "Median", step_phase_name(phase),
                       (double)a->by_phase[phase].median_ns, (double)b->by_phase[phase].median_ns,
                       "");
}

/* The parts, largest first. */
static void note_causes(struct table *t, const struct comparison *c,
                        const struct cause_rows *causes)
{
    const char *const words[PART_COUNT] = {"compute",
                                           "communication",
                                           "waiting for other ranks",
                                           "copies",
                                           c->runs[SIDE_B].is_on_host ? "time outside the operators"
                                                                      : "waiting for the host",
                                           c->splits_idle ? "other idle time" : "idle time"};
    int64_t left[PART_COUNT], largest = 0;
    struct buf list = {0};
    memcpy(left, causes->change_ns, sizeof left);
    for (;;) {
        enum part next = 0;
        for (enum part part = 0; part < PART_COUNT; part++)
            next = llabs(left[part]) > llabs(left[next]) ? part : next;
        largest = max64(largest, llabs(left[next]));
        if (!(percent(llabs(left[next]), largest) >= NAMED_FROM_PCT))
            break;
        buf_printf(&list, "%s%s ", list.n ? ", " : "", words[next]);
        add_change(&list, (double)left[next]);
        left[next] = 0;
    }
    if (list.n)
        table_note(t, "What changed in the mean step: %s.", buf_cstr(&list));
    buf_free(&list);
}

static void note_terms(struct table *t, const struct comparison *c)
{
    const struct run *a = &c->runs[SIDE_A], *b = &c->runs[SIDE_B];
    if (c->rows_are_operators)
        table_note(
            t, "As the devices differ, work is compared by operator; --by name compares kernels.");
    if (c->per != PER_RUN)
        table_note(t, "Times are means per %s, and counts are totals.",
                   c->per == PER_STEP    ? "step"
                   : c->counts_operators ? "call of an operator"
                                         : "kernel, copy or memset");
    if (c->per == PER_STEP && (a->in_steps < a->work || b->in_steps < b->work))
        table_note(t, "Work in no whole step is left out: %" PRId64 " of A, %" PRId64 " of B.",
                   a->work - a->in_steps, b->work - b->in_steps);
}

static void doubt_run(struct table *t, const struct run *r)
{
    const char *side = r->title;
    if (r->is_predicted)
        table_note(t, "%s is a prediction (%.*s), not a measurement", side,
                   SHOW(buf_str(&r->predicted)));
    if (r->is_salvaged)
        table_note(t, "a trace in %s (%s) was salvaged, so its figures are partial", side, r->path);
    if (r->has_holes)
        table_note(t, "the capture of %s lost work, so its device looks idle where it was not",
                   side);
    if (r->suspect)
        table_note(t, "left out %" PRId64 " suspect piece%s of %s's work, of impossible length",
                   r->suspect, r->suspect == 1 ? "" : "s", side);
    if (r->steps.is_guessed)
        table_note(t, "the steps of %s are guessed", side);
    if (r->is_thinned && r->steps.all.count)
        table_note(t, "work was dropped from the steps of %s, which may change their time", side);
}

static void doubt_likeness(struct table *t, const struct comparison *c)
{
    const struct run *a = &c->runs[SIDE_A], *b = &c->runs[SIDE_B];
    if (a->devices != b->devices && a->work && b->work)
        table_note(t, "the runs differ in devices: A has %" PRId64 " and B has %" PRId64,
                   a->devices, b->devices);
    if (a->steps.numbers != b->steps.numbers)
        table_note(t, "the runs differ in steps: A has %" PRId64 " and B has %" PRId64 "%s",
                   a->steps.numbers, b->steps.numbers,
                   c->per == PER_RUN && c->has_steps ? "; try --per step" : "");
    if (devices_differ(c))
        table_note(t, "the runs differ in devices: A ran on %.*s and B on %.*s",
                   SHOW(buf_str(&a->model)), SHOW(buf_str(&b->model)));
}

static void doubt_causes(struct table *t, const struct comparison *c)
{
    const struct run *a = &c->runs[SIDE_A], *b = &c->runs[SIDE_B];
    if (!c->splits_idle && (a->has_scope_idle || b->has_scope_idle))
        table_note(t,
                   "idle time is not split by host scope, as %s does not say where the host was; "
                   "it needs the host's events, flowlink and utilization",
                   a->has_scope_idle ? "B" : "A");
    if (!c->splits_waits && (a->has_waits || b->has_waits))
        table_note(t,
                   "communication includes waiting, as %s does not tell them apart; "
                   "it needs all ranks and mergedevices",
                   a->has_waits ? "B" : "A");
}

struct heading heading_of(const struct comparison *c, const struct cause_rows *causes)
{
    struct heading h = {0};
    if (c->has_steps)
        note_step_times(&h, c);
    doubt_likeness(&h.doubts, c);
    doubt_run(&h.doubts, &c->runs[SIDE_A]);
    doubt_run(&h.doubts, &c->runs[SIDE_B]);
    if (causes) {
        note_causes(&h.findings, c, causes);
        doubt_causes(&h.doubts, c);
    }
    note_terms(&h.terms, c);
    return h;
}

struct heading heading_of_one(const struct run *r)
{
    struct heading h = {0};
    struct buf text = {0};
    if (r->steps.all.count) {
        buf_text(&text, "Step time: a median of ");
        buf_duration(&text, (double)r->steps.all.median_ns);
        buf_text(&text, " and a mean of ");
        buf_duration(&text, mean_step_ns(&r->steps.all));
        buf_text(&text, ". ");
    }
    buf_printf(&text, "%s time: ", r->is_on_host ? "Operator" : "Device");
    buf_duration(&text, (double)r->work_ns);
    table_note(&h.findings, "%s in all.", buf_cstr(&text));
    doubt_run(&h.doubts, r);
    buf_free(&text);
    return h;
}

void heading_free(struct heading *h)
{
    table_free(&h->step_times);
    buf_free(&h->noise);
    table_free(&h->findings);
    table_free(&h->doubts);
    table_free(&h->terms);
}
