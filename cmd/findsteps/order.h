/* Puts each device's work in the order of its program, whatever the order of the stream. */
#ifndef FINDSTEPS_ORDER_H
#define FINDSTEPS_ORDER_H

#include "sequence.h"
#include "spill/sorter.h"
#include "stream/catalog.h"

struct ordering {
    struct sorter *by_start, *by_program;
    struct map devices;
};

/* Each device goes by itself, as one may run many steps behind another. */
struct lane {
    int64_t src, device;
    int64_t early; /* pieces launched before the capture, which are left out */
};

struct ordering ordering_new(void);
void ordering_add(struct ordering *o, const struct event *e, int64_t line_id);
/* Fills an empty sequence with the next lane's work. False after the last. */
bool ordering_next(struct ordering *o, const struct catalog *c, struct lane *lane,
                   struct sequence *s);
void ordering_free(struct ordering *o);

#endif
