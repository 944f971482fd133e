#include "html.h"

static const char style[] =
#include "page.css.inc"
    ;
static const char script[] =
#include "page.js.inc"
    ;

enum {
    ADVICE,
    DEVICES,
    KERNELS,
    RANGES,
    COMM,
    FENCES,
    LAUNCHES,
    JOBS,
    COUNTERS,
    PLOTTED_KERNELS,
    TIMELINE,
    PART_COUNT
};
enum { ADVICE_ROWS = 6, TABLE_ROWS = 25 };

static void *start_timeline(struct report *r)
{
    (void)r;
    return timeline_new();
}

static void see_timeline(void *state, const struct event *e)
{
    timeline_see(state, e);
}

static const struct view timeline_view = {"timeline", NULL, start_timeline, see_timeline, NULL};
static const struct view *const views[PART_COUNT] = {
    &advice_view,   &devices_view, &kernels_view,  &ranges_view,  &comm_view,    &fences_view,
    &launches_view, &jobs_view,    &counters_view, &kernels_view, &timeline_view};

static void print_head(const struct report *r)
{
    struct buf headline = {0}, *out = output();
    overview_headline(&r->overview, r->catalog, &headline);
    buf_text(out, "<!DOCTYPE html>\n<html lang=en><head><meta charset=utf-8><meta name=viewport "
                  "content=\"width=device-width,initial-scale=1\">\n"
                  "<meta http-equiv=Content-Security-Policy content=\"default-src 'none';style-src "
                  "'unsafe-inline';script-src 'unsafe-inline'\">\n<title>");
    html_text(out, buf_str(&headline));
    buf_printf(out,
               "</title>\n<style>\n%s</style></head><body><main>\n<h1>Where the time went</h1><p "
               "class=lead>",
               style);
    html_text(out, buf_str(&headline));
    buf_text(out, "</p>\n");
    buf_free(&headline);
}

static void print_tile(const char *label, double share)
{
    if (share > 0)
        buf_printf(output(), "<div><b>%.1f%%</b>%s</div>", share, label);
}

static void print_tiles(const struct overview *o)
{
    int64_t span = 0, busy = 0, compute = 0, exposed = 0, starved = 0;
    vec_each (const struct device_usage, d, &o->devices) {
        span += d->span_ns;
        busy += d->busy_ns;
        compute += d->class_ns[CLASS_COMPUTE];
        exposed += d->class_ns[CLASS_COMM] - d->overlap_ns;
        starved += d->idle_ns[IDLE_HOST];
    }
    if (!span)
        return;
    buf_text(output(), "<div class=tiles><div><b>");
    buf_duration(output(), (double)overview_span(o));
    buf_printf(output(), "</b>%s</div>",
               o->devices.n > 1 ? "longest device span" : "first work to last");
    print_tile("busy", percent(busy, span));
    print_tile("computing", percent(compute, span));
    print_tile("only communicating", percent(exposed, span));
    print_tile("waiting for the host", percent(starved, span));
    buf_text(output(), "</div>\n");
}

static void print_table(struct report *r, void **states, size_t part, const char *title,
                        int64_t rows)
{
    struct table t;
    const int64_t asked = r->layout.top;
    html_section(views[part]->name, title);
    r->layout.top = min64(or_else(asked, rows), HTML_MOST_ROWS);
    views[part]->print(states[part], r, &t);
    r->layout.top = asked;
}

static void print_roofline(struct report *r, void *kernels)
{
    const struct layout layout = r->layout;
    struct table t;
    r->layout = (struct layout){.format = &format_roofline, .top = NONE};
    kernels_view.print(kernels, r, &t);
    r->layout = layout;
    html_section("roofline", "Roofline");
    roofline_print();
}

static void print_everything(struct report *r)
{
    void *states[PART_COUNT];
    struct table notes = {.layout = &r->layout};
    report_read(r, views, states, PART_COUNT);
    print_head(r);
    overview_note_caveats(&r->overview, r->catalog, &notes);
    report_note_next_step(r, &notes);
    print_tiles(&r->overview);
    html_section("timeline", "Timeline");
    timeline_print(states[TIMELINE], r);
    print_table(r, states, ADVICE, "What to try", ADVICE_ROWS);
    print_table(r, states, DEVICES, "Devices", HTML_MOST_ROWS);
    html_section("imbalance", "Imbalance");
    imbalance_print(r);
    print_table(r, states, KERNELS, "Kernels", TABLE_ROWS);
    print_roofline(r, states[PLOTTED_KERNELS]);
    print_table(r, states, RANGES, "Ranges", TABLE_ROWS);
    print_table(r, states, COMM, "Communication", TABLE_ROWS);
    print_table(r, states, FENCES, "Fences", TABLE_ROWS);
    print_table(r, states, LAUNCHES, "Launches", TABLE_ROWS);
    print_table(r, states, JOBS, "Jobs", TABLE_ROWS);
    print_table(r, states, COUNTERS, "Counters", HTML_MOST_ROWS);
}

static void print_only(struct report *r, const struct view *view)
{
    void *state;
    struct table t;
    report_read(r, &view, &state, 1);
    print_head(r);
    html_section(view->name, view->about);
    r->layout.top = min64(or_else(r->layout.top, HTML_MOST_ROWS), (int64_t)4 * HTML_MOST_ROWS);
    view->print(state, r, &t);
    overview_note_caveats(&r->overview, r->catalog, &t);
}

void print_html(struct report *r, const struct view *only)
{
    r->layout.unicode = true;
    if (only)
        print_only(r, only);
    else
        print_everything(r);
    buf_printf(output(),
               "<footer>Made by traceweir %s. Click a heading to sort, and a shortened name to see "
               "all of it.</footer></main>\n<script>\n%s</script></body></html>\n",
               TRACEWEIR_VERSION, script);
}
