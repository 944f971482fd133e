/* Pairs the rows of the two runs, and gives them by the size of their change. */
#ifndef EVENTDIFF_CHANGES_H
#define EVENTDIFF_CHANGES_H

#include "noise.h"
#include "run.h"
#include "spill/tally.h"
#include "table/table.h"

/* One row in one run. Zero is a row that the run lacks. */
struct amount {
    int64_t ns; /* per unit */
    int64_t total_ns, calls;
    struct error error;
};

struct change {
    struct amount of[SIDE_COUNT];
    bool is_symbol;
};

struct tally *changes_new(void);
/* Once for each name and side. */
void changes_add(struct tally *t, struct str name, bool is_symbol, enum side side, struct amount a);

static inline int64_t change_ns(const struct change *c)
{
    return c->of[SIDE_B].ns - c->of[SIDE_A].ns;
}

/* NONE where the steps do not tell. */
int64_t change_noise(const struct change *c);
enum tone change_tone(const struct change *c);
/* A bar as long as the change's share of the largest, in one colour for each direction. */
struct cell change_bar(const struct change *c, int64_t largest_ns);

#define WITHIN_NOISE "within noise"

#endif
