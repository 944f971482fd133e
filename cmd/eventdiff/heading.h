/* What stands above the tables: the step time, and all that makes the two runs hard to compare. */
#ifndef EVENTDIFF_HEADING_H
#define EVENTDIFF_HEADING_H

#include "cause_rows.h"

/* Sentences, as the notes of tables with no rows. */
struct heading {
    struct table step_times; /* the median of all steps, and then their mean */
    struct buf noise;        /* whether the change in their mean is within it */
    struct table findings;   /* the phases, and the causes */
    struct table doubts;     /* these are clauses, as warnings are */
    struct table terms;      /* how to read the table of work */
};

/* `causes` may be NULL. */
struct heading heading_of(const struct comparison *c, const struct cause_rows *causes);
/* For a run that is only held to a budget. */
struct heading heading_of_one(const struct run *r);
void heading_free(struct heading *h);

#endif
