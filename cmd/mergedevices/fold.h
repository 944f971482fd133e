/* --fold: one event for the same work on all devices. */
#ifndef MERGEDEVICES_FOLD_H
#define MERGEDEVICES_FOLD_H

#include "analysis/usage.h"
#include "piece.h"
#include "timeline.h"

enum collective_time { COLLECTIVE_MEAN, COLLECTIVE_MIN, COLLECTIVE_MAX };
enum { NAMES_LISTED = 8 };

struct fold {
    struct timeline *timeline;
    enum collective_time collective;
    struct usage usage;
    struct map memberships, process_groups; /* the second: how many devices each has */
    struct buf patch;
    uint64_t listed[NAMES_LISTED]; /* the incomplete work that has been named */
    size_t listed_count;
};

struct fold fold_new(struct timeline *timeline, enum collective_time collective);
/* Sees each piece of work before the fold, and tells it which device it is of. */
void fold_add(struct fold *f, const struct event *e, struct piece *piece);
void fold_group(struct fold *f, struct group group);
/* Adds `idle_before` and `usage` records from the unfolded work, so that they stay true. */
void fold_keep_usage(struct fold *f);
/* For timeline.inspect: names the work that some devices lack. */
void fold_name_incomplete(void *fold, const struct event *e);
void fold_free(struct fold *f);

#endif
