/*
 * The cause of idle time. Each gap of a device is charged to the host scopes that were open in it,
 * on the threads that launch its work.
 *
 *     thread    [ train_step                                   ]
 *                 [ load_batch          ] [ aten::mm [launch] ]
 *     device    ==== work ====|              gap               |==== work ====
 *     charged                 |load_batch| |     aten::mm     |
 *                             |            train_step          |
 *
 * A gap is known only when it ends, and a thread's devices only when the stream does. So gaps.c
 * puts the scopes and the gaps aside as they come, and charges.c then lays the one over the other.
 */
#ifndef TRACEWEIR_GAPS_H
#define TRACEWEIR_GAPS_H

#include "analysis/backward_threads.h"
#include "analysis/usage.h"
#include "spill/dictionary.h"
#include "spill/sweep.h"

/* What the gaps need to know of the work that ends one. */
struct gap_ender {
    int64_t pid, tid; /* the thread that launched it */
    int64_t waiting_tid,
        issuing_tid; /* one that waited for that, and one that passed the work on */
    int64_t step;
};

struct gaps {
    struct hold *hold;
    const struct catalog *catalog;
    struct nesting *nesting;
    struct backward_threads backward_threads;
    struct map sources, threads, starved;
    struct dictionary step_numbers; /* a source and a step, for each of `step_starts` */
    struct array step_starts;
    struct gap_source *recent;
    int64_t visited_chain; /* that of the scope that the nesting is at */
    bool saw_operators, keeps_earlier;
};

struct gap_ender gap_ender_of(const struct event *work);

void gaps_start(struct gaps *g, struct hold *hold, const struct catalog *catalog);
enum treatment gaps_treat(struct gaps *g, const struct event *e);
/* The next three take things in time order: scopes, a move of the time, then the work before it. */
void gaps_see(struct gaps *g, const struct event *e);
void gaps_advance(struct gaps *g, int64_t now);
void gaps_take(struct gaps *g, const struct usage_work *work, const struct usage_step *step,
               struct gap_ender by);
/* Corrects the devices' causes of idle time by what the scopes show, and writes the records. */
void gaps_finish(struct gaps *g);

#endif
