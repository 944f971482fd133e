/* The work from each mark, such as a signpost, to the next. */
#include "../view.h"

#define COLUMNS(X)                                                                                 \
    X(from, "from mark", CELL_NAME, 0, 0)                                                          \
    X(to, "to mark", CELL_NAME, 1, 0)                                                              \
    X(count, "times", CELL_COUNT, 2, 0)                                                            \
    X(work, "work", CELL_COUNT, 1, SUMMED)                                                         \
    X(device_ns, "device time", CELL_NS, 0, SUMMED)                                                \
    X(pct, "share", CELL_PERCENT, 0, SUMMED)                                                       \
    X(gap_ns, "gaps", CELL_NS, 1, SUMMED)
DECLARE_ROWS(row, columns, COLUMNS);

enum { WORK, GAP_NS, SUMS };

struct place {
    int64_t src, position, is_work;
};

struct piece {
    int64_t ns, gap_ns;
};

/* The stretch that began at the last mark. */
struct stretch {
    struct buf from;
    int64_t ns, sums[SUMS];
};

struct marks {
    const struct catalog *catalog;
    struct sorter *program;
    struct buf raw;
    bool has_any;
};

static void *start(struct report *r)
{
    struct marks *m = xzalloc(sizeof *m);

    *m = (struct marks){r->catalog, sorter_new(), .has_any = false};
    return m;
}

static void see(void *state, const struct event *e)
{
    struct marks *m = state;

    if (!is_work(e) && e->kind != KIND_MARK)
        return;
    const struct piece piece = {
        event_dur(e), max64(0, or_else(event_time(e, F_GAP_NS), event_time(e, F_IDLE_BEFORE)))};
    m->has_any |= !is_work(e);
    sorter_add(m->program, KEY(e->src, place_in_program(m->catalog, e), is_work(e)), BYTES(piece),
               is_work(e) ? NO_STR : unescape(e->name, &m->raw));
}

static void fold(void *row, const void *item)
{
    fold_sums(row, item, SUMS);
}

/* The two names are kept apart by a zero byte. */
static void end_stretch(struct stretch *s, struct str to, struct tally *pairs)
{
    buf_char(&s->from, '\0');
    buf_add(&s->from, to);
    if (s->sums[WORK])
        tally_add(pairs, buf_str(&s->from), s->ns, s->sums);
    *s = (struct stretch){.from = s->from};
    buf_set(&s->from, to);
}

static void sum_stretches(struct sorter *program, struct tally *pairs)
{
    struct stretch s = {0};
    int64_t src = NONE;

    for (const struct item *item; (item = sorter_next(program));) {
        const struct place at = KEY_AS(struct place, item->key);
        const struct piece *piece = item->data;
        if (at.src != src) {
            end_stretch(&s, str_of("(end)"), pairs);
            buf_set(&s.from, str_of("(start)"));
        }
        src = at.src;
        if (!at.is_work) {
            end_stretch(&s, item->text, pairs);
            continue;
        }
        /* The gap before a stretch's first work lies outside it. */
        s.sums[GAP_NS] = add_ns(s.sums[GAP_NS], s.sums[WORK]++ ? piece->gap_ns : 0);
        s.ns = add_ns(s.ns, piece->ns);
    }
    end_stretch(&s, str_of("(end)"), pairs);
    buf_free(&s.from);
}

static void finish(void *state, struct report *r, struct table *t)
{
    struct marks *m = state;
    struct tally *pairs =
        tally_new((struct tally_extra){.size = sizeof(int64_t[SUMS]), .fold = fold});

    (void)r;
    TABLE_START(t, columns, USUAL_TOP);
    if (m->has_any)
        sum_stretches(m->program, pairs);
    for (const struct tally_row *pair; (pair = tally_next(pairs));) {
        const int64_t *sums = pair->extra;
        const size_t length = strnlen(pair->name.p, pair->name.n);
        table_add(t, &(struct row){.from = TEXT(str_head(pair->name, length)),
                                   .to = TEXT(str_from(pair->name, length + 1)),
                                   .count = INT(pair->count),
                                   .work = INT(sums[WORK]),
                                   .device_ns = INT(pair->total),
                                   .pct = REAL(percent(pair->total, tally_total(pairs))),
                                   .gap_ns = INT(sums[GAP_NS])});
    }
    if (t->rows.count)
        table_note(t, "To keep one stretch: eventselect --after MARK --before MARK.");
    tally_free(pairs);
    sorter_free(m->program);
    buf_free(&m->raw);
    free(m);
}

const struct view marks_view = {
    "marks",          "device time from each mark or signpost to the next",
    .start = start,   .see = see,
    .finish = finish, .needs = "Put marks in the program: signposts, nvtxMark or roctxMark."};
