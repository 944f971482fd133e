#include "top.h"

#include "../headline.h"
#include "slices.h"
#include "table/html/markup.h"
#include "table/names.h"

enum { LONGEST_NOTE = 1000, IDLE_MATTERS_FROM_PCT = 5 };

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
        buf_printf(out, "<small>of %" PRId64 ", from ", spread->count);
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

/* Of the steps where there are any, and else of each device's span. */
static struct step_split split_of(const struct report *r)
{
    struct step_split sum = {0};
    if (r->steps.all.count)
        return r->steps.all.total;
    vec_each (const struct device_usage, d, &r->overview.devices)
        step_split_add(
            &sum, &(struct step_split){.busy_ns = d->busy_ns,
                                       .compute_ns = d->class_ns[CLASS_COMPUTE],
                                       .exposed_comm_ns = d->class_ns[CLASS_COMM] - d->overlap_ns,
                                       .idle_ns = d->span_ns - d->busy_ns});
    return sum;
}

static int largest_first(const void *left, const void *right)
{
    const struct share *a = left, *b = right;
    return a->ns != b->ns ? (a->ns < b->ns ? 1 : -1) : strcmp(a->title, b->title);
}

static void print_tiles(const struct report *r)
{
    const struct step_split s = split_of(r);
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
    buf_text(output(), "</div>\n");
}

/* A sentence that lists the parts of a whole, largest first. */
static void print_shares(const char *start, struct share *shares, size_t count)
{
    struct buf text = {0};
    double whole = 0;
    for (size_t i = 0; i < count; i++)
        whole += shares[i].ns;
    qsort(shares, count, sizeof *shares, largest_first);
    for (size_t i = 0; i < count && 200 * shares[i].ns > whole; i++)
        buf_printf(&text, "%s%.0f%% %s", i ? ", " : start, 100 * shares[i].ns / whole,
                   shares[i].title);
    buf_text(&text, ".");
    if (whole > 0)
        html_paragraph("lead", buf_str(&text));
    buf_free(&text);
}

/* An estimated launch is no evidence. */
static void print_idle_causes(const struct overview *o, const struct catalog *catalog)
{
    struct share causes[IDLE_CAUSE_COUNT] = {
        [IDLE_HOST] = {"waiting for the host to launch", 0},
        [IDLE_DEVICE] = {"with the next work already launched", 0},
        [IDLE_UNKNOWN] = {"unknown", 0}};
    double idle = 0, span = 0;
    vec_each (const struct device_usage, d, &o->devices) {
        if (event_flag(catalog_source(catalog, d->src), F_LAUNCH_ESTIMATED))
            return;
        for (enum idle_cause cause = 0; cause < IDLE_CAUSE_COUNT; cause++)
            causes[cause].ns += (double)d->idle_ns[cause];
        idle += (double)d->span_ns - (double)d->busy_ns;
        span += (double)d->span_ns;
    }
    if (o->linked && 100 * idle >= IDLE_MATTERS_FROM_PCT * span)
        print_shares("The gaps between work: ", causes, IDLE_CAUSE_COUNT);
}

static void print_path_causes(struct table *path)
{
    struct share causes[CAUSE_COUNT] = {{"compute", 0}, {"communication", 0},  {"copies", 0},
                                        {"host", 0},    {"launch latency", 0}, {"unknown", 0}};
    for (struct table_cursor row = {.table = path, .rows = &path->rows}; table_next(&row);)
        causes[cause_named(table_cell(&row, "cause")->text)].ns +=
            (double)or_else(table_cell(&row, "critical_ns")->integer, 0);
    print_shares("What bounds the run, by its critical path: ", causes, CAUSE_COUNT);
}

void top_print(struct report *r, struct table *path, const struct table *fencing)
{
    struct table essentials = {0}, faults = {0}, next = {0};
    health_note_essentials(&r->overview.health, r->catalog, &essentials);
    health_note_links(&r->overview.health, r->catalog, &faults);
    overview_note_caveats(&r->overview, r->catalog, &faults);
    report_note_next_step(r, &next);
    print_notes("fault", &essentials);
    print_tiles(r);
    if (path->rows.count)
        print_path_causes(path);
    else
        print_idle_causes(&r->overview, r->catalog);
    print_notes("fault", &faults);
    print_notes("note", fencing);
    print_notes("note", &next);
    table_free(&essentials);
    table_free(&faults);
    table_free(&next);
}
