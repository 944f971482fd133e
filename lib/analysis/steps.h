/*
 * The time of each step on each source, from a stream in any order. This is the one place that
 * sets a step's borders: it runs from the end of the work launched before it to the end of its own.
 *
 *     host     |== step 1 ==|== step 2 ==|
 *     device       [= 1 =][= 1 =]    [= 2 =][= 2 =]
 *     wall     |------- 1 ------|-------- 2 ------|
 *
 * With no work before it, it runs from its start on the host. A `step` record keeps the border of
 * a step whose predecessor was cut away. In a run with no device, a step is its marker.
 */
#ifndef TRACEWEIR_STEPS_H
#define TRACEWEIR_STEPS_H

#include "analysis/backward_threads.h"
#include "base/map.h"
#include "spill/paged.h"
#include "spill/sorter.h"

enum step_phase { PHASE_NONE, PHASE_PREFILL, PHASE_DECODE, PHASE_MIXED, PHASE_COUNT };

/* NULL for PHASE_NONE. */
const char *step_phase_name(enum step_phase phase);

/* Where a step's time went. Passes are sums of durations, and the others unions. */
struct step_split {
    int64_t wall_ns, busy_ns, compute_ns, comm_ns, exposed_comm_ns, idle_ns;
    int64_t unseen_ns; /* of idle_ns: the first recorded work was launched, and had not started */
    int64_t pass_ns[PASS_COUNT];
    double peak_ns; /* what its known FLOPs would take at their peaks, on a device */
    int64_t with_peak_ns, kernel_ns; /* the kernels that this covers, and all that compute */
    int64_t tokens;
};

struct step_time {
    int64_t step, src, work;
    int64_t first_ts, last_ts; /* the two ends of wall_ns */
    int64_t host_ts, host_ns;  /* without a marker: its first launch, and NONE */
    struct step_split split;
    enum step_phase phase;
    bool follows_work; /* `first_ts` is the end of earlier work, and no moment on the host */
    bool is_on_host;   /* it is of a run with no device */
    bool is_partial;   /* at an end of the capture, with clearly less work than is usual */
    bool is_outlier;   /* a quarter or more off the median of its phase */
};

/* Over the whole steps: a step counts once for each source. */
struct step_spread {
    int64_t count, median_ns, min_ns, max_ns; /* the times are NONE if there is no step */
    double stddev_ns;
    struct step_split total;
    struct step_split usual; /* the same without the outliers, unless there are only those */
};

/* Zero is ready for use. */
struct step_times {
    struct array rows; /* by step, then source */
    struct step_spread all, by_phase[PHASE_COUNT];
    int64_t numbers;           /* how many different steps there are */
    int64_t partial, outliers; /* rows */
    int64_t work_outside;      /* the pieces of work that have no step */
    bool is_guessed;

    struct sorter *pieces, *blocks, *unlinked; /* the rest is its own */
    struct map streams, host_only;
};

/* Takes every line of the stream. */
void step_times_see(struct step_times *t, const struct event *e);
/* Fills in the rows and the figures. */
void step_times_finish(struct step_times *t);
void step_times_free(struct step_times *t);

/* For an index below `rows.end`. */
static inline struct step_time step_time_at(struct step_times *t, int64_t index)
{
    return *ARRAY_GET(struct step_time, &t->rows, index);
}

/* The share of the devices' peak that its known FLOPs reach. NAN where none are known. */
static inline double step_mfu_pct(const struct step_split *s)
{
    return s->peak_ns > 0 ? 100 * ratio(s->peak_ns, (double)s->wall_ns) : (double)NAN;
}

/* NAN where no marker gives a count. */
static inline double step_tokens_per_s(const struct step_split *s)
{
    return s->tokens ? 1e9 * ratio((double)s->tokens, (double)s->wall_ns) : (double)NAN;
}

void step_split_add(struct step_split *sum, const struct step_split *part);

#endif
