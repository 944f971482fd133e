/* Prints a comparison, in the way that suits the format. */
#ifndef EVENTDIFF_SHOW_H
#define EVENTDIFF_SHOW_H

#include "gate.h"
#include "heading.h"
#include "table/print.h"

/* Either table may be NULL. Where there are both, programs get that of the work. */
struct outcome {
    const struct run *a, *b; /* `a` is NULL where there is only a budget */
    struct heading heading;
    struct table *causes, *work;
    const struct gate *gate;
};

void show(struct outcome *o, struct printer *p);

#endif
