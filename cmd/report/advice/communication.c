/* Communication that nothing hides, and what it is made of: waiting, latency, or we cannot tell. */
#include "../collectives.h"
#include "rule.h"

/* Below these, a collective's time hardly depends on its size. */
enum { TINY_BYTES = 128 << 10, TINY_NS = 50000, MANY = 20, LONGEST = 3 };

/* A gap that starts this soon after a collective would only grow if that were shorter. */
enum { SOON_NS = 100000 };

struct ending {
    int64_t dur, fence_ts;
};

struct communication {
    struct collectives *collectives;
    /* By device, the latest first: the ends of collectives, and the starts of the host's gaps. */
    struct sorter *edges;
};

/* Sums over all members. */
struct makeup {
    int64_t count, total_ns, judged_ns, wait_ns;
    int64_t tiny, tiny_ns;
    int64_t longest[LONGEST]; /* the longest first */
    bool is_partial;
};

static void *start(void)
{
    struct communication *c = xzalloc(sizeof *c);
    *c = (struct communication){collectives_new(), sorter_new()};
    return c;
}

static void see(void *state, const struct event *e)
{
    struct communication *c = state;
    collectives_see(c->collectives, e);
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
    struct key gap = {NONE, 0, 0};
    for (const struct item *item; (item = sorter_next(edges));) {
        const struct ending *ending = item->data;
        if (!item->key.c)
            gap = item->key;
        else if (item->key.a == gap.a && item->key.b - gap.b <= SOON_NS &&
                 ending->fence_ts >= -gap.b)
            sum += ending->dur;
    }
    return sum;
}

static void add_member(struct makeup *m, const struct participant *member, int64_t wait)
{
    const int64_t own = member->dur - or_else(wait, 0);
    m->count++;
    m->total_ns += member->dur;
    m->judged_ns += wait == NONE ? 0 : member->dur;
    m->wait_ns += or_else(wait, 0);
    /* A small message that takes long is waiting for someone. */
    if (member->bytes <= TINY_BYTES && own <= (member->bytes == NONE ? TINY_NS : 4 * TINY_NS)) {
        m->tiny++;
        m->tiny_ns += own;
    }
    int64_t dur = member->dur;
    for (size_t i = 0; i < LONGEST; i++) {
        const int64_t shorter = min64(dur, m->longest[i]);
        m->longest[i] = max64(dur, m->longest[i]);
        dur = shorter;
    }
}

static struct makeup makeup_of(struct collectives *c, const struct catalog *catalog)
{
    struct makeup m = {0};
    for (struct collective group; collectives_next(c, catalog, &group);)
        for (size_t i = 0; i < group.count; i++)
            if (group.members[i].dur != NONE)
                add_member(&m, &group.members[i], collective_wait(&group, &group.members[i]));
    m.is_partial = c->partial > 0 || c->devices.values.n == 1;
    if (collectives_clocks_disagree(c))
        m.judged_ns = m.wait_ns = 0;
    return m;
}

static bool is_mostly_waiting(const struct makeup *m)
{
    return m->wait_ns > m->total_ns / 2;
}

static void say_cause(struct findings *f, const struct makeup *m)
{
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
    if (is_mostly_waiting(m))
        buf_printf(&f->text,
                   " %.0f%% of it is waiting for a later rank: even out the work before it.",
                   percent(m->wait_ns, m->total_ns));
    else if (m->is_partial)
        buf_text(&f->text,
                 " Transfer and waiting for other ranks look alike here: capture every rank.");
    else if (m->judged_ns > m->total_ns / 2)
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
    if (m->tiny == m->count)
        cure_by_name(f, CHANGE_WORK, "class", str_of("comm"), 0.1);
    finding_add(f, str_of("tiny-collectives"), saving);
}

static void conclude(void *state, struct findings *f)
{
    struct communication *c = state;
    const struct overview *o = &f->report->overview;
    const int64_t devices = max64((int64_t)o->devices.n, 1), unawaited = time_unawaited(c->edges);
    const struct makeup makeup = makeup_of(c->collectives, f->report->catalog);
    int64_t comm = 0, hidden = 0;
    vec_each (const struct device_usage, device, &o->devices) {
        comm += device->class_ns[CLASS_COMM];
        hidden += device->overlap_ns;
    }
    /* Usage is of every device even after a fold. */
    const int64_t exposed = (comm - hidden - unawaited) / devices * f->devices;
    if (finding_matters(f, exposed)) {
        say_time(f, "A device communicates for ", comm / devices);
        if (hidden)
            buf_printf(&f->text, ", and computes during %s%.0f%% of that.",
                       hidden < comm / 100 ? "under "
                       : hidden < comm / 2 ? "only "
                                           : "",
                       fmax(percent(hidden, comm), 1));
        else
            buf_text(&f->text, ", and computes during none of that.");
        say_cause(f, &makeup);
        if (!is_mostly_waiting(&makeup))
            cure_by_name(f, CHANGE_WORK, "class", str_of("comm"), 0);
        finding_add(f, str_of("exposed-comm"), exposed);
    }
    tell_tiny(f, &makeup, exposed);
    collectives_free(c->collectives);
    sorter_free(c->edges);
    free(c);
}

const struct rule exposed_comm_rule = {start, see, conclude};
