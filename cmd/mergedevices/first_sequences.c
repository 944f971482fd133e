#include "first_sequences.h"

#include "match.h"
#include "spill/dictionary.h"

struct member_id {
    int64_t rank, src, device; /* the source counts only where there is no rank */
    uint32_t number;
    size_t family; /* of the last capture of it that was seen */
};

struct builder {
    struct map members;
    bool has_distant_captures; /* of one rank: they were started together, yet share nothing */
    /* The names that some piece has without a process group, and those without a route. */
    struct dictionary groupless, routeless;
    struct sorter *groups;
};

struct place {
    int64_t pool, sequence, order;
};

static struct member_id *member_of(struct builder *b, const struct piece *piece)
{
    const struct clock *clock = piece->clock;
    const struct member_id id = {clock->rank, clock->rank == NONE ? clock->src : 0, piece->device,
                                 .family = clock->family};
    bool is_new;
    struct member_id *member = map_intern(&b->members, IDS(id.rank, id.src, id.device), &is_new);
    if (is_new)
        *member = id;
    return member;
}

static int by_rank(const void *left, const void *right)
{
    const struct member_id *a = *(struct member_id *const *)left,
                           *b = *(struct member_id *const *)right;
    return a->rank != b->rank ? compare64(a->rank, b->rank)
           : a->src != b->src ? compare64(a->src, b->src)
                              : compare64(a->device, b->device);
}

/* Messages between two ranks with one tag do not overtake each other. */
static uint64_t route_of(const struct piece *piece)
{
    const int64_t own = piece->clock->rank;
    const bool sends = piece->direction == DIRECTION_SEND;
    if (piece->operation != OPERATION_POINT_TO_POINT || !piece->direction || piece->peer < 0 ||
        own == NONE)
        return 0;
    return str_hash(IDS(sends ? own : piece->peer, sends ? piece->peer : own, piece->tag), 0) | 1;
}

static void survey(struct builder *b, struct array *pieces)
{
    VEC(struct member_id *) members = {0};
    for (int64_t i = 0; i < pieces->end; i++) {
        const struct piece piece = *ARRAY_GET(struct piece, pieces, i);
        b->has_distant_captures |= member_of(b, &piece)->family != piece.clock->family;
        if (!piece.process_group)
            dictionary_intern(&b->groupless, BYTES(piece.name), NULL);
        if (piece.operation == OPERATION_POINT_TO_POINT && !route_of(&piece))
            dictionary_intern(&b->routeless, BYTES(piece.name), NULL);
    }
    map_each (struct member_id, member, &b->members)
        vec_push(&members, member);
    vec_sort(&members, by_rank);
    for (size_t i = 0; i < members.n; i++)
        members.at[i]->number = (uint32_t)i;
    free(members.at);
}

/* As narrow as it can be, if it is to hold all that could be the piece's partners. */
static uint64_t pool_of(struct builder *b, const struct piece *piece)
{
    const uint64_t route = route_of(piece);
    const bool by_group = piece->process_group &&
                          dictionary_find(&b->groupless, BYTES(piece->name)) == NONE,
               by_route = route && dictionary_find(&b->routeless, BYTES(piece->name)) == NONE;
    const uint64_t parts[] = {piece->name, piece->clock->run, piece->ts == NONE,
                              by_group ? piece->process_group : 0, by_route ? route : 0};
    return str_hash(BYTES(parts), 0);
}

static struct sequence describe(struct group group, uint64_t pool)
{
    const struct piece *first = group.at;
    return (struct sequence){.size = (int64_t)group.n,
                             .expected = first->is_alone ? 1 : NONE,
                             .members = members_hash(group),
                             .clock = first->clock,
                             .member = first->member,
                             .pool = pool,
                             .process_group = first->process_group,
                             .route = route_of(first),
                             .operation = first->operation,
                             .direction = first->direction,
                             .states_operation = first->states_operation,
                             .is_keyed = first->key != 0};
}

static void take_group(void *context, struct group group)
{
    enum { HASH_BITS = 40 };
    struct builder *b = context;
    const struct sequence s = describe(group, pool_of(b, group.at));
    /* A communicator has a stream of its own, or shares one with few others. */
    const int64_t stream = is_addressed(&s) ? NONE : group.at->stream;
    const uint64_t traits = str_hash(IDS(s.clock->src, stream, (int64_t)s.members,
                                         (int64_t)s.process_group, (int64_t)s.route, s.operation,
                                         s.direction, s.states_operation, s.is_keyed, s.expected),
                                     0);
    const uint64_t sequence = (uint64_t)s.member << HASH_BITS | traits >> (64 - HASH_BITS);
    sorter_add(b->groups, KEY((int64_t)s.pool, (int64_t)sequence, group.at->order),
               (struct str){(const char *)group.at, group.n * sizeof *group.at}, BYTES(group.n));
}

/* Moves a piece to the common origin, and gives it its member. */
static void prepare(struct builder *b, struct piece *piece)
{
    struct clock *clock = piece->clock;
    if (b->has_distant_captures)
        clock_make_own_run(clock);
    piece->member = member_of(b, piece)->number;
    piece->key = piece->key ? str_hash(BYTES(piece->key), clock->run) | 1 : 0;
    piece->order += piece->order == NONE ? 0 : clock->shift;
    piece->arrival += piece->ts == NONE ? 0 : clock->shift;
    piece->ts += piece->ts == NONE ? 0 : clock->shift;
}

static struct array gather(struct store *store, struct sorter *groups)
{
    struct array sequences = {0};
    struct sequence s = {0};
    for (const struct item *item; (item = sorter_next(groups));) {
        const struct place place = KEY_AS(struct place, item->key);
        struct group group = {(struct piece *)item->data, 0, .expected = NONE};
        memcpy(&group.n, item->text.p, sizeof group.n);
        if (!s.count) {
            s = describe(group, (uint64_t)place.pool);
            s = sequence_like(store, &s);
        }
        s.is_posted |= is_posted(group.at);
        sequence_add(store, &s, collective_of(store, group));
        if ((item = sorter_peek(groups)) && KEY_AS(struct place, item->key).pool == place.pool &&
            KEY_AS(struct place, item->key).sequence == place.sequence)
            continue;
        ARRAY_PUSH(&sequences, s);
        s.count = 0;
    }
    return sequences;
}

struct array first_sequences(struct store *store, struct array *pieces, size_t *participants)
{
    struct builder b = {MAP_OF(struct member_id), .groups = sorter_new()};
    struct matcher keyed = matcher_new((struct sink){take_group, &b});
    survey(&b, pieces);
    for (; pieces->first < pieces->end; ARRAY_SHIFT(struct piece, pieces)) {
        struct piece piece = *ARRAY_GET(struct piece, pieces, pieces->first);
        prepare(&b, &piece);
        if (piece.key)
            matcher_add(&keyed, &piece);
        else
            take_group(&b, (struct group){&piece, 1, .expected = NONE});
    }
    array_free(pieces);
    matcher_run(&keyed);
    const struct array sequences = gather(store, b.groups);
    *participants = b.members.values.n;
    map_free(&b.members);
    dictionary_free(&b.groupless);
    dictionary_free(&b.routeless);
    sorter_free(b.groups);
    return sequences;
}
