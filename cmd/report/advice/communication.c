/* Communication that nothing hides, and what it is made of: waiting, latency, or we cannot tell. */
#include "analysis/collective.h"
#include "straggler.h"

/* Below these, a collective's time hardly depends on its size. */
enum { TINY_BYTES = 128 << 10, TINY_NS = 50000, MANY = 20, LONGEST = 3 };

/* A gap that starts this soon after a collective would only grow if that were shorter. */
enum { SOON_NS = 100000 };

struct ending {
    int64_t dur, fence_ts;
};

struct edge_order {
    int64_t device, minus_ts, is_ending;
};

/* Sums over all members. */
struct makeup {
    int64_t count, total_ns;
    int64_t tiny, tiny_ns;
    int64_t longest[LONGEST]; /* the longest first */
};

struct communication {
    struct makeup makeup;
    bool has_host_calls;
    /* By device, the latest first: the ends of collectives, and the starts of the host's gaps. */
    struct sorter *edges;
};

static void *start(void)
{
    struct communication *c = xzalloc(sizeof *c);
    c->edges = sorter_new();
    return c;
}

static void add_member(struct makeup *m, const struct event *e)
{
    const int64_t own = e->dur - or_else(event_wait(e), 0), bytes = event_int(e, F_BYTES);
    m->count++;
    m->total_ns = add_ns(m->total_ns, e->dur);
    /* A small message that takes long is waiting for someone. */
    if (bytes <= TINY_BYTES && own <= (bytes == NONE ? TINY_NS : 4 * TINY_NS)) {
        m->tiny++;
        m->tiny_ns += own;
    }
    int64_t dur = e->dur;
    for (size_t i = 0; i < LONGEST; i++) {
        const int64_t shorter = min64(dur, m->longest[i]);
        m->longest[i] = max64(dur, m->longest[i]);
        dur = shorter;
    }
}

static void see(void *state, const struct event *e)
{
    struct communication *c = state;
    if (is_communication(e) && e->dur != NONE && !event_flag(e, F_REPEATS_CALL))
        add_member(&c->makeup, e);
    c->has_host_calls |= is_communication(e) && !is_work(e);
    if (!is_work(e) || e->ts == NONE || event_has(e, F_MERGED))
        return;
    const int64_t device = (int64_t)str_hash(IDS(e->src, or_else(e->device, 0)), 0);
    const int64_t idle = event_time(e, F_IDLE_BEFORE);
    if (idle > 0 && event_time(e, F_LAUNCH_TS) > e->ts - idle)
        sorter_add(c->edges, KEY(device, idle - e->ts, false), NO_STR, NO_STR);
    if (e->class == CLASS_COMM) {
        const struct ending ending = {event_dur(e), or_else(event_time(e, F_FENCE_TS), INT64_MAX)};
        sorter_add(c->edges, KEY(device, -event_end_ts(e), true), BYTES(ending), NO_STR);
    }
}

/* Of collectives after which the device ran out of work, while the host was not waiting for it. */
static int64_t time_unawaited(struct sorter *edges)
{
    int64_t sum = 0;
    struct edge_order gap = {NONE, 0, 0};
    for (const struct item *item; (item = sorter_next(edges));) {
        const struct edge_order edge = KEY_AS(struct edge_order, item->key);
        const struct ending *ending = item->data;
        if (!edge.is_ending)
            gap = edge;
        else if (edge.device == gap.device && edge.minus_ts - gap.minus_ts <= SOON_NS &&
                 ending->fence_ts >= -gap.minus_ts)
            sum += ending->dur;
    }
    return sum;
}

static bool is_mostly_waiting(const struct findings *f, const struct makeup *m)
{
    return f->report->ranks.total.wait_ns > m->total_ns / 2;
}

static void say_cause(struct findings *f, const struct makeup *m)
{
    const struct rank_times *ranks = &f->report->ranks;
    int64_t longest = 0;
    for (size_t i = 0; i < LONGEST; i++)
        longest += m->longest[i];
    if (m->count >= MANY / 2 && m->longest[0] > m->total_ns / 2) {
        buf_printf(&f->text, " One of %" PRId64 " calls takes %.0f%% of it.", m->count,
                   percent(m->longest[0], m->total_ns));
    } else if (m->count >= 10 * MANY && longest > m->total_ns / 3) {
        buf_printf(&f->text, " The %d longest of %" PRId64 " calls take %.0f%% of it.", LONGEST,
                   m->count, percent(longest, m->total_ns));
    }
    if (is_mostly_waiting(f, m))
        buf_printf(&f->text, " %.0f%% of it is waiting for a later rank, and %.0f%% transfer: %s.",
                   percent(ranks->total.wait_ns, m->total_ns),
                   percent(ranks->total.transfer_ns, m->total_ns),
                   waiting_explained(f) ? "the saving here is that of hiding the transfer"
                                        : "even out the work before it");
    else if (2 * ranks->lacking > m->count || ranks->communicating == 1)
        buf_text(&f->text,
                 " Transfer and waiting for other ranks look alike here: capture every rank.");
    else if (ranks->total.transfer_ns > m->total_ns / 2)
        buf_text(&f->text, " Most of it is transfer: start collectives earlier, or send less.");
    else
        buf_text(&f->text, " How much is waiting for other ranks is unknown; see report comm.");
}

static void tell_tiny(struct findings *f, const struct makeup *m, int64_t exposed)
{
    const int64_t saving = min64(m->tiny_ns, exposed);
    if (m->tiny < MANY * f->devices || !finding_matters(f, saving))
        return;
    buf_printf(&f->text, "A device takes part in %" PRId64 " tiny collectives",
               m->tiny / f->devices);
    say_time(f, ", of ", m->tiny_ns / max64(m->tiny, 1));
    buf_text(&f->text, " each. That is latency, not bandwidth: fuse them into fewer, larger ones.");
    if (m->tiny == m->count && f->report->overview.linked)
        cure_by_name(f, CHANGE_WORK, "class", str_of("comm"), 0.1);
    finding_add(f, str_of("tiny-collectives"), saving);
}

/* The time in communication, and how much of it compute hides, summed over `count` ranks. */
struct overlap {
    int64_t comm_ns, hidden_ns, count;
};

/* Usage is of every device even after a fold, but it knows nothing of MPI or gloo. */
static struct overlap overlap_of(const struct communication *c, const struct report *r)
{
    struct overlap sum = {0};
    if (c->has_host_calls) {
        vec_each (const struct rank_time, rank, &r->ranks.rows)
            sum = (struct overlap){add_ns(sum.comm_ns, rank->comm_ns),
                                   add_ns(sum.hidden_ns, rank->comm_ns - rank->exposed_ns),
                                   sum.count + 1};
    } else {
        vec_each (const struct device_usage, device, &r->overview.devices)
            sum = (struct overlap){add_ns(sum.comm_ns, device->class_ns[CLASS_COMM]),
                                   add_ns(sum.hidden_ns, device->overlap_ns), sum.count + 1};
    }
    return sum;
}

static void conclude(void *state, struct findings *f)
{
    struct communication *c = state;
    const struct overlap overlap = overlap_of(c, f->report);
    const int64_t devices = max64(overlap.count, 1), comm = overlap.comm_ns,
                  hidden = overlap.hidden_ns;
    /* Waiting with a known cause is told apart. */
    const int64_t exposed =
        (comm - hidden - time_unawaited(c->edges)) / devices * f->devices - waiting_explained(f);
    if (finding_matters(f, exposed)) {
        say_time(f, c->has_host_calls ? "A rank communicates for " : "A device communicates for ",
                 comm / devices);
        if (hidden)
            buf_printf(&f->text, ", and computes during %s%.0f%% of that.",
                       hidden < comm / 100 ? "under "
                       : hidden < comm / 2 ? "only "
                                           : "",
                       fmax(percent(hidden, comm), 1));
        else
            buf_text(&f->text, ", and computes during none of that.");
        say_cause(f, &c->makeup);
        if ((f->report->overview.linked || c->has_host_calls) &&
            (!is_mostly_waiting(f, &c->makeup) || waiting_explained(f)))
            cure_by_name(f, CHANGE_WORK, "class", str_of("comm"), 0);
        finding_add(f, str_of("exposed-comm"), exposed);
    }
    tell_tiny(f, &c->makeup, exposed);
    sorter_free(c->edges);
    free(c);
}

const struct rule exposed_comm_rule = {start, see, conclude};
