/*
 * The MPI calls of an Nsight Systems session. A call in which a rank can wait for another becomes
 * a range of the class "comm", one for each message or collective that it completes.
 *
 *   Irecv(r1)  Isend(r2)      Waitall(r1, r2)
 *   [plain]    [plain]        [comm: recv, posted_ts = Irecv's start]
 *                             [comm: send, posted_ts = Isend's start]
 *
 *   -> {"kind":"range","ts":...,"class":"comm","name":"MPI_Waitall","domain":"MPI",
 *       "collective":"recv","bytes":36,"peer":2,"tag":9,"posted_ts":...,...}
 */
#ifndef TRACE2EVENTS_NSYS_MPI_H
#define TRACE2EVENTS_NSYS_MPI_H

#include "mpi_communicators.h"
#include "mpi_names.h"
#include "nsys_session.h"

/* A call with several requests has a record for each, and MPI_Sendrecv one for each direction. */
struct nsys_mpi_call {
    int64_t start, end, global_tid;
    int64_t communicator, request; /* handles */
    int64_t other;                 /* the peer or the root, as a rank of the communicator */
    int64_t tag, sent, received;
    const struct mpi_operation *half; /* of MPI_Sendrecv, if the direction is known */
};

/* With no parameters. */
struct nsys_mpi_call nsys_mpi_call_of(int64_t start, int64_t end, int64_t global_tid);

struct nsys_mpi *nsys_mpi_new(void);

/* These come in any order. The record's `process` is any global id in it. */
void nsys_take_mpi_call(struct nsys_session *s, const struct nsys_mpi_call *call, struct str name);
void nsys_take_communicator(struct nsys_session *s, struct communicator_record record,
                            struct str members);

/* Writes the events, and frees `s->mpi`. */
void nsys_join_mpi(struct nsys_session *s);

#endif
