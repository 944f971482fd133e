/* One row for each class of module, and an outline with one for each path. */
#include "../tree.h"
#include "../view.h"
#include "io/input.h"

#define COLUMNS(X)                                                                                 \
    X(name, "module", CELL_NAME, 0, 0)                                                             \
    X(count, "kernels", CELL_COUNT, 2, 0)                                                          \
    X(kernel_ns, "time", CELL_NS, 0, 0)                                                            \
    X(forward_ns, "forward", CELL_NS, 1, 0)                                                        \
    X(backward_ns, "backward", CELL_NS, 1, UNLESS_ZERO)                                            \
    X(pct, "share", CELL_PERCENT, 0, 0)                                                            \
    X(bar, "", CELL_BAR, 5, FOR_PEOPLE)                                                            \
    X(tflops, "TFLOP/s", CELL_REAL, 4, 0)                                                          \
    X(flops_pct, "FLOP%", CELL_PERCENT, 3, OF_PEAK)                                                \
    X(gbps, "GB/s", CELL_REAL, 6, 0)                                                               \
    X(mem_pct, "DRAM%", CELL_PERCENT, 3, OF_PEAK)                                                  \
    X(rated_pct, "rated", CELL_PERCENT, 3, UNLESS_ZERO)
DECLARE_ROWS(row, columns, COLUMNS);

enum { FLOPS, BYTES_MOVED, FLOPS_PCT, MEM_PCT, RATE_COUNT };

struct figures {
    int64_t pass_ns[PASS_COUNT], rated_ns;
    double sums[RATE_COUNT], ns[RATE_COUNT]; /* over the kernels that have each figure */
};

struct modules {
    struct tally *classes;
    struct tree tree;
    VEC(struct str) outer; /* the classes around one kernel */
    int64_t all_ns, outside_ns;
    bool has_any, has_rates;
    struct buf raw;
};

static void fold(void *row, const void *item)
{
    struct figures *into = row;
    const struct figures *from = item;
    fold_sums(into->pass_ns, from->pass_ns, PASS_COUNT);
    into->rated_ns = add_ns(into->rated_ns, from->rated_ns);
    for (size_t i = 0; i < RATE_COUNT; i++) {
        accumulate(&into->sums[i], from->sums[i]);
        into->ns[i] += from->ns[i];
    }
}

static void *start(struct report *r)
{
    const struct tally_extra extra = {.size = sizeof(struct figures), .fold = fold};
    struct modules *m = xzalloc(sizeof *m);
    (void)r;
    *m = (struct modules){.classes = tally_new(extra), .tree = tree_new(extra)};
    return m;
}

static struct figures figures_of(const struct event *e)
{
    const double ns = (double)event_dur(e);
    struct figures f = {.sums = {event_real(e, F_FLOPS), event_real(e, F_BYTES),
                                 event_real(e, F_FLOPS_PCT) * ns, event_real(e, F_MEM_PCT) * ns}};
    for (size_t i = 0; i < RATE_COUNT; i++)
        f.ns[i] = isnan(f.sums[i]) ? 0 : ns;
    f.pass_ns[event_pass(e)] = event_dur(e);
    f.rated_ns = f.ns[FLOPS] > 0 || f.ns[BYTES_MOVED] > 0 ? event_dur(e) : 0;
    return f;
}

/* A Sequential inside a Sequential has its kernels once. */
static bool is_outermost(struct modules *m, struct str class)
{
    vec_each (const struct str, outer, &m->outer)
        if (str_equal(*outer, class))
            return false;
    vec_push(&m->outer, class);
    return true;
}

static void see(void *state, const struct event *e)
{
    struct modules *m = state;
    if (!counts_as_kernel(e))
        return;
    const struct figures figures = figures_of(e);
    struct str list = event_json(e, F_MODULES), item;
    uint64_t path = TREE_ROOT;
    m->all_ns = add_ns(m->all_ns, event_dur(e));
    m->has_any |= list.p != NULL;
    m->outside_ns += list.p ? 0 : event_dur(e);
    m->has_rates |= list.p && figures.rated_ns;
    m->outer.n = 0;
    list = list.p ? list : str_of("[\"(none)\"]");
    for (size_t depth = 0; depth < DEPTH_LIMIT && element_next(&list, &item); depth++) {
        const struct escaped class = module_class(unquoted(item));
        const struct str name = unescape(class, &m->raw);
        if (is_outermost(m, class.bytes))
            tally_add(m->classes, name, event_dur(e), &figures);
        tree_add(&m->tree, path, name, event_dur(e), &figures);
        path = tree_path(path, name);
    }
}

static void make_row(void *context, const struct tally_row *sum, void *row)
{
    const struct figures *f = sum->extra;
    const double share = percent(sum->total, ((const struct modules *)context)->all_ns);
    *(struct row *)row =
        (struct row){.name = TEXT(sum->name),
                     .count = INT(sum->count),
                     .kernel_ns = INT(sum->total),
                     .forward_ns = INT(f->pass_ns[PASS_FORWARD]),
                     .backward_ns = INT(f->pass_ns[PASS_BACKWARD]),
                     .pct = REAL(share),
                     .bar = BAR(share, 0, 0),
                     .tflops = REAL(ratio(f->sums[FLOPS], f->ns[FLOPS]) / 1000),
                     .flops_pct = REAL(ratio(f->sums[FLOPS_PCT], f->ns[FLOPS_PCT])),
                     .gbps = REAL(ratio(f->sums[BYTES_MOVED], f->ns[BYTES_MOVED])),
                     .mem_pct = REAL(ratio(f->sums[MEM_PCT], f->ns[MEM_PCT])),
                     .rated_pct = REAL(percent(f->rated_ns, sum->total))};
}

static void finish(void *state, struct report *r, struct table *t)
{
    struct modules *m = state;
    struct row row;
    TABLE_START(t, columns, 2 * USUAL_TOP);
    for (const struct tally_row *sum; m->has_any && (sum = tally_next(m->classes));) {
        make_row(m, sum, &row);
        table_add(t, &row);
    }
    if (m->has_any)
        tree_finish(&m->tree, t, make_row, m);
    else
        tree_free(&m->tree);
    if (!m->has_any)
        report_lacks(r, "flowlink", "modules", false);
    if (m->has_any && r->alone && m->outside_ns > m->all_ns / 10)
        table_note(t, "(none) was launched outside every module, as collectives and optimizers "
                      "are, or has no recorded launch.");
    if (m->has_rates && r->alone)
        table_note(t, PARTIAL_RATES);
    if (m->has_any && r->alone)
        overview_note_peaks(&r->overview, t);
    tally_free(m->classes);
    free(m->outer.at);
    buf_free(&m->raw);
    free(m);
}

const struct view modules_view = {
    "modules",        "kernel time by module of the model, as a tree",  .start = start, .see = see,
    .finish = finish, .needs = "Record Python stacks: with_stack=True."};
