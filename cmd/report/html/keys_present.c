#include "keys_present.h"

#include "collector.h"

struct keys_present {
    const struct catalog *catalog;
    struct grouping keys;
    uint32_t found; /* a bit for each key */
    struct buf value;
};

static void *start(struct report *r)
{
    struct keys_present *c = xzalloc(sizeof *c);
    *c = (struct keys_present){.catalog = r->catalog,
                               .keys = grouping_parse("by", "op,shape,range")};
    return c;
}

static void see(void *state, const struct event *e)
{
    struct keys_present *c = state;
    for (size_t i = 0; is_work(e) && i < c->keys.keys.n; i++)
        if (!(c->found >> i & 1) &&
            key_append(c->keys.keys.at[i], buf_clear(&c->value), c->catalog, e))
            c->found |= 1U << i;
}

const struct view keys_present_view = {"census", NULL, .start = start, .see = see,
                                       .finish = keep_state};

const struct work_key *keys_present_missing(const struct keys_present *c, const char *name)
{
    for (size_t i = 0; i < c->keys.keys.n; i++)
        if (strcmp(c->keys.keys.at[i]->name, name) == 0 && !(c->found >> i & 1))
            return c->keys.keys.at[i];
    return NULL;
}

void keys_present_free(struct keys_present *c)
{
    grouping_free(&c->keys);
    buf_free(&c->value);
    free(c);
}
