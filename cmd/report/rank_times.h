/* Where each rank's time went, and whose fault the waiting is, by what mergedevices found. */
#ifndef REPORT_RANK_TIMES_H
#define REPORT_RANK_TIMES_H

#include "overview.h"

/* Communication, summed over its calls. The first three add up to all of it. */
struct comm_split {
    int64_t transfer_ns, wait_ns;
    int64_t unsplit_ns; /* of the calls whose waiting is unknown */
    int64_t bubble_ns;  /* of wait_ns: in sends and receives */
    /* The time in which the rank waited and computed nothing, and the bubble's part of that. */
    int64_t stall_ns, bubble_stall_ns;
};

/* A device. The host's communication counts with its only device, or else as one more. */
struct rank_time {
    int64_t src, device, rank; /* the last two may be NONE */
    int64_t pieces, span_ns, compute_ns, idle_ns;
    int64_t calls, comm_ns, exposed_ns; /* the time in any of them, and with no compute beside it */
    struct comm_split comm;

    double caused_ns;  /* the others' waiting of which it is the root */
    double certain_ns; /* the same, less where the evidence is weak */
    double worst_ns;   /* the most that it caused in one collective */
    int64_t times_late;
};

/* Zero is ready for use. */
struct rank_times {
    VEC(struct rank_time) rows; /* by source and device */
    struct comm_split total;
    int64_t communicating;  /* the rows that have calls */
    int64_t calls, lacking; /* the second: those whose collective lacks members */

    struct sorter *pieces; /* the rest is its own */
    int64_t segment;
};

/* Takes every line of the stream. */
void rank_times_see(struct rank_times *r, const struct event *e);
/* After overview_finish(). */
void rank_times_finish(struct rank_times *r, const struct overview *o,
                       const struct catalog *catalog);
void rank_times_free(struct rank_times *r);

/* "rank 3", or without ranks "src 1 dev 0". */
void buf_rank_label(struct buf *b, const struct rank_times *r, const struct catalog *catalog,
                    const struct rank_time *row);
/* One line that tells waiting from transfer, if the capture does. */
void rank_times_note_split(const struct rank_times *r, struct table *t);
/* Clocks that disagree, and partners that are missing. For a view that is the whole report. */
void rank_times_tell_limits(const struct rank_times *r, const struct catalog *catalog,
                            struct table *t);

#endif
