/* What people call a run: its first trace, as in "job/rank0.json.gz and 7 more". */
#ifndef TRACEWEIR_RUN_NAME_H
#define TRACEWEIR_RUN_NAME_H

#include "stream/catalog.h"

/* Appends raw text, with so many of the trace's folders, and one more for a job of many traces. */
void buf_run_name(struct buf *b, const struct catalog *catalog, int32_t folders);

#endif
