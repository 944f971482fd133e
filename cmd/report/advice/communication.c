/* Communication that nothing hides, and the device that the others wait for. */
#include "../collectives.h"
#include "rule.h"

static void conclude_exposed(void *state, struct findings *f)
{
    const struct overview *o = &f->report->overview;
    int64_t comm = 0, hidden = 0;
    (void)state;
    vec_each (const struct device_usage, device, &o->devices) {
        comm += device->class_ns[CLASS_COMM];
        hidden += device->overlap_ns;
    }
    /* Usage is of every device even after a fold. */
    const int64_t exposed = o->devices.n ? (comm - hidden) / (int64_t)o->devices.n * f->devices : 0;
    if (!finding_matters(f, exposed))
        return;
    say_time(f, "A device communicates for ", comm / max64((int64_t)o->devices.n, 1));
    if (hidden)
        buf_printf(&f->text, ", and computes during only %.0f%% of that.", percent(hidden, comm));
    else
        buf_text(&f->text, ", and computes during none of that.");
    buf_text(&f->text, " Start collectives earlier, or send less; see report comm.");
    finding_add(f, str_of("exposed-comm"), exposed);
}

const struct rule exposed_comm_rule = {NULL, NULL, conclude_exposed};

struct lateness {
    int64_t times, caused_ns;
};

static void *start(void)
{
    return collectives_new();
}

static void see(void *state, const struct event *e)
{
    collectives_see(state, e);
}

static void tell_straggler(struct findings *f, const struct collectives *c, size_t index,
                           const struct lateness *late, int64_t groups)
{
    int64_t src, device;
    collectives_device(c, index, &src, &device);
    buf_text(&f->text, "The others wait for ");
    buf_device_label(&f->text, f->report->catalog, src, device);
    buf_printf(&f->text,
               ", which came last to %" PRId64 " of %" PRId64
               " collectives. Compare it with another rank by eventdiff.",
               late->times, groups);
    finding_add(f, str_of("straggler"), late->caused_ns);
}

static void conclude_straggler(void *state, struct findings *f)
{
    struct collectives *c = state;
    struct lateness *late = xzalloc(c->devices.values.n * sizeof *late), *worst = late;
    int64_t groups = 0;
    for (struct collective group; collectives_next(c, &group);) {
        groups += group.count > 1;
        if (!group.last)
            continue;
        struct lateness *own = &late[group.last->device];
        own->times++;
        /* Whoever waited took that much longer than the last, whatever the clocks say. */
        for (size_t i = 0; i < group.count; i++)
            own->caused_ns += min64(collective_wait(&group, &group.members[i]),
                                    max64(group.members[i].dur - group.last->dur, 0));
        worst = own->caused_ns > worst->caused_ns ? own : worst;
    }
    /* Someone is always last: it takes more than chance would give, and clocks that agree. */
    const double chance = 1 / fmax((double)c->devices.values.n, 1);
    if (groups && worst->times > 1 &&
        ratio((double)worst->times, (double)groups) >= fmin(0.75, 2 * chance) &&
        finding_matters(f, worst->caused_ns) && !collectives_clocks_disagree(c))
        tell_straggler(f, c, (size_t)(worst - late), worst, groups);
    free(late);
    collectives_free(c);
}

const struct rule straggler_rule = {start, see, conclude_straggler};
