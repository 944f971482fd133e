/* The HTML report: one file that loads nothing. Each part caps its own size, for 5 MB in all. */
#ifndef REPORT_HTML_H
#define REPORT_HTML_H

#include "../view.h"
#include "table/html/format_html.h"

void print_html(struct report *r, struct printer *printer, const char *by);
/* A page with one finished view. */
void print_html_part(const struct report *r, struct printer *printer, struct part *part);

#endif
