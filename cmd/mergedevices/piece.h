/* What matching keeps of a piece of work: for a collective, one member's part in it. */
#ifndef MERGEDEVICES_PIECE_H
#define MERGEDEVICES_PIECE_H

#include "analysis/collective.h"
#include "clocks.h"

/*
 * How far apart true partners end on clocks that agree. In a real Megatron job, a send and its
 * receive ended up to 120 us apart, and a broadcast's root 130 us before a receiver started.
 */
enum { ENDS_APART_NS = 150000 };

struct piece {
    struct clock *clock;    /* of its source */
    int64_t device, stream; /* the first is NONE on the host */
    int64_t line_id, ts, dur;
    int64_t arrival;                   /* its start, or that of the call that posted it */
    int64_t order;                     /* its place in its member's program */
    uint64_t name, key, process_group; /* hashes; the last two are 0 where the event has none */
    int64_t peer, tag, root_rank, comm_size;
    int64_t next;    /* the piece of the same collective's next member */
    uint32_t member; /* who did it: a group has at most one piece of each */
    enum operation operation;
    enum direction direction;
    bool is_comm, has_dur, is_suspect;
    bool states_operation; /* in its arguments, and not only by its name */
    bool is_alone;         /* it has an empty key: no like on other devices */
    bool may_be_buffered;  /* as a send, it could end with no receiver in sight */
    bool was_matched;      /* by an earlier run of this tool */
};

/* Pieces that are the same work. */
struct group {
    struct piece *at;
    size_t n;
    int64_t expected; /* how many members it should have; NONE if nothing tells */
    int64_t number;   /* of a collective, once all are found */
};

struct sink {
    void (*take)(void *context, struct group group);
    void *context;
};

struct piece piece_of(const struct event *e, struct clock *clock, int64_t line_id);
/* Puts the lowest source and device first. */
void sort_group(struct group group);
/* What the members say that they do. One with its arguments knows better than one without. */
enum operation group_operation(struct group group);

static inline int64_t piece_end(const struct piece *piece)
{
    return piece->ts + piece->dur;
}

static inline int64_t corrected_end(const struct piece *piece)
{
    return piece->ts == NONE ? 0 : piece_end(piece) + piece->clock->correction;
}

static inline bool is_timed(const struct piece *piece)
{
    return piece->ts != NONE && piece->has_dur && !piece->is_suspect;
}

/* A non-blocking call ends when the program asks for its result, which may be at any later time. */
static inline bool is_posted(const struct piece *piece)
{
    return piece->arrival != piece->ts;
}

#endif
