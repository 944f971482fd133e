#include "mpi_names.h"

#include <ctype.h>

enum { LONGEST_STEM = 32 };

const struct mpi_operation mpi_send = {"send|bsend|ssend|rsend", "send", SIZE_SENT, true, false},
                           mpi_receive = {"recv|mrecv", "recv", SIZE_RECEIVED, true, false},
                           mpi_exchange = {"sendrecv|sendrecv_replace", "sendrecv", SIZE_UNKNOWN,
                                           false, false};

static const struct mpi_operation collectives[] = {
    {"allreduce", "allreduce", .size = SIZE_TIMES_MEMBERS},
    {"barrier", "barrier", .size = SIZE_UNKNOWN},
    {"bcast", "broadcast", SIZE_RECEIVED, .has_root = true},
    {"reduce", "reduce", SIZE_SENT, .has_root = true},
    {"gather|gatherv", "gather", SIZE_SENT, .has_root = true},
    {"scatter|scatterv", "scatter", SIZE_RECEIVED, .has_root = true},
    {"allgather|allgatherv", "allgather", .size = SIZE_RECEIVED},
    {"alltoall|alltoallv|alltoallw", "alltoall", .size = SIZE_SENT},
    {"reduce_scatter|reduce_scatter_block", "reduce_scatter", .size = SIZE_SENT},
    {"scan|exscan", "scan", .size = SIZE_UNKNOWN},
};

static const struct mpi_operation *operation_of(struct str stem)
{
    static const struct mpi_operation *const between_two[] = {&mpi_send, &mpi_receive,
                                                              &mpi_exchange};
    for (size_t i = 0; i < COUNT(between_two); i++)
        if (str_choice(stem, between_two[i]->stems) >= 0)
            return between_two[i];
    for (size_t i = 0; i < COUNT(collectives); i++)
        if (str_choice(stem, collectives[i].stems) >= 0)
            return &collectives[i];
    return NULL;
}

struct mpi_function mpi_function_named(struct str name)
{
    char letters[LONGEST_STEM];
    /* Functions that end in _c take large counts. */
    const struct str rest =
        str_head(str_without_suffix(str_after(name, "MPI_"), "_c"), LONGEST_STEM);
    for (size_t i = 0; i < rest.n; i++)
        letters[i] = (char)tolower((unsigned char)rest.p[i]);
    const struct str stem = {letters, rest.n};
    if (str_starts(stem, "wait") || str_starts(stem, "test"))
        return (struct mpi_function){MPI_COMPLETES, NULL};
    if (str_starts(stem, "start"))
        return (struct mpi_function){MPI_STARTS, NULL};
    const enum mpi_role role = str_ends(stem, "_init") ? MPI_PREPARES
                               : str_starts(stem, "i") ? MPI_POSTS
                                                       : MPI_BLOCKS;
    const struct mpi_operation *operation =
        operation_of(str_from(str_without_suffix(stem, "_init"), role == MPI_POSTS));
    return (struct mpi_function){operation ? role : MPI_OTHER, operation};
}
