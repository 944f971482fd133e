/*
 * What is left of the scopes that are dropped, so that a change to one can still be replayed. The
 * times of a call take a twentieth of its line. They are kept for fences, data loaders, fallbacks
 * and the main causes of idle time, and for as many of the other scopes as cost little, those with
 * most idle time in a call first. The rest leave their names, so that whatif can say that it lacks
 * them.
 */
#ifndef TRACEWEIR_REMAINS_H
#define TRACEWEIR_REMAINS_H

#include "base/map.h"
#include "spill/dictionary.h"
#include "stream/event.h"

/* Zero is ready for use. */
struct remains {
    struct map sources;
    struct remains_of_source *recent;
    struct buf text;
};

/* Takes every line, and whether it is dropped. */
void remains_see(struct remains *r, const struct event *e, bool is_dropped);
/* At the end of a segment: writes the `scopes` records, and starts afresh. */
void remains_write(struct remains *r);

#endif
