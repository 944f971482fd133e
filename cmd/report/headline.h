/* The sentences that a report begins with. They need a report that `wants_steps`. */
#ifndef REPORT_HEADLINE_H
#define REPORT_HEADLINE_H

#include "view.h"

/* The step's time, what bounds it, and the best next move. The report must have advice. */
void headline_note_verdict(const struct report *r, struct table *t);
/* Where the time goes: in the usual steps where there are any, and else in the devices' spans. */
struct step_split headline_split(const struct report *r);
/* The median and the spread of each phase, and where that time goes. */
void headline_note_steps(const struct report *r, struct table *t);
/* The source whose steps take longest, where there are several. */
void headline_note_slowest(struct report *r, struct table *t);
/* The verdict and step time, the health of the capture, and what was read. */
void headline_note_all(struct report *r, struct table *t);

#endif
