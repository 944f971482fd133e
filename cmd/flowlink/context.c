/* Turns the scopes around a query into the members that work carries. */
#include "context.h"
#include "io/input.h"

/* Scopes that were never closed pile up. A list leaves out those between so many at each end. */
enum { OUTERMOST_LISTED = 64, INNERMOST_LISTED = DEPTH_LIMIT - OUTERMOST_LISTED };

static size_t count_of(enum role role, struct enclosing enclosing)
{
    size_t count = 0;

    for (size_t i = 0; i < enclosing.n; i++)
        count += scope_of(enclosing.at[i])->role == role;
    return count;
}

INLINE void put_list(struct buf *b, const char *key, enum role role, struct enclosing enclosing)
{
    const size_t many = enclosing.n > DEPTH_LIMIT ? count_of(role, enclosing) : 0;
    bool has_any = false;

    for (size_t i = 0, met = 0; i < enclosing.n; i++) {
        if (scope_of(enclosing.at[i])->role != role ||
            (++met > OUTERMOST_LISTED && met + INNERMOST_LISTED <= many))
            continue;
        if (!has_any)
            put_key(b, key);
        buf_char(b, has_any ? ',' : '[');
        buf_quoted(b, name_of(enclosing.at[i]));
        has_any = true;
    }
    if (has_any)
        buf_char(b, ']');
}

/* `backward` starts at the outermost scope of that pass. Modules that it runs itself come first. */
static void put_backward_modules(struct buf *b, struct scope_source *source,
                                 struct enclosing backward)
{
    const size_t before = b->n;
    put_list(b, F_MODULES, MODULE, backward);
    for (size_t i = backward.n; i-- && b->n == before;) {
        const struct scope *scope = scope_of(backward.at[i]);
        if (scope->pass == PASS_BACKWARD && scope->sequence != NONE)
            forwards_put_modules(b, &source->forwards, scope->sequence, scope->forward_tid);
    }
}

/* The innermost of each sort. */
struct summary {
    const struct nested *op;
    struct escaped caller;
    enum pass pass;
    size_t backward_from;
};

static struct summary summarize(struct enclosing enclosing, bool skips_allocators)
{
    struct summary sum = {.pass = PASS_FORWARD, .backward_from = enclosing.n};
    for (size_t i = 0; i < enclosing.n; i++) {
        const struct scope *scope = scope_of(enclosing.at[i]);
        const struct str caller =
            str_from(enclosing.at[i]->text, scope->name_length + scope->shape_length);
        if (scope->role == OPERATOR && !(skips_allocators && scope->is_allocator))
            sum.op = enclosing.at[i];
        sum.caller = scope->role == USER_FRAME ? name_of(enclosing.at[i])
                     : caller.n                ? as_escaped(caller)
                                               : sum.caller;
        sum.pass = scope->pass ? scope->pass : sum.pass;
        if (scope->pass == PASS_BACKWARD && sum.backward_from == enclosing.n)
            sum.backward_from = i;
    }
    return sum;
}

/* Numbers the operators around a call, from the outside in, and returns the innermost's id. */
static int64_t number_operators(struct scopes *s, struct scope_source *source,
                                struct enclosing enclosing, const struct nested *innermost)
{
    int64_t parent = NONE, parent_id = operator_at(&s->operators, scope_of(innermost)->op)->id;
    if (parent_id != NONE)
        return parent_id;
    for (size_t i = 0; i < enclosing.n; i++) {
        const struct scope *scope = scope_of(enclosing.at[i]);
        if (scope->role != OPERATOR || enclosing.at[i]->at.tid != innermost->at.tid)
            continue;
        struct held_operator *op = operator_at(&s->operators, scope->op);
        if (op->id == NONE) {
            op->id = ++source->op_ids;
            op->parent = parent;
            op->parent_id = parent_id;
        }
        parent = scope->op;
        parent_id = op->id;
    }
    return parent_id;
}

static void put_pass(struct buf *b, const struct scope_source *source, enum pass pass)
{
    if (source->has_passes)
        put_escaped(b, F_PASS, as_escaped(str_of(pass_name(pass))));
}

static struct context full_context(struct scopes *s, struct scope_source *source,
                                   struct enclosing enclosing, enum subject subject)
{
    struct summary sum = summarize(enclosing, subject == FOR_ALLOCATION);
    struct buf *b = &s->members;
    /* What the engine runs between and after the backward operators. */
    if (s->waiter != NONE && sum.backward_from == enclosing.n)
        sum.pass = PASS_BACKWARD;
    put_escaped(b, F_OP, sum.op ? name_of(sum.op) : NO_ESCAPED);
    if (sum.op && subject != FOR_ALLOCATION)
        put_int(b, F_OP_ID, number_operators(s, source, enclosing, sum.op));
    put_list(b, F_RANGES, RANGE, enclosing);
    put_int(b, F_WAITING_TID, s->waiter);
    put_pass(b, source, sum.pass);
    if (source->has_modules && sum.pass == PASS_BACKWARD)
        put_backward_modules(
            b, source,
            (struct enclosing){enclosing.at + sum.backward_from, enclosing.n - sum.backward_from});
    else if (source->has_modules)
        put_list(b, F_MODULES, MODULE, enclosing);
    put_escaped(b, F_CALLER, sum.caller);
    if (sum.op && scope_of(sum.op)->shape_length)
        put_escaped(b, F_SHAPE,
                    as_escaped(str_head(str_from(sum.op->text, scope_of(sum.op)->name_length),
                                        scope_of(sum.op)->shape_length)));
    return (struct context){buf_str(b), sum.op ? scope_of(sum.op)->op : NONE};
}

/* Most operators make several calls in a row. */
static struct context call_context(struct scopes *s, struct scope_source *source,
                                   struct enclosing enclosing)
{
    const int64_t op = enclosing.n ? scope_of(enclosing.at[enclosing.n - 1])->op : NONE;
    if (op == NONE)
        return full_context(s, source, enclosing, FOR_CALL);
    if (op != source->last_call.op || enclosing.n != source->last_call.depth ||
        s->waiter != source->last_call.waiter) {
        buf_set(&source->last_call.members, full_context(s, source, enclosing, FOR_CALL).members);
        source->last_call.op = op;
        source->last_call.depth = enclosing.n;
        source->last_call.waiter = s->waiter;
    }
    return (struct context){buf_str(&source->last_call.members), op};
}

static const struct context no_context = {{NULL, 0}, NONE};

/* The list holds the operator itself, and after it any scopes within it that are just as long. */
static struct context operator_context(struct scopes *s, struct scope_source *source,
                                       const struct nested *query, struct enclosing enclosing)
{
    for (size_t i = 0; i < enclosing.n; i++) {
        const struct scope *scope = scope_of(enclosing.at[i]);
        if (scope->role != OPERATOR || enclosing.at[i]->at.tid != query->at.tid)
            continue;
        return scope->op == ((const struct query *)query->data)->op
                   ? full_context(s, source, (struct enclosing){enclosing.at, i + 1}, FOR_OPERATOR)
                   : no_context;
    }
    return no_context;
}

/* The list ends in the range itself, and in the other requests that the same call completes. */
static struct enclosing without_itself(const struct nested *query, struct enclosing enclosing)
{
    for (size_t i = 0; i < enclosing.n; i++)
        if (scope_of(enclosing.at[i])->is_comm && enclosing.at[i]->at.ts == query->at.ts &&
            enclosing.at[i]->at.dur == query->at.dur)
            return (struct enclosing){enclosing.at, i};
    return enclosing;
}

/* `open` are the scopes that the launching thread is in now. Others have ended since the launch. */
static struct context launch_context(struct scopes *s, struct scope_source *source,
                                     const struct nested *query, struct enclosing open)
{
    const struct query *q = query->data;
    struct interval launch = query->at;
    struct past_scopes past = {0};
    launch.ts = q->launch.ts;
    launch.dur = q->launch.dur;
    for (size_t i = 0; i < open.n; i++) {
        const struct scope *scope = scope_of(open.at[i]);
        if (!scope->is_comm)
            past_scopes_add(&past, launch, open.at[i]->at, scope->pass,
                            scope->role == RANGE ? name_of(open.at[i]).bytes : NO_STR);
    }
    ended_scopes_find(&source->ended, launch, s->waiter, &past);
    const enum pass pass = past_scopes_finish(&past, &s->members);
    put_pass(&s->members, source, s->waiter != NONE ? PASS_BACKWARD : pass);
    return (struct context){buf_str(&s->members), NONE};
}

struct context context_of(struct scopes *s, struct scope_source *source, const struct nested *query,
                          struct enclosing enclosing)
{
    const struct query *q = query->data;
    buf_clear(&s->members);
    switch (q->subject) {
    case FOR_CALL:
        return call_context(s, source, enclosing);
    case FOR_MARKER:
        return no_context;
    case FOR_FORWARD:
        put_list(&s->members, F_MODULES, MODULE, enclosing);
        forwards_add(&source->forwards,
                     (struct forward_operator){q->sequence, query->at.tid, s->waiter != NONE},
                     buf_str(&s->members));
        return no_context;
    case FOR_OPERATOR:
        return operator_context(s, source, query, enclosing);
    case FOR_COMM:
        return full_context(s, source, without_itself(query, enclosing), FOR_COMM);
    case FOR_LAUNCHED_COMM:
        return launch_context(s, source, query, enclosing);
    default:
        return full_context(s, source, enclosing, q->subject);
    }
}
