#include "slice_pairs.h"

#include "base/map.h"
#include "io/input.h"
#include "source.h"

/* What the open slices of one thread may hold, before the outer half is taken to have no end. */
enum { MOST_OPEN_BYTES = 16 << 20, BEGUN_OVERHEAD = 64 };

struct by_nest {
    int64_t nest, ts;
};

struct begun {
    char *json, *name;
};

struct pairing {
    struct slice_pairs *pairs;
    slice_taker *take;
    void *context;
    VEC(struct begun) stack;
    size_t stack_bytes;
    struct json_parser begin_parser, end_parser, args_parser;
    struct buf args;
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

/* Writes a begin with its end, if it has one, and frees it. */
static void give_out(struct pairing *p, struct begun begun, const struct slice *end)
{
    p->stack_bytes -= strlen(begun.json) + BEGUN_OVERHEAD;
    struct slice slice =
        slice_parse(json_parse(&p->begin_parser, str_of(begun.json), false), p->pairs->scale);
    if (end) {
        slice.phase = 'X';
        slice.dur = duration_between(slice.ts, end->ts);
        slice.args = merged_args(p, slice.args, end->args);
    }
    p->take(p->context, &slice);
    free(begun.json);
    free(begun.name);
}

static void close_slice(struct pairing *p, size_t index, const struct slice *end)
{
    const struct begun begun = p->stack.at[index];
    memmove(&p->stack.at[index], &p->stack.at[index + 1], (--p->stack.n - index) * sizeof begun);
    give_out(p, begun, end);
}

static void open_slice(struct pairing *p, struct str json, struct escaped name)
{
    size_t given_up = 0;
    if (p->stack_bytes > MOST_OPEN_BYTES) {
        while (p->stack_bytes > MOST_OPEN_BYTES / 2)
            give_out(p, p->stack.at[given_up++], NULL);
        p->stack.n -= given_up;
        memmove(p->stack.at, p->stack.at + given_up, p->stack.n * sizeof *p->stack.at);
    }
    vec_push(&p->stack, (struct begun){str_copy(json), str_copy(name.bytes)});
    p->stack_bytes += json.n + BEGUN_OVERHEAD;
}

/* An end closes the innermost slice, or one of its own name close by if it has a name. */
static size_t begin_for(const struct pairing *p, const struct slice *end)
{
    for (size_t i = p->stack.n; end->name.n && i-- && p->stack.n - i < DEPTH_LIMIT;)
        if (str_is(end->name.bytes, p->stack.at[i].name))
            return i;
    return p->stack.n - 1;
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
        else if (p.stack.n)
            close_slice(&p, begin_for(&p, &half), &half);
        else
            take(context, &half);
        item = sorter_peek(pairs->halves);
        while (p.stack.n && (!item || KEY_AS(struct by_nest, item->key).nest != nest))
            close_slice(&p, p.stack.n - 1, NULL);
    }
    free(p.stack.at);
    json_parser_free(&p.begin_parser);
    json_parser_free(&p.end_parser);
    json_parser_free(&p.args_parser);
    buf_free(&p.args);
    buf_free(&pairs->text);
    sorter_free(pairs->halves);
}
