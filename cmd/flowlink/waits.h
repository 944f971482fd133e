/* Runs the search for waits (analysis/waits/waits.h) on one source, and writes what it finds. */
#ifndef TRACEWEIR_FLOWLINK_WAITS_H
#define TRACEWEIR_FLOWLINK_WAITS_H

#include "spill/hold.h"

/* The call that launched a piece of work. The last three are NONE or false where unknown. */
struct launching_call {
    int64_t ts, dur, pid, tid;
    int64_t waiting_tid, issuing_tid;
    bool is_async;
};

/* `source` is the source's record. */
struct wait_search *wait_search_new(int64_t src, const struct event *source);
bool wait_search_wants(const struct event *e);
/* Both take events in time order. Work gets its `work_id`, or NONE if it came with one. */
void wait_search_see(struct wait_search *s, const struct event *e);
int64_t wait_search_add_work(struct wait_search *s, const struct event *work);
/* These two ignore an id that is NONE. */
void wait_search_link(struct wait_search *s, int64_t work_id, struct launching_call call);
void wait_search_doubt(struct wait_search *s, int64_t work_id);
/* Appends the `wait` records, and frees the search. */
void wait_search_finish(struct wait_search *s, const struct event *source, struct hold *hold);

#endif
