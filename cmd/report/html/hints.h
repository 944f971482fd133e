/* How to capture what a page lacks, with the profiler that made its trace. */
#ifndef REPORT_HTML_HINTS_H
#define REPORT_HTML_HINTS_H

#include "stream/catalog.h"

/*
 * `topic` names a view or a key. Gives `general` for a profiler that is not known here, and NULL
 * where the profiler is known and has no such option.
 */
const char *capture_hint(const struct catalog *catalog, const char *topic, const char *general);

#endif
