/* A wait for the device drains its queue, and the device then stands still until the host catches
 * up. */
#include "rule.h"

#include "table/page.h"

#include <inttypes.h>

struct fences {
    struct tally *by_name;
    struct buf raw;
};

static void *start(void)
{
    struct fences *s = xzalloc(sizeof *s);

    s->by_name = tally_new((struct tally_extra){0});
    return s;
}

static void see(void *state, const struct event *e)
{
    struct fences *s = state;

    if (e->kind == KIND_FENCE && e->ts != NONE && event_is(e, F_CAUSE, "user"))
        tally_add(s->by_name, unescape(e->name, &s->raw), event_dur(e), NULL);
}

static void tell_fences(struct fences *s, struct findings *f, int64_t idle_ns)
{
    const int64_t total = tally_total(s->by_name);

    if (!total)
        return;
    struct leaders top = leaders_of(f, NULL, s->by_name);
    buf_text(&f->text, "The device's queue is drained by ");
    buf_counted(&f->text, top.count, "blocking wait");
    say_name(f, ", most in ", buf_str(&top.first));
    buf_printf(
        &f->text,
        " (%.0f%%). Wait later if the result is not needed yet, or queue more work before it.",
        percent(top.first_ns, total));
    cure_by(f, CHANGE_NO_WAIT, NULL, buf_str(&top.regex), 1);
    finding_add(f, str_of("blocking-sync"), min64(idle_ns, total));
    leaders_free(&top);
}

static void tell_launches(struct findings *f, int64_t idle_ns)
{
    int64_t launches = 0;

    map_each (struct graph_source, s, &f->advice->graph.sources) {
        for (int64_t i = 0; i < s->activity.waits.end; i++) {
            const struct wait *wait = ARRAY_GET(struct wait, &s->activity.waits, i);
            launches += wait->sort == WAIT_IN_LAUNCH && wait->evidence != WAIT_POSSIBLE;
        }
    }
    if (2 * launches < f->report->overview.work)
        return;
    buf_printf(&f->text,
               "%" PRId64
               " launches return only once their kernel has ended, so host and device take "
               "turns. Turn off the setting that makes launches block, which is for debugging.",
               launches);
    cure_by_name(f, CHANGE_NO_WAIT, NULL, str_of(BLOCKING_LAUNCH), 1);
    finding_add(f, str_of("blocking-launch"), idle_ns);
}

static void conclude(void *state, struct findings *f)
{
    struct fences *s = state;
    const int64_t idle_ns = findings_host_idle(f);

    if (finding_matters(f, idle_ns) && !findings_lack_work(f)) {
        tell_fences(s, f, idle_ns);
        tell_launches(f, idle_ns);
    }
    tally_free(s->by_name);
    buf_free(&s->raw);
    free(s);
}

const struct rule blocking_rule = {start, see, conclude};
