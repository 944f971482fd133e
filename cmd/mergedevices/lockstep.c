#include "lockstep.h"

#include "pairing.h"

/* The members of a sequence as a table: each row is a set of close partners, in order. */
struct mesh {
    struct seat {
        uint64_t partners;
        uint32_t member;
        size_t place; /* in each of the sequence's groups */
    } * seats;
    size_t rows, columns;
    piece_list column;
};

void lockstep_note_partners(struct joining *j, const struct sequence *s)
{
    if (s->size < 2 || may_end_apart(s->operation))
        return;
    const struct group group = sequence_group(j->store, s, 0, &j->pieces);
    vec_each (const struct piece, piece, &group) {
        struct participant *p = &j->participants[piece->member];
        if (s->count > p->times_with_partners) {
            p->partners = s->members;
            p->times_with_partners = s->count;
        }
    }
}

static int by_partners(const void *left, const void *right)
{
    const struct seat *a = left, *b = right;
    return a->partners != b->partners ? (a->partners < b->partners ? -1 : 1)
                                      : compare64(a->member, b->member);
}

/* False unless the sets of partners are all as large, and have two members or more. */
static bool lay_out(struct mesh *m, const struct joining *j, struct group group)
{
    for (size_t i = 0; i < group.n; i++)
        m->seats[i] =
            (struct seat){j->participants[group.at[i].member].partners, group.at[i].member, i};
    qsort(m->seats, group.n, sizeof *m->seats, by_partners);
    while (m->columns < group.n && m->seats[m->columns].partners == m->seats->partners)
        m->columns++;
    if (!m->seats->partners || m->columns < 2 || group.n % m->columns)
        return false;
    m->rows = group.n / m->columns;
    for (size_t i = 1; i < group.n; i++)
        if ((m->seats[i].partners == m->seats[i - 1].partners) != (i % m->columns != 0))
            return false;
    return true;
}

static struct group column_of(struct mesh *m, struct group group, size_t column)
{
    m->column.n = 0;
    for (size_t row = 0; row < m->rows; row++)
        vec_push(&m->column, group.at[m->seats[row * m->columns + column].place]);
    return (struct group){m->column.at, m->column.n, .expected = NONE};
}

static int64_t shortest_of(struct group group)
{
    int64_t shortest = INT64_MAX;
    vec_each (const struct piece, piece, &group)
        shortest = min64(shortest, piece->dur);
    return shortest;
}

static bool columns_wait_for_each_other(struct mesh *m, struct joining *j, const struct sequence *s)
{
    struct evidence all = {0};
    for (int64_t n = 0; n < s->count; n++) {
        const struct group group = sequence_group(j->store, s, n, &j->pieces),
                           first = column_of(m, group, 0);
        const int64_t end = corrected_end(first.at), length = shortest_of(first);
        for (size_t column = 1; column < m->columns; column++) {
            const struct group other = column_of(m, group, column);
            all.lag = 0;
            evidence_add(&all, corrected_end(other.at) - end, shortest_of(other) - length);
        }
    }
    return evidence_verdict(&all) == PARTNERS;
}

static void add_column(struct mesh *m, struct joining *j, const struct sequence *s, size_t column,
                       struct array *out)
{
    struct sequence part = sequence_like(j->store, s);
    for (int64_t n = 0; n < s->count; n++) {
        const struct group group = column_of(m, sequence_group(j->store, s, n, &j->pieces), column);
        part.members = n ? part.members : members_hash(group);
        part.clock = group.at->clock;
        part.member = group.at->member;
        sequence_add(j->store, &part, collective_of(j->store, group));
    }
    part.size = (int64_t)m->rows;
    part.expected = s->expected == NONE ? NONE : s->expected / (int64_t)m->columns;
    ARRAY_PUSH(out, part);
}

void lockstep_split(struct joining *j, const struct sequence *s, struct array *out)
{
    struct mesh m = {.seats = xzalloc((size_t)s->size * sizeof *m.seats)};
    /* Partners alone are a group, unless they send to others, who were not found. */
    const bool is_mesh = !s->is_keyed && !is_addressed(s) &&
                         lay_out(&m, j, sequence_group(j->store, s, 0, &j->pieces)) &&
                         (m.rows > 1 || (is_messages(s) && (j->lacks_ranks || s->is_remainder)));
    if (is_mesh && !columns_wait_for_each_other(&m, j, s))
        for (size_t column = 0; column < m.columns; column++)
            add_column(&m, j, s, column, out);
    else
        ARRAY_PUSH(out, *s);
    free(m.seats);
    free(m.column.at);
}
