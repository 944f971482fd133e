/* All that can move to disk shares one memory budget, --buffer-size. */
#ifndef TRACEWEIR_BUDGET_H
#define TRACEWEIR_BUDGET_H

#include "base/str.h"

void budget_set(size_t bytes);
size_t budget_size(void);

/* Changes a user's `claim` to `bytes`. False if it should move to disk instead. */
bool budget_claim(size_t *claim, size_t bytes);

#endif
