/* A view turns the stream into a table, once. A new one is one file and one row in main.c. */
#ifndef REPORT_VIEW_H
#define REPORT_VIEW_H

#include "analysis/keys.h"
#include "analysis/steps.h"
#include "overview.h"
#include "rank_times.h"
#include "spill/tally.h"

struct report {
    struct stream *in;
    const struct catalog *catalog;
    struct overview overview;
    struct step_times steps; /* finished before the views are, if one of them `wants_steps` */
    bool wants_steps;
    struct rank_times ranks; /* likewise, if one `wants_ranks` */
    bool wants_ranks;
    struct advice *advice; /* likewise, if one has called advice_wanted(); else NULL */
    const char *by;
    bool alone;           /* the view is the whole report, and warnings may go to standard error */
    size_t replay_budget; /* the memory for the replays, if that is more than the views have */
};

struct view {
    const char *name, *about;
    void *(*start)(struct report *r);
    void (*see)(void *state, const struct event *e); /* may be NULL */
    /* Fills the table, and frees the state. */
    void (*finish)(void *state, struct report *r, struct table *t);
    const char *needs; /* optional: how to get a stream that has rows for it */
    bool takes_by;
    bool is_of_device; /* a run with no accelerator has nothing for it */
    bool lists_events; /* it adds nothing up, so it is shown the times of suspect work */
};

extern const struct view devices_view, kernels_view, ops_view, ranges_view, launches_view,
    fences_view, comm_view, ranks_view, counters_view, jobs_view, advice_view, plan_view,
    marks_view, stacks_view, path_view, memory_view, steps_view, modules_view, gaps_view,
    copies_view, host_view, prediction_view;

enum { USUAL_TOP = 20 };

/* In a run with no device, the host's outermost operators take the place of kernels. */
static inline bool counts_as_kernel(const struct event *e)
{
    return e->kind == KIND_KERNEL || (e->kind == KIND_OP && e->class == CLASS_COMPUTE);
}

#define PARTIAL_RATES "A rate is that of the row's kernels that have FLOPs, or bytes."

/* One view of a report that has several. */
struct part {
    const struct view *view;
    const char *by;
    void *state;
    struct table table;
};

/* Reads the whole stream, and leaves each part's table finished. */
void report_read(struct report *r, struct part *parts, size_t count);
/* Says which filter would add `what`, unless it ran. Fatal if that is `essential`. */
void report_lacks(const struct report *r, const char *filter, const char *what, bool essential);
/* Says which filter or capture option a key of --by needs, if no work had it. */
void report_missing_keys(const struct report *r, const struct grouping *by, struct table *t);
/* The same for the reports that show several views. */
void report_note_next_step(const struct report *r, struct table *t);

/* For a bar of compute, exposed communication and the rest of the busy time. */
void table_set_busy_legend(struct table *t);

#endif
