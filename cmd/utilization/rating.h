/* Runs the models over a segment, and sets what they estimate against each device's peak. */
#ifndef UTILIZATION_RATING_H
#define UTILIZATION_RATING_H

#include "spill/sweep.h"

/* Adds the options of the roofline and of every model. */
void rating_flags(struct flags *all);
/* Ends with a usage error on a bad one. */
void rating_check_options(void);

struct rating *rating_start(struct hold *hold, const struct catalog *catalog);
/* The least that it needs of a line. */
enum treatment rating_treat(const struct rating *r, const struct event *e);
void rating_see(struct rating *r, const struct event *e, int64_t line_id);
/* Settles all that is left, and frees `r`. */
void rating_finish(struct rating *r);

#endif
