#include "plan.h"

#include "io/output.h"
#include "table/html/markup.h"
#include "table/names.h"

enum { LONGEST_PROSE = 1000, MOST_OTHERS = 3 };

static void print_finding(const struct finding *f, int64_t saving_alone)
{
    struct buf *out = output(), command = {0};
    buf_text(out, "<p>");
    if (saving_alone != NONE) {
        buf_text(out, f->is_upper_bound || !f->changes.n ? "<b>At most " : "<b>About ");
        buf_duration(out, (double)saving_alone);
        buf_text(out, f->step_saving_ns == NONE ? " off the run.</b> " : " off a step.</b> ");
    }
    html_prose(out, text_fit(buf_str(&f->text), LONGEST_PROSE));
    if (f->changes.n)
        buf_printf(&command, "whatif %.*s", (int)f->words.n, f->words.p);
    html_command(out, buf_str(&command));
    buf_free(&command);
    buf_text(out, "</p>\n");
}

static void print_time(const char *before, int64_t ns)
{
    buf_text(output(), before);
    buf_duration(output(), (double)ns);
}

/* Returns whether it has a range. */
static bool print_entry(const struct plan_entry *entry, int64_t recorded, bool is_bound)
{
    struct buf *out = output();
    const int64_t after = step_or_run(entry->after.best), saving = step_or_run(entry->saving),
                  low = step_or_run(entry->after.low), high = step_or_run(entry->after.high);
    const bool has_range = percent(high - low, after) >= MATTERS_FROM_PCT;
    buf_text(out, "<h3>");
    html_text(out, str_of(finding_cure(entry->finding)));
    buf_text(out, "<small>");
    html_text(out, str_of(entry->finding->rule));
    buf_printf(out,
               "</small></h3><span class=bar><i class=c0 style=\"width:%.1f%%\"></i><i class=saved "
               "style=\"width:%.1f%%\"></i>",
               percent(after, recorded), percent(max64(saving, 0), recorded));
    if (has_range)
        buf_printf(out, "<u style=\"left:%.1f%%;width:%.1f%%\"></u>",
                   percent(min64(low, recorded), recorded),
                   percent(min64(high, recorded) - min64(low, recorded), recorded));
    print_time("</span><div><b>", after);
    buf_text(out, is_bound ? "</b> at best" : "</b>");
    print_time(saving < 0 ? "<small>costs " : "<small>saves ", llabs(saving));
    if (has_range) {
        print_time("</small><small>from ", low);
        print_time(" to ", high);
    }
    buf_text(out, "</small></div>");
    print_finding(entry->finding, NONE);
    return has_range;
}

static bool is_planned(const struct advice *a, const struct finding *f)
{
    vec_each (const struct plan_entry, entry, &a->plan)
        if (entry->finding == f)
            return true;
    return false;
}

static void print_others(const struct advice *a)
{
    size_t shown = 0;
    vec_each (const struct finding, f, &a->findings) {
        if (!f->is_worth_it || is_planned(a, f) || shown == MOST_OTHERS)
            continue;
        buf_text(output(), shown++ ? "" : "<h3>Also found</h3><div class=others>\n");
        print_finding(f, or_else(f->step_saving_ns, f->saving_ns));
    }
    buf_text(output(), shown ? "</div>\n" : "");
}

void plan_print(const struct advice *a)
{
    const int64_t recorded = step_or_run(a->recorded);
    bool has_range = false, is_bound = false;
    buf_printf(output(),
               "<div class=plan><h3>the %s as recorded</h3><span class=bar><i class=c0 "
               "style=\"width:100%%\"></i></span>",
               a->recorded.step_ns == NONE ? "run" : "step");
    print_time("<div><b>", recorded);
    buf_text(output(), "</b></div><p></p>\n");
    vec_each (const struct plan_entry, entry, &a->plan) {
        /* What stands on an upper bound is one too. */
        is_bound |= entry->finding->is_upper_bound;
        has_range |= print_entry(entry, recorded, is_bound);
    }
    buf_printf(output(),
               "</div><p class=note>Each bar is a replay of the trace with that change and those "
               "above it.%s</p>\n",
               has_range ? " A bracket spans the replays that take the guessed waits the other way."
                         : "");
    print_others(a);
}
