#ifndef TRACEWEIR_KEPT_H
#define TRACEWEIR_KEPT_H

#include "base/alloc.h"

/* A copy that lives as long as the program, as the words of its command line do. */
static inline const char *kept(struct str text)
{
    static VEC(char *) all;
    vec_push(&all, str_copy(text));
    return all.at[all.n - 1];
}

#endif
