#include "slice_pairs.h"

#include "base/map.h"
#include "io/input.h"
#include "source.h"
#include "spill/paged.h"

struct by_nest {
    int64_t nest, ts;
};

/* An open slice. Any number may never end, so they are kept where they can spill. */
struct begun {
    uint64_t name_hash, offset, length; /* of its JSON in `texts` */
};

struct pairing {
    struct slice_pairs *pairs;
    slice_taker *take;
    void *context;
    struct array stack; /* of struct begun */
    struct paged texts;
    int64_t open; /* the rest of `stack` is room to use again */
    struct json_parser begin_parser, end_parser, args_parser;
    struct buf args, json;
};

static bool is_begin(char phase)
{
    return phase == 'B' || phase == 'b' || phase == 'S';
}

/* Plain slices nest on their thread; asynchronous ones within their category, scope and id. */
static int64_t nest_of(const struct slice *half)
{
    const uint64_t thread = str_hash(IDS(half->pid, half->tid), 0);
    if (half->phase == 'B' || half->phase == 'E')
        return (int64_t)thread;
    const bool is_local = json_get(json_get(half->object, "id2"), "local") != NULL;
    const uint64_t scope =
        str_hash(json_string(half->object, "scope").bytes, is_local ? (uint64_t)half->pid : 0);
    return (int64_t)str_hash(slice_id(half).bytes, str_hash(half->cat.bytes, scope));
}

void pairs_add(struct slice_pairs *pairs, const struct slice *half)
{
    if (!pairs->halves)
        pairs->halves = sorter_new();
    buf_json(buf_clear(&pairs->text), half->object);
    sorter_add(pairs->halves, KEY(nest_of(half), half->ts, 0), NO_STR, buf_str(&pairs->text));
}

static const struct json *merged_args(struct pairing *p, const struct json *begin,
                                      const struct json *end)
{
    buf_set(&p->args, str_of("{"));
    json_each_member (key, begin) {
        buf_set(&p->pairs->text, key->text);
        if (!json_get(end, buf_cstr(&p->pairs->text))) {
            put_escaped_key(&p->args, json_text(key));
            buf_json(&p->args, key + 1);
        }
    }
    put_args(&p->args, end, "");
    buf_char(&p->args, '}');
    return json_parse(&p->args_parser, buf_str(&p->args), false);
}

static struct begun begun_at(struct pairing *p, int64_t index)
{
    return *ARRAY_GET(struct begun, &p->stack, index);
}

/* Writes a begin with its end, if it has one. */
static void close_slice(struct pairing *p, int64_t index, const struct slice *end)
{
    const struct begun begun = begun_at(p, index);
    paged_copy(&p->texts, begun.offset, (size_t)begun.length, buf_clear(&p->json));
    for (p->open--; index < p->open; index++) {
        const struct begun inner = begun_at(p, index + 1);
        *ARRAY_EDIT(struct begun, &p->stack, index) = inner;
    }
    if (!p->open)
        paged_drop_before(&p->texts, p->texts.size);
    struct slice slice =
        slice_parse(json_parse(&p->begin_parser, buf_str(&p->json), false), p->pairs->scale);
    if (end) {
        slice.phase = 'X';
        slice.dur = duration_between(slice.ts, end->ts);
        slice.args = merged_args(p, slice.args, end->args);
    }
    p->take(p->context, &slice);
}

static void open_slice(struct pairing *p, struct str json, struct escaped name)
{
    const struct begun begun = {str_hash(name.bytes, 0), p->texts.size, json.n};
    paged_add(&p->texts, json);
    if (p->open == p->stack.end)
        ARRAY_PUSH(&p->stack, begun);
    *ARRAY_EDIT(struct begun, &p->stack, p->open) = begun;
    p->open++;
}

/* An end closes the innermost slice, or one of its own name close by if it has a name. */
static int64_t begin_for(struct pairing *p, const struct slice *end)
{
    const uint64_t name_hash = str_hash(end->name.bytes, 0);
    for (int64_t i = p->open; end->name.n && i-- && p->open - i < DEPTH_LIMIT;)
        if (begun_at(p, i).name_hash == name_hash)
            return i;
    return p->open - 1;
}

void pairs_finish(struct slice_pairs *pairs, slice_taker *take, void *context)
{
    struct pairing p = {.pairs = pairs, .take = take, .context = context};
    for (const struct item *item; pairs->halves && (item = sorter_next(pairs->halves));) {
        const int64_t nest = KEY_AS(struct by_nest, item->key).nest;
        const struct slice half =
            slice_parse(json_parse(&p.end_parser, item->text, false), pairs->scale);
        if (is_begin(half.phase))
            open_slice(&p, item->text, half.name);
        else if (p.open)
            close_slice(&p, begin_for(&p, &half), &half);
        else
            take(context, &half);
        item = sorter_peek(pairs->halves);
        while (p.open && (!item || KEY_AS(struct by_nest, item->key).nest != nest))
            close_slice(&p, p.open - 1, NULL);
    }
    array_free(&p.stack);
    paged_free(&p.texts);
    buf_free(&p.json);
    json_parser_free(&p.begin_parser);
    json_parser_free(&p.end_parser);
    json_parser_free(&p.args_parser);
    buf_free(&p.args);
    buf_free(&pairs->text);
    sorter_free(pairs->halves);
}
