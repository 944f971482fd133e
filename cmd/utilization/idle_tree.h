/* One source's idle time by the path of host scopes that were open in it: its `idle` records. */
#ifndef TRACEWEIR_IDLE_TREE_H
#define TRACEWEIR_IDLE_TREE_H

#include "spill/dictionary.h"
#include "spill/hold.h"

/* What is kept of a scope beside its name. */
struct scope_traits {
    uint8_t kind;
    bool is_frame, is_module, is_user_code, loads_data, allocates;
};

/* The root has all the idle time, in a scope or not. */
enum { ROOT_NODE = 0 };

struct idle_node {
    int64_t parent;
    int64_t label; /* the node on its path whose name says best what the program was doing */
    int64_t count, idle_ns, max_ns, starved_ns, children_ns;
    struct scope_traits traits;
    bool is_needed, is_in_fence;
};

struct idle_tree {
    struct dictionary paths; /* a parent and a name, for each node */
    struct array nodes;
    struct buf key;
};

struct scope_traits scope_traits_of(const struct event *e);
void idle_tree_start(struct idle_tree *t);
int64_t idle_tree_child(struct idle_tree *t, int64_t parent, struct escaped name,
                        struct scope_traits traits);
/* Valid until the tree is used again. */
struct escaped idle_tree_name(struct idle_tree *t, int64_t node);
/* Adds one call of a scope, or to the root one gap. */
void idle_tree_add(struct idle_tree *t, int64_t index, int64_t idle_ns, int64_t starved_ns);
/* A parent comes before its children. */
void idle_tree_write(struct idle_tree *t, int64_t src, struct hold *hold);
void idle_tree_free(struct idle_tree *t);

static inline const struct idle_node *idle_node_at(struct idle_tree *t, int64_t node)
{
    return ARRAY_GET(struct idle_node, &t->nodes, node);
}

#endif
