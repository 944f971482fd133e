/* Feeds the host's scopes and the queries to the nesting, and hands on its answers. */
#include "context.h"

static struct scope_source *source_of(struct scopes *s, int64_t src)
{
    struct scope_source **recent = &s->recent[(uint64_t)src % COUNT(s->recent)];
    if (!*recent || (*recent)->src != src) {
        *recent = map_intern(&s->sources, IDS(src), NULL);
        (*recent)->src = src;
    }
    return *recent;
}

bool is_scope(const struct event *e)
{
    return e->kind == KIND_RANGE ||
           (e->kind == KIND_OP &&
            (!event_flag(e, F_FRAME) || event_has(e, F_MODULE) || event_flag(e, F_USER_CODE)));
}

int64_t scopes_see(struct scopes *s, const struct event *e, int64_t line_id)
{
    struct scope_source *source = source_of(s, e->src);
    const struct escaped module = event_string(e, F_MODULE), name = module.p ? module : e->name,
                         shape = event_string(e, F_SHAPE), caller = event_string(e, F_CALLER);
    const enum role role = e->kind == KIND_RANGE    ? RANGE
                           : module.p               ? MODULE
                           : event_flag(e, F_FRAME) ? USER_FRAME
                                                    : OPERATOR;
    const bool is_comm = e->class == CLASS_COMM;
    const enum pass pass = is_comm ? PASS_NONE : event_pass(e);
    const struct scope scope = {
        .op = role == OPERATOR ? operators_add(&s->operators, e, line_id) : NONE,
        .sequence = event_int(e, F_SEQUENCE),
        .forward_tid = pass == PASS_BACKWARD ? event_int(e, F_FORWARD_TID) : NONE,
        .name_length = (uint32_t)name.n,
        .shape_length = (uint32_t)shape.n,
        .role = role,
        .pass = pass,
        .is_allocator = event_flag(e, F_ALLOCATOR),
        .is_comm = is_comm};
    if (!source->has_passes)
        source->has_passes = role == OPERATOR && !event_flag(e, F_FALLBACK);
    source->has_modules |= role == MODULE;
    if (role <= OPERATOR)
        backward_threads_see(&s->backward_threads, e, pass);
    buf_set(&s->text, name.bytes);
    buf_add(&s->text, shape.bytes);
    buf_add(&s->text, caller.bytes);
    nesting_scope(s->nesting, host_interval(e), BYTES(scope), buf_str(&s->text));
    if (source->has_modules && scope.sequence != NONE && pass != PASS_BACKWARD)
        scopes_ask(s, interval_of(e), (struct query){FOR_FORWARD, NONE, .sequence = scope.sequence},
                   NO_STR);
    return scope.op;
}

void scopes_ask(struct scopes *s, struct interval at, struct query query, struct str text)
{
    nesting_query(s->nesting, at, BYTES(query), text);
}

/* The waiting thread may run backward nodes of its own, which hold nothing of the worker's. */
static struct enclosing without_waiters_nodes(struct scopes *s, struct enclosing all)
{
    bool is_in_backward = false;
    s->enclosing.n = 0;
    for (size_t i = 0; i < all.n; i++) {
        is_in_backward |= scope_of(all.at[i])->pass == PASS_BACKWARD;
        if (!is_in_backward || all.at[i]->at.tid != s->waiter)
            vec_push(&s->enclosing, all.at[i]);
    }
    return (struct enclosing){s->enclosing.at, s->enclosing.n};
}

static void answer(void *user, struct nested *query, struct nested *const *scopes, size_t count)
{
    struct scopes *s = user;
    const struct enclosing all = {scopes, count};
    const struct context context =
        context_of(s, source_of(s, query->at.src), query,
                   s->waiter == NONE ? all : without_waiters_nodes(s, all));
    if (((const struct query *)query->data)->subject != FOR_FORWARD)
        s->answer(s->user, query, context);
}

static int64_t find_waiter(void *user, const struct nested *inner, struct nested *const *enclosing,
                           size_t count)
{
    struct scopes *s = user;
    const struct interval at = inner->at;
    bool is_backward = backward_threads_is_worker(&s->backward_threads, at.src, at.pid, at.tid);
    for (size_t i = 0; i < count && !is_backward; i++)
        is_backward = scope_of(enclosing[i])->pass == PASS_BACKWARD;
    const int64_t waiter =
        is_backward ? backward_threads_waiter(&s->backward_threads, at.src, at.pid) : NONE;
    return s->waiter = waiter == at.tid ? NONE : waiter;
}

static void leave(void *user, struct nested *left)
{
    const struct scope *scope = scope_of(left);
    if ((scope->role == RANGE && !scope->is_comm) || scope->pass)
        ended_scopes_add(&source_of(user, left->at.src)->ended, left->at, scope->pass,
                         scope->role == RANGE ? name_of(left).bytes : NO_STR);
}

void scopes_start(struct scopes *s, struct hold *hold, scopes_answer *take_answer, void *user)
{
    *s = (struct scopes){.nesting = nesting_new((struct nesting_visitor){
                             .query = answer, .leave = leave, .waiter = find_waiter, .context = s}),
                         .operators = {.hold = hold},
                         .sources = MAP_OF(struct scope_source),
                         .answer = take_answer,
                         .user = user};
}

void scopes_advance(struct scopes *s, int64_t now)
{
    nesting_advance(s->nesting, now);
    operators_settle(&s->operators, now);
}

int64_t scopes_take_op_ids(struct scopes *s, int64_t src, int64_t count)
{
    return (source_of(s, src)->op_ids += count) - count + 1;
}

void scopes_finish(struct scopes *s)
{
    nesting_finish(s->nesting);
    map_each (struct scope_source, source, &s->sources) {
        buf_free(&source->last_call.members);
        forwards_free(&source->forwards);
        ended_scopes_free(&source->ended);
    }
    map_free(&s->sources);
    operators_free(&s->operators);
    backward_threads_free(&s->backward_threads);
    free(s->enclosing.at);
    buf_free(&s->text);
    buf_free(&s->members);
}
