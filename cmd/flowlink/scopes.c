#include "scopes.h"

/* Forward operators whose modules are kept for their backward ones: many steps of any model. */
enum { FORWARD_KEPT = 1 << 18 };

enum role { RANGE, OPERATOR, MODULE, USER_FRAME };

/* Its text is the name, then the shape, then the caller. */
struct scope {
    int64_t sequence;
    uint32_t name_length, shape_length;
    enum role role;
    enum pass pass;
    bool is_allocator;
};

struct forward_question {
    enum question question;
    int64_t sequence;
};

struct forward {
    struct id_queue_head head;
    uint64_t modules_at, modules_length;
};

struct scope_source {
    int64_t src;
    bool has_passes, has_modules;
    bool is_unmarked; /* its backward operators look like any other */
    struct id_queue forwards;
    struct paged modules;
};

static const struct scope *scope_of(const struct nested *enclosing_scope)
{
    return enclosing_scope->data;
}

static struct escaped name_of(const struct nested *enclosing_scope)
{
    return as_escaped(str_head(enclosing_scope->text, scope_of(enclosing_scope)->name_length));
}

static struct scope_source *source_of(struct scopes *s, int64_t src)
{
    struct scope_source **recent = &s->recent[(uint64_t)src % COUNT(s->recent)];
    if (!*recent || (*recent)->src != src) {
        *recent = map_intern(&s->sources, IDS(src), NULL);
        (*recent)->src = src;
        (*recent)->is_unmarked = lacks_host_facts(catalog_source(s->catalog, src));
        (*recent)->forwards.entry_size = sizeof(struct forward);
    }
    return *recent;
}

bool is_scope(const struct event *e)
{
    return e->kind == KIND_RANGE ||
           (e->kind == KIND_OP &&
            (!event_flag(e, F_FRAME) || event_has(e, F_MODULE) || event_flag(e, F_USER_CODE)));
}

void scopes_see(struct scopes *s, const struct event *e)
{
    struct scope_source *source = source_of(s, e->src);
    const struct escaped module = event_string(e, F_MODULE), name = module.p ? module : e->name,
                         shape = event_string(e, F_SHAPE), caller = event_string(e, F_CALLER);
    const enum role role = e->kind == KIND_RANGE    ? RANGE
                           : module.p               ? MODULE
                           : event_flag(e, F_FRAME) ? USER_FRAME
                                                    : OPERATOR;
    const struct scope scope = {
        event_int(e, F_SEQUENCE),  (uint32_t)name.n, (uint32_t)shape.n, role, event_pass(e),
        event_flag(e, F_ALLOCATOR)};
    source->has_passes |= role == OPERATOR && !event_flag(e, F_FALLBACK) && !source->is_unmarked;
    source->has_modules |= role == MODULE;
    if (role <= OPERATOR)
        backward_threads_see(&s->backward_threads, e, scope.pass);
    buf_set(&s->text, name.bytes);
    buf_add(&s->text, shape.bytes);
    buf_add(&s->text, caller.bytes);
    nesting_scope(s->nesting, host_interval(e), BYTES(scope), buf_str(&s->text));
    if (source->has_modules && scope.sequence != NONE && scope.pass != PASS_BACKWARD) {
        const struct forward_question question = {ASKS_FORWARD, scope.sequence};
        scopes_ask(s, e, BYTES(question), NO_STR);
    }
}

void scopes_ask(struct scopes *s, const struct event *e, struct str data, struct str text)
{
    nesting_query(s->nesting, (struct interval){e->ts, event_dur(e), e->src, e->pid, e->tid}, data,
                  text);
}

INLINE void put_list(struct buf *b, const char *key, enum role role,
                     struct nested *const *enclosing, size_t count)
{
    bool has_any = false;
    for (size_t i = 0; i < count; i++) {
        if (scope_of(enclosing[i])->role != role)
            continue;
        if (!has_any)
            put_key(b, key);
        buf_char(b, has_any ? ',' : '[');
        buf_quoted(b, name_of(enclosing[i]));
        has_any = true;
    }
    if (has_any)
        buf_char(b, ']');
}

/* Operators that record nothing repeat the number of the next that does, so the latest counts. */
static void remember_forward(struct scopes *s, const struct nested *op,
                             struct nested *const *enclosing, size_t count)
{
    struct scope_source *source = source_of(s, op->at.src);
    struct array *kept = &source->forwards.entries;
    /* A thread of the backward pass numbers what it recomputes by a count of its own. */
    if (s->waiter != NONE)
        return;
    put_list(buf_clear(&s->members), F_MODULES, MODULE, enclosing, count);
    const struct forward forward = {.modules_at = source->modules.size,
                                    .modules_length = s->members.n};
    paged_add(&source->modules, buf_str(&s->members));
    id_queue_add(&source->forwards, ((const struct forward_question *)op->data)->sequence,
                 &forward);
    if (kept->end - kept->first > FORWARD_KEPT) {
        paged_drop_before(&source->modules,
                          ARRAY_GET(struct forward, kept, kept->first)->modules_at);
        ARRAY_SHIFT(struct forward, kept);
    }
}

/* `enclosing` start at the outermost of the backward pass. Modules that it runs itself come first.
 */
static void put_backward_modules(struct buf *b, struct scope_source *source,
                                 struct nested *const *enclosing, size_t count)
{
    const size_t before = b->n;
    put_list(b, F_MODULES, MODULE, enclosing, count);
    while (count-- && b->n == before) {
        const struct scope *scope = scope_of(enclosing[count]);
        const int64_t index = scope->pass == PASS_BACKWARD && scope->sequence != NONE
                                  ? id_queue_find(&source->forwards, scope->sequence)
                                  : NONE;
        if (index == NONE)
            continue;
        const struct forward forward = *ARRAY_GET(struct forward, &source->forwards.entries, index);
        paged_copy(&source->modules, forward.modules_at, (size_t)forward.modules_length, b);
    }
}

/* The innermost of each sort. */
struct summary {
    const struct nested *op;
    struct escaped caller;
    enum pass pass;
    size_t backward_from;
};

static struct summary summarize(struct nested *const *enclosing, size_t count,
                                bool skips_allocators)
{
    struct summary sum = {.pass = PASS_FORWARD, .backward_from = count};
    for (size_t i = 0; i < count; i++) {
        const struct scope *scope = scope_of(enclosing[i]);
        const struct str caller =
            str_from(enclosing[i]->text, scope->name_length + scope->shape_length);
        if (scope->role == OPERATOR && !(skips_allocators && scope->is_allocator))
            sum.op = enclosing[i];
        sum.caller = scope->role == USER_FRAME ? name_of(enclosing[i])
                     : caller.n                ? as_escaped(caller)
                                               : sum.caller;
        sum.pass = scope->pass ? scope->pass : sum.pass;
        if (scope->pass == PASS_BACKWARD && sum.backward_from == count)
            sum.backward_from = i;
    }
    return sum;
}

static void put_context(struct scopes *s, const struct nested *call,
                        struct nested *const *enclosing, size_t count)
{
    struct scope_source *source = source_of(s, call->at.src);
    struct summary sum =
        summarize(enclosing, count, *(const enum question *)call->data == ASKS_HOLDER);
    /* What the engine runs between and after the backward operators. */
    if (s->waiter != NONE && sum.backward_from == count)
        sum.pass = PASS_BACKWARD;
    struct buf *b = &s->members;
    put_escaped(b, F_OP, sum.op ? name_of(sum.op) : NO_ESCAPED);
    put_list(b, F_RANGES, RANGE, enclosing, count);
    put_int(b, F_WAITING_TID, s->waiter);
    if (source->has_passes)
        put_escaped(b, F_PASS, as_escaped(str_of(pass_name(sum.pass))));
    if (source->has_modules && sum.pass == PASS_BACKWARD)
        put_backward_modules(b, source, enclosing + sum.backward_from, count - sum.backward_from);
    else if (source->has_modules)
        put_list(b, F_MODULES, MODULE, enclosing, count);
    put_escaped(b, F_CALLER, sum.caller);
    if (sum.op && scope_of(sum.op)->shape_length)
        put_escaped(b, F_SHAPE,
                    as_escaped(str_head(str_from(sum.op->text, scope_of(sum.op)->name_length),
                                        scope_of(sum.op)->shape_length)));
}

/* The waiting thread may run backward nodes of its own, which hold nothing of the worker's. */
static void put_worker_context(struct scopes *s, const struct nested *call,
                               struct nested *const *enclosing, size_t count)
{
    bool is_in_backward = false;
    s->enclosing.n = 0;
    for (size_t i = 0; i < count; i++) {
        is_in_backward |= scope_of(enclosing[i])->pass == PASS_BACKWARD;
        if (!is_in_backward || enclosing[i]->at.tid != s->waiter)
            vec_push(&s->enclosing, enclosing[i]);
    }
    put_context(s, call, s->enclosing.at, s->enclosing.n);
}

static void visit(void *context, struct nested *question, struct nested *const *enclosing,
                  size_t count)
{
    struct scopes *s = context;
    const enum question asks = *(const enum question *)question->data;
    if (asks == ASKS_FORWARD) {
        remember_forward(s, question, enclosing, count);
        return;
    }
    s->members.n = 0;
    if (asks != ASKS_MARKER)
        (s->waiter == NONE ? put_context : put_worker_context)(s, question, enclosing, count);
    s->answer(s->context, question, buf_str(&s->members));
}

static int64_t find_waiter(void *context, const struct nested *inner,
                           struct nested *const *enclosing, size_t count)
{
    struct scopes *s = context;
    const struct interval at = inner->at;
    bool is_backward = backward_threads_is_worker(&s->backward_threads, at.src, at.pid, at.tid);
    for (size_t i = 0; i < count && !is_backward; i++)
        is_backward = scope_of(enclosing[i])->pass == PASS_BACKWARD;
    const int64_t waiter =
        is_backward ? backward_threads_waiter(&s->backward_threads, at.src, at.pid) : NONE;
    return s->waiter = waiter == at.tid ? NONE : waiter;
}

void scopes_start(struct scopes *s, const struct catalog *catalog, scopes_answer *answer,
                  void *context)
{
    *s = (struct scopes){.nesting = nesting_new((struct nesting_visitor){
                             .query = visit, .waiter = find_waiter, .context = s}),
                         .catalog = catalog,
                         .sources = MAP_OF(struct scope_source),
                         .answer = answer,
                         .context = context};
}

void scopes_finish(struct scopes *s)
{
    nesting_finish(s->nesting);
    map_each (struct scope_source, source, &s->sources) {
        id_queue_free(&source->forwards);
        paged_free(&source->modules);
    }
    map_free(&s->sources);
    backward_threads_free(&s->backward_threads);
    free(s->enclosing.at);
    buf_free(&s->text);
    buf_free(&s->members);
}
