#include "top.h"

#include "../headline.h"
#include "table/html/markup.h"
#include "table/names.h"

enum { LONGEST_NOTE = 1000 };

struct share {
    const char *title;
    double ns;
};

static void print_notes(const char *class, const struct table *t)
{
    vec_each (char *, note, &t->notes)
        html_paragraph(class, text_fit(str_of(*note), LONGEST_NOTE));
}

/* Starts a tile; the caller ends its caption. */
static void start_time_tile(int64_t ns)
{
    buf_text(output(), "<div><b>");
    buf_duration(output(), (double)ns);
    buf_text(output(), "</b>");
}

static void print_time_tile(int64_t ns, const char *before, const char *title)
{
    start_time_tile(ns);
    buf_printf(output(), "%s%s</div>", before, title);
}

static void print_step_tile(const struct step_times *steps, enum step_phase phase)
{
    const struct step_spread *spread = &steps->by_phase[phase];
    struct buf *out = output();
    start_time_tile(spread->median_ns);
    buf_printf(out, "%s%s%s step%s", spread->count > 1 ? "median" : "one", phase ? " " : "",
               phase ? step_phase_name(phase) : "", steps->is_guessed ? " (guessed)" : "");
    if (spread->count > 1) {
        if (steps->rows.end == steps->numbers)
            buf_printf(out, "<small>of %" PRId64 ", from ", spread->count);
        else
            buf_text(out, "<small>from ");
        buf_duration(out, (double)spread->min_ns);
        buf_text(out, " to ");
        buf_duration(out, (double)spread->max_ns);
        buf_text(out, "</small>");
    }
    buf_text(out, "</div>");
}

static void print_time_tiles(const struct report *r, const struct step_split *whole)
{
    for (enum step_phase phase = PHASE_NONE; phase < PHASE_COUNT; phase++)
        if (r->steps.by_phase[phase].count)
            print_step_tile(&r->steps, phase);
    if (r->steps.all.count)
        return;
    const int64_t devices = max64((int64_t)r->overview.devices.n, 1);
    print_time_tile(overview_span(&r->overview), "",
                    devices > 1 ? "longest device span" : "first work to last");
    print_time_tile(whole->busy_ns / devices, "busy", devices > 1 ? ", mean of the devices" : "");
}

static int largest_first(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    return a->ns != b->ns ? (a->ns < b->ns ? 1 : -1) : strcmp(a->title, b->title);
}

static void print_rate_tiles(const struct step_split *s)
{
    const double mfu = step_mfu_pct(s), tokens = step_tokens_per_s(s);
    if (!isnan(mfu))
        buf_printf(output(), "<div><b>%.*f%%</b>MFU<small>from %.0f%% of kernel time</small></div>",
                   mfu < 1 ? 2 : 1, mfu, percent(s->with_peak_ns, s->kernel_ns));
    if (!isnan(tokens))
        buf_printf(output(), "<div><b>%.0f</b>tokens a second</div>", tokens);
}

static void print_tiles(const struct report *r)
{
    const struct step_split s = headline_split(r);
    const double whole = (double)s.busy_ns + (double)s.idle_ns;
    struct share shares[] = {
        {"compute", (double)s.compute_ns},
        {"communication alone", (double)s.exposed_comm_ns},
        {"copies alone", (double)(s.busy_ns - s.compute_ns - s.exposed_comm_ns)},
        {r->overview.work ? "idle" : "outside the operators", (double)(s.idle_ns - s.unseen_ns)},
        {"unknown", (double)s.unseen_ns}};
    if (whole <= 0)
        return;
    qsort(shares, COUNT(shares), sizeof *shares, largest_first);
    buf_text(output(), "<div class=tiles>");
    print_time_tiles(r, &s);
    for (size_t i = 0; i < COUNT(shares) && 1000 * shares[i].ns >= whole; i++)
        buf_printf(output(), "<div><b>%.1f%%</b>%s</div>", 100 * shares[i].ns / whole,
                   shares[i].title);
    print_rate_tiles(&s);
    buf_text(output(), "</div>\n");
}

void top_print(struct report *r, const struct table *fencing)
{
    struct table essentials = {0}, verdict = {0}, faults = {0}, next = {0};
    health_note_essentials(&r->overview.health, r->catalog, &essentials);
    headline_note_verdict(r, &verdict);
    health_note_links(&r->overview.health, r->catalog, &faults);
    overview_note_stalls(&r->overview, &faults);
    overview_note_caveats(&r->overview, r->catalog, &faults);
    report_note_next_step(r, &next);
    print_notes("fault", &essentials);
    print_notes("verdict", &verdict);
    print_tiles(r);
    print_notes("fault", &faults);
    print_notes("note", fencing);
    print_notes("note", &next);
    table_free(&essentials);
    table_free(&verdict);
    table_free(&faults);
    table_free(&next);
}
