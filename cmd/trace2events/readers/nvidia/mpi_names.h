/* What an MPI function does, by its name. */
#ifndef TRACE2EVENTS_MPI_NAMES_H
#define TRACE2EVENTS_MPI_NAMES_H

#include "base/str.h"

enum mpi_role {
    MPI_OTHER,     /* MPI_Init, MPI_Put */
    MPI_BLOCKS,    /* MPI_Send, MPI_Bcast: the whole operation */
    MPI_POSTS,     /* MPI_Isend, MPI_Ibcast: starts it, and gives a request */
    MPI_PREPARES,  /* MPI_Send_init: gives a request that can be started again and again */
    MPI_STARTS,    /* MPI_Start, MPI_Startall */
    MPI_COMPLETES, /* MPI_Wait, MPI_Test and their like */
};

/* Which of a call's two counts of bytes is the size of its message. */
enum mpi_size { SIZE_UNKNOWN, SIZE_SENT, SIZE_RECEIVED, SIZE_TIMES_MEMBERS };

struct mpi_operation {
    const char *stems;      /* of its functions' names */
    const char *collective; /* as the stream has it */
    enum mpi_size size;
    bool has_peer, has_root;
};

struct mpi_function {
    enum mpi_role role;
    const struct mpi_operation *operation; /* NULL unless it blocks, posts or prepares */
};

struct mpi_function mpi_function_named(struct str name);

/* MPI_Sendrecv does one of each of the other two. */
extern const struct mpi_operation mpi_send, mpi_receive, mpi_exchange;

#endif
