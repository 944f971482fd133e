#include "sums.h"

void sums_add(struct sorter *times, struct sum_order at, int64_t ns)
{
    sorter_add(times, KEY(at.row, at.step, at.call), BYTES(ns), NO_STR);
}

static bool peek(struct sorter *times, struct sum_order *at)
{
    const struct item *item = sorter_peek(times);
    if (item)
        *at = KEY_AS(struct sum_order, item->key);
    return item != NULL;
}

/* Takes the times of the row in one step. */
static void add_step(struct sorter *times, struct whole_steps *steps, int64_t step, struct sum *sum)
{
    int64_t ns = 0, call = NONE;
    for (struct sum_order at; peek(times, &at) && at.row == sum->row && at.step == step;) {
        ns = add_ns(ns, *(const int64_t *)sorter_next(times)->data);
        sum->calls += at.call == NONE || at.call != call;
        call = at.call;
    }
    sum->ns = add_ns(sum->ns, ns);
    if (step >= 0)
        scatter_add(&sum->scatter, steps, step, ns);
}

bool sums_next(struct sorter *times, struct whole_steps *steps, struct sum *sum)
{
    struct sum_order at;
    if (!peek(times, &at))
        return false;
    *sum = (struct sum){.row = at.row};
    while (peek(times, &at) && at.row == sum->row)
        add_step(times, steps, at.step, sum);
    return true;
}
