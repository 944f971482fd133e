#include <sys/stat.h>

#include "advice/advice.h"
#include "analysis/keys.h"
#include "format_folded.h"
#include "headline.h"
#include "html/html.h"
#include "summary.h"

static const struct view *const views[] = {
    &steps_view,  &devices_view, &kernels_view,   &modules_view,  &ops_view,    &ranges_view,
    &copies_view, &gaps_view,    &host_view,      &launches_view, &fences_view, &comm_view,
    &ranks_view,  &path_view,    &memory_view,    &counters_view, &jobs_view,   &marks_view,
    &advice_view, &plan_view,    &prediction_view};

static const char *format, *by, *top, *color;

static void list_views(struct buf *out)
{
    buf_printf(out, "\nViews:\n  %-24s%s\n", "summary",
               "one screen: step time, devices, kernels, advice (default)");
    for (size_t i = 0; i < COUNT(views); i++)
        buf_printf(out, "  %-24s%s\n", views[i]->name, views[i]->about);
    keys_list(out);
}

static const struct view *view_named(const char *name)
{
    for (size_t i = 0; i < COUNT(views); i++)
        if (strcmp(views[i]->name, name) == 0)
            return views[i];
    return NULL;
}

static bool is_view(const char *name)
{
    return view_named(name) || strcmp(name, "summary") == 0;
}

static const struct tool tool = {
    .name = "report",
    .operands = "[VIEW] [FILE]...",
    .purpose = "Print where the time went, for people or for scripts.",
    .flags =
        (const struct flag[]){
            {"format", "FORMAT", "text, csv, json, markdown, html or folded", &format, NULL},
            {"by", "KEY", "group by a key, or by several: op,shape", &by, NULL},
            {"top", "N|all", "the rows to show (default: 20 for people, else all)", &top, NULL},
            {"color", "WHEN", "auto, always or never", &color, NULL},
            {0}},
    .more_help = list_views,
    .is_command = is_view,
    .example = "trace2events trace.json | flowlink | utilization | report kernels --by op",
};

/* Takes the view's name off the operands. NULL is the summary. */
static const struct view *take_view(struct words *operands)
{
    const char *name = operands->n ? operands->at[0] : "-";
    struct stat info;

    if (is_view(name)) {
        operands->at++;
        operands->n--;
    } else if (!strpbrk(name, "-./") && stat(name, &info) < 0) {
        die_usage("'%s' is neither a view nor a file", name);
    }
    return view_named(name);
}

static void print_view(struct report *r, struct printer *printer, const struct view *view)
{
    struct part part = {.view = view, .by = by};
    report_read(r, &part, 1);
    if (view == &plan_view) {
        struct table lead = {0};
        headline_note_verdict(r, printer->format == &format_html ? &part.table : &lead);
        table_print(&lead, printer);
        table_free(&lead);
    }
    if (!part.table.rows.count) {
        const char *needs =
            view->is_of_device && !r->overview.work && catalog_has_flag(r->catalog, F_HOST_ONLY)
                ? "The run used no accelerator; see the views kernels, gaps and path."
                : view->needs;
        table_note(&part.table, "This stream has nothing for the %s view. %s", view->name,
                   needs ? needs : "");
        if (needs && !printer->format->note)
            warning("this stream has nothing for the %s view. %s", view->name, needs);
    }
    health_note_essentials(&r->overview.health, r->catalog, &part.table);
    overview_note_caveats(&r->overview, r->catalog, &part.table);
    if (printer->format == &format_html)
        print_html_part(r, printer, &part);
    else
        table_print(&part.table, printer);
    table_free(&part.table);
}

int main(int argc, char **argv)
{
    static const struct table_format *const formats[] = {
        &format_text, &format_csv, &format_json, &format_markdown, &format_html, &format_folded};
    struct words operands = cli_parse(&tool, argc, argv);
    const struct view *view = take_view(&operands);
    struct printer printer = printer_for(
        formats[option_choice("format", format, "text|csv|json|markdown|html|folded")], top, color);
    if (printer.format == &format_folded) {
        view = &stacks_view;
        printer.top = NONE;
    }
    if (by && view && !view->takes_by)
        die_usage(
            "--by goes with the kernels, ranges, comm and memory views, and with --format folded");
    struct report r = {.alone = view != NULL, .in = stream_open(operands)};
    r.catalog = stream_catalog(r.in);
    r.overview = overview_new(r.catalog);

    if (view)
        print_view(&r, &printer, view);
    else
        (printer.format == &format_html ? print_html : print_summary)(&r, &printer, by);
    if (!printer.format->note) {
        struct table notes = {0};
        health_note_essentials(&r.overview.health, r.catalog, &notes);
        warn_of_notes(&notes);
    }
    output_close();
    advice_free(r.advice);
    overview_free(&r.overview);
    step_times_free(&r.steps);
    rank_times_free(&r.ranks);
    stream_close(r.in);
    return EXIT_SUCCESS;
}
