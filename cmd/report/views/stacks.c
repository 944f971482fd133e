/* Device time by stack, for --format folded: the ranges, the operator and the kernel, or --by. */
#include "../view.h"

#define COLUMNS(X)                                                                                 \
    X(stack, "stack", CELL_NAME, 0, 0)                                                             \
    X(total_ns, "total", CELL_NS, 0, SUMMED)
DECLARE_ROWS(row, columns, COLUMNS);

struct stacks {
    const struct catalog *catalog;
    struct grouping by;
    struct tally *tally;
    struct buf stack, raw;
};

static void *start(struct report *r)
{
    struct stacks *s = xzalloc(sizeof *s);
    *s = (struct stacks){.catalog = r->catalog,
                         .by = grouping_parse("by", r->by ? r->by : "range,op"),
                         .tally = tally_new((struct tally_extra){0})};
    return s;
}

static void add_frame(struct buf *stack, struct str raw)
{
    if (!raw.n)
        return;
    buf_text(stack, stack->n ? ";" : "");
    const size_t from = stack->n;
    buf_printable(stack, raw);
    for (char *p = stack->p + from; (p = memchr(p, ';', (size_t)(stack->p + stack->n - p)));)
        *p = ',';
}

/* Where a key is the innermost of several, a stack has them all. */
static void add_frames(struct stacks *s, const struct work_key *key, const struct event *e)
{
    const bool is_module = strcmp(key->name, "module") == 0;
    struct str list = is_module                         ? event_json(e, F_MODULES)
                      : strcmp(key->name, "range") == 0 ? event_json(e, F_RANGES)
                                                        : NO_STR,
               item;
    if (!list.p && key_append(key, buf_clear(&s->raw), s->catalog, e))
        add_frame(&s->stack, buf_str(&s->raw));
    while (element_next(&list, &item))
        add_frame(&s->stack,
                  unescape(is_module ? module_class(unquoted(item)) : unquoted(item), &s->raw));
}

static void see(void *state, const struct event *e)
{
    struct stacks *s = state;
    if (!is_work(e))
        return;
    s->stack.n = 0;
    vec_each (const struct work_key *, key, &s->by.keys)
        add_frames(s, *key, e);
    if (!s->by.keys.at[s->by.keys.n - 1]->is_symbol || !s->stack.n)
        add_frame(&s->stack, unescape(e->name.n ? e->name : e->kind_name, &s->raw));
    tally_add(s->tally, buf_str(&s->stack), event_dur(e), NULL);
}

static void finish(void *state, struct report *r, struct table *t)
{
    struct stacks *s = state;
    TABLE_START(t, columns, ALL_ROWS);
    for (const struct tally_row *row; (row = tally_next(s->tally));)
        table_add(t, &(struct row){.stack = TEXT(row->name), .total_ns = INT(row->total)});
    if (!r->overview.linked)
        report_lacks(r, "flowlink", "ranges and operators in the stacks", false);
    grouping_free(&s->by);
    tally_free(s->tally);
    buf_free(&s->stack);
    buf_free(&s->raw);
    free(s);
}

const struct view stacks_view = {
    "stacks", NULL, .start = start, .see = see, .finish = finish, .takes_by = true};
