#include "layout.h"

#include "hints.h"
#include "shell.h"
#include "table/html/markup.h"

enum { ROWS_WHEN_SPENT = 12 };

void layout_open(struct layout *l, const struct report *r, const struct printer *printer)
{
    *l = (struct layout){.report = r, .printer = *printer, .allowance = HTML_ALLOWANCE};
    l->printer.state = &l->allowance;
    shell_open(r);
}

void layout_close(struct layout *l)
{
    if (l->absent.n) {
        section_open("absent", "Not in this stream");
        buf_add(output(), buf_str(&l->absent));
        section_close();
    }
    buf_free(&l->absent);
    shell_close();
}

static const char *filter_of(const struct view *view)
{
    return view == &path_view       ? "critpath"
           : view == &gaps_view     ? "utilization"
           : view == &launches_view ? "flowlink"
                                    : NULL;
}

bool section_opens(struct layout *l, const struct part *part, const char *title)
{
    if (part->table.rows.count)
        section_open(part->view->name, title);
    else if (part->view->needs)
        layout_uncaptured(l, title, part->view->name, filter_of(part->view), part->view->needs);
    return part->table.rows.count > 0;
}

void layout_absent(struct layout *l, const char *title, const char *cure)
{
    if (!cure)
        return;
    buf_printf(&l->absent, "<p class=absent><b>%s.</b> ", title);
    html_prose(&l->absent, str_of(cure));
    buf_text(&l->absent, "</p>\n");
}

void layout_uncaptured(struct layout *l, const char *title, const char *topic, const char *filter,
                       const char *general)
{
    struct buf cure = {0};
    if (filter && !stream_applied(l->report->in, filter))
        buf_printf(&cure, "Add %s to the pipeline.", filter);
    else if (strcmp(topic, host_view.name) == 0 && stream_applied(l->report->in, "hostopfilter"))
        buf_text(&cure, "Leave hostopfilter out of the pipeline.");
    layout_absent(l, title,
                  cure.n ? buf_cstr(&cure) : capture_hint(l->report->catalog, topic, general));
    buf_free(&cure);
}

void pane_open(const char *title)
{
    buf_printf(output(), "<div class=pane><h3>%s</h3>\n", title);
}

void pane_close(void)
{
    buf_text(output(), "</div>\n");
}

void layout_table(struct layout *l, struct part *part, int64_t rows)
{
    struct printer printer = l->printer;
    rows = l->allowance.bytes > 0 ? rows : min64(rows, ROWS_WHEN_SPENT);
    printer.top = min64(or_else(printer.top, rows), rows);
    table_print(&part->table, &printer);
}

void layout_table_pane(struct layout *l, struct part *part, const char *title, int64_t rows)
{
    pane_open(title);
    layout_table(l, part, rows);
    pane_close();
}

void layout_table_folded(struct layout *l, struct part *part, const char *title, int64_t rows)
{
    buf_printf(output(), "<details class=rest><summary>%s</summary>\n", title);
    layout_table(l, part, rows);
    buf_text(output(), "</details>\n");
}

void layout_table_section(struct layout *l, struct part *part, const char *title, int64_t rows)
{
    if (!section_opens(l, part, title))
        return;
    layout_table(l, part, rows);
    section_close();
}
