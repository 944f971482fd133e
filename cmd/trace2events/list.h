#ifndef TRACE2EVENTS_LIST_H
#define TRACE2EVENTS_LIST_H

#include "plan.h"

/* Writes one JSON object for each run that would be read, and closes the output. */
void list_runs(const struct plan *plan);

#endif
