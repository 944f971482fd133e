/*
 * The MPI communicators of an Nsight Systems session. A call names one by a handle, which means
 * something only in its process and until it is freed, and names its peer by the rank in there.
 * This finds a name that all members share, and the peer's rank in MPI_COMM_WORLD.
 *
 * By default a process records only its own rank and who has rank 0, so the other members are known
 * only if they are in the same session. With NSYS_MPI_STORE_TEAMS_PER_RANK=1 it lists them all.
 */
#ifndef TRACE2EVENTS_MPI_COMMUNICATORS_H
#define TRACE2EVENTS_MPI_COMMUNICATORS_H

#include "base/buf.h"

/* What one process recorded when a communicator was made. A duplicate has no ranks and no size. */
struct communicator_record {
    int64_t process, world_rank, ts;
    int64_t handle, parent; /* the world has no parent */
    int64_t own_rank, size;
    /* The world rank of its rank 0, and how many communicators that one had led before. */
    int64_t leader, leaders_count;
};

struct communicator {
    int64_t id;        /* the same in each member; 0 for one that was not recorded */
    int64_t numbering; /* the same where ranks are, as in a duplicate and its parent */
    int64_t own_rank, size;
};

enum { MPI_WORLD = 1 }; /* its id and its numbering */

bool is_world_record(const struct communicator_record *record);

struct communicators *communicators_new(void);
void communicators_free(struct communicators *c);

/* In any order. `members` is an array of world ranks as int32_t, or empty. */
void communicators_add(struct communicators *c, const struct communicator_record *record,
                       struct str members);
/* What a handle stood for. Ask after all records, by rising process and in each by rising time. */
struct communicator communicator_at(struct communicators *c, int64_t process, int64_t ts,
                                    int64_t handle);
/* NONE where the session does not tell. */
int64_t world_rank_of(struct communicators *c, const struct communicator *in, int64_t rank);

#endif
