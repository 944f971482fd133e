/*
 * Matches a replay with a captured graph. Where the capture names its kernels, the n-th use of a
 * name is the n-th call with it. Where it does not, only the order is left, and that is a guess.
 */
#include "capture.h"

#include "base/diag.h"

enum { MATCHES_FROM_PCT = 90, MOST_MATCHES_KEPT = 256 };

/* For each piece of a replay, its node; `site` is NULL for none. */
struct match {
    struct graph_node *nodes;
    bool is_by_order;
};

struct use {
    uint64_t name;
    size_t position;
};

void replays_add(struct replays *r, struct hold *hold, int64_t corr, int64_t launches,
                 struct replayed piece)
{
    size_t at = r->n;
    while (at && r->at[at - 1].corr != corr)
        at--;
    if (!at)
        vec_push(r, (struct replay){.corr = corr});
    struct replay *replay = &r->at[at ? at - 1 : r->n - 1];
    replay->launches = launches;
    vec_push(&replay->pieces, piece);
    hold_wait(hold, piece.line_id);
}

static int by_name(const void *left, const void *right)
{
    const struct use *a = left, *b = right;
    return a->name != b->name ? (a->name < b->name ? -1 : 1)
                              : compare64((int64_t)a->position, (int64_t)b->position);
}

static size_t run_length(const struct use *uses, size_t from, size_t count)
{
    size_t to = from;
    while (to < count && uses[to].name == uses[from].name)
        to++;
    return to - from;
}

/* Returns how many were paired. A name that the two use unequally often pairs nothing. */
static size_t pair_by_name(const struct replay *replay, const struct graph *graph,
                           struct graph_node *nodes)
{
    const size_t pieces = replay->pieces.n, calls = graph->nodes.n;
    struct use *ran = xzalloc((pieces + calls) * sizeof *ran), *captured = ran + pieces;
    size_t paired = 0;
    for (size_t i = 0; i < pieces; i++)
        ran[i] = (struct use){replay->pieces.at[i].name, i};
    for (size_t i = 0; i < calls; i++)
        captured[i] = (struct use){graph->nodes.at[i].name, i};
    qsort(ran, pieces, sizeof *ran, by_name);
    qsort(captured, calls, sizeof *ran, by_name);
    for (size_t i = 0, j = 0, length; i < pieces; i += length) {
        length = run_length(ran, i, pieces);
        while (j < calls && captured[j].name < ran[i].name)
            j++;
        if (j == calls || captured[j].name != ran[i].name ||
            run_length(captured, j, calls) != length)
            continue;
        for (size_t k = 0; k < length; k++)
            nodes[ran[i + k].position] = graph->nodes.at[captured[j + k].position];
        paired += length;
    }
    free(ran);
    return paired;
}

/* All or nothing. On several streams, the order of the work need not be that of the calls. */
static size_t pair_by_order(const struct replay *replay, const struct graph *graph,
                            struct graph_node *nodes)
{
    const struct replayed *pieces = replay->pieces.at;
    for (size_t i = 0; i < replay->pieces.n; i++)
        if (graph->nodes.n != replay->pieces.n || pieces[i].stream != pieces[0].stream ||
            (pieces[i].name == ANY_MEMORY) != (graph->nodes.at[i].name == ANY_MEMORY))
            return 0;
    memcpy(nodes, graph->nodes.at, graph->nodes.n * sizeof *nodes);
    return graph->nodes.n;
}

/* Graphs for several batch sizes may fit equally well: only what they agree on is known. */
static void keep_agreement(struct graph_node *best, const struct graph_node *other, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        best[i].site = best[i].site == other[i].site ? best[i].site : NULL;
        best[i].shape = best[i].shape == other[i].shape ? best[i].shape : NULL;
    }
}

static struct match find_match(const struct capture *c, const struct replay *replay)
{
    const size_t count = replay->pieces.n;
    struct match best = {0};
    size_t most = 0;
    vec_each (const struct graph, graph, &c->graphs) {
        struct graph_node *nodes = xzalloc(count * sizeof *nodes);
        const size_t paired =
                         (graph->has_names ? pair_by_name : pair_by_order)(replay, graph, nodes),
                     all = count > graph->nodes.n ? count : graph->nodes.n;
        if (100 * paired >= MATCHES_FROM_PCT * all && paired > most) {
            free(best.nodes);
            best = (struct match){nodes, !graph->has_names};
            most = paired;
            continue;
        }
        if (100 * paired >= MATCHES_FROM_PCT * all && paired == most && best.nodes)
            keep_agreement(best.nodes, nodes, count);
        free(nodes);
    }
    return best;
}

static void forget_matches(struct capture *c)
{
    map_each (struct match, match, &c->matches)
        free(match->nodes);
    map_free(&c->matches);
}

static const struct match *match_of(struct capture *c, const struct replay *replay)
{
    uint64_t hash = 0;
    bool is_new;
    vec_each (const struct replayed, piece, &replay->pieces)
        hash =
            str_hash(IDS((int64_t)piece->name, piece->stream == replay->pieces.at[0].stream), hash);
    if (c->matches.values.n == MOST_MATCHES_KEPT)
        forget_matches(c);
    c->matches.value_size = sizeof(struct match);
    struct match *match =
        map_intern(&c->matches, IDS((int64_t)hash, (int64_t)replay->pieces.n), &is_new);
    if (is_new)
        *match = find_match(c, replay);
    return match;
}

/* Each replay runs the operators anew. Returns what to add to the capture's ids for this one. */
static int64_t renumber(const struct match *match, size_t count, struct scopes *scopes, int64_t src)
{
    int64_t lowest = INT64_MAX, highest = NONE;
    for (size_t i = 0; match->nodes && i < count; i++) {
        if (!match->nodes[i].site || match->nodes[i].op_id == NONE)
            continue;
        lowest = min64(lowest, match->nodes[i].op_id);
        highest = max64(highest, match->nodes[i].op_id);
    }
    return highest == NONE ? 0 : scopes_take_op_ids(scopes, src, highest - lowest + 1) - lowest;
}

static void attribute(struct capture *c, struct scopes *scopes, int64_t src,
                      const struct replay *replay)
{
    struct hold *hold = scopes->operators.hold;
    const struct match *match = match_of(c, replay);
    const int64_t id_shift = renumber(match, replay->pieces.n, scopes, src);
    c->replays++;
    c->unmatched += !match->nodes;
    c->matched_by_order += match->is_by_order;
    for (size_t i = 0; i < replay->pieces.n; i++) {
        const int64_t line_id = replay->pieces.at[i].line_id;
        if (match->nodes && match->nodes[i].site) {
            put_null(buf_clear(&c->patch), F_SHAPE);
            buf_text(&c->patch, match->nodes[i].site);
            if (match->nodes[i].op_id != NONE)
                put_int(&c->patch, F_OP_ID, match->nodes[i].op_id + id_shift);
            buf_text(&c->patch, match->nodes[i].shape);
            put_word(&c->patch, F_OP_FROM, match->is_by_order ? "capture-order" : "capture");
            hold_patch(hold, line_id, buf_str(&c->patch));
        }
        hold_done(hold, line_id);
    }
}

void replays_settle(struct replays *r, struct capture *c, struct scopes *scopes, int64_t src,
                    int64_t launches)
{
    size_t done = 0;
    for (; done < r->n && r->at[done].launches < launches; done++) {
        attribute(c, scopes, src, &r->at[done]);
        free(r->at[done].pieces.at);
    }
    if (done)
        memmove(r->at, r->at + done, (r->n -= done) * sizeof *r->at);
}

void capture_finish(struct capture *c)
{
    if (c->is_given && !c->replays)
        warning("--capture changed nothing: the stream has no graph replay whose kernels were "
                "recorded one by one, or it has been through flowlink already");
    if (c->unmatched)
        warning("%" PRId64 " of %" PRId64
                " graph replays match no graph of the capture, and got no "
                "operators; is it of the same model and batch size?",
                c->unmatched, c->replays);
    if (c->matched_by_order)
        warning("the capture does not name its kernels, so %" PRId64
                " graph replays were matched by "
                "their number and order alone; their operators are a guess",
                c->matched_by_order);
    forget_matches(c);
    vec_each (struct graph, graph, &c->graphs)
        free(graph->nodes.at);
    free(c->graphs.at);
    map_free(&c->texts);
    buf_free(&c->patch);
}
