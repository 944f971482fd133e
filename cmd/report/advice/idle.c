/*
 * Idle time, by its cause: the host was loading data, or was long busy with something else, or
 * launched slower than the device ran; or the trace does not tell.
 */
#include "analysis/causes.h"
#include "analysis/health.h"
#include "analysis/scopes.h"
#include "culprit.h"
#include "rule.h"
#include "table/names.h"

enum {
    FEWEST_SHORT_GAPS = 10,
    NOTICEABLE_GAP_NS = 50000,
    ONE_OFF_FROM_PCT = 67,
    NEARLY_ALL_PCT = 95
};
enum gap_sort { HOST_LONG, HOST_SHORT, NOT_STARTED, NO_LAUNCH, GAP_SORTS };

struct gaps {
    int64_t count, ns, max_ns;
};

struct idle {
    struct gaps by_cause[GAP_SORTS];
    struct idle_scopes scopes;
};

static void *start(void)
{
    return xzalloc(sizeof(struct idle));
}

static void add_gap(struct idle *idle, enum gap_sort cause, int64_t ns)
{
    struct gaps *gaps = &idle->by_cause[cause];
    *gaps = (struct gaps){gaps->count + (ns > 0), add_ns(gaps->ns, ns), max64(gaps->max_ns, ns)};
}

static void see(void *state, const struct event *e)
{
    struct idle *idle = state;
    const int64_t gap = gap_before(e);
    idle_scopes_see(&idle->scopes, e);
    if (!gap)
        return;
    const struct request request = request_of(e);
    const int64_t host = idle_of_host(e->ts, gap, request);
    add_gap(idle, starved_part(host) ? HOST_LONG : HOST_SHORT, host);
    if (gap - host > LONGEST_LATENCY_NS)
        add_gap(idle, request.ts == NONE ? NO_LAUNCH : NOT_STARTED, gap - host);
}

static void say_times(struct findings *f, const char *before, int64_t count, const char *after)
{
    buf_text(&f->text, before);
    if (count == 1)
        buf_text(&f->text, "once");
    else
        buf_printf(&f->text, "%" PRId64 " times", count);
    buf_text(&f->text, after);
}

static void say_place(struct findings *f, const char *before, const struct culprit *c)
{
    say_name(f, before, c->scope->name);
    if (c->outer && c->outer != c->scope)
        say_name(f, " under ", c->outer->name);
    buf_printf(&f->text, " (%.0f%%)", fmin(100, percent(c->ns, c->total_ns)));
}

static void tell_loading(struct findings *f, const struct culprit *c)
{
    if (!finding_matters(f, c->total_ns))
        return;
    buf_text(&f->text, "The device ran dry while the host waited for data");
    if (c->loader)
        say_name(f, " from ", c->loader->name);
    if (c->loader && c->scope != c->loader)
        say_place(f, ", mostly in ", c);
    buf_text(&f->text, ". Load ahead in more workers, or move that work to the device.");
    if (c->loader)
        say_whatif(f, NULL, c->loader->name, 0);
    finding_add(f, str_of("data-loader"), c->total_ns);
}

/* With no scope, the trace does not even show that the host was busy. */
static void say_no_place(struct findings *f, const struct culprit *c)
{
    const double unscoped = percent(c->unscoped_ns, c->total_ns);
    buf_text(&f->text, "The device ran dry, waiting for the host's next launch");
    if (c->total_ns && !c->is_own) {
        buf_text(&f->text, ". The host was in no one place: see report gaps.");
        return;
    }
    buf_text(&f->text, ". No scope on the launching thread says why");
    if (unscoped < NEARLY_ALL_PCT)
        buf_printf(&f->text, " for %.0f%% of that (report gaps has the rest)", unscoped);
    buf_text(&f->text, ": record stacks, or label the code.");
}

static void say_remedy(struct findings *f, struct gaps gaps, const struct culprit *c)
{
    const char *const if_start_up = ": if that is start-up, cut it with eventselect.";
    if (c->scope && percent(c->scope->max_ns, c->scope->idle_ns) >= ONE_OFF_FROM_PCT) {
        buf_printf(&f->text, " Most of it is one call%s", if_start_up);
    } else if (gaps.max_ns > gaps.ns / 2) {
        say_time(f, " Most of it is one gap of ", gaps.max_ns);
        buf_text(&f->text, if_start_up);
    } else if (c->scope) {
        buf_text(&f->text, c->scope->is_call
                               ? " Make fewer such calls, or make them ahead of time."
                               : " Shorten that, or move it off the launching thread.");
    }
}

/* whatif shortens all of a scope, which tests a finding only if that is most of its idle time. */
static void say_test(struct findings *f, const struct culprit *c)
{
    if (c->scope && c->ns >= c->scope->idle_ns / 2)
        say_whatif(f, NULL, without_folders(c->scope->name), 0);
}

static void tell_starved(struct findings *f, struct gaps gaps, const struct culprit *c)
{
    if (!finding_matters(f, gaps.ns))
        return;
    if (c->scope) {
        say_place(f, "The device ran dry while the host was busy in ", c);
        buf_text(&f->text,
                 c->is_own && c->scope->is_range ? ", in code that was not recorded." : ".");
    } else {
        say_no_place(f, c);
    }
    say_remedy(f, gaps, c);
    say_test(f, c);
    finding_add(f, str_of("host-starved"), gaps.ns);
}

static void tell_launch_bound(struct findings *f, struct gaps gaps, const struct culprit *c)
{
    /* The scopes' figure has the device's own gaps in it too. */
    const bool has_place = c->scope && gaps.ns > c->total_ns / 2;
    if (!finding_matters(f, gaps.ns))
        return;
    say_times(f, "The device ran out of launches ", gaps.count, "");
    say_time(f, ", for a mean of ", gaps.ns / gaps.count);
    if (has_place)
        say_place(f, ", in ", c);
    buf_text(&f->text, ". Replay the launches as a graph, or fuse kernels. A profiler widens such "
                       "gaps, so time a run without it too.");
    if (has_place)
        say_test(f, c);
    finding_add(f, str_of("launch-bound"), gaps.ns);
}

static void tell_unexplained(struct findings *f, struct gaps gaps, const char *what)
{
    if (!finding_matters(f, gaps.ns))
        return;
    say_times(f, "The device stood still ", gaps.count, "");
    say_time(f, gaps.count == 1 ? ", for " : ", for up to ", gaps.max_ns);
    buf_text(&f->text, what);
    finding_add(f, str_of("unexplained-idle"), gaps.ns);
}

static void tell_all(struct findings *f, const struct idle *idle)
{
    const struct culprit loading = culprit_of(&idle->scopes, BLAME_LOADING),
                         in_long = culprit_of(&idle->scopes, BLAME_LONG_GAPS),
                         in_short = culprit_of(&idle->scopes, BLAME_SHORT_GAPS);
    const struct gaps short_gaps = idle->by_cause[HOST_SHORT];
    const bool are_many = short_gaps.count >= FEWEST_SHORT_GAPS;
    struct gaps starved = idle->by_cause[HOST_LONG];
    starved.ns = max64(0, starved.ns - loading.total_ns);
    /* The longest gap may be the loader's. */
    starved.max_ns = loading.total_ns ? 0 : starved.max_ns;
    const bool is_mostly_short =
        !are_many && short_gaps.ns > starved.ns && short_gaps.ns > in_short.total_ns / 2;
    starved.ns += are_many || short_gaps.max_ns < NOTICEABLE_GAP_NS ? 0 : short_gaps.ns;
    tell_loading(f, &loading);
    tell_starved(f, starved, is_mostly_short ? &in_short : &in_long);
    if (are_many)
        tell_launch_bound(f, short_gaps, &in_short);
    tell_unexplained(f, idle->by_cause[NOT_STARTED],
                     ", with work already launched. The trace does not say what held it: look for "
                     "another process on the device, a wait for another device, or lost records.");
    if (stream_applied(f->report->in, "flowlink"))
        tell_unexplained(
            f, idle->by_cause[NO_LAUNCH],
            ", before work with no recorded launch, so the cause is unknown. Trace the "
            "runtime's calls too.");
}

static struct gaps all_gaps(const struct idle *idle)
{
    struct gaps all = {0};
    for (const struct gaps *g = idle->by_cause; g < idle->by_cause + GAP_SORTS; g++)
        all = (struct gaps){all.count + g->count, add_ns(all.ns, g->ns),
                            max64(all.max_ns, g->max_ns)};
    return all;
}

static void conclude(void *state, struct findings *f)
{
    struct idle *idle = state;
    if (!findings_lack_work(f))
        tell_all(f, idle);
    else if (!catalog_has_flag(f->report->catalog, F_THINNED))
        tell_unexplained(f, all_gaps(idle),
                         ", but the capture lost work that may have run then. Capture again, for a "
                         "shorter time or with larger buffers.");
    idle_scopes_free(&idle->scopes);
    free(idle);
}

const struct rule idle_rule = {start, see, conclude};
