/* Puts the clocks of all sources on one origin. */
#ifndef MERGEDEVICES_CLOCKS_H
#define MERGEDEVICES_CLOCKS_H

#include "stream/catalog.h"

/* A source, and its clock. */
struct clock {
    int64_t src;
    int64_t first, last;           /* of its events; NONE without any */
    int64_t last_call, last_fence; /* their starts; NONE without any */
    /* Its first event of those that hostopfilter keeps; once settled, on the common origin. */
    int64_t capture_start;
    int64_t guess; /* the shift as it looked at its first event, since the origin may come late */
    int64_t shift; /* what is added to its times in the end */

    /* From clocks_settle(). */
    int64_t rank;
    size_t family;                /* sources on one clock have the same */
    uint64_t run;                 /* only sources with the same share collectives */
    bool is_estimated, disagreed; /* the second: in an earlier run of this tool */

    /* From the collectives. */
    struct clock *reference;    /* the lowest source that they tie it to, which may be itself */
    int64_t correction;         /* what would put it on that one's clock */
    int64_t residual, evidence; /* NONE if they tie it to none */
    int64_t lone_collectives;
    bool disagrees;  /* it, or another with its reference, is off and stays so */
    bool is_adrift;  /* it shares a collective with a source whose clock may be anywhere */
    bool is_own_run; /* no reader has said so, but it is another capture of a rank */
};

struct clocks {
    struct map all; /* src -> struct clock */
    struct clock *recent;
    int64_t origin; /* the first one seen; after clocks_settle(), the common one */
    char *name;
    bool will_align;
    /* From clocks_settle(). */
    bool in_doubt;    /* some are unrelated or were found to disagree, or the user says so */
    bool lacks_ranks; /* the job has more than the stream */
};

struct clocks clocks_new(void);
struct clock *clock_of(struct clocks *c, int64_t src);
/* Notes an event that has a time, and returns its clock. */
struct clock *clocks_see(struct clocks *c, const struct catalog *catalog, const struct event *e);
/* Sets every shift, once all input is read. */
void clocks_settle(struct clocks *c, const struct catalog *catalog);
/* Keeps the source's collectives apart from those of sources on other clocks. */
void clock_make_own_run(struct clock *clock);
void clock_forget_correction(struct clock *clock);
/* Whether there is reason to doubt two clocks, and no collective tells how they are related. */
bool clocks_may_differ(const struct clocks *c, const struct clock *a, const struct clock *b);
/* Whether the guesses put events in the same order as the shifts do. */
bool clocks_guessed_right(const struct clocks *c);
/* Moves `ts`, and every field that ends in _ts. `e` then points into `scratch`. */
void shift_times(struct event *e, int64_t shift, struct buf *scratch);
/* Writes the `source` and `device` records, on the common origin. */
void clocks_write_records(struct clocks *c, const struct catalog *catalog);
void clocks_free(struct clocks *c);

static inline bool is_tied(const struct clock *clock)
{
    return clock->residual != NONE;
}

#endif
