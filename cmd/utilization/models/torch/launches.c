#include "launches.h"

enum { RULES_REMEMBERED = 1 << 14 };

/* No device has moved so much in one operator. */
#define MOST_BYTES 1e18

/* An operator that has a rule. Its text is its `args`. */
struct enclosing_scope {
    const struct operator_rule *rule;
    uint64_t name;
    bool is_in_place;
    int64_t operation; /* NONE before its first launch */
    bool has_no_cost;
    int64_t call_end; /* of its last launch */
    bool is_call_replaced;
};

struct source *launches_source(struct launches *l, int64_t src)
{
    bool is_new;
    struct source *s = map_intern(&l->sources, IDS(src), &is_new);
    if (is_new)
        *s = (struct source){.launches = {.entry_size = sizeof(struct launch)},
                             .given_up_until = NONE};
    return s;
}

/* Of the last of `count` nested operators. */
static struct str args_of(struct nested *const *enclosing, size_t count)
{
    const char *outer =
        outer_operator_of(((const struct enclosing_scope *)enclosing[count - 1]->data)->rule);
    if (!outer)
        return enclosing[count - 1]->text;
    return count > 1 && ((const struct enclosing_scope *)enclosing[count - 2]->data)->name ==
                            str_hash(str_of(outer), 0)
               ? enclosing[count - 2]->text
               : NO_STR;
}

/* Most operators that have a rule are never asked, so the cost is worked out here. */
static bool has_operation(struct source *s, struct nested *const *enclosing, size_t count)
{
    const struct nested *node = enclosing[count - 1];
    struct enclosing_scope *h = node->data;
    struct inputs inputs;
    if (h->operation != NONE || h->has_no_cost)
        return !h->has_no_cost;
    const bool is_matrix = is_matrix_work(h->rule->category);
    struct cost cost = h->rule->cost && inputs_parse(&inputs, args_of(enclosing, count))
                           ? h->rule->cost(&inputs, h->rule->at, h->is_in_place)
                           : cost_in_bytes(NAN);
    if (!(cost.bytes >= 0 && cost.bytes + cost.items > 0 && cost.bytes + cost.items < MOST_BYTES))
        cost.bytes = NAN;
    /* Bytes alone would make work that is bound by its FLOPs look slow. */
    h->has_no_cost = is_matrix ? !(cost.flops > 0 && isfinite(cost.flops)) : isnan(cost.bytes);
    const struct operation o = {cost,    node->at.ts,         node->at.ts + node->at.dur,
                                h->name, .last_kernel = NONE, .is_matrix = is_matrix};
    if (!h->has_no_cost)
        h->operation = ARRAY_PUSH(&s->operations, o);
    return !h->has_no_cost;
}

static bool is_matrix(const struct nested *node)
{
    return is_matrix_work(((const struct enclosing_scope *)node->data)->rule->category);
}

/* The innermost operator; of matrix work the outermost, since a convolution may go through mm. */
static struct enclosing_scope *owner_among(struct source *s, struct nested *const *enclosing,
                                           size_t count)
{
    if (!is_matrix(enclosing[count - 1]))
        return has_operation(s, enclosing, count) ? enclosing[count - 1]->data : NULL;
    for (size_t i = 0; i < count; i++)
        if (is_matrix(enclosing[i]) && has_operation(s, enclosing, i + 1))
            return enclosing[i]->data;
    return NULL;
}

static void visit_call(void *context, struct nested *call, struct nested *const *enclosing,
                       size_t count)
{
    if (!count)
        return;
    struct source *s = launches_source(context, call->at.src);
    struct enclosing_scope *owner = owner_among(s, enclosing, count);
    const int64_t corr = *(const int64_t *)call->data, end = call->at.ts + call->at.dur;
    if (!owner || owner->operation < s->operations.first ||
        id_queue_find(&s->launches, corr) != NONE)
        return;
    id_queue_add(&s->launches, corr,
                 &(struct launch){.ts = call->at.ts, .operation = owner->operation});
    /* A driver call within a runtime call may have an id of its own, and only one the kernel. */
    const bool is_within = call->at.ts < owner->call_end && end <= owner->call_end;
    operation_at(s, owner->operation)->missing += !is_within || owner->is_call_replaced;
    owner->is_call_replaced = is_within;
    owner->call_end = max64(owner->call_end, end);
}

static const struct operator_rule *rule_of(struct launches *l, struct str name, uint64_t hash)
{
    bool is_new;
    if (l->rules.values.n == RULES_REMEMBERED)
        map_free(&l->rules);
    const struct operator_rule **rule = map_intern(&l->rules, BYTES(hash), &is_new);
    if (is_new)
        *rule = operator_named(name);
    return *rule;
}

static void see_operator(struct launches *l, const struct event *e)
{
    if (event_flag(e, F_FRAME))
        return;
    const uint64_t name = str_hash(e->name.bytes, 0);
    const struct operator_rule *rule = rule_of(l, e->name.bytes, name);
    if (!rule || !(event_has(e, F_SHAPE) || str_has(e->args, "\"Input Dims\"")))
        return;
    const struct enclosing_scope enclosing_scope = {rule, name, works_in_place(e->name.bytes),
                                                    .operation = NONE, .call_end = NONE};
    l->has_shapes = true;
    nesting_scope(l->nesting, host_interval(e), BYTES(enclosing_scope), e->args);
}

/* Streams of the first release have no `action`. */
static bool launches_kernel(const struct event *call)
{
    return event_has(call, F_ACTION)
               ? event_is(call, F_ACTION, "kernel")
               : str_has(call->name.bytes, "Launch") && str_has(call->name.bytes, "Kernel");
}

void launches_see(struct launches *l, const struct event *e)
{
    if (e->kind == KIND_OP)
        see_operator(l, e);
    if (e->kind != KIND_API || e->corr == NONE || !launches_kernel(e))
        return;
    l->has_calls = true;
    nesting_query(l->nesting, host_interval(e), BYTES(e->corr), NO_STR);
}

void launches_start(struct launches *l)
{
    l->nesting = nesting_new((struct nesting_visitor){.query = visit_call, .context = l});
    l->rules = MAP_OF(const struct operator_rule *);
    l->sources = MAP_OF(struct source);
}
