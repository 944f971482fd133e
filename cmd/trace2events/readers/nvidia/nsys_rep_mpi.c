#include "nsys_rep_mpi.h"

#include "nsys_mpi.h"
#include "nsys_rep_facts.h"

enum { PAYLOAD_BINARY = 9 };
enum { BINARY_SCHEMA = 1, BINARY_BYTES };
enum { FACTS_PROCESS = 3 };
enum { PROCESS_ID = 1, PROCESS_RESOURCE = 3 };
enum { RESOURCE_TIME = 1, RESOURCE_BYTES = 4 };

/* nsys numbers its schemas from here. */
enum { FIRST_SCHEMA = (1 << 24) + 10000 };

/*
 * The struct of each schema, with a letter for each member.
 *   8 bytes: C communicator, Q request, S bytes sent, R bytes received
 *   4 bytes: t tag, o the peer or the root, n how many requests follow, . one that is not needed
 */
static const struct layout {
    int64_t schema;
    const char *members;
} layouts[] = {
    {1, "CtoS"},      /* MPI_Send */
    {2, "CtoR"},      /* MPI_Recv */
    {3, "CtoSQ"},     /* MPI_Isend */
    {4, "CtoRQ"},     /* MPI_Irecv */
    {21, "C..toS"},   /* MPI_Sendrecv has two records: its send, */
    {21, "Cto....R"}, /* and its receive */
    {22, "..Q"},      /* MPI_Waitany: the request that it completed */
    {23, ".n"},       /* MPI_Waitsome: those that it completed */
    {24, "toR"},      /* MPI_Mrecv */
    {100, "C"},       /* MPI_Barrier */
    {101, "Co.SR"},   /* MPI_Bcast */
    {102, "CSR"},     /* MPI_Allreduce */
    {103, "CQ"},      /* MPI_Ibarrier */
    {104, "Co.QSR"},  /* MPI_Ibcast */
    {105, "CQSR"},    /* MPI_Iallreduce */
    {200, "QR"},      /* MPI_Imrecv */
    {201, "Q"},       /* MPI_Wait */
    {202, "n."},      /* MPI_Waitall */
};

/* Takes a little-endian integer off `rest`. Past its end that is NONE, and `rest` becomes NO_STR.
 */
static int64_t take_integer(struct str *rest, size_t size)
{
    uint64_t value = 0;
    if (rest->n < size) {
        *rest = NO_STR;
        return NONE;
    }
    memcpy(&value, rest->p, size);
    *rest = str_from(*rest, size);
    value = little_endian(value);
    return size == sizeof(int32_t) ? (int32_t)value : (int64_t)value;
}

/* False, and nothing is taken, if the struct is too short. */
static bool take_struct(struct nsys_session *s, struct nsys_mpi_call call, struct str name,
                        const char *members, struct str bytes)
{
    static const char letters[] = "CQSRton.";
    int64_t requests = 0, unused;
    int64_t *const places[] = {&call.communicator, &call.request, &call.sent, &call.received,
                               &call.tag,          &call.other,   &requests,  &unused};
    for (const char *m = members; *m; m++)
        *places[strchr(letters, *m) - letters] =
            take_integer(&bytes, *m >= 'A' && *m <= 'Z' ? sizeof(int64_t) : sizeof(int32_t));
    if (!bytes.p || requests < 0 || (uint64_t)requests > bytes.n / sizeof(int64_t))
        return false;
    call.half = call.sent != NONE ? &mpi_send : &mpi_receive;
    do {
        call.request = requests ? take_integer(&bytes, sizeof(int64_t)) : call.request;
        nsys_take_mpi_call(s, &call, name);
    } while (--requests > 0);
    return true;
}

bool nsys_rep_take_mpi_call(struct nsys_report *r, struct nsys_session *s,
                            const struct nsys_nvtx *range, struct str name, struct message payload)
{
    struct numbered f;
    if (!str_starts(name, "MPI_") || mpi_function_named(name).role == MPI_OTHER)
        return false;
    read_numbered(r, payload, &f);
    read_numbered(r, f.body[PAYLOAD_BINARY], &f);
    const int64_t schema = f.number[BINARY_SCHEMA];
    bool is_taken = false;
    for (const struct layout *l = layouts; l < layouts + COUNT(layouts); l++)
        if (FIRST_SCHEMA + l->schema == schema)
            is_taken |=
                take_struct(s, nsys_mpi_call_of(range->start, range->end, range->global_tid), name,
                            l->members, message_text(f.body[BINARY_BYTES]));
    if (schema != NONE && !is_taken)
        warning_counted("%s: the parameters of %.*s are in a form that is not known, and were "
                        "skipped; to read them, " NSYS_EXPORT_IT,
                        s->path, SHOW(name), s->path);
    return is_taken;
}

/* After its length, a communicator's struct has a byte for each of these. */
enum { AT_PARADIGM = 4, AT_VERSION, AT_FORM, AT_HANDLE = 8 };
enum { PARADIGM_MPI = 1 };
enum { WITH_LEADER = 1, WITH_MEMBERS, DUPLICATE = 0xff };

static void take_communicator(struct nsys_session *s, int64_t process, int64_t ts, struct str bytes)
{
    if (bytes.n < AT_HANDLE || bytes.p[AT_PARADIGM] != PARADIGM_MPI)
        return;
    const uint8_t form = (uint8_t)bytes.p[AT_FORM];
    struct communicator_record c = {.process = process, .ts = ts, .leader = NONE};
    bytes = str_from(bytes, AT_HANDLE);
    c.handle = take_integer(&bytes, sizeof(int64_t));
    c.parent = take_integer(&bytes, sizeof(int64_t));
    if (form != DUPLICATE) {
        c.own_rank = take_integer(&bytes, sizeof(int32_t));
        c.size = take_integer(&bytes, sizeof(int32_t));
    }
    if (form == WITH_LEADER) {
        c.leader = take_integer(&bytes, sizeof(int32_t));
        c.leaders_count = take_integer(&bytes, sizeof(int32_t));
    }
    if (bytes.p && (form == WITH_LEADER || form == WITH_MEMBERS || form == DUPLICATE))
        nsys_take_communicator(s, c, form == WITH_MEMBERS ? bytes : NO_STR);
}

void nsys_rep_read_communicators(struct nsys_report *r, struct nsys_session *s)
{
    struct message facts = nsys_report_payload_facts(r);
    struct numbered f;
    for (struct field process, part; protobuf_next(&r->pb, &facts, &process);) {
        int64_t id = NONE;
        while (process.number == FACTS_PROCESS && protobuf_next(&r->pb, &process.body, &part)) {
            id = part.number == PROCESS_ID ? (int64_t)part.value : id;
            if (part.number == PROCESS_RESOURCE) {
                read_numbered(r, part.body, &f);
                take_communicator(s, id, f.number[RESOURCE_TIME],
                                  message_text(f.body[RESOURCE_BYTES]));
            }
        }
    }
}
