/* Groups the `hints` that a vendor's model in utilization left on its kernels. */
#include "rule.h"

#include "analysis/causes.h"
#include "table/names.h"

#include <inttypes.h>

enum { TEXT_BYTES = 400 };

/* The time of all kernels with a hint, and that of them which has most to gain. */
struct hinted {
    int64_t kernel_ns;
    int64_t saving, id;
    bool is_of_gap;
    char text[TEXT_BYTES + 1];
};

static void fold(void *row, const void *item)
{
    struct hinted *into = row;
    const struct hinted *from = item;
    const int64_t kernel_ns = add_ns(into->kernel_ns, from->kernel_ns);

    if (from->saving > into->saving || (from->saving == into->saving && from->id < into->id))
        *into = *from;
    into->kernel_ns = kernel_ns;
}

struct hints {
    struct tally *by_rule;
    struct buf raw;
};

static void *start(void)
{
    struct hints *h = xzalloc(sizeof *h);

    h->by_rule = tally_new((struct tally_extra){.size = sizeof(struct hinted), .fold = fold});
    return h;
}

/* A hint with a `field` is about that figure, which a selection may have taken away. */
static bool hint_holds(const struct event *work, struct str hint)
{
    const struct escaped field = member_string(hint, F_FIELD);

    vec_each (const struct member, m, &work->fields)
        if (str_equal(m->key.bytes, field.bytes))
            return true;
    return !field.n;
}

static void see(void *state, const struct event *e)
{
    struct hints *h = state;
    struct str hints = is_work(e) ? event_json(e, F_HINTS) : NO_STR, hint;

    while (element_next(&hints, &hint)) {
        if (!hint_holds(e, hint))
            continue;
        struct hinted one = {event_dur(e),
                             min64(max64(parse_int(member_find(hint, F_SAVING_NS)), 0), TIME_LIMIT),
                             e->id, .is_of_gap = member_find(hint, F_FIELD).p != NULL};
        const struct str text = str_head(
            text_fit(unescape(member_string(hint, F_TEXT), &h->raw), TEXT_BYTES), TEXT_BYTES);
        if (text.n)
            memcpy(one.text, text.p, text.n);
        tally_add(h->by_rule, unescape(member_string(hint, F_RULE), &h->raw), one.saving, &one);
    }
}

/* The key `hint` lists a kernel's rules, with commas between them. */
static void cure_kernels(struct findings *f, const struct tally_row *row, int64_t kernel_ns)
{
    struct buf literal = {0}, regex = {0};

    buf_pattern_literal(&literal, row->name);
    buf_printf(&regex, "(^|,)%.*s(,|$)", (int)literal.n - 2, literal.p + 1);
    cure_by(f, CHANGE_WORK, "hint", buf_str(&regex),
            fmax(0, 1 - ratio((double)row->total, (double)kernel_ns)));
    buf_free(&literal);
    buf_free(&regex);
    f->next.is_upper_bound = true;
}

static void conclude(void *state, struct findings *f)
{
    struct hints *h = state;
    bool is_mostly_one_offs = false;

    for (const struct tally_row *row; (row = tally_next(h->by_rule)) && row->total;) {
        const struct hinted *most = row->extra;
        buf_printf(&f->text, "%" PRId64 " op%s", row->count, row->count == 1 ? "" : "s");
        if (most->id != NONE)
            buf_printf(&f->text, " (%sid %" PRId64 ")", row->count == 1 ? "" : "start with ",
                       most->id);
        buf_printf(&f->text, ": %s", most->text);

        /* A graph would take the greater one-offs away too, and get the credit for them. */
        is_mostly_one_offs |= most->is_of_gap && row->total / row->count >= ONE_OFF_GAP_NS;
        if (!most->is_of_gap)
            cure_kernels(f, row, most->kernel_ns);
        else if (!is_mostly_one_offs)
            cure_by_name(f, CHANGE_GRAPH, NULL, str_of(RUNS_OF_LAUNCHES), 1);
        f->next.counts_at_any_size = true;
        finding_add(f, row->name, row->total);
    }
    tally_free(h->by_rule);
    buf_free(&h->raw);
    free(h);
}

const struct rule hints_rule = {start, see, conclude};
