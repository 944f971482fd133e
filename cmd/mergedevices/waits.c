#include "waits.h"

struct group {
    VEC(struct piece) members;
    int64_t number, next_piece;
    const struct piece *last, *shortest, *root;
    int64_t first_end, timed;
    enum operation operation;
    bool spans_sources;
};

void groups_add(struct groups *g, const struct piece *group, size_t count)
{
    ARRAY_PUSH(&g->sizes, count);
    for (size_t i = 0; i < count; i++)
        ARRAY_PUSH(&g->pieces, group[i]);
}

static bool next_group(struct groups *all, struct clocks *clocks, struct group *g)
{
    if (++g->number == all->sizes.end) {
        free(g->members.at);
        return false;
    }
    g->members.n = 0;
    while (g->members.n < *ARRAY_GET(size_t, &all->sizes, g->number)) {
        vec_push(&g->members, *ARRAY_GET(struct piece, &all->pieces, g->next_piece));
        g->next_piece++;
    }
    *g = (struct group){{g->members.at, g->members.n, g->members.cap},
                        g->number,
                        g->next_piece,
                        .first_end = INT64_MAX};
    vec_each (struct piece, m, &g->members) {
        g->operation = m->states_operation || !g->operation ? m->operation : g->operation;
        g->spans_sources |= m->src != g->members.at->src;
        if (m->ts == NONE || !m->has_dur || m->is_suspect)
            continue;
        m->ts += or_else(clock_of(clocks, m->src)->offset, 0);
        g->timed++;
        g->first_end = min64(g->first_end, piece_end(m));
        g->last = !g->last || m->ts > g->last->ts ? m : g->last;
        g->shortest = !g->shortest || m->dur < g->shortest->dur ? m : g->shortest;
        g->root = !g->root || piece_end(m) < piece_end(g->root) ? m : g->root;
    }
    return true;
}

static void put_members(struct buf *patch, const struct group *g, const struct catalog *catalog)
{
    put_key(patch, F_MEMBERS);
    vec_each (const struct piece, m, &g->members) {
        buf_char(patch, m == g->members.at ? '"' : ',');
        buf_int(patch, or_else(event_int(catalog_source(catalog, m->src), F_RANK),
                               g->spans_sources ? m->src : m->device));
    }
    buf_char(patch, '"');
}

static void put_wait(struct buf *patch, const struct group *g, const struct piece *m,
                     bool by_lengths)
{
    const bool is_rooted = g->operation == OPERATION_BROADCAST;
    const struct piece *needed = is_rooted ? g->root : by_lengths ? g->shortest : g->last;
    if (g->timed < 2 || m->ts == NONE || !m->has_dur || m->is_suspect)
        return;
    put_flag(patch, F_ROOT, is_rooted && m == needed);
    if (is_rooted ? m == needed : !by_lengths && piece_end(m) < needed->ts) {
        put_int(patch, F_WAIT_NS, 0);
        return;
    }
    put_word(patch, F_NEEDS, is_rooted ? "root" : "all");
    if (is_rooted && by_lengths)
        return;
    const int64_t wait =
        by_lengths ? m->dur - needed->dur : min64(m->dur, max64(0, needed->ts - m->ts));
    put_int(patch, F_WAIT_NS, wait);
    put_int(patch, F_WAITS_FOR_SRC, wait ? needed->src : NONE);
    put_int(patch, F_WAITS_FOR_DEVICE, wait ? needed->device : NONE);
}

void waits_write(struct groups *all, struct clocks *clocks, const struct catalog *catalog,
                 struct patches *patches)
{
    static const char *const fields[] = {F_WAIT_NS, F_WAITS_FOR_SRC, F_WAITS_FOR_DEVICE,
                                         F_NEEDS,   F_ROOT,          F_LACKS_MEMBERS};
    struct buf patch = {0};
    int64_t must_overlap = 0, apart = 0;
    for (struct group g = {.number = -1}; next_group(all, clocks, &g);) {
        const bool counts = g.timed > 1 && g.spans_sources && !may_end_apart(g.operation);
        must_overlap += counts;
        apart += counts && g.first_end < g.last->ts;
    }
    clocks->disagree = 2 * apart > must_overlap;
    for (struct group g = {.number = -1}; next_group(all, clocks, &g);) {
        const struct event *source = catalog_source(catalog, g.members.at->src);
        const bool is_lone = g.members.n < 2 && !g.members.at->is_alone;
        const bool lacks =
            g.operation == OPERATION_POINT_TO_POINT
                ? is_lone
                : is_lone || (int64_t)g.members.n < or_else(g.members.at->comm_size, 0);
        clock_of(clocks, g.members.at->src)->lone_collectives += lacks;
        vec_each (const struct piece, m, &g.members) {
            put_int(buf_clear(&patch), F_GROUP, g.number);
            put_members(&patch, &g, catalog);
            for (size_t i = 0; i < COUNT(fields); i++)
                put_null(&patch, fields[i]);
            if (!event_flag(source, F_LAUNCH_ESTIMATED))
                put_wait(&patch, &g, m, clocks->disagree && g.spans_sources);
            put_flag(&patch, F_LACKS_MEMBERS, lacks);
            patches_add(patches, m->line_id, buf_str(&patch));
        }
    }
    buf_free(&patch);
    array_free(&all->pieces);
    array_free(&all->sizes);
}
