/*
 * Charges each gap of a device to the host scopes that were open in it, on the threads that launch
 * its work. A gap is known only when it ends, so the scopes that end inside it wait for that.
 */
#ifndef UTILIZATION_GAPS_H
#define UTILIZATION_GAPS_H

#include "analysis/backward_threads.h"
#include "analysis/nesting.h"
#include "analysis/usage.h"
#include "idle_tree.h"
#include "spill/sweep.h"

/* The thread that launched a piece of work, and the one that waited for it meanwhile. */
struct launcher {
    int64_t pid, tid, waiting_tid;
};

struct gaps {
    struct hold *hold;
    const struct catalog *catalog;
    struct nesting *nesting;
    struct backward_threads backward_threads;
    struct idle_tree tree;
    struct map sources, threads;
    struct gap_source *recent;
    struct gap_thread *visited; /* that of the scope that the nesting is at */
    bool saw_operators, keeps_earlier;
};

struct launcher launcher_of(const struct event *work);

void gaps_start(struct gaps *g, struct hold *hold, const struct catalog *catalog);
enum treatment gaps_treat(struct gaps *g, const struct event *e);
/* The rest take things in time order: scopes, a move of the time, then the work before it. */
void gaps_see(struct gaps *g, const struct event *e);
void gaps_advance(struct gaps *g, int64_t now);
void gaps_take(struct gaps *g, const struct usage_step *step, struct launcher by);
void gaps_finish(struct gaps *g);

#endif
