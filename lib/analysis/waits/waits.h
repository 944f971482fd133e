/*
 * Which host call waited for which work, and which work for work on another stream. Few traces say
 * so, and a program that spins or polls has no call for it at all.
 *
 *     thread    launch  launch  [ fence ........ ]  launch  ( no event ..... ) launch
 *     stream 7     [= a =][====== b ==========]|       [======= d =======]|
 *     stream 9                                 |[= c =]
 *
 * The fence is in the trace, and its times show that it waited for b. That c waited for b, and the
 * thread for d, shows only in how closely each follows the other's end, so those are guesses.
 *
 * The host's events go into a log as they come. Once the source's work is known too, the log is
 * gone through in the program's order, and each call sees what had been launched before it.
 * inference.h lists the rules. flowlink writes the waits into the stream, as `wait` records.
 */
#ifndef TRACEWEIR_WAITS_H
#define TRACEWEIR_WAITS_H

#include "analysis/activity.h"

/* Zero is ready for use. */
struct call_log {
    struct array calls, quiet, sync_records;
    VEC(struct thread_log *) threads; /* by the activity's thread */
    bool has_recorded_stream_waits;
};

/* Whether the log wants the event. */
bool call_log_wants(const struct event *e);
/* Takes one source's events in time order. */
void call_log_see(struct call_log *log, struct activity *a, const struct event *e);
void call_log_free(struct call_log *log);

/* For an activity that is finished. Settles its threads, adds its waits, and frees the log. */
void waits_infer(struct activity *a, struct call_log *log);

/* records.c */

/* Both append one `wait` record, with its newline. */
void wait_write(struct buf *out, struct activity *a, const struct wait *wait);
/* What the graph needs besides: the groups of threads, and the depths of queues. */
void wait_write_facts(struct buf *out, struct activity *a);
/* Until waits_resolve(), the waits hold ids of work in the place of indexes. */
void wait_read(struct activity *a, const struct event *record);
/* After the last work. A wait whose work is no longer in the stream is dropped. */
void waits_resolve(struct activity *a);

#endif
