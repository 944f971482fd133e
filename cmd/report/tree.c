#include "tree.h"
#include "base/search.h"

/* Past these, the smallest paths follow the tree as a plain list. */
enum { MOST_NODES = 50000, MOST_NAME_BYTES = 16 << 20, DEEPEST = 255 };

struct node {
    uint64_t parent;
    struct tally_row sum; /* owns its name and its figures */
    int64_t rank;
    bool is_listed;
};

struct walk {
    VEC(struct node) nodes;
    struct table *table;
    row_maker *make_row;
    void *context;
};

struct tree tree_new(struct tally_extra extra)
{
    return (struct tree){.paths = tally_new(extra)};
}

uint64_t tree_path(uint64_t parent, struct str name)
{
    return str_hash(name, parent);
}

void tree_add(struct tree *tree, uint64_t parent, struct str name, int64_t ns, const void *extra)
{
    buf_set(&tree->key, BYTES(parent));
    buf_add(&tree->key, name);
    tally_add(tree->paths, buf_str(&tree->key), ns, extra);
}

static struct node node_of(const struct tally_row *sum, int64_t rank)
{
    struct node node = {.sum = *sum, .rank = rank};
    memcpy(&node.parent, sum->name.p, sizeof node.parent);
    node.sum.name = str_from(sum->name, sizeof node.parent);
    return node;
}

static void list(struct walk *w, struct node *node, size_t depth)
{
    struct cell cells[MOST_COLUMNS];
    w->make_row(w->context, &node->sum, cells);
    cells[0].indent = (uint8_t)depth;
    table_add_outline(w->table, cells, node->rank);
    node->is_listed = true;
}

/* A row is shown only with its parent, which a tie or an overlap can rank lower. */
static void list_children(struct walk *w, uint64_t parent, int64_t parent_rank, size_t depth)
{
    int64_t at;

    SEARCH_FIRST(at, 0, w->nodes.n, w->nodes.at[at].parent >= parent);
    for (;
         (size_t)at < w->nodes.n && w->nodes.at[at].parent == parent && !w->nodes.at[at].is_listed;
         at++) {
        struct node *node = &w->nodes.at[at];
        node->rank = max64(node->rank, parent_rank);
        list(w, node, depth);
        if (depth < DEEPEST)
            list_children(w, tree_path(node->parent, node->sum.name), node->rank, depth + 1);
    }
}

static int by_parent(const void *left, const void *right)
{
    const struct node *a = left, *b = right;
    return a->parent != b->parent ? (a->parent < b->parent ? -1 : 1) : compare64(a->rank, b->rank);
}

void tree_finish(struct tree *tree, struct table *t, row_maker *make_row, void *context)
{
    struct walk w = {.table = t, .make_row = make_row, .context = context};
    const struct tally_row *sum;
    for (size_t bytes = 0;
         w.nodes.n < MOST_NODES && bytes < MOST_NAME_BYTES && (sum = tally_next(tree->paths));
         bytes += sum->name.n) {
        struct node node = node_of(sum, (int64_t)w.nodes.n);
        node.sum.name.p = str_copy(node.sum.name);
        node.sum.extra = str_copy((struct str){sum->extra, sum->extra_size});
        vec_push(&w.nodes, node);
    }
    vec_sort(&w.nodes, by_parent);
    list_children(&w, TREE_ROOT, 0, 0);
    vec_each (const struct node, orphan, &w.nodes)
        if (!orphan->is_listed)
            list_children(&w, orphan->parent, 0, 0);
    while ((sum = tally_next(tree->paths))) {
        struct node node = node_of(sum, t->outline.count);
        list(&w, &node, 0);
    }
    vec_each (const struct node, node, &w.nodes) {
        free((char *)node->sum.name.p);
        free((void *)node->sum.extra);
    }
    free(w.nodes.at);
    tree_free(tree);
}

void tree_free(struct tree *tree)
{
    tally_free(tree->paths);
    buf_free(&tree->key);
}
