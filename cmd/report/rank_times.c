/*
 * One sweep over each source's work, in time order. Waiting that runs beside compute costs the rank
 * nothing. The rest is its stall, and only that can make it late for the next collective.
 *
 *     compute   |==========|             |=======|
 *     comm           |...... wait ...|===|
 *     stall                |---------|
 */
#include "rank_times.h"

#include "analysis/collective.h"
#include "base/diag.h"
#include "root_causes.h"

/* Streams that were merged apart number their groups alike, so the segment goes above that. */
enum { GROUP_BITS = 40 };

struct piece_order {
    int64_t src, ts;
};

struct piece {
    int64_t device, dur;
    enum work_class class;
};

/* Communication has more to it. */
struct comm_piece {
    struct piece piece;
    struct rank_call call;
    uint64_t members; /* a hash, with the direction of a message */
    bool is_message, is_posting;
};

/* The state of the sweep for one row. */
struct lane {
    size_t row;
    struct array calls;
    struct class_covers covers;
    struct cover busy, compute_or_wait;
    int64_t first_ts;
    int64_t holder, holder_end; /* the call whose wait lasts longest so far */
    bool is_held_by_message;
};

struct sweep {
    struct rank_times *ranks;
    VEC(struct array) calls; /* for each row */
    /* These are of one source. */
    struct map lanes, stretches;
    const struct device_usage *devices;
    size_t device_count;
};

static struct comm_piece describe(const struct rank_times *r, const struct event *e,
                                  struct piece piece)
{
    const int64_t group = event_group(e);
    return (struct comm_piece){
        piece,
        {.group = group < 0 || group >> GROUP_BITS ? NONE : r->segment << GROUP_BITS | group,
         .dur = or_else(event_comm_ns(e), 0),
         .wait_ns = event_wait(e),
         .awaited_src = event_int(e, F_WAITS_FOR_SRC),
         .awaited_device = event_int(e, F_WAITS_FOR_DEVICE),
         .device = piece.device,
         .lacks_members = event_flag(e, F_LACKS_MEMBERS)},
        str_hash(event_string(e, F_MEMBERS).bytes, event_direction(e)),
        .is_message = event_operation(e) == OPERATION_POINT_TO_POINT};
}

/* A non-blocking call is two: others wait for its posting, and it waits where it is completed. */
static void split_posting(struct rank_times *r, const struct event *e, struct comm_piece *comm)
{
    const int64_t posted = event_time(e, F_POSTED_TS);
    if (posted == NONE || posted >= e->ts)
        return;
    struct comm_piece posting = *comm;
    posting.is_posting = true;
    posting.members = ~comm->members;
    posting.piece.dur = posting.call.dur = posting.call.wait_ns = 0;
    sorter_add(r->pieces, KEY(e->src, posted, 0), BYTES(posting), NO_STR);
    comm->call.device = NEVER_AWAITED;
}

void rank_times_see(struct rank_times *r, const struct event *e)
{
    r->segment += e->kind == KIND_BEGIN;
    if (!(is_work(e) || is_host_work(e)) || e->ts == NONE || is_suspect(e))
        return;
    const struct piece piece = {is_work(e) ? or_else(e->device, 0) : NONE, event_dur(e),
                                event_class(e)};
    r->pieces = r->pieces ? r->pieces : sorter_new();
    if (piece.class == CLASS_COMM) {
        struct comm_piece comm = describe(r, e, piece);
        split_posting(r, e, &comm);
        sorter_add(r->pieces, KEY(e->src, e->ts, 0), BYTES(comm), NO_STR);
    } else {
        sorter_add(r->pieces, KEY(e->src, e->ts, 0), BYTES(piece), NO_STR);
    }
}

static struct lane *lane_of(struct sweep *s, int64_t src, int64_t device)
{
    bool is_new;
    if (device == NONE && s->device_count == 1)
        device = s->devices->device;
    struct lane *lane = map_intern(&s->lanes, IDS(device), &is_new);
    if (is_new) {
        *lane = (struct lane){.row = s->ranks->rows.n, .first_ts = NONE, .holder_end = NONE};
        lane->busy.end = lane->compute_or_wait.end = NONE;
        vec_push(&s->ranks->rows, (struct rank_time){.src = src, .device = device});
    }
    return lane;
}

static int64_t covered_until(struct cover cover, int64_t ts)
{
    return cover.ns && cover.end > ts ? cover.ns - (cover.end - ts) : cover.ns;
}

/* Gives the stall since the last call to the one that held the rank. */
static void count_stall(struct sweep *s, struct lane *lane, int64_t ts)
{
    struct comm_split *comm = &s->ranks->rows.at[lane->row].comm;
    const int64_t more = covered_until(lane->compute_or_wait, ts) -
                         covered_until(lane->covers.of[CLASS_COMPUTE], ts) - comm->stall_ns;
    if (more <= 0 || lane->holder_end == NONE)
        return;
    ARRAY_EDIT(struct rank_call, &lane->calls, lane->holder)->stall_ns += more;
    comm->stall_ns += more;
    comm->bubble_stall_ns += lane->is_held_by_message ? more : 0;
}

static void add_split(struct comm_split *sum, struct comm_split part)
{
    sum->transfer_ns = add_ns(sum->transfer_ns, part.transfer_ns);
    sum->wait_ns = add_ns(sum->wait_ns, part.wait_ns);
    sum->unsplit_ns = add_ns(sum->unsplit_ns, part.unsplit_ns);
    sum->bubble_ns = add_ns(sum->bubble_ns, part.bubble_ns);
    sum->stall_ns = add_ns(sum->stall_ns, part.stall_ns);
    sum->bubble_stall_ns = add_ns(sum->bubble_stall_ns, part.bubble_stall_ns);
}

static void take_call(struct sweep *s, struct lane *lane, int64_t ts, struct comm_piece comm)
{
    struct rank_time *row = &s->ranks->rows.at[lane->row];
    int64_t *stretch =
        map_intern(&s->stretches, IDS((int64_t)lane->row, (int64_t)comm.members), NULL);
    const int64_t wait = comm.call.wait_ns;
    count_stall(s, lane, ts);
    comm.call.stalled_before = row->comm.stall_ns;
    comm.call.stretch_start = *stretch;
    const int64_t index = ARRAY_PUSH(&lane->calls, comm.call);
    *stretch = index + 1;
    if (comm.is_posting)
        return;
    row->calls++;
    s->ranks->lacking += comm.call.lacks_members;
    add_split(&row->comm, wait == NONE
                              ? (struct comm_split){.unsplit_ns = comm.call.dur}
                              : (struct comm_split){comm.call.dur - wait, wait,
                                                    .bubble_ns = comm.is_message ? wait : 0});
    if (wait <= 0 || ts + wait <= lane->holder_end)
        return;
    cover_add(&lane->compute_or_wait, ts, ts + wait);
    lane->holder = index;
    lane->holder_end = ts + wait;
    lane->is_held_by_message = comm.is_message;
}

static void take(struct sweep *s, const struct item *item)
{
    const struct piece_order at = KEY_AS(struct piece_order, item->key);
    const struct piece *piece = item->data;
    struct lane *lane = lane_of(s, at.src, piece->device);
    s->ranks->rows.at[lane->row].pieces++;
    if (piece->class == CLASS_COMM)
        take_call(s, lane, at.ts, *(const struct comm_piece *)item->data);
    if (piece->class == CLASS_COMPUTE)
        cover_add(&lane->compute_or_wait, at.ts, at.ts + piece->dur);
    class_covers_add(&lane->covers, piece->class, at.ts, at.ts + piece->dur);
    cover_add(&lane->busy, at.ts, at.ts + piece->dur);
    lane->first_ts = or_else(lane->first_ts, at.ts);
}

/* A device's busy and idle time is in its usage. Only a host's is taken from this sweep. */
static void finish_source(struct sweep *s)
{
    map_each (struct lane, lane, &s->lanes) {
        struct rank_time *row = &s->ranks->rows.at[lane->row];
        const struct device_usage *usage =
            map_index(lane) < s->device_count ? &s->devices[map_index(lane)] : NULL;
        const int64_t compute = lane->covers.of[CLASS_COMPUTE].ns;
        count_stall(s, lane, INT64_MAX);
        vec_push(&s->calls, lane->calls);
        row->comm_ns = lane->covers.of[CLASS_COMM].ns;
        row->exposed_ns = row->comm_ns - lane->covers.overlap_ns;
        row->span_ns = usage ? usage->span_ns : lane->busy.end - lane->first_ts;
        /* With no operators, what a host did between its calls is not in the trace. */
        row->compute_ns = usage ? usage->class_ns[CLASS_COMPUTE] : compute ? compute : NONE;
        row->idle_ns = usage     ? usage->span_ns - usage->busy_ns
                       : compute ? row->span_ns - lane->busy.ns
                                 : NONE;
    }
    map_free(&s->lanes);
    map_free(&s->stretches);
}

static int64_t next_src(struct sorter *pieces)
{
    const struct item *item = pieces ? sorter_peek(pieces) : NULL;
    return item ? KEY_AS(struct piece_order, item->key).src : INT64_MAX;
}

void rank_times_finish(struct rank_times *r, const struct overview *o,
                       const struct catalog *catalog)
{
    struct sweep s = {r, .lanes = MAP_OF(struct lane), .stretches = MAP_OF(int64_t)};
    for (size_t next = 0; next < o->devices.n || (r->pieces && sorter_peek(r->pieces));) {
        const int64_t src =
            min64(next_src(r->pieces), next < o->devices.n ? o->devices.at[next].src : INT64_MAX);
        s.devices = next < o->devices.n ? &o->devices.at[next] : NULL;
        for (s.device_count = 0; next < o->devices.n && o->devices.at[next].src == src; next++)
            lane_of(&s, src, s.devices[s.device_count++].device);
        while (r->pieces && sorter_peek(r->pieces) && next_src(r->pieces) == src)
            take(&s, sorter_next(r->pieces));
        finish_source(&s);
    }
    if (r->pieces)
        sorter_free(r->pieces);
    vec_each (struct rank_time, row, &r->rows) {
        row->rank = event_int(catalog_source(catalog, row->src), F_RANK);
        r->calls += row->calls;
        r->communicating += row->calls > 0;
        add_split(&r->total, row->comm);
    }
    root_causes_find(r, s.calls.at);
    vec_each (struct array, calls, &s.calls)
        array_free(calls);
    free(s.calls.at);
}

void rank_times_free(struct rank_times *r)
{
    free(r->rows.at);
}

void buf_rank_label(struct buf *b, const struct rank_times *r, const struct catalog *catalog,
                    const struct rank_time *row)
{
    const bool has_sibling = (row > r->rows.at && row[-1].src == row->src) ||
                             (row + 1 < r->rows.at + r->rows.n && row[1].src == row->src);
    if (row->device != NONE && (has_sibling || row->rank == NONE))
        buf_device_label(b, catalog, row->src, row->device);
    else
        buf_printf(b, "%s %" PRId64 "%s", row->rank == NONE ? "src" : "rank",
                   or_else(row->rank, row->src), has_sibling ? " host" : "");
}

void rank_times_note_split(const struct rank_times *r, struct table *t)
{
    const struct comm_split *c = &r->total;
    const int64_t all = add_ns(add_ns(c->transfer_ns, c->wait_ns), c->unsplit_ns);
    struct buf text = {0};
    if (!c->transfer_ns && !c->wait_ns)
        return;
    buf_printf(&text, "Communication: %.0f%% transfer, %.0f%% waiting for other ranks",
               percent(c->transfer_ns, all), percent(c->wait_ns, all));
    if (percent(c->bubble_ns, all) >= 1)
        buf_printf(&text, " (%.0f%% in sends and receives)", percent(c->bubble_ns, all));
    if (percent(c->unsplit_ns, all) >= 1)
        buf_printf(&text, ", %.0f%% unknown", percent(c->unsplit_ns, all));
    table_note(t, "%s.", buf_cstr(&text));
    buf_free(&text);
}

void rank_times_tell_limits(const struct rank_times *r, const struct catalog *catalog,
                            struct table *t)
{
    if (catalog_has_flag(catalog, F_CLOCKS_DISAGREE))
        warning("the ranks' clocks disagree, so waiting is taken from how collectives end, or is "
                "unknown; for one timeline, use mergedevices --align collectives");
    if (r->communicating > 1 && catalog_has_flag(catalog, F_LAUNCH_ESTIMATED))
        table_note(t, "Waiting is unknown: this capture does not put its devices on one clock.");
    if (r->lacking)
        table_note(t,
                   "%" PRId64 " of %" PRId64
                   " calls lack partners, which were not captured or not found. "
                   "Waiting for those cannot be told from transfer.",
                   r->lacking, r->calls);
}
