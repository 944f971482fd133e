#include "gaps.h"

#include "analysis/idle.h"

enum { MOST_DEVICES = 64, MOST_THREADS = 1 << 16, MOST_OPEN = 4096, FEWEST_TO_SWEEP = 64 };

struct gap_thread {
    uint64_t devices; /* a bit for each that it has launched work on */
    int64_t chain;    /* the thread in which it counts as nested; else itself */
    int64_t pid;
    bool runs_backward;
};

/* The data of a scope in the nesting. */
struct scope {
    struct scope_traits traits;
    bool is_backward;
    struct idle_node *node;
};

struct open_scope {
    int64_t ts, end, idle_ns, starved_ns;
    struct idle_node *node;
    const struct gap_thread *thread;
};

struct gap_device {
    const struct device_usage *usage;
    int64_t busy_until;
    int64_t next_ended; /* the first of `ended` that its next gap can touch */
};

struct gap_source {
    int64_t src;
    int64_t busy_until; /* the earliest of any device's; NONE before the first work */
    VEC(struct gap_device) devices;
    VEC(struct open_scope) open;
    size_t sweep_at;
    struct array ended;
    bool is_explained; /* its gaps are true gaps, on the host's clock */
};

struct gap {
    int64_t from, starved_until, to;
    uint64_t device;
    const struct gap_thread *ender;
};

struct launcher launcher_of(const struct event *work)
{
    return (struct launcher){event_int(work, F_LAUNCH_PID), event_int(work, F_LAUNCH_TID),
                             event_int(work, F_WAITING_TID)};
}

static struct gap_source *source_of(struct gaps *g, int64_t src)
{
    bool is_new = false;
    if (!g->recent || g->recent->src != src)
        g->recent = map_intern(&g->sources, IDS(src), &is_new);
    if (is_new)
        *g->recent = (struct gap_source){.src = src,
                                         .busy_until = NONE,
                                         .sweep_at = FEWEST_TO_SWEEP,
                                         .is_explained = gaps_are_explicable(g->catalog, src)};
    return g->recent;
}

/* NULL for a thread too many. */
static struct gap_thread *thread_of(struct gaps *g, int64_t src, int64_t pid, int64_t tid)
{
    bool is_new = false;
    struct gap_thread *thread = g->threads.values.n < MOST_THREADS
                                    ? map_intern(&g->threads, IDS(src, pid, tid), &is_new)
                                    : map_find(&g->threads, IDS(src, pid, tid));
    if (is_new)
        *thread = (struct gap_thread){tid == ANY_THREAD ? UINT64_MAX : 0, tid, pid, false};
    return thread;
}

/* Moves the scopes that ended by `now` to where the gaps that are still open will find them. */
static void sweep_open(struct gap_source *s, int64_t now)
{
    size_t kept = 0;
    vec_each (const struct open_scope, scope, &s->open) {
        if (scope->end > now)
            s->open.at[kept++] = *scope;
        else if (s->devices.n && scope->end > s->busy_until)
            ARRAY_PUSH(&s->ended, *scope);
        else
            idle_node_add(scope->node, scope->idle_ns, scope->starved_ns);
    }
    s->open.n = kept;
    s->sweep_at = 2 * kept + FEWEST_TO_SWEEP;
}

/* What the engine runs after the last backward operator is still part of backward(). */
static int64_t find_waiter(void *context, const struct nested *inner,
                           struct nested *const *enclosing, size_t count)
{
    struct gaps *g = context;
    const struct interval at = inner->at;
    const struct scope *scope = inner->data;
    (void)enclosing;
    (void)count;
    struct gap_thread *thread = g->visited = thread_of(g, at.src, at.pid, at.tid);
    if (!thread || !(thread->runs_backward |= scope->is_backward))
        return NONE;
    return thread->chain =
               or_else(backward_threads_waiter(&g->backward_threads, at.src, at.pid), at.tid);
}

static void open_scope(void *context, struct nested *inner, struct nested *const *enclosing,
                       size_t count)
{
    struct gaps *g = context;
    struct gap_source *s = source_of(g, inner->at.src);
    struct scope *scope = inner->data;
    struct idle_node *parent =
        count ? ((const struct scope *)enclosing[count - 1]->data)->node : &g->tree.root;
    if (s->open.n >= s->sweep_at)
        sweep_open(s, inner->at.ts);
    if (!g->visited || s->open.n >= MOST_OPEN)
        warning_counted(
            "too many threads or open scopes: one is left out of the idle time by scope");
    else if (parent)
        scope->node = idle_tree_child(&g->tree, parent, as_escaped(inner->text), scope->traits);
    if (scope->node)
        vec_push(&s->open, (struct open_scope){.ts = inner->at.ts,
                                               .end = inner->at.ts + inner->at.dur,
                                               .node = scope->node,
                                               .thread = g->visited});
}

void gaps_start(struct gaps *g, struct hold *hold, const struct catalog *catalog)
{
    *g = (struct gaps){.hold = hold,
                       .catalog = catalog,
                       .nesting = nesting_new((struct nesting_visitor){
                           .enclosing_scope = open_scope, .waiter = find_waiter, .context = g}),
                       .sources = MAP_OF(struct gap_source),
                       .threads = MAP_OF(struct gap_thread)};
}

/* Records come last. Where the operators are gone, the earlier ones know more than this run can. */
enum treatment gaps_treat(struct gaps *g, const struct event *e)
{
    g->saw_operators |= e->kind == KIND_OP || e->kind == KIND_API;
    if (e->kind != KIND_IDLE)
        return is_host_scope(e) ? LINE_SEEN : LINE_PASSED;
    g->keeps_earlier |= !g->saw_operators;
    return g->keeps_earlier ? LINE_PASSED : LINE_DROPPED;
}

void gaps_see(struct gaps *g, const struct event *e)
{
    if (!is_host_scope(e))
        return;
    const struct gap_source *s = source_of(g, e->src);
    const enum pass pass = event_pass(e);
    if (e->kind == KIND_RANGE || (e->kind == KIND_OP && !event_flag(e, F_FRAME)))
        backward_threads_see(&g->backward_threads, e, pass);
    /* A step's marker has a name of its own each time, and says nothing that the steps do not. */
    if (!s->is_explained || e->ts + e->dur <= s->busy_until || event_flag(e, F_MARKS_STEP))
        return;
    const struct scope scope = {scope_traits_of(e), pass == PASS_BACKWARD, NULL};
    nesting_scope(g->nesting, host_interval(e), BYTES(scope), scope_name(e).bytes);
}

void gaps_advance(struct gaps *g, int64_t now)
{
    nesting_advance(g->nesting, now);
}

static void charge(struct open_scope *scope, const struct gap *gap)
{
    const struct gap_thread *thread = scope->thread;
    const int64_t from = max64(scope->ts, gap->from);
    if (!(thread->devices & gap->device))
        return;
    scope->idle_ns = add_ns(scope->idle_ns, max64(0, min64(scope->end, gap->to) - from));
    if (gap->ender && thread->pid == gap->ender->pid &&
        (thread->chain == gap->ender->chain || thread->chain == ANY_THREAD))
        scope->starved_ns += max64(0, min64(scope->end, gap->starved_until) - from);
}

static void charge_all(struct gap_source *s, const struct gap_device *device, const struct gap *gap)
{
    vec_each (struct open_scope, scope, &s->open)
        charge(scope, gap);
    for (int64_t i = device->next_ended; i < s->ended.end; i++)
        charge(ARRAY_EDIT(struct open_scope, &s->ended, i), gap);
}

static void retire_ended(struct gap_source *s, int64_t until)
{
    while (s->ended.first < until) {
        const struct open_scope *scope = ARRAY_GET(struct open_scope, &s->ended, s->ended.first);
        idle_node_add(scope->node, scope->idle_ns, scope->starved_ns);
        ARRAY_SHIFT(struct open_scope, &s->ended);
    }
}

static void move_on(struct gap_source *s, struct gap_device *device, int64_t busy_until)
{
    int64_t needed_from = device->next_ended = s->ended.end;
    s->busy_until = device->busy_until = busy_until;
    vec_each (const struct gap_device, other, &s->devices) {
        s->busy_until = min64(s->busy_until, other->busy_until);
        needed_from = min64(needed_from, other->next_ended);
    }
    retire_ended(s, needed_from);
}

/* NULL for a device too many. */
static struct gap_device *device_of(struct gap_source *s, const struct device_usage *usage)
{
    vec_each (struct gap_device, device, &s->devices)
        if (device->usage == usage)
            return device;
    if (s->devices.n == MOST_DEVICES)
        return NULL;
    vec_push(&s->devices, (struct gap_device){.usage = usage});
    return &s->devices.at[s->devices.n - 1];
}

static struct gap_thread *feed(struct gaps *g, int64_t src, int64_t pid, int64_t tid,
                               uint64_t device)
{
    struct gap_thread *thread = tid == NONE ? NULL : thread_of(g, src, pid, tid);
    if (thread)
        thread->devices |= device;
    return thread;
}

void gaps_take(struct gaps *g, const struct usage_step *step, struct launcher by)
{
    struct gap_source *s = source_of(g, step->device->src);
    if (!s->is_explained)
        return;
    const int64_t idle = or_else(step->idle_before, 0), starved = starved_part(step->host_idle);
    struct gap_device *device = device_of(s, step->device);
    idle_node_add(&g->tree.root, idle, starved);
    if (!device)
        return;
    const uint64_t bit = UINT64_C(1) << (device - s->devices.at);
    feed(g, s->src, by.pid, by.waiting_tid, bit);
    const struct gap gap = {step->ts - idle, step->ts - idle + starved, step->ts, bit,
                            feed(g, s->src, by.pid, by.tid, bit)};
    if (idle)
        charge_all(s, device, &gap);
    move_on(s, device, step->busy_to);
    if (idle)
        sweep_open(s, step->ts);
}

void gaps_finish(struct gaps *g)
{
    nesting_finish(g->nesting);
    map_each (struct gap_source, s, &g->sources) {
        sweep_open(s, INT64_MAX);
        retire_ended(s, s->ended.end);
        array_free(&s->ended);
        free(s->open.at);
        free(s->devices.at);
    }
    if (g->tree.root.children_ns && !g->keeps_earlier && !catalog_has_flag(g->catalog, F_HAS_HOLES))
        idle_tree_write(&g->tree, g->hold);
    idle_tree_free(&g->tree);
    backward_threads_free(&g->backward_threads);
    map_free(&g->sources);
    map_free(&g->threads);
}
