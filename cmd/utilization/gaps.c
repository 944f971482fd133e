/* Puts the scopes and the gaps of each source aside. gaps.h has the overview. */
#include "analysis/causes.h"
#include "analysis/health.h"
#include "analysis/nesting.h"
#include "analysis/scopes.h"
#include "base/diag.h"
#include "charges.h"

/* These cannot spill, and so many take about 100 MiB. */
enum { MOST_THREADS = 1 << 19 };

/* The data of a scope in the nesting. */
struct scope {
    struct scope_traits traits;
    bool is_backward;
    int64_t node;
};

/* Where a step begins if no work comes before it. A border that a selection has kept comes first.
 */
struct step_start {
    int64_t border, marker_ts;
};

struct gap_ender gap_ender_of(const struct event *work)
{
    return (struct gap_ender){event_int(work, F_LAUNCH_PID), event_int(work, F_LAUNCH_TID),
                              event_int(work, F_WAITING_TID), event_int(work, F_ISSUED_TID),
                              event_int(work, F_STEP)};
}

static struct gap_source *source_of(struct gaps *g, int64_t src)
{
    bool is_new = false;

    if (!g->recent || g->recent->src != src)
        g->recent = map_intern(&g->sources, IDS(src), &is_new);
    if (is_new) {
        *g->recent = (struct gap_source){
            src,
            MAP_OF(struct gap_device),
            .all_busy_until = NONE,
            .any_busy_until = NONE,
            .marking_tid = NONE,
            .host = {.src = src, .device = NONE},
            .is_host_only = event_flag(catalog_source(g->catalog, src), F_HOST_ONLY),
            .is_trusted = gaps_are_trusted(catalog_source(g->catalog, src))};
        idle_tree_start(&g->recent->tree);
    }
    return g->recent;
}

static struct gap_thread *thread_of(struct gaps *g, int64_t src, int64_t pid, int64_t tid)
{
    bool is_new;
    struct gap_thread *thread = map_intern(&g->threads, IDS(src, pid, tid), &is_new);

    thread->chain = is_new ? tid : thread->chain;
    if (g->threads.values.n > MOST_THREADS)
        die("more than %d threads launch work; measure fewer sources at a time", MOST_THREADS);
    return thread;
}

/* What the engine runs after the last backward operator is still part of backward(). */
static int64_t find_waiter(void *context, const struct nested *inner,
                           struct nested *const *enclosing, size_t count)
{
    struct gaps *g = context;
    const struct interval at = inner->at;
    const struct scope *scope = inner->data;
    struct gap_thread *thread = scope->is_backward
                                    ? thread_of(g, at.src, at.pid, at.tid)
                                    : map_find(&g->threads, IDS(at.src, at.pid, at.tid));

    (void)enclosing;
    (void)count;
    g->visited_chain = at.tid;
    if (!thread || !(thread->runs_backward |= scope->is_backward))
        return NONE;
    thread->chain = or_else(backward_threads_waiter(&g->backward_threads, at.src, at.pid), at.tid);
    return g->visited_chain = thread->chain;
}

static void keep_scope(void *context, struct nested *inner, struct nested *const *enclosing,
                       size_t count)
{
    struct gaps *g = context;
    const struct interval at = inner->at;
    struct gap_source *s = source_of(g, at.src);
    struct scope *scope = inner->data;
    const int64_t parent =
        count ? ((const struct scope *)enclosing[count - 1]->data)->node : ROOT_NODE;

    scope->node = idle_tree_child(&s->tree, parent, as_escaped(inner->text), scope->traits);
    const struct gap_scope kept = {at.ts,  at.ts + at.dur,   at.pid,
                                   at.tid, g->visited_chain, scope->node};
    ARRAY_PUSH(&s->scopes, kept);
}

void gaps_start(struct gaps *g, struct hold *hold, const struct catalog *catalog)
{
    *g = (struct gaps){.hold = hold,
                       .catalog = catalog,
                       .nesting = nesting_new((struct nesting_visitor){
                           .enclosing_scope = keep_scope, .waiter = find_waiter, .context = g}),
                       .sources = MAP_OF(struct gap_source),
                       .threads = MAP_OF(struct gap_thread),
                       .starved = MAP_OF(struct stretches)};
}

static bool is_stall(const struct event *e)
{
    return e->kind == KIND_OTHER && e->ts != NONE && event_flag(e, F_OVERHEAD);
}

static bool marks_step(const struct event *e)
{
    return (e->kind == KIND_RANGE || e->kind == KIND_MARK) && event_flag(e, F_MARKS_STEP);
}

/*
 * Records come last. Where a source's operators are gone, its earlier records know more than this
 * run can. A record that names no source speaks for all of them.
 */
static enum treatment treat_earlier_record(struct gaps *g, const struct event *record)
{
    struct gap_source *s = record->src == NONE ? NULL : source_of(g, record->src);
    bool *const keeps = s ? &s->keeps_earlier : &g->keeps_earlier;

    *keeps |= !(s ? s->saw_operators : g->saw_operators);
    return *keeps ? LINE_PASSED : LINE_DROPPED;
}

enum treatment gaps_treat(struct gaps *g, const struct event *e)
{
    if ((e->kind == KIND_OP || e->kind == KIND_API) && !is_host_work(e))
        g->saw_operators = source_of(g, e->src)->saw_operators = true;
    if (e->kind == KIND_IDLE || (e->kind == KIND_STEP && event_has(e, F_IDLE_IN)))
        return treat_earlier_record(g, e);
    return is_host_scope(e) || e->kind == KIND_STEP || is_stall(e) || marks_step(e) ? LINE_SEEN
                                                                                    : LINE_PASSED;
}

static void note_step_start(struct gaps *g, const struct event *e)
{
    const struct step_start unknown = {NONE, NONE};
    bool is_new;
    const int64_t index =
        dictionary_intern(&g->step_numbers, IDS(e->src, event_int(e, F_STEP)), &is_new);

    if (is_new)
        ARRAY_PUSH(&g->step_starts, unknown);
    struct step_start *start = ARRAY_EDIT(struct step_start, &g->step_starts, index);
    if (e->kind == KIND_STEP)
        start->border = event_time(e, F_FIRST_TS);
    else
        start->marker_ts = or_else(start->marker_ts, e->ts);
}

/* With no device, the gaps are those between the host's own work, and all are the host's. A pool of
 * threads may do that work, and is then fed by the one that marks the steps. */
static void take_host_work(struct gaps *g, struct gap_source *s, const struct event *e)
{
    const int64_t busy_until = s->any_busy_until;
    const struct usage_work work = {.ts = e->ts, .window = NONE, .request = {e->ts, e->ts}};
    const struct usage_step step = {.device = &s->host,
                                    .idle_before =
                                        busy_until == NONE ? NONE : max64(0, e->ts - busy_until),
                                    .busy_to = max64(busy_until, event_end_ts(e))};

    gaps_take(g, &work, &step,
              (struct gap_ender){e->pid, or_else(s->marking_tid, e->tid), e->tid, NONE,
                                 event_int(e, F_STEP)});
}

void gaps_see(struct gaps *g, const struct event *e)
{
    if (e->kind == KIND_STEP || marks_step(e))
        note_step_start(g, e);
    if (is_stall(e))
        stretches_add(&source_of(g, e->src)->stalls, e->ts, event_end_ts(e), NONE);
    if (!is_host_scope(e))
        return;
    struct gap_source *s = source_of(g, e->src);
    const enum pass pass = event_pass(e);
    s->marking_tid = marks_step(e) ? e->tid : s->marking_tid;
    if (s->is_host_only && is_host_work(e))
        take_host_work(g, s, e);
    if (e->kind == KIND_RANGE || (e->kind == KIND_OP && !event_flag(e, F_FRAME)))
        backward_threads_see(&g->backward_threads, e, pass);
    /* A step's marker has a name of its own each time, and says nothing that the steps do not. */
    if (!s->is_trusted || e->ts + e->dur <= s->all_busy_until || marks_step(e))
        return;
    const struct scope scope = {scope_traits_of(e), pass == PASS_BACKWARD, NONE};
    nesting_scope(g->nesting, host_interval(e), BYTES(scope), scope_name(e).bytes);
}

void gaps_advance(struct gaps *g, int64_t now)
{
    nesting_advance(g->nesting, now);
}

static struct gap_thread *feed(struct gaps *g, int64_t src, int64_t pid, int64_t tid,
                               struct gap_device *device)
{
    if (tid == NONE)
        return NULL;
    struct gap_thread *thread = thread_of(g, src, pid, tid);
    vec_each (struct gap_device *const, fed, &thread->devices)
        if (*fed == device)
            return thread;
    vec_push(&thread->devices, device);
    return thread;
}

/* Where the idle time before a device's first work begins: at its step's start, as in steps.h. */
static int64_t lead_from(struct gaps *g, const struct gap_source *s, const struct usage_work *work,
                         int64_t step)
{
    const int64_t index = dictionary_find(&g->step_numbers, IDS(s->src, step));
    const struct step_start start = index == NONE
                                        ? (struct step_start){NONE, NONE}
                                        : *ARRAY_GET(struct step_start, &g->step_starts, index);
    const bool is_first = s->any_busy_until == NONE && work->window == NONE;
    const int64_t from = start.border != NONE && start.border >= s->any_busy_until ? start.border
                         : is_first ? or_else(start.marker_ts, work->request.ts)
                                    : NONE;

    return step == NONE || from == NONE ? work->ts : min64(from, work->ts);
}

/* One gap, whose first part is the host's. */
struct gap {
    struct gap_device *device;
    int64_t from, host_until, to;
    struct gap_ender ender;
    int64_t chain; /* of the launching thread */
    bool is_long, is_lead;
};

/* Returns the starved time. */
static int64_t keep_part(struct gaps *g, struct gap_source *s, const struct gap *gap, int64_t from,
                         int64_t to)
{
    const int64_t host_until = min64(to, gap->host_until), chains[] = {gap->chain, ANY_THREAD};

    stretches_add(&gap->device->idle, from, to, NONE);
    stretches_add(&s->host_late, max64(from, s->any_busy_until), host_until, gap->ender.step);
    if (!gap->is_long || from >= host_until)
        return 0;
    for (size_t i = 0; i < COUNT(chains); i++)
        stretches_add(
            map_intern(&g->starved, STARVED_KEY(gap->device, gap->ender.pid, chains[i]), NULL),
            from, host_until, NONE);
    return host_until - from;
}

/* For idle time that is no host scope's. */
static void put_aside(struct gap_source *s, const char *name, int64_t ns)
{
    const struct scope_traits traits = {.kind = KIND_OTHER};

    if (ns)
        idle_tree_add(&s->tree,
                      idle_tree_child(&s->tree, ROOT_NODE, as_escaped(str_of(name)), traits), ns,
                      0);
}

/* While the profiler stalls the host, the idle time is the profiler's and no scope's. */
static int64_t keep_gap(struct gaps *g, struct gap_source *s, const struct gap *gap)
{
    int64_t from = gap->from, stalled = 0, starved = 0;

    for (int64_t i = stretches_find(&s->stalls, from); i < s->stalls.all.end; i++) {
        const struct stretch stall = stretch_at(&s->stalls, i);
        const int64_t start = max64(stall.from, from), end = min64(stall.to, gap->host_until);
        if (start >= end)
            break;
        starved += keep_part(g, s, gap, from, start);
        stalled += end - start;
        from = end;
    }
    /* First work that starts long after its launch has waited for work from before the capture. */
    const int64_t queued = gap->to - gap->host_until,
                  unseen = gap->is_lead && queued > LONGEST_LATENCY_NS ? queued : 0;
    starved += keep_part(g, s, gap, from, gap->to - unseen);
    idle_tree_add(&s->tree, ROOT_NODE, gap->to - gap->from, starved);
    put_aside(s, PROFILER_SCOPE, stalled);
    put_aside(s, UNSEEN_SCOPE, unseen);
    return stalled;
}

/* The earliest end is looked for once in as many pieces of work as there are devices. */
static void move_on(struct gap_source *s, struct gap_device *device, int64_t busy_until)
{
    device->busy_until = busy_until;
    s->any_busy_until = max64(s->any_busy_until, busy_until);
    s->all_busy_until = min64(s->all_busy_until, busy_until);
    if (++s->work_since_review < s->devices.values.n)
        return;
    s->work_since_review = 0;
    s->all_busy_until = busy_until;
    map_each (const struct gap_device, other, &s->devices)
        s->all_busy_until = min64(s->all_busy_until, other->busy_until);
}

void gaps_take(struct gaps *g, const struct usage_work *work, const struct usage_step *step,
               struct gap_ender by)
{
    struct gap_source *s = source_of(g, step->device->src);
    bool is_new;

    if (!s->is_trusted)
        return;
    struct gap_device *device = map_intern(&s->devices, IDS(step->device->device), &is_new);
    device->usage = step->device;
    if (is_new)
        vec_push(&thread_of(g, s->src, NONE, ANY_THREAD)->devices, device);
    const struct gap_thread *launching = feed(g, s->src, by.pid, by.tid, device);
    feed(g, s->src, by.pid, by.waiting_tid, device);
    feed(g, s->src, by.pid, by.issuing_tid, device);

    const int64_t from =
        step->idle_before == NONE ? lead_from(g, s, work, by.step) : work->ts - step->idle_before;
    if (from < work->ts) {
        const int64_t host = idle_of_host(work->ts, work->ts - from, work->request);
        const struct gap gap = {device,
                                from,
                                from + host,
                                work->ts,
                                by,
                                launching ? launching->chain : NONE,
                                starved_part(host) > 0,
                                step->idle_before == NONE};
        const int64_t stalled = keep_gap(g, s, &gap);
        if (gap.is_lead)
            step->device->lead_ns += work->ts - from;
        else
            step->device->profiler_ns += device_doubt_host(step->device, stalled);
    }
    move_on(s, device, step->busy_to);
}

static void finish_source(struct gaps *g, struct gap_source *s)
{
    if (gaps_are_trusted(catalog_source(g->catalog, s->src))) {
        charge_scopes(g, s);
        if (idle_node_at(&s->tree, ROOT_NODE)->children_ns && !s->keeps_earlier &&
            !g->keeps_earlier) {
            idle_tree_write(&s->tree, s->src, g->hold);
            if (!s->is_host_only)
                write_idle_of_steps(g, s);
        }
    }
    map_each (struct gap_device, device, &s->devices)
        array_free(&device->idle.all);
    map_free(&s->devices);
    idle_tree_free(&s->tree);
    array_free(&s->scopes);
    array_free(&s->stalls.all);
    array_free(&s->host_late.all);
}

void gaps_finish(struct gaps *g)
{
    nesting_finish(g->nesting);
    map_each (struct gap_source, s, &g->sources)
        finish_source(g, s);
    map_each (struct gap_thread, thread, &g->threads)
        free(thread->devices.at);
    map_each (struct stretches, starved, &g->starved)
        array_free(&starved->all);
    backward_threads_free(&g->backward_threads);
    dictionary_free(&g->step_numbers);
    array_free(&g->step_starts);
    map_free(&g->sources);
    map_free(&g->threads);
    map_free(&g->starved);
}
