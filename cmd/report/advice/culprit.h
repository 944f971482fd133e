/* Finds the host scope that holds most of some idle time. */
#ifndef TRACEWEIR_CULPRIT_H
#define TRACEWEIR_CULPRIT_H

#include "../idle_scopes.h"

/*
 * The idle time that a rule is about. The last two leave out what has a rule of its own: the time
 * in data loaders, allocation calls, fences and the profiler.
 */
enum blame { BLAME_LOADING, BLAME_LONG_GAPS, BLAME_SHORT_GAPS };

/* Scopes are given by their index, and are NONE where there is none. */
struct culprit {
    int64_t total_ns;    /* of all scopes, and of none */
    int64_t unscoped_ns; /* of none */

    /* The innermost scope with at least half the time of each around it, if one stands out. */
    int64_t scope, ns;
    int64_t idle_ns, max_ns; /* all its idle time, whatever the blame, and the most in one call */
    bool is_own;             /* most of `ns` lies in none of its children */
    int64_t outer; /* around it: the innermost frame of the user's, else the outermost operator */
    int64_t loader;
};

/* The names of the scopes that earlier findings have blamed. Their time is left out too. */
struct blamed {
    int64_t names[3];
    size_t count;
};

struct culprit culprit_of(struct idle_scopes *scopes, enum blame blame, struct blamed earlier);

#endif
