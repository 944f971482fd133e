#include "base/budget.h"

/* A user of less than this share of the budget is never sent to disk: it would free nothing. */
enum { SMALLEST_SHARE = 32 };

static size_t budget = 128 << 20, claimed;

void budget_set(size_t bytes)
{
    budget = bytes;
}

size_t budget_size(void)
{
    return budget;
}

bool budget_claim(size_t *claim, size_t bytes)
{
    claimed += bytes - *claim;
    *claim = bytes;
    return claimed <= budget || bytes < budget / SMALLEST_SHARE;
}
