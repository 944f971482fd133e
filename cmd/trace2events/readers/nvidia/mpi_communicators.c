#include "mpi_communicators.h"

#include "base/map.h"
#include "paged_map.h"
#include "spill/sorter.h"

enum { ID_BITS = 48 };

struct communicators {
    struct sorter *creations;
    struct paged_map by_handle;   /* (process, handle) -> struct communicator */
    struct paged_map made_alike;  /* (process, origin) -> how many so far */
    struct paged_map world_ranks; /* (numbering, rank) -> the world rank + 1 */
};

struct creation_order {
    int64_t process, ts;
};

struct creation {
    struct communicator_record record;
    int64_t numbering; /* NONE for a duplicate */
};

struct communicators *communicators_new(void)
{
    struct communicators *c = xzalloc(sizeof *c);
    c->creations = sorter_new();
    return c;
}

void communicators_free(struct communicators *c)
{
    sorter_free(c->creations);
    paged_map_free(&c->by_handle);
    paged_map_free(&c->made_alike);
    paged_map_free(&c->world_ranks);
    free(c);
}

bool is_world_record(const struct communicator_record *record)
{
    return !or_else(record->parent, 0) && record->leader < 0 && record->size > 0;
}

/* Never 0 or MPI_WORLD. */
static int64_t id_of(struct str bytes)
{
    return (int64_t)(str_hash(bytes, 0) >> (64 - ID_BITS)) | INT64_C(1) << (ID_BITS - 1);
}

static void set_world_rank(struct communicators *c, int64_t numbering, int64_t rank, int64_t world)
{
    if (world >= 0 && world <= INT32_MAX)
        *PAGED_MAP_AT(int64_t, &c->world_ranks, IDS(numbering, rank)) = world + 1;
}

int64_t world_rank_of(struct communicators *c, const struct communicator *in, int64_t rank)
{
    if (!in->id || rank < 0 || rank >= in->size)
        return NONE;
    if (in->numbering == MPI_WORLD)
        return rank;
    const int64_t stored = *PAGED_MAP_AT(int64_t, &c->world_ranks, IDS(in->numbering, rank));
    return stored ? stored - 1 : NONE;
}

/* Takes note of the members that the record names. */
static int64_t numbering_of(struct communicators *c, const struct communicator_record *record,
                            struct str members)
{
    if (record->size <= 0)
        return NONE;
    if (!members.n && is_world_record(record))
        return MPI_WORLD;
    const int64_t numbering =
        id_of(members.n ? members : IDS(record->leader, record->leaders_count));
    set_world_rank(c, numbering, 0, record->leader);
    set_world_rank(c, numbering, record->own_rank, record->world_rank);
    int32_t member;
    for (size_t rank = 0; rank < members.n / sizeof member; rank++) {
        memcpy(&member, members.p + rank * sizeof member, sizeof member);
        set_world_rank(c, numbering, (int64_t)rank, member);
    }
    return numbering;
}

void communicators_add(struct communicators *c, const struct communicator_record *record,
                       struct str members)
{
    const struct creation creation = {*record, numbering_of(c, record, members)};
    sorter_add(c->creations, KEY(record->process, record->ts, 0), BYTES(creation), NO_STR);
}

static struct communicator *by_handle(struct communicators *c, int64_t process, int64_t handle)
{
    return PAGED_MAP_AT(struct communicator, &c->by_handle, IDS(process, handle));
}

/*
 * Making a communicator is a collective call, so each member makes those that have the same
 * members, or that duplicate the same parent, in the same order. Their count tells them apart.
 */
static void create(struct communicators *c, const struct creation *creation)
{
    const struct communicator_record *r = &creation->record;
    const bool is_duplicate = creation->numbering == NONE;
    struct communicator made =
        is_duplicate
            ? *by_handle(c, r->process, r->parent)
            : (struct communicator){creation->numbering, creation->numbering, r->own_rank, r->size};
    if (made.id && creation->numbering != MPI_WORLD) {
        const int64_t count = ++*PAGED_MAP_AT(int64_t, &c->made_alike, IDS(r->process, made.id));
        made.id = id_of(IDS(made.id, count));
    }
    *by_handle(c, r->process, r->handle) = made;
    /* MPI_Mrecv names no communicator, which is clear only while the world is the only one. */
    *by_handle(c, r->process, NONE) = made.id == MPI_WORLD ? made : (struct communicator){0};
}

struct communicator communicator_at(struct communicators *c, int64_t process, int64_t ts,
                                    int64_t handle)
{
    for (const struct item *item; (item = sorter_peek(c->creations)); sorter_next(c->creations)) {
        const struct creation_order at = KEY_AS(struct creation_order, item->key);
        if (at.process > process || (at.process == process && at.ts > ts))
            break;
        create(c, item->data);
    }
    return *by_handle(c, process, handle);
}
