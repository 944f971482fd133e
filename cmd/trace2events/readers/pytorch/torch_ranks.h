/*
 * The processes of a trace: one, or one for each rank in a profile that a tool has merged.
 */
#ifndef TRACE2EVENTS_TORCH_RANKS_H
#define TRACE2EVENTS_TORCH_RANKS_H

#include "torch_process.h"

enum merger {
    NOT_MERGED,
    LABELLED_PIDS, /* SGLang puts a label in front of each `pid`, as in "[TP03] 4711" */
    RANK_IN_ARGS   /* TraceLens gives each event `args.rank` */
};

struct torch_ranks {
    struct map processes; /* label -> struct torch_process */
    struct torch_properties properties;
    enum merger merger;
    int64_t base_ns;
    struct id_queue pids; /* and whose each is, for the events that name no rank */
    struct torch_process *latest;
};

enum merger merger_of(struct str head);
struct torch_ranks ranks_new(enum merger merger);
/* The process of a trace that is not merged. */
struct torch_process *ranks_only(struct torch_ranks *r, struct source *source);
/* The process of an event of a merged profile, from whose `pid` it takes any label. */
struct torch_process *ranks_find(struct torch_ranks *r, const char *path, struct slice *slice);
/* Finishes the processes, closes the sources that it opened, and frees all. */
void ranks_finish(struct torch_ranks *r);

#endif
