/* The health of a capture in words, the same for every tool. */
#ifndef TRACEWEIR_HEALTH_NOTES_H
#define TRACEWEIR_HEALTH_NOTES_H

#include "analysis/health.h"
#include "table/table.h"

/* What no report may leave unsaid: that it is a prediction, and that work is left out. */
void health_note_essentials(const struct health *h, const struct catalog *catalog, struct table *t);
/* Launches and work that do not fit together. */
void health_note_links(const struct health *h, const struct catalog *catalog, struct table *t);
/* Puts the table's notes on standard error, and frees it. */
void warn_of_notes(struct table *t);

#endif
