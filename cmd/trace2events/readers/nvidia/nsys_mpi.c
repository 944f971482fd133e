#include "nsys_mpi.h"

#include "nsys_ranges.h"
#include "paged_map.h"

/* A send, a receive, or one rank's part in a collective. */
struct transfer {
    const struct mpi_operation *operation; /* NULL for none */
    struct communicator in;
    int64_t other, tag, bytes;
};

/* A transfer that was started, and goes on until a call completes its request. */
struct posting {
    struct transfer transfer;
    int64_t start, end, global_tid; /* of the call that started it */
    int64_t earlier;                /* as `pending`: what the request held before */
    bool is_completed;
};

/*
 * Libraries give one handle to all sends that are done at once, and reuse that of a request that
 * was freed with no wait. So a handle may have several postings, and a wait takes the latest.
 */
struct request {
    int64_t pending; /* an index into `postings` + 1, or 0 */
    struct transfer prepared;
};

struct nsys_mpi {
    struct sorter *calls;
    struct communicators *communicators;
    struct paged_map requests; /* by process and handle */
    struct array postings;
    bool has_parameters; /* older versions record only the names of calls */
};

struct nsys_mpi *nsys_mpi_new(void)
{
    struct nsys_mpi *m = xzalloc(sizeof *m);
    *m = (struct nsys_mpi){.calls = sorter_new(), .communicators = communicators_new()};
    return m;
}

struct nsys_mpi_call nsys_mpi_call_of(int64_t start, int64_t end, int64_t global_tid)
{
    return (struct nsys_mpi_call){start, end, global_tid, NONE, NONE, NONE, NONE, NONE, NONE, NULL};
}

static bool has_parameters(const struct nsys_mpi_call *call)
{
    return call->communicator != NONE || call->request != NONE || call->other != NONE;
}

void nsys_take_mpi_call(struct nsys_session *s, const struct nsys_mpi_call *call, struct str name)
{
    nsys_meet_thread(s, call->global_tid);
    nsys_note_nvtx_time(s, call->start, call->end);
    s->mpi->has_parameters |= has_parameters(call);
    sorter_add(s->mpi->calls,
               KEY(nsys_process_key(call->global_tid), call->start, call->global_tid), BYTES(*call),
               name);
}

void nsys_take_communicator(struct nsys_session *s, struct communicator_record record,
                            struct str members)
{
    struct nsys_process *p = nsys_process_of(s, record.process);
    if (!members.n && is_world_record(&record)) {
        p->rank = record.own_rank;
        p->world_size = record.size;
    }
    record.process = nsys_process_key(record.process);
    record.world_rank = p->rank;
    s->mpi->has_parameters = true;
    communicators_add(s->mpi->communicators, &record, members);
}

/*
 * For an all-reduce nsys counts the message once for each member, or once for each other member if
 * it is done in place, and does not say which. Often only one of the two divides the count.
 */
static int64_t bytes_of_each(int64_t counted, int64_t members)
{
    if (counted <= 0 || members < 2)
        return NONE;
    const bool fits_all = counted % members == 0, fits_others = counted % (members - 1) == 0;
    return fits_all == fits_others ? NONE : counted / (fits_all ? members : members - 1);
}

static struct transfer transfer_of(struct nsys_mpi *m, const struct nsys_mpi_call *call,
                                   const struct mpi_operation *operation)
{
    /* Where others have parameters, a call without any is to or from MPI_PROC_NULL. */
    if (!operation || (m->has_parameters && !has_parameters(call)))
        return (struct transfer){0};
    operation = operation == &mpi_exchange && call->half ? call->half : operation;
    const struct communicator in = communicator_at(
        m->communicators, nsys_process_key(call->global_tid), call->start, call->communicator);
    const int64_t bytes = operation->size == SIZE_SENT       ? call->sent
                          : operation->size == SIZE_RECEIVED ? call->received
                          : operation->size == SIZE_TIMES_MEMBERS
                              ? bytes_of_each(call->sent, in.size)
                              : NONE;
    /* The wildcards are negative. Only a blocking receive is recorded with what they matched. */
    const bool has_other = (operation->has_peer || operation->has_root) && call->other >= 0;
    return (struct transfer){operation, in, has_other ? call->other : NONE,
                             operation->has_peer && call->tag >= 0 ? call->tag : NONE,
                             bytes > 0 ? bytes : NONE};
}

static void put_communicator(struct buf *extra, struct nsys_mpi *m, const struct transfer *t)
{
    put_int(extra, t->operation->has_root ? F_ROOT_RANK : F_PEER,
            world_rank_of(m->communicators, &t->in, t->other));
    put_int(extra, F_COMM_SIZE, t->in.size);
    put_key(extra, F_COMM_GROUP);
    if (t->in.id == MPI_WORLD)
        buf_text(extra, "\"MPI_COMM_WORLD\"");
    else
        buf_printf(extra, "\"MPI_Comm %" PRIx64 "\"", (uint64_t)t->in.id);
    if (t->in.numbering != MPI_WORLD) {
        put_int(extra, F_COMM_RANK, t->in.own_rank);
        put_int(extra, F_COMM_PEER, t->other);
    }
}

static void put_transfer(struct buf *extra, struct nsys_mpi *m, const struct transfer *t)
{
    put_word(extra, F_COLLECTIVE, t->operation->collective);
    put_int(extra, F_BYTES, t->bytes);
    put_int(extra, F_TAG, t->tag);
    if (t->in.id)
        put_communicator(extra, m, t);
    else if (m->has_parameters) /* MPI_COMM_SELF or an intercommunicator: members are not known */
        put_word(extra, F_MATCH, "");
}

static struct nsys_nvtx range_of(int64_t start, int64_t end, int64_t global_tid)
{
    return (struct nsys_nvtx){NVTX_PUSH_POP, start, end, global_tid, NONE, NONE};
}

static void emit_plain(struct nsys_session *s, const struct nsys_nvtx *range, struct str name)
{
    put_word(buf_clear(&s->extra), F_DOMAIN, MPI_DOMAIN);
    nsys_emit_range(s, range, name);
}

/* Only the first range of a call counts as a scope, so that the others do not nest in it. */
static void emit_transfer(struct nsys_session *s, const struct nsys_nvtx *range, struct str name,
                          const struct posting *posting, bool is_first)
{
    struct nsys_process *p = nsys_process_of(s, range->global_tid);
    struct event e = nsys_on_thread(p, range->global_tid, name);
    e.kind = KIND_RANGE;
    e.class = CLASS_COMM;
    e.ts = range->start;
    e.dur = duration_between(range->start, range->end);
    put_word(buf_clear(&s->extra), F_DOMAIN, MPI_DOMAIN);
    put_transfer(&s->extra, s->mpi, &posting->transfer);
    source_meet(p->host.source, &e);
    if (is_time(posting->start) && is_time(p->host.source->first_ns))
        put_int(&s->extra, F_POSTED_TS, posting->start - p->host.source->first_ns);
    if (is_first)
        host_range(&p->host, e, RANGE_PUSHED, buf_str(&s->extra));
    else
        source_emit(p->host.source, e, buf_str(&s->extra));
}

static struct request *request_of(struct nsys_mpi *m, const struct nsys_mpi_call *call)
{
    return PAGED_MAP_AT(struct request, &m->requests,
                        IDS(nsys_process_key(call->global_tid), call->request));
}

static void post(struct nsys_mpi *m, const struct nsys_mpi_call *call, struct transfer transfer)
{
    const struct posting posting = {
        transfer, call->start, call->end, call->global_tid, request_of(m, call)->pending, false};
    if (transfer.operation && call->request != NONE) {
        const int64_t index = ARRAY_PUSH(&m->postings, posting);
        request_of(m, call)->pending = index + 1;
    }
}

static struct posting complete(struct nsys_mpi *m, const struct nsys_mpi_call *call)
{
    struct request *request = request_of(m, call);
    if (!request->pending)
        return (struct posting){0};
    struct posting *latest = ARRAY_EDIT(struct posting, &m->postings, request->pending - 1);
    latest->is_completed = true;
    request->pending = latest->earlier;
    return *latest;
}

/* Follows the record's request. Returns what it completes; that has no operation if nothing. */
static struct posting follow(struct nsys_mpi *m, const struct nsys_mpi_call *call, struct str name)
{
    const struct mpi_function function = mpi_function_named(name);
    const struct transfer transfer = transfer_of(m, call, function.operation);
    if (function.role == MPI_BLOCKS)
        return (struct posting){.transfer = transfer, .start = NONE};
    if (function.role == MPI_COMPLETES)
        return complete(m, call);
    if (function.role == MPI_PREPARES)
        request_of(m, call)->prepared = transfer;
    else if (function.role != MPI_OTHER)
        post(m, call, function.role == MPI_STARTS ? request_of(m, call)->prepared : transfer);
    return (struct posting){0};
}

/* Takes the records of the next call. One that completes nothing, or never returned, is plain. */
static void take_call(struct nsys_session *s, struct buf *name)
{
    struct sorter *calls = s->mpi->calls;
    const struct item *item = sorter_peek(calls);
    const struct nsys_mpi_call first = *(const struct nsys_mpi_call *)item->data;
    const struct nsys_nvtx range = range_of(first.start, first.end, first.global_tid);
    const struct key key = item->key;
    bool has_range = false;
    buf_set(name, item->text);
    for (; item && !key_less(&key, &item->key) && str_equal(item->text, buf_str(name));
         item = sorter_peek(calls)) {
        const struct posting done = follow(s->mpi, sorter_next(calls)->data, buf_str(name));
        if (done.transfer.operation && nsys_nvtx_has_end(s, range.end)) {
            emit_transfer(s, &range, buf_str(name), &done, !has_range);
            has_range = true;
        }
    }
    if (!has_range)
        emit_plain(s, &range, buf_str(name));
}

/* The message of a request that was freed arrives all the same, and its receive needs a send. */
static void emit_sends_without_wait(struct nsys_session *s)
{
    for (int64_t i = 0; i < s->mpi->postings.end; i++) {
        const struct posting p = *ARRAY_GET(struct posting, &s->mpi->postings, i);
        const struct nsys_nvtx range = range_of(p.end, p.end, p.global_tid);
        if (!p.is_completed && p.transfer.operation == &mpi_send && nsys_nvtx_has_end(s, p.end))
            emit_transfer(s, &range, str_of("MPI send with no wait"), &p, false);
    }
}

void nsys_join_mpi(struct nsys_session *s)
{
    struct buf name = {0};
    while (sorter_peek(s->mpi->calls))
        take_call(s, &name);
    emit_sends_without_wait(s);
    buf_free(&name);
    sorter_free(s->mpi->calls);
    communicators_free(s->mpi->communicators);
    paged_map_free(&s->mpi->requests);
    array_free(&s->mpi->postings);
    free(s->mpi);
}
