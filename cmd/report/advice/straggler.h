#ifndef REPORT_STRAGGLER_H
#define REPORT_STRAGGLER_H

#include "rule.h"

/* The waiting that the findings on stragglers and the bubble account for, summed over the ranks. */
int64_t waiting_explained(const struct findings *f);

#endif
