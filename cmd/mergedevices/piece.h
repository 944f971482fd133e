/* What matching keeps of a piece of work. */
#ifndef MERGEDEVICES_PIECE_H
#define MERGEDEVICES_PIECE_H

#include "analysis/collective.h"

struct piece {
    int64_t line_id, src, device, ts, dur;
    int64_t order; /* the host launches in the same order everywhere; streams may run in any */
    uint64_t name, key, process_group; /* hashes; the last two are 0 where the event has none */
    uint32_t member;                   /* who did it: a group has at most one piece of each */
    uint32_t peers;                    /* the members that could have had it */
    int64_t comm_size;
    enum operation operation;
    bool is_comm, has_dur, is_suspect;
    bool states_operation; /* in its arguments, and not only by its name */
    bool is_alone;         /* it has an empty key: no like on other devices */
};

/* Gets each group of pieces that are the same work. */
struct sink {
    void (*take)(void *context, struct piece *group, size_t count);
    void *context;
};

struct piece piece_of(const struct event *e, int64_t line_id);
/* Puts the lowest source and device first. */
void sort_group(struct piece *group, size_t count);

static inline int64_t piece_end(const struct piece *piece)
{
    return piece->ts + piece->dur;
}

#endif
