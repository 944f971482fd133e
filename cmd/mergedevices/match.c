#include "match.h"

struct use_of_key {
    int64_t key, member, order;
};

struct matcher matcher_new(struct sink sink)
{
    return (struct matcher){sorter_new(), sorter_new(), sink};
}

void matcher_add(struct matcher *m, const struct piece *piece)
{
    if (piece->is_alone) {
        struct piece alone = *piece;
        m->sink.take(m->sink.context, (struct group){&alone, 1, .expected = 1});
    } else if (piece->key) {
        /* The members of a collective may be named after their parts in it. */
        const uint64_t key =
            str_hash(BYTES(piece->key), piece->is_comm ? piece->process_group : piece->name);
        sorter_add(m->by_key, KEY((int64_t)key, piece->member, piece->order), BYTES(*piece),
                   NO_STR);
    } else {
        sorter_add(m->by_order, KEY(piece->member, piece->order, piece->ts), BYTES(*piece), NO_STR);
    }
}

/* A key may come round again, as in a loop. Then the devices' n-th uses of it meet. */
static void match_by_key(struct sorter *pieces, struct sink sink)
{
    struct sorter *numbered = sorter_new();
    VEC(struct piece) group = {0};
    struct use_of_key last = {0};
    const struct item *item;
    for (int64_t count = -1; (item = sorter_next(pieces));) {
        const struct use_of_key use = KEY_AS(struct use_of_key, item->key);
        count = use.key == last.key && use.member == last.member ? count + 1 : 0;
        sorter_add(numbered, KEY(use.key, count, 0), (struct str){item->data, sizeof(struct piece)},
                   NO_STR);
        last = use;
    }
    while ((item = sorter_next(numbered))) {
        const struct key key = item->key;
        vec_push(&group, *(const struct piece *)item->data);
        if ((item = sorter_peek(numbered)) && !key_less(&key, &item->key))
            continue;
        sink.take(sink.context, (struct group){group.at, group.n, .expected = NONE});
        group.n = 0;
    }
    sorter_free(numbered);
    free(group.at);
}

void matcher_run(struct matcher *m)
{
    match_by_key(m->by_key, m->sink);
    match_by_order(m->by_order, m->sink);
    sorter_free(m->by_key);
    sorter_free(m->by_order);
}
