#include "analysis/median_sampler.h"

#include "analysis/causes.h"

enum { MOST_KEPT = 1024 };

void median_add(struct median_sampler *t, int64_t ns)
{
    if (ns < 0 || ns > LONGEST_LATENCY_NS || t->seen++ % (UINT64_C(1) << t->halvings))
        return;
    if (t->kept.n == MOST_KEPT) {
        t->kept.n /= 2;
        for (size_t i = 0; i < t->kept.n; i++)
            t->kept.at[i] = t->kept.at[2 * i];
        t->halvings++;
    }
    vec_push(&t->kept, (int32_t)ns);
}

static int ascending(const void *a, const void *b)
{
    return compare64(*(const int32_t *)a, *(const int32_t *)b);
}

int64_t median_take(struct median_sampler *t, int64_t fallback)
{
    vec_sort(&t->kept, ascending);
    const int64_t median = t->kept.n ? t->kept.at[(t->kept.n - 1) / 2] : fallback;
    free(t->kept.at);
    *t = (struct median_sampler){0};
    return median;
}
