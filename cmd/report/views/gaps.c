/* One row for each name of a host scope, and an outline with one for each path. */
#include "../idle_scopes.h"
#include "../tree.h"
#include "../view.h"
#include "analysis/scopes.h"

#define COLUMNS(X)                                                                                 \
    X(name, "on the host", CELL_NAME, 0, 0)                                                        \
    X(count, "count", CELL_COUNT, 1, 0)                                                            \
    X(idle_ns, "device idle", CELL_NS, 0, 0)                                                       \
    X(self_ns, "self", CELL_NS, 0, 0)                                                              \
    X(max_ns, "longest", CELL_NS, 2, 0)                                                            \
    X(pct, "share", CELL_PERCENT, 1, 0)
DECLARE_ROWS(row, columns, COLUMNS);

enum { ALL_BUT_PCT = 1, MOSTLY_BUT_PCT = 20 };

struct figures {
    int64_t count, self_ns, max_ns;
};

/* A scope's place in the outline. */
struct place {
    uint64_t path;
    bool has_user_heir; /* a frame of the user's, further in, has nearly all its time */
};

static void fold(void *row, const void *item)
{
    struct figures *into = row;
    const struct figures *from = item;
    into->count = add_ns(into->count, from->count);
    into->self_ns = add_ns(into->self_ns, from->self_ns);
    into->max_ns = max64(into->max_ns, from->max_ns);
}

static const struct tally_extra extra = {.size = sizeof(struct figures), .fold = fold};

static void *start(struct report *r)
{
    (void)r;
    return xzalloc(sizeof(struct idle_scopes));
}

static void see(void *state, const struct event *e)
{
    idle_scopes_see(state, e);
}

static bool is_recursive(struct idle_scopes *scopes, const struct idle_scope *scope)
{
    for (int64_t outer = scope->parent; outer != ROOT_SCOPE;
         outer = idle_scope_at(scopes, outer).parent)
        if (idle_scope_at(scopes, outer).name == scope->name)
            return true;
    return false;
}

static void make_row(void *context, const struct tally_row *sum, void *row)
{
    const struct idle_scope *root = context;
    const struct figures *f = sum->extra;
    *(struct row *)row = (struct row){.name = TEXT(sum->name),
                                      .count = INT(f->count ? f->count : NONE),
                                      .idle_ns = INT(sum->total),
                                      .self_ns = INT(f->self_ns),
                                      .max_ns = INT(f->count ? f->max_ns : NONE),
                                      .pct = REAL(percent(sum->total, root->idle_ns))};
}

/* Stacks are deep. The outline leaves out the frames that are only the way to others. */
static bool is_mere_passage(const struct idle_scope *scope, const struct place *place)
{
    return scope->is_user_code
               ? place->has_user_heir
               : scope->is_frame && percent(scope->self_ns, scope->idle_ns) <= MOSTLY_BUT_PCT;
}

static struct place *place_at(struct array *places, int64_t scope)
{
    return ARRAY_EDIT(struct place, places, scope);
}

static struct array find_heirs(struct idle_scopes *scopes)
{
    const struct place at_root = {TREE_ROOT, false};
    struct array places;

    array_fill(&places, scopes->all.end, BYTES(at_root));
    for (int64_t i = scopes->all.end; --i;) {
        const struct idle_scope scope = idle_scope_at(scopes, i);
        if ((scope.is_user_code || place_at(&places, i)->has_user_heir) &&
            percent(scope.idle_ns, idle_scope_at(scopes, scope.parent).idle_ns) >=
                100 - ALL_BUT_PCT)
            place_at(&places, scope.parent)->has_user_heir = true;
    }
    return places;
}

static void add_scopes(struct idle_scopes *scopes, struct tally *names, struct tree *tree)
{
    struct array places = find_heirs(scopes);

    for (int64_t i = ROOT_SCOPE + 1; i < scopes->all.end; i++) {
        const struct idle_scope scope = idle_scope_at(scopes, i);
        const struct figures figures = {scope.count, scope.self_ns, scope.max_ns};
        const struct str name = idle_scope_name(scopes, scope.name);
        uint64_t path = place_at(&places, scope.parent)->path;
        tally_add(names, name, is_recursive(scopes, &scope) ? 0 : scope.idle_ns, &figures);
        if (!is_mere_passage(&scope, place_at(&places, i))) {
            tree_add(tree, path, name, scope.idle_ns, &figures);
            path = tree_path(path, name);
        }
        place_at(&places, i)->path = path;
    }
    array_free(&places);
}

static void add_rows(struct idle_scopes *scopes, struct table *t)
{
    struct idle_scope whole = idle_scope_at(scopes, ROOT_SCOPE), *root = &whole;
    const struct figures outside = {.self_ns = root->self_ns};
    struct tally *names = tally_new(extra);
    struct tree tree = tree_new(extra);
    struct row row;
    add_scopes(scopes, names, &tree);
    if (root->self_ns) {
        tally_add(names, str_of(NO_SCOPE), root->self_ns, &outside);
        tree_add(&tree, TREE_ROOT, str_of(NO_SCOPE), root->self_ns, &outside);
    }
    for (const struct tally_row *sum; (sum = tally_next(names));) {
        make_row(root, sum, &row);
        table_add(t, &row);
    }
    tree_finish(&tree, t, make_row, root);
    tally_free(names);
}

static void finish(void *state, struct report *r, struct table *t)
{
    struct idle_scopes *scopes = state;
    TABLE_START(t, columns, 2 * USUAL_TOP);
    if (scopes->all.end) {
        add_rows(scopes, t);
        table_note(t, r->overview.work
                          ? "What was open on a launching thread while a device was idle. A scope "
                            "that only waits for the device is not the cause; see: report advice."
                          : "What was open while no operator ran.");
    } else {
        report_lacks(r, "flowlink", "idle time by host scope", false);
        report_lacks(r, "utilization", "idle time by host scope", false);
    }
    idle_scopes_free(scopes);
    free(scopes);
}

const struct view gaps_view = {
    "gaps",
    "what the host did while a device was idle, as a tree",
    .start = start,
    .see = see,
    .finish = finish,
    .needs =
        "Trace the host too (ProfilerActivity.CPU and with_stack=True, nsys -t cuda,nvtx), and "
        "put utilization after any eventselect and before hostopfilter."};
