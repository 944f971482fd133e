/* The members of each collective are brought together, as its bandwidth depends on all of them. */
#include "../view.h"
#include "analysis/collective.h"

#define COLUMNS(X)                                                                                 \
    X(name, "collective", CELL_NAME, 0, 0)                                                         \
    X(count, "count", CELL_COUNT, 0, SUMMED)                                                       \
    X(total_ns, "total", CELL_NS, 0, SUMMED)                                                       \
    X(bytes, "bytes", CELL_BYTES, 2, SUMMED)                                                       \
    X(gbps, "GB/s", CELL_REAL, 6, 0)                                                               \
    X(bus_gbps, "bus GB/s", CELL_REAL, 5, 0)                                                       \
    X(wait_ns, "waiting", CELL_NS, 0, SUMMED)                                                      \
    X(straggler, NULL, CELL_ID, 0, 0)                                                              \
    X(label, "straggler", CELL_TEXT, 0, FOR_PEOPLE)                                                \
    X(straggler_count, "times", CELL_COUNT, 7, 0)                                                  \
    X(transfer_ns, "transfer", CELL_NS, 3, SUMMED)                                                 \
    X(best_bus_gbps, "best bus", CELL_REAL, 4, 0)                                                  \
    X(median_bus_gbps, "median bus", CELL_REAL, 1, 0)
DECLARE_ROWS(row, columns, COLUMNS);

/* The tally keeps statistics of one whole number: here the bus bandwidth, in kB/s. */
static const double units_in_gbps = 1e6, most_gbps = 1e5;

struct participant {
    int64_t dur, wait_ns, bytes, size; /* each may be NONE */
    size_t device, awaited;            /* in `devices` */
    size_t name_length;
    enum operation operation;
    bool lacks_members;
};

struct device_id {
    int64_t src, device;
    int64_t awaited_ns; /* within one collective */
};

/* Each sum is NAN until some member has its figure. */
struct traffic {
    double total_ns, bytes, bytes_ns, bus_bytes, bus_ns, wait_ns, transfer_ns;
};

struct comm {
    const struct catalog *catalog;
    struct grouping by; /* without keys, rows are operations */
    struct sorter *members;
    struct map devices;
    int64_t segment, count;
    bool spans_sources;
    VEC(struct participant) group;
    struct buf names;
};

static void fold(void *row, const void *item)
{
    struct traffic *into = row;
    const struct traffic *from = item;
    accumulate(&into->total_ns, from->total_ns);
    accumulate(&into->bytes, from->bytes);
    accumulate(&into->bytes_ns, from->bytes_ns);
    accumulate(&into->bus_bytes, from->bus_bytes);
    accumulate(&into->bus_ns, from->bus_ns);
    accumulate(&into->wait_ns, from->wait_ns);
    accumulate(&into->transfer_ns, from->transfer_ns);
}

static int64_t weight(const void *row)
{
    return rounded(((const struct traffic *)row)->total_ns);
}

static void *start(struct report *r)
{
    struct comm *c = xzalloc(sizeof *c);
    *c = (struct comm){r->catalog, .members = sorter_new(), .devices = MAP_OF(struct device_id)};
    if (r->by)
        c->by = grouping_parse("by", r->by);
    r->wants_ranks = true;
    return c;
}

static size_t device_index(struct comm *c, int64_t src, int64_t device)
{
    struct device_id *id = map_intern(&c->devices, IDS(src, device), NULL);
    *id = (struct device_id){src, device, 0};
    return map_index(id);
}

static struct str name_of(struct comm *c, const struct event *e)
{
    const struct escaped stated = event_string(e, F_COLLECTIVE);
    if (c->by.keys.n) {
        const struct str value = grouping_value(&c->by, c->catalog, e);
        return value.p ? value : str_of("(none)");
    }
    /* MPI_Allreduce and MPI_Wait say more than the operation that they are a part of. */
    return unescape(stated.p && is_work(e) ? stated : e->name, &c->names);
}

static void see(void *state, const struct event *e)
{
    struct comm *c = state;
    c->segment += e->kind == KIND_BEGIN;
    if (!is_communication(e))
        return;
    const struct str name = name_of(c, e);
    const int64_t group = event_group(e), awaited = event_int(e, F_WAITS_FOR_SRC);
    struct participant m = {.dur = event_comm_ns(e),
                            .wait_ns = event_wait(e),
                            .bytes = event_int(e, F_BYTES),
                            .size = event_int(e, F_COMM_SIZE),
                            .device =
                                device_index(c, e->src, is_work(e) ? or_else(e->device, 0) : NONE),
                            .name_length = name.n,
                            .operation = event_operation(e),
                            .lacks_members = event_flag(e, F_LACKS_MEMBERS)};
    m.awaited =
        awaited == NONE ? m.device : device_index(c, awaited, event_int(e, F_WAITS_FOR_DEVICE));
    c->spans_sources |= awaited != NONE && awaited != e->src;
    sorter_add(c->members, KEY(c->segment, group, group == NONE ? c->count++ : 0), BYTES(m), name);
}

/* How many times each byte of the message crosses the slowest link, at best. */
static double bus_factor(enum operation operation, double members)
{
    const double others = members > 1 ? (members - 1) / members : (double)NAN;
    switch (operation) {
    case OPERATION_ALL_REDUCE:
        return 2 * others;
    case OPERATION_ALL_GATHER:
    case OPERATION_REDUCE_SCATTER:
    case OPERATION_ALL_TO_ALL:
    case OPERATION_GATHER:
    case OPERATION_SCATTER:
        return others;
    default:
        return 1;
    }
}

static bool next_group(struct comm *c)
{
    const struct item *item = sorter_peek(c->members);
    const struct key key = item ? item->key : KEY(0, 0, 0);
    c->group.n = c->names.n = 0;
    for (; (item = sorter_peek(c->members)) && !key_less(&key, &item->key);
         sorter_next(c->members)) {
        vec_push(&c->group, *(const struct participant *)item->data);
        buf_add(&c->names, item->text);
    }
    return c->group.n > 0;
}

static void add_member(struct tally *tally, struct str name, const struct participant *m,
                       size_t present, int64_t transfer_ns)
{
    const double members = real_of(or_else(m->size, m->lacks_members ? NONE : (int64_t)present)),
                 dur = real_of(m->dur), bytes = real_of(m->dur == NONE ? NONE : m->bytes),
                 bus = bytes * bus_factor(m->operation, members), wait = real_of(m->wait_ns),
                 gbps = ratio(bus, (double)transfer_ns);
    const struct traffic traffic = {
        dur, bytes, isnan(bytes) ? bytes : dur, bus, isnan(bus) ? bus : dur, wait, dur - wait};
    tally_add(tally, name, gbps >= 0 ? rounded(fmin(gbps, most_gbps) * units_in_gbps) : NONE,
              &traffic);
}

/* A member that finds its data in a buffer is done at once, so the longest transfer counts. */
static void add_group(struct tally *tally, struct comm *c)
{
    int64_t transfer_ns = 0;
    struct str names = buf_str(&c->names);
    vec_each (const struct participant, m, &c->group) {
        if (m->dur != NONE)
            transfer_ns = max64(transfer_ns, m->dur - or_else(m->wait_ns, 0));
        struct device_id *awaited = map_at(&c->devices, m->awaited);
        awaited->awaited_ns = add_ns(awaited->awaited_ns, or_else(m->wait_ns, 0));
    }
    vec_each (const struct participant, m, &c->group) {
        const struct str name = str_head(names, m->name_length);
        struct device_id *awaited = map_at(&c->devices, m->awaited);
        names = str_from(names, name.n);
        add_member(tally, name, m, c->group.n, transfer_ns);
        if (m->wait_ns > 0 && awaited->awaited_ns && m->awaited != m->device)
            tally_vote(tally, name, (int64_t)m->awaited, awaited->awaited_ns);
        if (m->wait_ns > 0)
            awaited->awaited_ns = 0;
    }
}

static void add_row(const struct comm *c, const struct tally_row *row, struct table *t)
{
    const struct traffic *traffic = row->extra;
    struct buf label = {0};
    int64_t straggler = NONE;
    if (row->winner != NONE) {
        const struct device_id *id = map_at(&c->devices, (size_t)row->winner);
        const int64_t rank = event_int(catalog_source(c->catalog, id->src), F_RANK);
        straggler = or_else(rank, c->spans_sources ? id->src : id->device);
        if (id->device == NONE)
            buf_printf(&label, "%s %" PRId64, rank == NONE ? "src" : "rank",
                       or_else(rank, id->src));
        else
            buf_device_label(&label, c->catalog, id->src, id->device);
    }
    table_add(t, &(struct row){.name = symbol_if(!c->by.keys.n || grouping_is_symbol(&c->by),
                                                 TEXT(row->name)),
                               .count = INT(row->count),
                               .total_ns = INT(rounded(traffic->total_ns)),
                               .bytes = REAL(traffic->bytes),
                               .gbps = REAL(ratio(traffic->bytes, traffic->bytes_ns)),
                               .bus_gbps = REAL(ratio(traffic->bus_bytes, traffic->bus_ns)),
                               .wait_ns = REAL(traffic->wait_ns),
                               .straggler = INT(straggler),
                               .label = TEXT(label.n ? buf_str(&label) : NO_STR),
                               .straggler_count = INT(label.n ? row->votes : NONE),
                               .transfer_ns = REAL(traffic->transfer_ns),
                               .best_bus_gbps = REAL(real_of(row->max) / units_in_gbps),
                               .median_bus_gbps = REAL(
                                   row->max == NONE ? (double)NAN : row->median / units_in_gbps)});
    buf_free(&label);
}

static void finish(void *state, struct report *r, struct table *t)
{
    struct comm *c = state;
    struct tally *tally =
        tally_new((struct tally_extra){sizeof(struct traffic), fold, weight, .needs_spread = true});
    while (next_group(c))
        add_group(tally, c);
    sorter_free(c->members);
    TABLE_START(t, columns, USUAL_TOP);
    if (c->by.keys.n) {
        table_set_title(t, buf_str(&c->by.title));
        report_missing_keys(r, &c->by, t);
    }
    for (const struct tally_row *row; (row = tally_next(tally));)
        add_row(c, row, t);
    rank_times_note_split(&r->ranks, t);
    if (r->alone)
        rank_times_tell_limits(&r->ranks, r->catalog, t);
    if (r->alone && r->ranks.total.wait_ns)
        table_note(t, "A straggler may only pass a delay on. For its root, see: report ranks.");
    if (r->ranks.communicating > 1)
        report_lacks(r, "mergedevices", "waiting time and stragglers", false);
    tally_free(tally);
    grouping_free(&c->by);
    map_free(&c->devices);
    free(c->group.at);
    buf_free(&c->names);
    free(c);
}

const struct view comm_view = {
    "comm",
    "collectives: bytes, bandwidth, waiting, straggler",
    .start = start,
    .see = see,
    .finish = finish,
    .takes_by = true,
    .needs =
        "Trace the ranks' collectives, and name any kernels of your own with trace2events --comm."};
