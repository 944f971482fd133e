#include "cause_rows.h"

#include "analysis/causes.h"
#include "analysis/scopes.h"
#include "changes.h"
#include "sums.h"

enum { USUAL_TOP = 20, STEP_LANE = PART_IDLE };

#define COLUMNS(X)                                                                                 \
    X(cause, "cause", CELL_TEXT, 0, 0)                                                             \
    X(name, "name", CELL_NAME, 0, 0)                                                               \
    X(a_ns, "A", CELL_NS, 0, SUMMED)                                                               \
    X(b_ns, "B", CELL_NS, 0, SUMMED)                                                               \
    X(delta_ns, "change", CELL_NS, 0, SUMMED | SIGNED)                                             \
    X(bar, "", CELL_BAR, 4, FOR_PEOPLE)                                                            \
    X(noise_ns, "noise", CELL_NS, 3, 0)                                                            \
    X(remark, "", CELL_TEXT, 1, FOR_PEOPLE)
DECLARE_ROWS(row, columns, COLUMNS);

/* A stretch of time in one lane: that of a part, or that of the steps. */
struct span {
    int64_t end;
    int64_t id; /* a label, or the index of a step */
};

struct span_order {
    int64_t src, ts, lane;
};

struct sweep {
    struct sorter *times;
    struct array idle; /* of int64_t: what is still unexplained in each step */
    struct span open[STEP_LANE + 1];
    int64_t now;
};

struct cause_rows cause_rows_new(void)
{
    return (struct cause_rows){.spans = {sorter_new(), sorter_new()}};
}

static void add_span(struct sorter *spans, struct span_order at, struct span span)
{
    if (span.end > at.ts)
        sorter_add(spans, KEY(at.src, at.ts, at.lane), BYTES(span), NO_STR);
}

void cause_rows_add(struct cause_rows *r, const struct comparison *c, enum side side,
                    struct piece_order at, const struct piece *piece)
{
    const int64_t label = c->names_operators ? piece->op : piece->name;
    const int64_t wait = c->splits_waits && piece->class == CLASS_COMM ? piece->wait_ns : 0;
    const enum part part = piece->class == CLASS_COMM     ? PART_TRANSFER
                           : piece->class == CLASS_MEMORY ? PART_COPY
                                                          : PART_COMPUTE;
    if (at.ts == NONE)
        return;
    add_span(r->spans[side], (struct span_order){at.src, at.ts, PART_WAIT},
             (struct span){at.ts + wait, label});
    add_span(r->spans[side], (struct span_order){at.src, at.ts + wait, part},
             (struct span){at.ts + piece->dur, label});
}

static void add_range(void *spans, struct range_stretch range)
{
    add_span(spans, (struct span_order){range.src, range.from, PART_HOST},
             (struct span){range.to, range.label});
}

static void charge(struct sweep *s, enum part part, int64_t label, int64_t step, int64_t ns)
{
    if (ns)
        sums_add(s->times, (struct sum_order){label * PART_COUNT + part, step, NONE}, ns);
}

/* Charges the open step up to `until`. */
static void advance(struct sweep *s, int64_t until)
{
    const struct span step = s->open[STEP_LANE];
    for (int32_t part = 0; part < STEP_LANE; part++) {
        const int64_t end = min64(min64(until, step.end), s->open[part].end);
        if (end <= s->now)
            continue;
        charge(s, (enum part)part, s->open[part].id, step.id, end - s->now);
        *ARRAY_EDIT(int64_t, &s->idle, step.id) -= end - s->now;
        s->now = end;
    }
    s->now = until;
}

static void sweep_source(struct sweep *s, struct sorter *spans)
{
    const int64_t src = KEY_AS(struct span_order, sorter_peek(spans)->key).src;
    for (size_t lane = 0; lane < COUNT(s->open); lane++)
        s->open[lane].end = NONE;
    for (const struct item *item; (item = sorter_peek(spans)); sorter_next(spans)) {
        const struct span_order at = KEY_AS(struct span_order, item->key);
        const struct span span = *(const struct span *)item->data;
        if (at.src != src)
            break;
        advance(s, at.ts);
        if (span.end > s->open[at.lane].end)
            s->open[at.lane] = span;
    }
    advance(s, INT64_MAX);
}

static void charge_idle(struct sweep *s, struct comparison *c, struct run *run)
{
    for (const struct item *item; c->splits_idle && (item = sorter_next(run->scope_idle));) {
        const struct scope_idle_order at = KEY_AS(struct scope_idle_order, item->key);
        const int64_t step = whole_step_find(&run->whole, at.src, at.step);
        if (step < 0 || step >= s->idle.end)
            continue;
        int64_t *left = ARRAY_EDIT(int64_t, &s->idle, step);
        const int64_t ns = min64(*(const int64_t *)item->data, *left);
        *left -= ns;
        charge(s, PART_HOST, at.label, step, ns);
    }
    const char *rest = run->is_on_host ? NO_SCOPE : c->splits_idle ? "(other idle time)" : "(idle)";
    const int64_t label = label_of(&c->labels, str_of(rest), false);
    for (int64_t step = 0; step < s->idle.end; step++)
        charge(s, run->is_on_host ? PART_HOST : PART_IDLE, label, step,
               *ARRAY_GET(int64_t, &s->idle, step));
}

/* Gives the times of the run's rows in each step. */
static struct sorter *split_steps(struct sorter *spans, struct comparison *c, struct run *run)
{
    struct sweep s = {.times = sorter_new()};
    for (int64_t i = 0; i < run->whole.steps.end; i++) {
        const struct whole_step step = whole_step_at(&run->whole, i);
        const int64_t wall_ns = step.last_ts - step.first_ts;
        ARRAY_PUSH(&s.idle, wall_ns);
        add_span(spans, (struct span_order){step.src, step.first_ts, STEP_LANE},
                 (struct span){step.last_ts, i});
    }
    if (!run->has_scope_idle)
        ranges_cut(&run->ranges, add_range, spans);
    while (sorter_peek(spans))
        sweep_source(&s, spans);
    charge_idle(&s, c, run);
    array_free(&s.idle);
    return s.times;
}

/* A row's name in the tally is its part, as one byte, and its label's text. */
static void sum_up(struct sorter *spans, struct comparison *c, enum side side,
                   struct tally *changes)
{
    struct whole_steps *steps = &c->runs[side].whole;
    struct sorter *times = split_steps(spans, c, &c->runs[side]);
    const int64_t count = steps->steps.end;
    struct buf name = {0};
    /* What the division leaves over goes to the next row, so that rounding does not add up. */
    int64_t carried = count / 2;
    sorter_free(spans);
    for (struct sum sum; sums_next(times, steps, &sum);) {
        const int64_t label = sum.row / PART_COUNT;
        const struct amount amount = {(sum.ns + carried) / count, sum.ns, sum.calls,
                                      scatter_error(&sum.scatter, steps, (double)count)};
        carried = (sum.ns + carried) % count;
        buf_char(buf_clear(&name), (char)(sum.row % PART_COUNT));
        buf_add(&name, label_name(&c->labels, label));
        changes_add(changes, buf_str(&name), label_is_symbol(&c->labels, label), side, amount);
    }
    buf_free(&name);
    sorter_free(times);
}

/* The critical path passes through a wait to the peer that caused it, and so has no name for one.
 */
static const char *cause_of(enum part part)
{
    static const enum cause causes[PART_COUNT] = {[PART_COMPUTE] = CAUSE_COMPUTE,
                                                  [PART_TRANSFER] = CAUSE_COMM,
                                                  [PART_COPY] = CAUSE_MEMORY,
                                                  [PART_HOST] = CAUSE_HOST,
                                                  [PART_IDLE] = CAUSE_UNKNOWN};
    return part == PART_WAIT ? "wait" : cause_name(causes[part]);
}

void cause_rows_finish(struct cause_rows *r, struct comparison *c)
{
    struct tally *changes = changes_new();
    const char *const no_remark = c->step_noise_ns == NONE ? NULL : "";
    int64_t largest = 0;
    TABLE_START(&r->table, columns, USUAL_TOP);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        sum_up(r->spans[side], c, side, changes);
    for (const struct tally_row *row; (row = tally_next(changes));) {
        const struct change *change = row->extra;
        const enum part part = (enum part)row->name.p[0];
        const int64_t ns = change_ns(change), noise = change_noise(change);
        largest = max64(largest, llabs(ns));
        r->change_ns[part] += ns;
        table_add(
            &r->table,
            &(struct row){.cause = WORD(cause_of(part)),
                          .name = symbol_if(change->is_symbol, TEXT(str_from(row->name, 1))),
                          .a_ns = INT(change->of[SIDE_A].ns),
                          .b_ns = INT(change->of[SIDE_B].ns),
                          .delta_ns = toned(INT(ns), change_tone(change)),
                          .bar = change_bar(change, largest),
                          .noise_ns = toned(INT(noise), TONE_DIM),
                          .remark = WORD(is_within_noise(ns, noise) ? WITHIN_NOISE : no_remark)});
    }
    tally_free(changes);
}
