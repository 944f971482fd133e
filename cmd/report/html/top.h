/* The first screen: the verdict, the main figures, and the health of the capture. */
#ifndef REPORT_HTML_TOP_H
#define REPORT_HTML_TOP_H

#include "../view.h"

/* `fencing` is the table of the fencing view. */
void top_print(struct report *r, const struct table *fencing);

#endif
