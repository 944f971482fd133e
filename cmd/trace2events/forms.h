/* Of the files that have one run's name, in several forms, which to read. */
#ifndef TRACE2EVENTS_FORMS_H
#define TRACE2EVENTS_FORMS_H

#include "operands.h"

/* Keeps the latest run, in its fullest form, and names the other files as skipped. */
void keep_best_form(struct traces *files);

#endif
