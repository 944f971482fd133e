/*
 * Idle time that has no rule of its own: the host was long busy with something, or launched slower
 * than the device ran; or the trace does not tell.
 */
#include "place.h"

#include "analysis/causes.h"
#include "analysis/scopes.h"

#include <inttypes.h>

enum {
    FEWEST_SHORT_GAPS = 10,
    NOTICEABLE_GAP_NS = 50000,
    ONE_OFF_FROM_PCT = 67,
    NEARLY_ALL_PCT = 95,
    OTHER_CULPRIT_FROM_PCT = 15
};

enum gap_sort { HOST_LONG, HOST_SHORT, NOT_STARTED, NO_LAUNCH, UNPROMPTED, GAP_SORTS };

struct gaps {
    int64_t count, ns, max_ns;
};

struct idle {
    struct gaps of[GAP_SORTS];
    int64_t unlaunched_ns; /* before work with no launch, however short */
};

static void *start(void)
{
    return xzalloc(sizeof(struct idle));
}

static void add_gap(struct gaps *gaps, int64_t ns)
{
    *gaps = (struct gaps){gaps->count + (ns > 0), add_ns(gaps->ns, ns), max64(gaps->max_ns, ns)};
}

/* Where work has a `gap_ns`, a vendor's model judges the gap. */
static void see(void *state, const struct event *e)
{
    struct idle *idle = state;
    const int64_t gap = is_work(e) && e->ts != NONE ? event_time(e, F_IDLE_BEFORE) : 0;

    if (gap <= 0)
        return;
    const bool is_judged = event_has(e, F_GAP_NS);
    const struct request request = request_of(e);
    const int64_t host = idle_of_host(e->ts, gap, request);
    if (is_judged || request.ts == NONE)
        idle->unlaunched_ns = add_ns(idle->unlaunched_ns, gap);
    if (is_judged)
        return;
    add_gap(&idle->of[starved_part(host) ? HOST_LONG : HOST_SHORT], host);
    const enum gap_sort rest = event_flag(e, F_UNPROMPTED) ? UNPROMPTED
                               : request.ts == NONE        ? NO_LAUNCH
                                                           : NOT_STARTED;
    if (gap - host > LONGEST_LATENCY_NS)
        add_gap(&idle->of[rest], gap - host);
}

static void say_times(struct findings *f, const char *before, int64_t count)
{
    buf_text(&f->text, before);
    if (count == 1)
        buf_text(&f->text, "once");
    else
        buf_printf(&f->text, "%" PRId64 " times", count);
}

/* With no scope, the trace does not even show that the host was busy. */
static void say_no_place(struct findings *f, const struct culprit *c)
{
    const double unscoped = percent(c->unscoped_ns, c->total_ns);

    buf_text(&f->text, f->report->overview.work
                           ? "The device ran dry, waiting for the host's next launch"
                           : "No operator ran for long stretches");
    if (c->total_ns && !c->is_own) {
        buf_text(&f->text, ". The host was in no one place: see report gaps.");
        return;
    }
    buf_text(&f->text, ". No scope on that thread says why");
    if (unscoped < NEARLY_ALL_PCT)
        buf_text(&f->text, " for most of the long gaps");
    buf_text(&f->text, ": record stacks, or label the code.");
    cure_by_name(f, CHANGE_HOST, NULL, str_of(NO_SCOPE), 0);
}

static void say_remedy(struct findings *f, struct gaps gaps, const struct culprit *c)
{
    const char *const if_start_up = ": if that is start-up, cut it with eventselect.";

    if (c->scope != NONE && percent(c->max_ns, c->idle_ns) >= ONE_OFF_FROM_PCT) {
        buf_printf(&f->text, " Most of it is one call%s", if_start_up);
    } else if (gaps.max_ns > gaps.ns / 2) {
        say_time(f, " Most of it is one gap of ", gaps.max_ns);
        buf_text(&f->text, if_start_up);
    } else if (c->scope != NONE) {
        buf_text(&f->text, idle_scope_at(&f->advice->scopes, c->scope).is_call
                               ? " Make fewer such calls, or make them ahead of time."
                               : " Shorten that, or move it to another thread.");
    }
}

static void tell_starved(struct findings *f, struct gaps gaps, const struct culprit *c)
{
    if (!finding_matters(f, gaps.ns))
        return;
    if (c->scope != NONE) {
        say_place(f,
                  f->report->overview.work ? "The device ran dry while the host was busy in "
                                           : "Between its operators, the host was busy in ",
                  c);
        buf_text(&f->text, c->is_own && idle_scope_at(&f->advice->scopes, c->scope).is_range
                               ? ", in code that was not recorded."
                               : ".");
        /* A change shortens all of a scope, which is this cure only if this is most of its idle
         * time. */
        if (c->ns >= c->idle_ns / 2)
            cure_by_name(f, CHANGE_HOST, NULL, name_of_scope(f, c->scope), 0);
    } else {
        say_no_place(f, c);
    }
    say_remedy(f, gaps, c);
    finding_add(f, str_of("host-starved"), gaps.ns);
}

/* The scope with most idle time need not be that whose removal gains most, so the next are tried
 * too. */
static void tell_other_culprits(struct findings *f, struct culprit c)
{
    struct idle_scopes *scopes = &f->advice->scopes;
    const int64_t all_ns = c.total_ns;

    for (struct blamed earlier = {0}; c.scope != NONE && earlier.count < COUNT(earlier.names);) {
        earlier.names[earlier.count++] = idle_scope_at(scopes, c.scope).name;
        c = culprit_of(scopes, BLAME_LONG_GAPS, earlier);
        c.total_ns = all_ns;
        if (c.scope == NONE || percent(c.ns, all_ns) < OTHER_CULPRIT_FROM_PCT ||
            c.ns < c.idle_ns / 2)
            return;
        tell_starved(f, (struct gaps){.ns = c.ns}, &c);
    }
}

static void tell_launch_bound(struct findings *f, struct gaps gaps, const struct culprit *c)
{
    if (!finding_matters(f, gaps.ns))
        return;
    say_times(f, "The device ran out of launches ", gaps.count);
    say_time(f, ", for a mean of ", gaps.ns / gaps.count);
    /* The scopes' figure has the device's own gaps in it too. */
    if (c->scope != NONE && gaps.ns > c->total_ns / 2)
        say_place(f, ", in ", c);
    buf_text(&f->text, ". Replay the launches as a graph, or fuse kernels. A profiler widens such "
                       "gaps, so time a run without it too.");
    cure_by_name(f, CHANGE_GRAPH, NULL, str_of(RUNS_OF_LAUNCHES), 1);
    finding_add(f, str_of("launch-bound"), gaps.ns);
}

static void tell_unexplained(struct findings *f, struct gaps gaps, const char *what)
{
    if (!finding_matters(f, gaps.ns))
        return;
    say_times(f, "The device stood still ", gaps.count);
    say_time(f, gaps.count == 1 ? ", for " : ", for up to ", gaps.max_ns);
    buf_text(&f->text, what);
    finding_add(f, str_of("unexplained-idle"), gaps.ns);
}

/* What else utilization calls unknown, it has found in fences. */
static void tell_long_fences(struct findings *f, const struct idle *idle)
{
    int64_t ns = -idle->unlaunched_ns;

    vec_each (const struct device_usage, d, &f->report->overview.devices)
        if (gaps_are_trusted(catalog_source(f->report->catalog, d->src)))
            ns = add_ns(ns, d->idle_ns[IDLE_UNKNOWN] - d->profiler_ns);
    if (!finding_matters(f, ns))
        return;
    buf_text(&f->text, "The host went on waiting after all recorded work had ended. The trace "
                       "lacks what it waited "
                       "for, such as a graph's loop, another process or lost records.");
    finding_add(f, str_of("unexplained-idle"), ns);
}

static void tell_host(struct findings *f, const struct idle *idle)
{
    struct idle_scopes *scopes = &f->advice->scopes;
    const struct culprit in_long = culprit_of(scopes, BLAME_LONG_GAPS, (struct blamed){0}),
                         in_short = culprit_of(scopes, BLAME_SHORT_GAPS, (struct blamed){0});
    struct gaps starved = idle->of[HOST_LONG], short_gaps = idle->of[HOST_SHORT];
    const bool are_many = short_gaps.count >= FEWEST_SHORT_GAPS;

    if (scopes->all.end) {
        /* The longest gap may be another rule's. */
        starved.max_ns = in_long.total_ns < starved.ns ? 0 : starved.max_ns;
        starved.ns = in_long.total_ns;
        short_gaps.ns = min64(short_gaps.ns, in_short.total_ns);
    }
    const bool is_mostly_short =
        !are_many && short_gaps.ns > starved.ns && short_gaps.ns > in_short.total_ns / 2;
    starved.ns += are_many || short_gaps.max_ns < NOTICEABLE_GAP_NS ? 0 : short_gaps.ns;
    tell_starved(f, starved, is_mostly_short ? &in_short : &in_long);
    if (!is_mostly_short)
        tell_other_culprits(f, in_long);
    if (are_many)
        tell_launch_bound(f, short_gaps, &in_short);
}

static void tell_all(struct findings *f, const struct idle *idle)
{
    tell_host(f, idle);
    tell_long_fences(f, idle);
    tell_unexplained(f, idle->of[NOT_STARTED],
                     ", with work already launched. The trace does not say what held it: look for "
                     "another process on the device, a wait for another device, or lost records.");
    tell_unexplained(f, idle->of[UNPROMPTED],
                     ", before page migrations, which no call launches. The host may have been "
                     "working through managed memory: if so, prefetch it or keep it on one side.");
    if (stream_applied(f->report->in, "flowlink"))
        tell_unexplained(
            f, idle->of[NO_LAUNCH],
            ", before work with no recorded launch, so the cause is unknown. Trace the "
            "runtime's calls too.");
}

static struct gaps all_gaps(const struct idle *idle)
{
    struct gaps all = {0};

    for (const struct gaps *g = idle->of; g < idle->of + GAP_SORTS; g++)
        all = (struct gaps){all.count + g->count, add_ns(all.ns, g->ns),
                            max64(all.max_ns, g->max_ns)};
    return all;
}

static void conclude(void *state, struct findings *f)
{
    if (!findings_lack_work(f))
        tell_all(f, state);
    else if (!catalog_has_flag(f->report->catalog, F_THINNED))
        tell_unexplained(f, all_gaps(state),
                         ", but the capture lost work that may have run then. Capture again, for a "
                         "shorter time or with larger buffers.");
    free(state);
}

const struct rule idle_rule = {start, see, conclude};
