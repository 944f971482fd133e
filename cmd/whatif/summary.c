#include "summary.h"

struct figures {
    const char *what, *title;
    int64_t recorded, predicted, low, high;
};

static struct figures figures_of(const struct summary *s, bool of_step)
{
    const struct prediction *p = &s->predicted;
    return of_step ? (struct figures){"step",          "median step",  s->recorded.step_ns,
                                      p->best.step_ns, p->low.step_ns, p->high.step_ns}
                   : (struct figures){"run",          "whole run",   s->recorded.run_ns,
                                      p->best.run_ns, p->low.run_ns, p->high.run_ns};
}

static void say(struct figures f)
{
    struct buf text = {0}, low = {0}, high = {0};
    if (f.recorded == NONE)
        return;
    buf_duration(&text, (double)f.recorded);
    buf_text(&text, " recorded, ");
    buf_duration(&text, (double)f.predicted);
    buf_text(&text, " predicted");
    if (f.recorded > 0)
        buf_printf(&text, " (%+.1f%%)", percent(f.predicted - f.recorded, f.recorded));
    buf_duration(&low, (double)f.low);
    buf_duration(&high, (double)f.high);
    if (!str_equal(buf_str(&low), buf_str(&high)))
        buf_printf(&text, "; %s to %s if guessed waits are otherwise", buf_cstr(&low),
                   buf_cstr(&high));
    inform("%s: %s", f.title, buf_cstr(&text));
    buf_free(&text);
    buf_free(&low);
    buf_free(&high);
}

void summary_say(const struct summary *s)
{
    say(figures_of(s, true));
    say(figures_of(s, false));
}

static void write_record(struct figures f)
{
    const struct event record = event_of(KIND_PREDICTION);
    if (f.recorded == NONE)
        return;
    struct buf *out = output();
    event_start(out, &record);
    put_word(out, F_WHAT, f.what);
    put_int(out, F_RECORDED_NS, f.recorded);
    put_int(out, F_PREDICTED_NS, f.predicted);
    put_int(out, F_LOW_NS, f.low);
    put_int(out, F_HIGH_NS, f.high);
    event_end(out);
}

void summary_write(const struct summary *s)
{
    write_record(figures_of(s, true));
    write_record(figures_of(s, false));
}
