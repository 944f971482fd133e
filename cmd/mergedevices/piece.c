#include "piece.h"

/* Open MPI's largest eager limit, that of TCP. A longer message waits for its receiver. */
enum { LARGEST_BUFFERED_BYTES = 64 << 10 };

static uint64_t hash_if_any(struct str text)
{
    return text.p ? str_hash(text, 0) | 1 : 0;
}

static void describe_communication(struct piece *piece, const struct event *e)
{
    const bool on_host = !is_work(e);
    piece->operation = event_operation(e);
    piece->states_operation = event_has(e, F_COLLECTIVE);
    const bool is_message = piece->operation == OPERATION_POINT_TO_POINT;
    piece->direction = is_message || e->kind == KIND_COPY ? event_direction(e) : DIRECTION_UNKNOWN;
    piece->comm_size = is_message ? NONE : event_int(e, F_COMM_SIZE);
    piece->root_rank = event_int(e, F_ROOT_RANK);
    piece->peer = is_message ? event_int(e, F_PEER) : NONE;
    piece->tag = is_message ? event_int(e, F_TAG) : NONE;
    piece->may_be_buffered = on_host && event_int(e, F_BYTES) <= LARGEST_BUFFERED_BYTES;
    piece->was_matched = event_has(e, F_GROUP);
    /* Each rank counts its own sends and receives, so their numbers are no key. */
    if (is_message && piece->process_group)
        piece->key = 0;
    /* MPI_Wait may complete what another rank does in MPI_Allreduce, and a send is no receive. */
    if (on_host ? piece->operation != OPERATION_UNKNOWN
                : is_message && direction_in_name(e->name.bytes))
        piece->name = str_hash(IDS(on_host, piece->operation), 0);

    const int64_t posted = e->ts == NONE ? NONE : event_time(e, F_POSTED_TS);
    if (posted != NONE)
        piece->order = piece->arrival = min64(posted, e->ts);
    /* A kernel's launch is known only after flowlink, which must not change the result. */
    else if (!on_host && !piece->key)
        piece->order = e->ts;
}

struct piece piece_of(const struct event *e, struct clock *clock, int64_t line_id)
{
    const struct str key = event_string(e, F_MATCH).bytes;
    struct piece piece = {.clock = clock,
                          .device = is_work(e) ? or_else(e->device, 0) : NONE,
                          .stream = is_work(e) ? e->stream : NONE,
                          .line_id = line_id,
                          .ts = e->ts,
                          .dur = event_dur(e),
                          .arrival = e->ts,
                          .order = or_else(event_time(e, F_LAUNCH_TS), e->ts),
                          .name = str_hash(e->name.bytes, 0),
                          .key = hash_if_any(key),
                          .process_group = hash_if_any(event_string(e, F_COMM_GROUP).bytes),
                          .is_comm = e->class == CLASS_COMM,
                          .has_dur = e->dur != NONE,
                          .is_suspect = is_suspect(e),
                          .is_alone = key.p && !key.n};
    if (piece.is_comm)
        describe_communication(&piece, e);
    return piece;
}

static int by_device(const void *left, const void *right)
{
    const struct piece *a = left, *b = right;
    return a->clock != b->clock ? compare64(a->clock->src, b->clock->src)
                                : compare64(a->device, b->device);
}

void sort_group(struct group group)
{
    qsort(group.at, group.n, sizeof *group.at, by_device);
}

enum operation group_operation(struct group group)
{
    vec_each (const struct piece, piece, &group)
        if (piece->states_operation)
            return piece->operation;
    return group.at->operation;
}
