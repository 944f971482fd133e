/* A bar for each rank that shows where it waits, beside one for the waiting that it causes. */
#ifndef REPORT_HTML_RANK_BARS_H
#define REPORT_HTML_RANK_BARS_H

#include "../view.h"

/* The report must want ranks. */
void rank_bars_print(const struct report *r);

#endif
