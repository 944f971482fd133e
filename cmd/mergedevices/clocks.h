/* Puts the clocks of all sources on one origin. */
#ifndef MERGEDEVICES_CLOCKS_H
#define MERGEDEVICES_CLOCKS_H

#include "stream/catalog.h"

struct clock {
    int64_t src;
    int64_t first, last;           /* of its events; NONE without any */
    int64_t last_call, last_fence; /* their starts; NONE without any */
    size_t family;                 /* sources on one clock have the same */
    int64_t guess; /* the shift as it looked at its first event, since the origin may come late */
    int64_t shift; /* what is added to its times in the end */
    int64_t offset, residual, evidence; /* from --align; NONE without */
    int64_t lone_collectives;
};

struct clocks {
    struct map all; /* src -> struct clock */
    struct clock *recent;
    int64_t origin; /* the first one seen; after clocks_settle(), the common one */
    char *name;
    size_t families;
    bool disagree;
};

struct clocks clocks_new(void);
struct clock *clock_of(struct clocks *c, int64_t src);
/* Notes an event that has a time, and returns its clock. */
const struct clock *clocks_see(struct clocks *c, const struct catalog *catalog,
                               const struct event *e);
/* Sets every shift, once all input is read. */
void clocks_settle(struct clocks *c, const struct catalog *catalog, bool will_align);
/* Whether the guesses put events in the same order as the shifts do. */
bool clocks_guessed_right(const struct clocks *c);
/* Moves `ts`, and every field that ends in _ts. `e` then points into `scratch`. */
void shift_times(struct event *e, int64_t shift, struct buf *scratch);
/* Writes the `source` and `device` records, on the common origin. */
void clocks_write_records(struct clocks *c, const struct catalog *catalog);
void clocks_free(struct clocks *c);

#endif
