/* Gathers the members of each collective, for the comm view and for advice. */
#ifndef REPORT_COLLECTIVES_H
#define REPORT_COLLECTIVES_H

#include "view.h"

struct participant {
    int64_t ts, dur, bytes, size;
    size_t device; /* an index for collectives_device() */
    size_t name_at, name_length;
};

struct collective {
    const struct participant *members;
    size_t count;
    const struct participant *last; /* the one that started last; NULL without a single such */
    int64_t latest_start;
};

struct collectives {
    struct sorter *members;
    struct map devices;
    int64_t segment, count, matched, across_sources, apart;
    VEC(struct participant) group;
    struct buf names;
};

struct collectives *collectives_new(void);
void collectives_see(struct collectives *c, const struct event *e);
/* Valid until the next call. */
bool collectives_next(struct collectives *c, struct collective *group);
struct str collectives_name(const struct collectives *c, const struct participant *member);
/* The time that a member spent waiting for the last to start. */
int64_t collective_wait(const struct collective *group, const struct participant *member);
void collectives_device(const struct collectives *c, size_t index, int64_t *src, int64_t *device);
/* After the last group: whether members mostly do not even overlap, which no
 * real collective can. */
bool collectives_clocks_disagree(const struct collectives *c);
void collectives_free(struct collectives *c);

#endif
