/*
 * The tables into which an export sorts MPI's calls. Older exports leave some or all of them among
 * the NVTX events.
 *
 *   MPI_P2P_EVENTS(start, end, globalTid, textId, commHandle, tag, remoteRank, size, requestHandle)
 */
#include "nsys_mpi.h"
#include "nsys_sqlite.h"

static struct nsys_mpi_call call_of(struct query *q)
{
    const int64_t communicator = query_int(q, "commHandle"), size = query_int(q, "size");
    return (struct nsys_mpi_call){
        .start = query_int(q, "start"),
        .end = query_int(q, "end"),
        .global_tid = query_int(q, "globalTid"),
        .communicator = communicator ? communicator : NONE,
        .request = query_int(q, "requestHandle"),
        .other = or_else(query_int(q, "remoteRank"), query_int(q, "rootRank")),
        .tag = query_int(q, "tag"),
        .sent = size,
        .received =
            or_else(query_int(q, "recvSize"), query_int(q, "rootRank") == NONE ? size : NONE)};
}

/*
 * MPI_Sendrecv has two rows, the send with no length and then the receive, or one row if the two
 * have the same parameters. A half with MPI_PROC_NULL has a row with no rank. Older exports leave
 * that row out, so there a single row may be the send, the receive or both.
 */
struct exchanges {
    struct nsys_mpi_call send; /* the row before, if it may be one */
    bool has_null_rows;
};

/* Schema 3.11 has them, and 3.1 does not. */
static bool has_null_rows(struct nsys_export *x)
{
    struct query *q = query_open(
        &x->db, "SELECT value FROM META_DATA_EXPORT WHERE name = 'EXPORT_SCHEMA_VERSION'");
    query_next(q);
    const struct str version = query_text(q, "value");
    const int64_t major = parse_leading_int(version),
                  minor = parse_leading_int(str_after(version, "."));
    query_close(q);
    return major > 3 || (major == 3 && minor >= 11);
}

static void take_half(struct nsys_session *s, struct nsys_mpi_call row, struct str name,
                      const struct mpi_operation *half)
{
    row.half = half;
    if (row.other != NONE)
        nsys_take_mpi_call(s, &row, name);
}

static void take_exchange(struct nsys_session *s, struct exchanges *e, struct nsys_mpi_call row,
                          struct str name)
{
    const bool has_send = e->send.start == row.start && e->send.global_tid == row.global_tid;
    if (!has_send && row.end == row.start) {
        e->send = row;
    } else if (has_send || e->has_null_rows) {
        e->send.end = row.end;
        take_half(s, has_send ? e->send : row, name, &mpi_send);
        take_half(s, row, name, &mpi_receive);
    } else {
        nsys_take_mpi_call(s, &row, name);
    }
}

static void read_calls(struct nsys_export *x, const char *table)
{
    struct exchanges exchanges = {nsys_mpi_call_of(NONE, NONE, NONE), has_null_rows(x)};
    struct query *q = query_open(&x->db, "SELECT * FROM MPI_%s_EVENTS", table);
    while (query_next(q)) {
        const struct nsys_mpi_call call = call_of(q);
        const struct str name = string_by_id(x, query_int(q, "textId"));
        if (str_starts(name, "MPI_Sendrecv") && call.communicator != NONE)
            take_exchange(&x->session, &exchanges, call, name);
        else
            nsys_take_mpi_call(&x->session, &call, name);
    }
    query_close(q);
}

static void read_ranks(struct nsys_export *x)
{
    struct query *q = query_open(
        &x->db, "SELECT globalTid, min(rank) AS rank FROM MPI_RANKS GROUP BY globalTid >> %d",
        NSYS_ID_BITS);
    while (query_next(q)) {
        struct nsys_process *p = nsys_find_process(&x->session, query_int(q, "globalTid"));
        if (p)
            p->rank = query_int(q, "rank");
    }
    query_close(q);
}

static void read_communicators(struct nsys_export *x)
{
    struct buf members = {0};
    struct query *q =
        query_open(&x->db,
                   "SELECT * FROM MPI_COMMUNICATORS JOIN (SELECT globalTid, rank FROM "
                   "MPI_RANKS GROUP BY globalTid >> %d) USING (rank)",
                   NSYS_ID_BITS);
    while (query_next(q)) {
        const struct communicator_record record = {.process = query_int(q, "globalTid"),
                                                   .ts = query_int(q, "timestamp"),
                                                   .handle = query_int(q, "commHandle"),
                                                   .parent = query_int(q, "parentHandle"),
                                                   .own_rank = query_int(q, "localRank"),
                                                   .size = query_int(q, "size"),
                                                   .leader = query_int(q, "groupRoot"),
                                                   .leaders_count = query_int(q, "groupRootUid")};
        buf_clear(&members);
        for (struct str rest = query_text(q, "members"), one;
             rest.n && str_split(&rest, ',', &one);) {
            const int32_t member = (int32_t)or_else(parse_int(one), -1);
            buf_add(&members, BYTES(member));
        }
        nsys_take_communicator(&x->session, record, buf_str(&members));
    }
    query_close(q);
    buf_free(&members);
}

void nsys_sqlite_read_mpi(struct nsys_export *x)
{
    read_calls(x, "OTHER");
    read_calls(x, "P2P");
    read_calls(x, "COLLECTIVES");
    read_calls(x, "START_WAIT");
    read_ranks(x);
    read_communicators(x);
}
