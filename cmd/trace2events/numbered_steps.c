#include "numbered_steps.h"

#include "base/map.h"
#include "text.h"

enum { LONGEST_NAME = 48 };

/* Its text is the name, then the extra members. */
struct held_range {
    int64_t ts, dur, id, pid, tid, corr, label, number;
    size_t name_length;
};

struct by_series {
    int64_t label, thread, ts;
};

static struct str without_number(struct str name)
{
    while (name.n && is_digit(name.p[name.n - 1]))
        name.n--;
    return name;
}

bool is_numbered_step(struct escaped name)
{
    /* Other words in front, as in "micro_step 3" or "RK step 3", mean a part of a step. */
    static const char *const qualifiers[] = {"", "train", "training", "global", "time"};
    const struct str label = without_number(name.bytes);
    char letters[LONGEST_NAME];
    size_t count = 0;
    if (label.n == name.n || name.n > LONGEST_NAME)
        return false;
    for (size_t i = 0; i < label.n; i++) {
        if (is_letter(label.p[i]))
            letters[count++] = (char)(label.p[i] | 0x20);
        else if (!strchr(" _-#:=", label.p[i]))
            return false;
    }
    const struct str words = {letters, count};
    for (size_t i = 0; i < COUNT(qualifiers); i++)
        if (str_starts(words, qualifiers[i]) &&
            str_choice(str_from(words, strlen(qualifiers[i])), "step|iter|iteration") >= 0)
            return parse_int(str_from(name.bytes, label.n)) != NONE;
    return false;
}

void numbered_hold(struct numbered_steps *n, const struct event *range, struct str extra)
{
    const struct str label = without_number(range->name.bytes);
    const struct held_range held = {.ts = range->ts,
                                    .dur = range->dur,
                                    .id = range->id,
                                    .pid = range->pid,
                                    .tid = range->tid,
                                    .corr = range->corr,
                                    .label = (int64_t)(str_hash(label, 0) >> 1),
                                    .number = parse_int(str_from(range->name.bytes, label.n)),
                                    .name_length = range->name.n};
    if (!n->ranges) {
        n->ranges = sorter_new();
        n->series = sorter_new();
    }
    buf_set(&n->text, range->name.bytes);
    buf_add(&n->text, extra);
    sorter_add(n->ranges, KEY(0, 0, 0), BYTES(held), buf_str(&n->text));
    sorter_add(n->series, KEY(held.label, (int64_t)str_hash(IDS(held.pid, held.tid), 0), held.ts),
               BYTES(held), NO_STR);
}

/* The ranges of one label on one thread. */
struct series {
    int64_t covered_ns;
    bool is_consecutive;
};

static struct series take_series(struct sorter *s, struct by_series of)
{
    struct series series = {0, true};
    struct held_range last = {0};
    int64_t count = 0;
    for (const struct item *item;
         (item = sorter_peek(s)) && KEY_AS(struct by_series, item->key).label == of.label &&
         KEY_AS(struct by_series, item->key).thread == of.thread;
         sorter_next(s), count++) {
        const struct held_range *range = item->data;
        /* Times rounded to a microsecond let a range seem to begin inside the one before. */
        series.is_consecutive &= !count || (range->number > last.number &&
                                            range->ts + range->dur / 2 >= last.ts + last.dur);
        series.covered_ns = min64(series.covered_ns + range->dur, TIME_LIMIT);
        last = *range;
    }
    series.is_consecutive &= count > 1;
    return series;
}

void numbered_decide(struct numbered_steps *n, bool has_own_steps)
{
    int64_t most_ns = -1;
    n->label = NONE;
    for (const struct item *item; n->series && !has_own_steps && (item = sorter_peek(n->series));) {
        const int64_t label = KEY_AS(struct by_series, item->key).label;
        struct series all = {0, true};
        while ((item = sorter_peek(n->series)) &&
               KEY_AS(struct by_series, item->key).label == label) {
            const struct series one = take_series(n->series, KEY_AS(struct by_series, item->key));
            all.covered_ns = max64(all.covered_ns, one.covered_ns);
            all.is_consecutive &= one.is_consecutive;
        }
        if (all.covered_ns > most_ns)
            n->label = all.is_consecutive ? label : NONE;
        most_ns = max64(most_ns, all.covered_ns);
    }
    sorter_free(n->series);
}

bool numbered_next(struct numbered_steps *n, struct event *range, struct str *extra)
{
    const struct item *item = n->ranges ? sorter_next(n->ranges) : NULL;
    if (!item) {
        sorter_free(n->ranges);
        buf_free(&n->text);
        return false;
    }
    const struct held_range *held = item->data;
    *range = event_of(KIND_RANGE);
    range->ts = held->ts;
    range->dur = held->dur;
    range->id = held->id;
    range->pid = held->pid;
    range->tid = held->tid;
    range->corr = held->corr;
    range->name = stored_name(item->text, held->name_length);
    put_flag(buf_clear(&n->text), F_MARKS_STEP, held->label == n->label);
    put_int(&n->text, F_STEP, held->label == n->label ? held->number : NONE);
    buf_add(&n->text, str_from(item->text, held->name_length));
    *extra = buf_str(&n->text);
    return true;
}
