#include "changes.h"

static void fold(void *row, const void *item)
{
    const struct change *one = item;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (one->of[side].calls)
            ((struct change *)row)->of[side] = one->of[side];
}

static int64_t size_of_change(const void *row)
{
    return llabs(change_ns(row));
}

struct tally *changes_new(void)
{
    return tally_new((struct tally_extra){sizeof(struct change), fold, size_of_change, false});
}

void changes_add(struct tally *t, struct str name, bool is_symbol, enum side side, struct amount a)
{
    struct change one = {.is_symbol = is_symbol};
    one.of[side] = a;
    tally_add(t, name, 0, &one);
}

int64_t change_noise(const struct change *c)
{
    const struct amount *a = &c->of[SIDE_A], *b = &c->of[SIDE_B];
    return a->calls && b->calls ? noise_between(a->error, b->error) : NONE;
}

enum tone change_tone(const struct change *c)
{
    const int64_t ns = change_ns(c);
    return !ns || is_within_noise(ns, change_noise(c)) ? TONE_DIM : ns > 0 ? TONE_BAD : TONE_GOOD;
}

struct cell change_bar(const struct change *c, int64_t largest_ns)
{
    const double share = largest_ns ? percent(change_ns(c), largest_ns) : 0;
    return BAR(fmax(-share, 0), fmax(share, 0), 0.0);
}
