/* The texts by which changes pick work and scopes. Each different one is kept once. */
#include "analysis/graph/graph.h"

/* A value is its length and its bytes; this length stands for none. */
#define NO_VALUE UINT32_MAX

static void add_value(struct buf *b, struct str value)
{
    const uint32_t length = value.p ? (uint32_t)value.n : NO_VALUE;
    buf_add(b, BYTES(length));
    if (value.p)
        buf_add(b, value);
}

static struct str take_value(struct str *rest)
{
    uint32_t length;
    memcpy(&length, rest->p, sizeof length);
    const struct str value = {rest->p + sizeof length, length == NO_VALUE ? 0 : length};
    *rest = str_from(*rest, sizeof length + value.n);
    return length == NO_VALUE ? NO_STR : value;
}

size_t graph_add_key(struct graph *g, struct str list)
{
    vec_each (const struct graph_key, key, &g->keys)
        if (str_is(list, key->list))
            return (size_t)(key - g->keys.at);
    char *const copy = str_copy(list);
    vec_push(&g->keys, (struct graph_key){copy, grouping_parse("work", copy)});
    return g->keys.n - 1;
}

int32_t graph_describe(struct graph *g, const struct event *work)
{
    buf_clear(&g->text);
    vec_each (struct graph_key, key, &g->keys)
        add_value(&g->text, grouping_value(&key->grouping, stream_catalog(g->in), work));
    return (int32_t)dictionary_intern(&g->descriptions, buf_str(&g->text), NULL);
}

struct str graph_value(struct graph *g, int64_t description, size_t key, struct buf *scratch)
{
    struct str rest = dictionary_text(&g->descriptions, description, scratch);
    while (key--)
        take_value(&rest);
    return take_value(&rest);
}

/* They are kept escaped, so that most are never copied. No escaped text has a newline. */
int32_t graph_name_scope(struct graph *g, struct escaped own, struct escaped summed)
{
    if (own.p == summed.p && own.n == summed.n)
        return (int32_t)dictionary_intern(&g->scope_names, own.bytes, NULL);
    buf_set(&g->text, own.bytes);
    buf_char(&g->text, '\n');
    buf_add(&g->text, summed.bytes);
    return (int32_t)dictionary_intern(&g->scope_names, buf_str(&g->text), NULL);
}

struct scope_names graph_scope_names(struct graph *g, int64_t name, struct buf *scratch)
{
    const struct str both = dictionary_text(&g->scope_names, name, &g->text),
                     summed = str_after(both, "\n");
    buf_unescape(buf_clear(scratch), as_escaped(str_before(both, "\n")));
    const size_t length = scratch->n;
    buf_unescape(scratch, as_escaped(summed));
    const struct str own = str_head(buf_str(scratch), length);
    return (struct scope_names){own, summed.p ? str_from(buf_str(scratch), length) : own};
}
