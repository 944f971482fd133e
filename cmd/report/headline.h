/* The sentences that a report begins with. They need a report that `wants_steps`. */
#ifndef REPORT_HEADLINE_H
#define REPORT_HEADLINE_H

#include "view.h"

/* The median and the spread of each phase, and where that time goes. */
void headline_note_steps(const struct report *r, struct table *t);
/* The source whose steps take longest, where there are several. */
void headline_note_slowest(struct report *r, struct table *t);
/* What was read, whether it is a prediction, the health of the capture, and step time. */
void headline_note_all(struct report *r, struct table *t);

#endif
