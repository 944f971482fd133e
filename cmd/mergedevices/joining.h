/* Joins the sequences of one pool, in rounds, until no two are left that belong together. */
#ifndef MERGEDEVICES_JOINING_H
#define MERGEDEVICES_JOINING_H

#include "sequences.h"

typedef VEC(struct sequence) sequence_list;

/* A device of a rank, or its host, over all its captures. */
struct participant {
    /* Its closest partners: the members of the most frequent collective that ends together. */
    uint64_t partners;
    int64_t times_with_partners;
    int64_t mark; /* scratch, for comparing two sets of members */
};

/* What may be assumed. Each is tried only when those before it have joined all that they can. */
enum resort {
    ON_EVIDENCE,
    DOUBTS_CLOCKS, /* also what does not overlap, between clocks that nothing has tied yet */
    TAKES_NEAREST, /* a message that is left over goes with the one that ends next to it */
    GOES_BY_ORDER  /* only if the clocks are in doubt, or the devices are said to run in step */
};

struct joining {
    struct store *store;
    struct participant *participants;
    int64_t last_mark;
    bool lacks_ranks;
    bool has_gaps; /* some capture lacks collectives that others have */
    enum resort resort;
    piece_list pieces;
};

/* Replaces the sequences by what they become. False if none was joined. */
bool join_pool(struct joining *j, sequence_list *pool);

#endif
