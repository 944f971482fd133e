#include "instances.h"

/* The rules are only remembered to save time. */
enum { RULES_REMEMBERED = 1 << 14 };

/* No device has moved so much in one operator. */
#define MOST_BYTES 1e18

struct id_queue *instances_of(struct instances *all, int64_t src)
{
    if (!all->recent || all->recent_src != src) {
        all->sources.value_size = sizeof(struct id_queue);
        all->recent = map_intern(&all->sources, IDS(src), NULL);
        all->recent->entry_size = sizeof(struct instance);
        all->recent_src = src;
    }
    return all->recent;
}

static const struct operator_rule *rule_of(struct instances *all, const struct event *op)
{
    const uint64_t hash = str_hash(op->name.bytes, 0);
    bool is_new;
    if (all->rules.values.n == RULES_REMEMBERED)
        map_free(&all->rules);
    all->rules.value_size = sizeof(const struct operator_rule *);
    const struct operator_rule **rule = map_intern(&all->rules, BYTES(hash), &is_new);
    if (is_new)
        *rule = operator_named(op->name.bytes);
    return *rule && (event_has(op, F_SHAPE) || str_has(op->args, "\"Input Dims\"")) ? *rule : NULL;
}

static struct cost cost_of(const struct operator_rule *rule, const struct event *op)
{
    struct inputs inputs;
    struct cost cost = rule->cost && inputs_parse(&inputs, op->args)
                           ? rule->cost(&inputs, rule->at, works_in_place(op->name.bytes))
                           : cost_in_bytes(NAN);
    if (!(cost.bytes >= 0 && cost.bytes + cost.items > 0 && cost.bytes + cost.items < MOST_BYTES))
        cost.bytes = NAN;
    return cost;
}

static bool has_flops(const struct cost *cost)
{
    return cost->flops > 0 && isfinite(cost->flops);
}

/* Bytes alone would make work that is bound by its FLOPs look slow, so FLOPs must be known. */
static void see_matrix_operator(struct instance *it, int64_t index, const struct instance *parent,
                                const struct operator_rule *rule, const struct event *op)
{
    if (it->matrix_owner != NONE)
        return;
    it->cost = rule->at == COST_FROM_OUTER && parent->lends_cost ? parent->cost : cost_of(rule, op);
    it->lends_cost = rule->at == COST_FOR_INNER;
    if (has_flops(&it->cost) && !it->lends_cost)
        it->matrix_owner = index;
}

void instances_see(struct instances *all, const struct event *op)
{
    static const struct instance no_parent = {.matrix_owner = NONE};
    const int64_t id = event_int(op, F_OP_ID);
    if (id == NONE || is_host_work(op))
        return;
    struct id_queue *source = instances_of(all, op->src);
    const int64_t parent_id = event_int(op, F_PARENT_OP_ID),
                  found = parent_id == NONE ? NONE : id_queue_find(source, parent_id),
                  launches = max64(event_int(op, F_LAUNCHES), 0), index = source->entries.end;
    const struct instance *parent = found == NONE ? &no_parent : instance_at(source, found);
    const struct operator_rule *rule = rule_of(all, op);
    struct instance it = {.ts = op->ts,
                          .end = event_end_ts(op),
                          .owner = NONE,
                          .matrix_owner = parent->matrix_owner,
                          .is_in_matrix = rule ? is_matrix_rule(rule) : parent->is_in_matrix,
                          .last_kernel = NONE};
    if (rule && it.is_in_matrix) {
        see_matrix_operator(&it, index, parent, rule, op);
    } else if (rule && launches) {
        it.cost = cost_of(rule, op);
        it.owner = isnan(it.cost.bytes) ? NONE : index;
    }
    if (it.is_in_matrix && it.matrix_owner >= source->entries.first)
        it.owner = it.matrix_owner;
    id_queue_add(source, id, &it);
    if (it.owner != NONE)
        instance_at(source, it.owner)->missing += min64(launches, INT32_MAX);
}

void instances_forget(struct id_queue *source, int64_t now)
{
    for (struct array *all = &source->entries; all->first < all->end;
         ARRAY_SHIFT(struct instance, all)) {
        const struct instance *oldest = ARRAY_GET(struct instance, all, all->first);
        if (oldest->end >= now || oldest->missing)
            return;
    }
}

void instances_free(struct instances *all)
{
    map_each (struct id_queue, source, &all->sources)
        id_queue_free(source);
    map_free(&all->sources);
    map_free(&all->rules);
}
