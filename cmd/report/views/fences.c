#include "../view.h"
#include "analysis/nesting.h"
#include "analysis/scopes.h"

#define COLUMNS(X)                                                                                 \
    X(name, "fence", CELL_NAME, 0, 0)                                                              \
    X(cause, "cause", CELL_TEXT, 0, 0)                                                             \
    X(count, "count", CELL_COUNT, 0, SUMMED)                                                       \
    X(total_ns, "time", CELL_NS, 0, 0)                                                             \
    X(waiting_ns, "waiting", CELL_NS, 0, SUMMED)                                                   \
    X(max_ns, "longest", CELL_NS, 2, 0)                                                            \
    X(nested, "nested", CELL_COUNT, 1, 0)
DECLARE_ROWS(row, columns, COLUMNS);

struct fences {
    struct sorter *intervals;
    struct tally *tally;
    struct buf key; /* the cause, a newline, the name */
};

static void fold(void *row, const void *item)
{
    *(int64_t *)row += *(const int64_t *)item;
}

static void *start(struct report *r)
{
    struct fences *f = xzalloc(sizeof *f);
    (void)r;
    *f = (struct fences){
        .intervals = sorter_new(),
        .tally = tally_new((struct tally_extra){.size = sizeof(int64_t), .fold = fold})};
    return f;
}

/* A wait that flowlink has found outside any fence: in a free, a poll, a spin or a launch. */
static void see_wait(struct fences *f, const struct event *record)
{
    const int64_t from = event_time(record, F_FIRST_TS), to = event_time(record, F_LAST_TS);
    const struct escaped call = event_string(record, F_CALL);

    if (str_choice(event_string(record, F_IN).bytes, "other|launch|queue") < 0 ||
        event_is(record, F_EVIDENCE, "possible") || from == NONE || to <= from)
        return;
    buf_text(buf_clear(&f->key),
             event_is(record, F_EVIDENCE, "recorded") ? "implied\n" : "guessed\n");
    buf_unescape(&f->key, call.p ? call : as_escaped(str_of(NO_SCOPE)));
    nesting_add_scope(f->intervals,
                      (struct interval){from, to - from, record->src, record->pid, record->tid},
                      NO_STR, buf_str(&f->key));
}

static void see(void *state, const struct event *e)
{
    struct fences *f = state;

    if (e->kind == KIND_WAIT)
        see_wait(f, e);
    if (e->kind != KIND_FENCE)
        return;
    buf_unescape(buf_clear(&f->key), event_string(e, F_CAUSE));
    buf_char(&f->key, '\n');
    buf_unescape(&f->key, e->name);
    nesting_add_scope(f->intervals, host_interval(e), NO_STR, buf_str(&f->key));
}

/* A fence inside another is the same wait. One of no length at the other's edge only touches it. */
static void visit(void *context, struct nested *fence, struct nested *const *enclosing,
                  size_t count)
{
    const struct fences *f = context;
    const int64_t nested =
        count && (fence->at.dur || (fence->at.ts > enclosing[0]->at.ts &&
                                    fence->at.ts < enclosing[0]->at.ts + enclosing[0]->at.dur));
    tally_add(f->tally, fence->text, nested ? 0 : fence->at.dur, &nested);
}

static void finish(void *state, struct report *r, struct table *t)
{
    struct fences *f = state;
    bool any_nested = false;
    nesting_sweep(f->intervals, (struct nesting_visitor){.enclosing_scope = visit, .context = f});
    (void)r;
    TABLE_START(t, columns, USUAL_TOP);
    for (const struct tally_row *row; (row = tally_next(f->tally));) {
        const struct str cause = str_before(row->name, "\n");
        const int64_t nested = *(const int64_t *)row->extra;
        any_nested |= nested > 0;
        table_add(t, &(struct row){.name = TEXT(str_after(row->name, "\n")),
                                   .cause = TEXT(cause.n ? cause : NO_STR),
                                   .count = INT(row->count - nested),
                                   .total_ns = INT(row->total),
                                   .waiting_ns = INT(str_is(cause, "tool") ? 0 : row->total),
                                   .max_ns = INT(row->max),
                                   .nested = INT(nested)});
    }
    if (any_nested)
        table_note(t, "A nested fence lies inside another: the outer one has its count and time.");
    sorter_free(f->intervals);
    tally_free(f->tally);
    buf_free(&f->key);
    free(f);
}

const struct view fences_view = {
    "fences",
    "where the host waited for a device, and why",
    .start = start,
    .see = see,
    .finish = finish,
    .is_of_device = true,
    .needs = "Trace the runtime's calls: nsys -t cuda, or rocprofv3 --hip-trace."};
