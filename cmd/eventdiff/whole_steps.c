#include "whole_steps.h"

struct likeness {
    int64_t src, phase, work;
};

static bool is_like(const struct key *key, const struct item *other)
{
    return other && !key_less(key, &other->key) && !key_less(&other->key, key);
}

/* The rows in the order of their groups. */
static struct sorter *group_rows(struct step_times *times)
{
    struct sorter *by_work = sorter_new(), *by_group = sorter_new();
    for (int64_t i = 0; i < times->rows.end; i++) {
        const struct step_time row = step_time_at(times, i);
        if (!row.is_partial)
            sorter_add(by_work, KEY(row.src, row.phase, row.work), BYTES(i), NO_STR);
    }
    bool follows_like = false;
    for (const struct item *item; (item = sorter_next(by_work));) {
        const struct key key = item->key;
        const struct likeness own = KEY_AS(struct likeness, key);
        const int64_t row = *(const int64_t *)item->data;
        const bool precedes_like = is_like(&key, sorter_peek(by_work));
        sorter_add(by_group,
                   KEY(own.src, own.phase, follows_like || precedes_like ? own.work : NONE),
                   BYTES(row), NO_STR);
        follows_like = precedes_like;
    }
    sorter_free(by_work);
    return by_group;
}

struct whole_steps whole_steps_of(struct step_times *times)
{
    struct whole_steps w = {0};
    struct sorter *rows = group_rows(times);
    int64_t size = 0, src = NONE;
    for (const struct item *item; (item = sorter_next(rows));) {
        const struct key key = item->key;
        const struct step_time row = step_time_at(times, *(const int64_t *)item->data);
        const struct whole_step step = {row.src, row.first_ts, row.last_ts, w.group_sizes.end};
        ARRAY_PUSH(&w.steps, step);
        dictionary_intern(&w.places, IDS(row.src, row.step), NULL);
        w.sources += !w.sources || row.src != src;
        src = row.src;
        size++;
        if (!is_like(&key, sorter_peek(rows))) {
            ARRAY_PUSH(&w.group_sizes, size);
            size = 0;
        }
    }
    sorter_free(rows);
    return w;
}

int64_t whole_step_find(struct whole_steps *w, int64_t src, int64_t step)
{
    return step == NONE ? NONE : dictionary_find(&w->places, IDS(src, step));
}

void whole_steps_free(struct whole_steps *w)
{
    array_free(&w->steps);
    array_free(&w->group_sizes);
    dictionary_free(&w->places);
}
