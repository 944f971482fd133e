/* What people call a run: its first trace, as in "rank0.json.gz and 7 more". */
#ifndef TRACEWEIR_RUN_NAME_H
#define TRACEWEIR_RUN_NAME_H

#include "stream/catalog.h"

/* Appends raw text, with at most so many of the trace's folders. */
void buf_run_name(struct buf *b, const struct catalog *catalog, int32_t folders);

#endif
