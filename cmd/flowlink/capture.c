/* Reads graphs out of a stream of their capture: the calls between its beginning and its end. */
#include "capture.h"

#include "stream/stream.h"

struct capture_reader {
    struct capture *capture;
    struct scopes scopes;
    int64_t src;
    bool is_capturing;
    struct interval last;
    struct buf text;
};

struct line_order {
    int64_t src, ts;
};

uint64_t capture_name_hash(const struct event *work)
{
    return event_class(work) == CLASS_MEMORY ? ANY_MEMORY : str_hash(work->name.bytes, 0);
}

static const char *stored(struct capture_reader *r, struct str members, const char *const *keys,
                          size_t count)
{
    buf_clear(&r->text);
    for (size_t i = 0; i < count; i++)
        put_json(&r->text, keys[i], member_find(members, keys[i]));
    return map_key(map_intern(&r->capture->texts, buf_str(&r->text), NULL)).p;
}

static void take_call(void *reader, const struct nested *call, struct context context)
{
    static const char *const site[] = {F_OP, F_MODULES, F_CALLER}, *const shape[] = {F_SHAPE};
    struct capture_reader *r = reader;
    const struct query *q = call->data;
    const enum action action = q->call.action;
    const struct str members = context.members;
    if (action == ACTION_CAPTURE)
        vec_push(&r->capture->graphs, (struct graph){0});
    r->is_capturing = action == ACTION_CAPTURE || (r->is_capturing && action != ACTION_CAPTURE_END);
    /* A driver call inside a runtime call is the same launch. */
    const bool is_repeat = call->at.tid == r->last.tid && call->at.ts < r->last.ts + r->last.dur;
    if (!r->is_capturing || action > ACTION_MEMSET || is_repeat)
        return;
    struct graph *graph = &r->capture->graphs.at[r->capture->graphs.n - 1];
    const char *const place = stored(r, members, site, COUNT(site));
    vec_push(&graph->nodes,
             (struct graph_node){q->call.name_hash, place, stored(r, members, shape, COUNT(shape)),
                                 parse_int(member_find(members, F_OP_ID))});
    graph->has_names |= q->call.name_hash != ANY_KERNEL && q->call.name_hash != ANY_MEMORY;
    r->last = call->at;
}

static void see(struct capture_reader *r, const struct event *e)
{
    if (e->src != r->src) {
        if (r->src != NONE)
            scopes_finish(&r->scopes);
        scopes_start(&r->scopes, NULL, take_call, r);
        r->src = e->src;
        r->is_capturing = false;
        r->last.ts = NONE;
    }
    if (e->kind != KIND_API) {
        scopes_see(&r->scopes, e, NONE);
        return;
    }
    const struct escaped symbol = event_string(e, F_SYMBOL);
    const enum action action = event_action(e);
    const uint64_t name = action != ACTION_KERNEL ? ANY_MEMORY
                          : symbol.n              ? str_hash(symbol.bytes, 0)
                                                  : ANY_KERNEL;
    scopes_ask(&r->scopes, interval_of(e),
               (struct query){FOR_CALL, NONE, .call = {.action = action, .name_hash = name}},
               NO_STR);
}

void capture_read(struct capture *c, const char *path)
{
    struct stream *in = stream_open((struct words){.at = &path, .n = 1});
    struct capture_reader r = {.capture = c, .src = NONE};
    struct sorter *lines = sorter_new();
    struct event e = {0};
    *c = (struct capture){.is_given = true, .texts = MAP_OF(char)};
    for (const struct event *line; (line = stream_next(in));)
        if (line->ts != NONE && (is_scope(line) || (line->kind == KIND_API && event_action(line))))
            sorter_add(lines, KEY(line->src, line->ts, 0), NO_STR, line->line);
    for (const struct item *item; (item = sorter_next(lines));) {
        event_parse(&e, item->text);
        e.src = KEY_AS(struct line_order, item->key).src;
        see(&r, &e);
    }
    if (r.src != NONE)
        scopes_finish(&r.scopes);
    if (!c->graphs.n)
        die("%s: no graph is captured in this stream; profile the program while it captures its "
            "graphs, and put that trace through trace2events alone",
            path);
    event_free(&e);
    sorter_free(lines);
    stream_close(in);
    buf_free(&r.text);
}
