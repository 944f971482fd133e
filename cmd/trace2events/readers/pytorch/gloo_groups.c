#include "gloo_groups.h"

#include "stream/event.h"

void groups_take(struct gloo_groups *g, const struct json *distributed_info)
{
    const struct json *groups = json_get(distributed_info, "pg_config");
    struct buf list = {0};
    int64_t count = 0;
    groups_free(g);
    *g = (struct gloo_groups){MAP_OF(int64_t), json_int(distributed_info, "rank"), false};
    json_each (group, groups) {
        const struct json *ranks = json_get(group, "ranks");
        count++;
        if (!str_has(json_string(group, "backend_config").bytes, "gloo"))
            continue;
        buf_set(&list, str_of("["));
        json_each (rank, ranks) {
            buf_text(&list, list.n > 1 ? ", " : "");
            buf_int(&list, parse_int(json_text(rank).bytes));
        }
        buf_char(&list, ']');
        *(int64_t *)map_intern(&g->by_ranks, buf_str(&list), NULL) = json_int(group, "pg_size");
    }
    g->is_in_all = count == json_int(distributed_info, "pg_count");
    buf_free(&list);
}

/* NONE if the collective cannot have run in this group. */
static int64_t partner_in(const struct gloo_groups *g, const int64_t *size,
                          const struct collective *c)
{
    /* Some versions list no ranks for a group of them all. */
    const int64_t rank = str_is(map_key(size), "[]") && c->partner_index < *size
                             ? c->partner_index
                             : rank_in_group(map_key(size), c->partner_index);
    return is_point_to_point(c->operation) && rank == g->own_rank ? NONE : rank;
}

void groups_complete(const struct gloo_groups *g, struct collective *c)
{
    const int64_t *found = NULL;
    int64_t partner = NONE;
    bool is_only = true, partners_agree = true;
    map_each (const int64_t, size, &g->by_ranks) {
        const int64_t rank = partner_in(g, size, c);
        if ((c->partner_index != NONE && rank == NONE) || or_else(c->members, *size) != *size)
            continue;
        is_only = !found;
        partners_agree &= !found || rank == partner;
        found = size;
        partner = rank;
    }
    c->partner = partners_agree ? partner : NONE;
    if (found && is_only)
        c->members = *found;
}

void put_group(struct buf *extra, const struct gloo_groups *g)
{
    if (!g->is_in_all || g->by_ranks.values.n != 1)
        return;
    put_key(extra, F_COMM_GROUP);
    buf_text(extra, "\"gloo");
    buf_add(extra, map_key(map_at(&g->by_ranks, 0)));
    buf_char(extra, '"');
}

void groups_free(struct gloo_groups *g)
{
    map_free(&g->by_ranks);
}
