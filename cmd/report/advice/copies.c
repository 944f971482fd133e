/* A run in which the device spends much of its busy time on copies and nothing else. */
#include "rule.h"

enum { BOUND_FROM_PCT = 25 };

struct copies {
    struct tally *by_name;
    int64_t other_ns;
    struct buf raw;
};

static void *start(void)
{
    struct copies *c = xzalloc(sizeof *c);
    c->by_name = tally_new((struct tally_extra){0});
    return c;
}

static void see(void *state, const struct event *e)
{
    struct copies *c = state;
    if (!is_work(e) || event_class(e) != CLASS_MEMORY)
        return;
    /* Some devices copy with a kernel, or have one that waits for the copy. */
    if (e->kind == KIND_COPY || str_starts(event_string(e, F_CATEGORY).bytes, CATEGORY_COPY))
        tally_add(c->by_name, unescape(e->name, &c->raw), event_dur(e), NULL);
    else
        c->other_ns = add_ns(c->other_ns, event_dur(e));
}

static void conclude(void *state, struct findings *f)
{
    struct copies *c = state;
    int64_t busy = 0, alone = 0;
    vec_each (const struct device_usage, d, &f->report->overview.devices) {
        busy = add_ns(busy, d->busy_ns);
        alone = add_ns(alone, d->busy_ns - d->class_ns[CLASS_COMPUTE] - d->class_ns[CLASS_COMM] +
                                  d->overlap_ns);
    }
    const int64_t total = tally_total(c->by_name);
    alone = min64(alone - c->other_ns, total);
    if (percent(alone, busy) >= BOUND_FROM_PCT && finding_matters(f, alone) &&
        !findings_lack_work(f)) {
        struct leaders top = leaders_of(f, "name", c->by_name);
        buf_printf(&f->text, "For %.0f%% of its busy time the device only copies",
                   percent(alone, busy));
        say_name(f, ", led by ", buf_str(&top.first));
        buf_printf(&f->text,
                   " (%.0f%%). Keep the data on the device, or copy on another stream while "
                   "kernels run.",
                   percent(top.first_ns, total));
        cure_by(f, CHANGE_WORK, "name", buf_str(&top.regex), 0);
        finding_add(f, str_of("copy-bound"), alone);
        leaders_free(&top);
    }
    tally_free(c->by_name);
    buf_free(&c->raw);
    free(c);
}

const struct rule copies_rule = {start, see, conclude};
