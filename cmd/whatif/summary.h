/* The step time and the length of the run, as recorded and as predicted. */
#ifndef WHATIF_SUMMARY_H
#define WHATIF_SUMMARY_H

#include "analysis/graph/prediction.h"

struct summary {
    struct outcome recorded;
    struct prediction predicted;
};

/* On standard error. */
void summary_say(const struct summary *s);
/* As `prediction` records. */
void summary_write(const struct summary *s);

#endif
