/* The plan, drawn as the step shrinking change by change. It needs no script. */
#ifndef REPORT_HTML_PLAN_H
#define REPORT_HTML_PLAN_H

#include "../advice/advice.h"

/* For advice that has a plan. The findings that are in no plan follow it. */
void plan_print(const struct advice *a);

#endif
