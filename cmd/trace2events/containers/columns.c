#include "columns.h"

void columns_add(struct columns *c, struct str name)
{
    vec_push(&c->names, str_copy(str_trim(name)));
}

static char folded(char c)
{
    return (char)(c == '_' ? ' ' : is_letter(c) ? c | 0x20 : c);
}

static bool same_name(struct str name, struct str wanted)
{
    if (name.n > wanted.n && str_ends(name, ")"))
        name = str_trim(str_before(name, "("));
    size_t at = 0;
    while (name.n == wanted.n && at < name.n && folded(name.p[at]) == folded(wanted.p[at]))
        at++;
    return name.n == wanted.n && at == name.n;
}

static int32_t search(const struct columns *c, const char *wanted)
{
    struct str rest = str_of(wanted), name;
    while (str_split(&rest, '|', &name))
        for (size_t i = 0; i < c->names.n; i++)
            if (same_name(str_of(c->names.at[i]), name))
                return (int32_t)i;
    return -1;
}

int32_t columns_find(struct columns *c, const char *wanted)
{
    for (size_t probe = 0; probe < COLUMN_CACHE_SIZE; probe++) {
        const size_t slot = ((uintptr_t)wanted / 4 + probe) % COLUMN_CACHE_SIZE;
        if (!c->cache[slot].wanted) {
            c->cache[slot].wanted = wanted;
            c->cache[slot].index = search(c, wanted);
        }
        if (c->cache[slot].wanted == wanted)
            return c->cache[slot].index;
    }
    return search(c, wanted);
}

void columns_clear(struct columns *c)
{
    vec_each (char *, name, &c->names)
        free(*name);
    free(c->names.at);
    *c = (struct columns){0};
}
