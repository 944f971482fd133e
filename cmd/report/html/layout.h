/* Sections and their panes, and the lines that stand for those with no data. */
#ifndef REPORT_HTML_LAYOUT_H
#define REPORT_HTML_LAYOUT_H

#include "../view.h"
#include "table/html/document.h"
#include "table/html/format_html.h"

struct layout {
    const struct report *report;
    struct printer printer;
    struct html_allowance allowance;
    struct buf absent;
};

/* Prints the head of the page. */
void layout_open(struct layout *l, const struct report *r, const struct printer *printer);
/* Prints what was absent, and the foot of the page. */
void layout_close(struct layout *l);

/* Opens the section of a view that has rows. Of another, it notes the absence. */
bool section_opens(struct layout *l, const struct part *part, const char *title);
/* Notes nothing where `cure` is NULL. */
void layout_absent(struct layout *l, const char *title, const char *cure);
/* For what the stream lacks because the trace did, or because `filter` has not run. See hints.h. */
void layout_uncaptured(struct layout *l, const char *title, const char *topic, const char *filter,
                       const char *general);

/* The panes of a section become tabs. */
void pane_open(const char *title);
void pane_close(void);

/* At most so many rows, whatever --top says, and few once the page is full. */
void layout_table(struct layout *l, struct part *part, int64_t rows);
void layout_table_pane(struct layout *l, struct part *part, const char *title, int64_t rows);
/* For a table that repeats a chart: it opens on a click. */
void layout_table_folded(struct layout *l, struct part *part, const char *title, int64_t rows);
void layout_table_section(struct layout *l, struct part *part, const char *title, int64_t rows);

#endif
