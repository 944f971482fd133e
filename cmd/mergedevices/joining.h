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

struct joining {
    struct store *store;
    struct participant *participants;
    int64_t last_mark;
    bool lacks_ranks;
    bool has_gaps;       /* some capture lacks collectives that others have */
    bool favours_order;  /* the clocks are in doubt, or the devices are said to run in step */
    bool is_last_resort; /* also join what does not overlap, where nothing better explains it */
    piece_list pieces;
};

/* Replaces the sequences by what they become. False if none was joined. */
bool join_pool(struct joining *j, sequence_list *pool);

#endif
