#include "idle_tree.h"

#include "analysis/scopes.h"

struct scope_traits scope_traits_of(const struct event *e)
{
    const enum action action = e->kind == KIND_API ? event_action(e) : ACTION_NONE;

    return (struct scope_traits){(uint8_t)e->kind,
                                 event_flag(e, F_FRAME),
                                 event_has(e, F_MODULE),
                                 event_flag(e, F_USER_CODE),
                                 event_flag(e, F_LOADS_DATA),
                                 action == ACTION_FREE || action == ACTION_ALLOCATE};
}

static int64_t intern(struct idle_tree *t, int64_t parent, struct str name, bool *is_new)
{
    buf_set(&t->key, BYTES(parent));
    buf_add(&t->key, name);
    return dictionary_intern(&t->paths, buf_str(&t->key), is_new);
}

void idle_tree_start(struct idle_tree *t)
{
    const struct idle_node root = {.parent = NONE, .traits.kind = KIND_RANGE};

    *t = (struct idle_tree){0};
    intern(t, NONE, str_of(NO_SCOPE), NULL);
    ARRAY_PUSH(&t->nodes, root);
}

/*
 * A data loader, an operator and a call each speak for all that is inside them. Ranges and the
 * user's own frames give way to those further in, and a library's frame counts only by itself.
 */
static bool takes_label(struct idle_tree *t, int64_t outer_label, struct scope_traits inner)
{
    const struct scope_traits outer = idle_node_at(t, outer_label)->traits;

    if (outer.loads_data || (outer.kind != KIND_RANGE && !outer.is_frame))
        return false;
    return !inner.is_frame || inner.is_user_code || inner.loads_data || outer_label == ROOT_NODE;
}

int64_t idle_tree_child(struct idle_tree *t, int64_t parent, struct escaped name,
                        struct scope_traits traits)
{
    bool is_new;
    const int64_t index = intern(t, parent, name.bytes, &is_new);

    if (is_new) {
        const struct idle_node outer = *idle_node_at(t, parent),
                               node = {parent,
                                       takes_label(t, outer.label, traits) ? index : outer.label,
                                       .traits = traits,
                                       .is_in_fence =
                                           outer.is_in_fence || outer.traits.kind == KIND_FENCE};
        ARRAY_PUSH(&t->nodes, node);
    }
    return index;
}

struct escaped idle_tree_name(struct idle_tree *t, int64_t node)
{
    return as_escaped(str_from(dictionary_text(&t->paths, node, &t->key), sizeof node));
}

static struct idle_node *edit(struct idle_tree *t, int64_t node)
{
    return ARRAY_EDIT(struct idle_node, &t->nodes, node);
}

void idle_tree_add(struct idle_tree *t, int64_t index, int64_t idle_ns, int64_t starved_ns)
{
    if (!idle_ns)
        return;
    struct idle_node *node = edit(t, index);
    node->count++;
    node->idle_ns = add_ns(node->idle_ns, idle_ns);
    node->starved_ns = add_ns(node->starved_ns, starved_ns);
    node->max_ns = max64(node->max_ns, idle_ns);
    if (index != ROOT_NODE) {
        struct idle_node *parent = edit(t, node->parent);
        parent->children_ns = add_ns(parent->children_ns, idle_ns);
    }
    for (; index != NONE && !(node = edit(t, index))->is_needed; index = node->parent)
        node->is_needed = true;
}

static void write_node(struct idle_tree *t, int64_t src, int64_t index, struct buf *line)
{
    const struct idle_node node = *idle_node_at(t, index);
    struct event record = event_of(KIND_IDLE);

    record.src = src;
    record.id = index;
    record.name = index == ROOT_NODE ? NO_ESCAPED : idle_tree_name(t, index);
    event_start(line, &record);
    if (index != ROOT_NODE) {
        put_int(line, F_PARENT, node.parent);
        put_word(line, F_SCOPE,
                 node.traits.is_module  ? "module"
                 : node.traits.is_frame ? "frame"
                                        : kind_name(node.traits.kind));
    }
    put_int(line, F_COUNT, node.count);
    put_int(line, F_IDLE_NS, node.idle_ns);
    /* Children on several threads can together outlast their parent. */
    put_int(line, F_SELF_NS, max64(0, node.idle_ns - node.children_ns));
    put_int(line, F_MAX_NS, node.max_ns);
    put_int(line, F_STARVED_NS, node.starved_ns ? node.starved_ns : NONE);
    put_flag(line, F_USER_CODE, node.traits.is_user_code);
    put_flag(line, F_LOADS_DATA, node.traits.loads_data);
    put_flag(line, F_ALLOCATOR, node.traits.allocates);
    event_end(line);
}

void idle_tree_write(struct idle_tree *t, int64_t src, struct hold *hold)
{
    struct buf line = {0};

    for (int64_t index = 0; index < t->nodes.end; index++) {
        if (!idle_node_at(t, index)->is_needed)
            continue;
        write_node(t, src, index, buf_clear(&line));
        hold_append(hold, buf_str(&line), false);
    }
    buf_free(&line);
}

void idle_tree_free(struct idle_tree *t)
{
    dictionary_free(&t->paths);
    array_free(&t->nodes);
    buf_free(&t->key);
}
