/*
 * --balance: ranks that run the same program compute each piece in their median time. Two ranks
 * run the same program if, for nearly all of their computing time, they call each kernel equally
 * often. The same piece is then the n-th call of a kernel. With no device, operators are the
 * pieces.
 */
#include "analysis/graph/change.h"

/* A rank may log or evaluate a little on its own. */
enum { SAME_FROM_PCT = 95 };
/* Each rank is compared with the first of every program, so their number bounds the time. */
enum { MOST_PROGRAMS = 256 };

/* The calls of one kernel on one rank. */
struct calls {
    struct id_queue_head head;
    int64_t count, ns, seen;
};

struct piece {
    int64_t index, ns; /* the first is of work, or with no device of a scope */
    int32_t source, description;
};

struct balance {
    struct graph *graph;
    struct array kernels; /* by description: a hash of its name */
    VEC(struct id_queue) programs;
    struct sorter *pieces;
};

static struct calls *calls_at(struct id_queue *program, int64_t index)
{
    return ARRAY_EDIT(struct calls, &program->entries, index);
}

static int64_t piece_count(const struct graph_source *s)
{
    return s->is_host_only ? s->scopes.end : s->activity.by_start.end;
}

/* In the order of their starts. What does not compute has no description. */
static struct piece piece_at(struct graph_source *s, int64_t rank)
{
    const int32_t source = (int32_t)map_index(s);
    if (s->is_host_only) {
        const struct graph_scope *scope = scope_at(s, rank);
        return (struct piece){rank, scope->end - scope->ts, source, scope->description};
    }
    const int64_t work = work_by_start(&s->activity, rank);
    const struct work w = *work_at(&s->activity, work);
    return (struct piece){work, w.end - w.ts, source,
                          w.class == CLASS_COMPUTE ? detail_at(s, work)->description
                                                   : NO_DESCRIPTION};
}

/* NULL for what does not compute. */
static struct calls *calls_of(struct balance *b, struct id_queue *program, struct piece piece)
{
    if (piece.description == NO_DESCRIPTION)
        return NULL;
    const int64_t kernel = *ARRAY_GET(int64_t, &b->kernels, piece.description),
                  known = id_queue_find(program, kernel);
    return calls_at(program,
                    known != NONE ? known : id_queue_add(program, kernel, &(struct calls){0}));
}

static bool is_mostly_in(struct id_queue *own, struct id_queue *other)
{
    int64_t shared_ns = 0, all_ns = 0;
    for (int64_t i = 0; i < own->entries.end; i++) {
        const struct calls calls = *calls_at(own, i);
        const int64_t found = id_queue_find(other, calls.head.id);
        shared_ns += found != NONE && calls_at(other, found)->count == calls.count ? calls.ns : 0;
        all_ns += calls.ns;
    }
    return percent(shared_ns, all_ns) >= SAME_FROM_PCT;
}

static void add_source(struct balance *b, struct graph_source *s)
{
    struct id_queue own = {.entry_size = sizeof(struct calls)};
    size_t program = 0;
    for (int64_t rank = 0; rank < piece_count(s); rank++) {
        const struct piece piece = piece_at(s, rank);
        struct calls *calls = calls_of(b, &own, piece);
        if (calls) {
            calls->count++;
            calls->ns += piece.ns;
        }
    }
    while (program < b->programs.n && !(is_mostly_in(&own, &b->programs.at[program]) &&
                                        is_mostly_in(&b->programs.at[program], &own)))
        program++;
    for (int64_t rank = 0; rank < piece_count(s) && program < MOST_PROGRAMS; rank++) {
        const struct piece piece = piece_at(s, rank);
        struct calls *calls = calls_of(b, &own, piece);
        if (calls)
            sorter_add(b->pieces,
                       KEY((int64_t)program, calls->head.id + calls->count, calls->seen++),
                       BYTES(piece), NO_STR);
    }
    if (program == b->programs.n && program < MOST_PROGRAMS)
        vec_push(&b->programs, own);
    else
        id_queue_free(&own);
}

static int by_length(const void *a, const void *b)
{
    return compare64(((const struct piece *)a)->ns, ((const struct piece *)b)->ns);
}

static void scale_piece(struct change *c, struct graph_source *s, int64_t index, double factor)
{
    if (!s->is_host_only) {
        edit_work(c, s, EDIT_SCALE_WORK, index, factor);
        return;
    }
    const struct graph_scope scope = *scope_at(s, index);
    edit_host(c, s, EDIT_SCALE_HOST, graph_group(s, scope.pid, scope.tid), scope.ts, scope.end,
              factor);
}

static void even_out(struct balance *b, struct change *c)
{
    VEC(struct piece) same = {0};
    for (const struct item *item; (item = sorter_next(b->pieces));) {
        const struct key key = item->key;
        vec_push(&same, *(const struct piece *)item->data);
        if ((item = sorter_peek(b->pieces)) && !key_less(&key, &item->key))
            continue;
        vec_sort(&same, by_length);
        const int64_t below = same.at[(same.n - 1) / 2].ns, above = same.at[same.n / 2].ns;
        const double median = ((double)below + (double)above) / 2;
        vec_each (const struct piece, piece, &same)
            if (same.n > 1 && piece->ns)
                scale_piece(c, source_at(b->graph, piece->source), piece->index,
                            median / (double)piece->ns);
        same.n = 0;
    }
    free(same.at);
}

void select_balance(struct graph *g, struct change *c)
{
    struct balance b = {g, .pieces = sorter_new()};
    const size_t key = graph_add_key(g, c->key);
    struct buf scratch = {0};
    array_fill(&b.kernels, dictionary_count(&g->descriptions), IDS(NONE));
    for (int64_t i = 0; i < b.kernels.end; i++) {
        const int64_t kernel = (int64_t)(str_hash(graph_value(g, i, key, &scratch), 0) >> 2);
        *ARRAY_EDIT(int64_t, &b.kernels, i) = kernel;
    }
    for (int32_t source = 0; b.kernels.end && (size_t)source < g->sources.values.n; source++)
        add_source(&b, source_at(g, source));
    even_out(&b, c);
    c->matches = 1;
    vec_each (struct id_queue, program, &b.programs)
        id_queue_free(program);
    free(b.programs.at);
    array_free(&b.kernels);
    sorter_free(b.pieces);
    buf_free(&scratch);
}
