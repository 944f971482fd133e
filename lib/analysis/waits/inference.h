/*
 * Between the parts that find waits.
 *
 *     call_log.c       keeps the calls, and the stretches in which a thread left no event
 *     thread_groups.c  threads that take turns, and so go as one
 *     program.c        goes through the log in order, and asks the next four about each call
 *     fences.c         synchronizing calls and frees
 *     blocking.c       copies and launches that hold their call
 *     queue.c          calls that wait for room in a full queue
 *     stream_waits.c   work that waits for another stream
 *     turns.c          streams that take turns on a device which each kernel fills
 *     quiet.c          waits that only the times show, whatever the calls are named
 *     pools.c          threads that share the launches, and are idle in between
 *     following.c      threads that wait for each other
 */
#ifndef TRACEWEIR_WAITS_INFERENCE_H
#define TRACEWEIR_WAITS_INFERENCE_H

#include "analysis/waits/waits.h"

/* Of the calls at one moment, in this order. */
enum call_kind {
    CALL_QUIET, /* the end of a quiet stretch */
    CALL_LAUNCH,
    CALL_COPY,
    CALL_FENCE,
    CALL_FREE, /* or another call that needs an idle device */
    CALL_RECORD,
    CALL_STREAM_WAIT,
    CALL_SLOW,
};

enum sync { SYNC_UNKNOWN, SYNC_DEVICE, SYNC_STREAM, SYNC_EVENT, SYNC_WAIT, SYNC_COPY };

struct call {
    struct moment at;
    int64_t end;
    int64_t subject; /* the work, the quiet stretch or the enum sync */
    int32_t thread, name;
    enum call_kind kind;
};

/* What the profiler noted of a wait; of the call that recorded an event, only the time. */
struct sync_record {
    int64_t corr, ts;
    int64_t device, stream, record_stream, record_corr;
};

/* A long stretch in which no event of a thread begins or ends, or in which it only polls. */
struct quiet_stretch {
    int64_t from, to;
    uint64_t site; /* equal for the stretches at one place in the program */
    int32_t thread, name;
    bool is_in_scope, is_in_fence, is_in_operator, is_polling;

    /* What program.c finds. */
    bool is_explained; /* by a wait that a call shows */
    bool had_work;     /* some work was yet to end when it began */
    bool is_steady;    /* work ended inside it, and the busiest stream still had more */
    bool is_wait, waits_for_follower;
    int64_t drained;    /* the work that emptied a stream, or ended a round, at its end; or NONE */
    int64_t last_ended; /* inside it, on any stream, if it is in no scope; or NONE */
    int64_t last_launched, own_done; /* on the thread's last stream, at its end */
    int64_t last_done, lead_ns;      /* on the busiest stream */
};

/* The older ones matter least: a wait is for the streams and events that were used last. */
enum { RECENT_STREAMS = 64, RECENT_RECORDS = 8, RECENT_STREAM_WAITS = 8 };

/* A stream's recorded wait for work on another, after so many entries of its own. */
struct stream_wait {
    struct moment at;
    int64_t entries, work;
};

/* A stream, as far as the program has come. */
struct stream_state {
    struct device_stream *stream;
    int64_t launched;     /* how many of its entries */
    int64_t call_ns;      /* a launch that finds room in its queue */
    int64_t waits_before; /* the source's `stream_waits` at its last launch */
    const struct stream_state *last_waiter;
    int64_t last_awaited;
    struct wait last_host_wait;
    struct stream_wait waits[RECENT_STREAM_WAITS];
    uint64_t wait_count;
};

/* A group of threads, as far as the program has come. */
struct thread_state {
    struct host_thread *thread;
    struct stream_state *last_stream;
    int64_t last_corr, last_call_end;
    int64_t held_until; /* the end of its last wait that took time */
    struct moment records[RECENT_RECORDS], last_stream_wait;
    uint64_t record_count;
    int64_t open_stream_waits;
};

struct inference {
    struct activity *activity;
    struct call_log *log;
    struct stream_state *streams; /* by the activity's indexes */
    struct thread_state *threads;
    struct stream_state *recent[RECENT_STREAMS]; /* the last to be launched on comes first */
    size_t recent_count;
    struct stream_state *busiest;
    int64_t ran_dry_ts; /* the last launch that found the busiest stream idle */
    int64_t stream_waits;
    bool launches_block;
    struct map sites;
};

/* A stream's last work, which may be NONE, and what the stream has been told to wait for since. */
struct producers {
    int64_t own, awaited[RECENT_STREAM_WAITS];
    size_t awaited_count;
};

/* call_log.c. After it, the sync records are sorted by id. */
void call_log_finish(struct call_log *log, struct activity *a);
/* Its `ts` is NONE where there is none. */
struct sync_record sync_record_of(struct call_log *log, int64_t corr);

/* thread_groups.c */
void thread_groups_guess(struct activity *a);

/* inference.c */
struct wait wait_of_call(const struct thread_state *t, const struct call *call,
                         enum wait_sort sort);
void add_host_wait(struct inference *in, struct wait wait, int64_t work,
                   enum wait_evidence evidence);
void add_work_wait(struct inference *in, int64_t waiting, int64_t work,
                   enum wait_evidence evidence);
/* NULL for no stream. */
struct stream_state *state_of(struct inference *in, const struct device_stream *stream);
/* What was launched on the stream so far and ends last; NONE if nothing was. */
int64_t last_launched_on(struct inference *in, const struct stream_state *s, int64_t by_ts);

/* fences.c */
void fence_see(struct inference *in, struct thread_state *t, const struct call *call);
void free_see(struct inference *in, struct thread_state *t, const struct call *call);

/* blocking.c */
bool launches_block(struct activity *a);
/* True if the call waited for the work that it launched. */
bool blocking_see_launch(struct inference *in, struct thread_state *t, const struct call *call);
void blocking_see_copy_call(struct inference *in, struct thread_state *t, const struct call *call);

/* queue.c */
void queue_find_depth(struct activity *a, struct stream_state *s);
/* For a call that follows the thread's last launch, or is it. */
void queue_see_call(struct inference *in, struct thread_state *t, const struct call *call);

/* stream_waits.c */
void stream_wait_see(struct inference *in, struct thread_state *t, const struct call *wait);
/* For work that is about to be launched. `t` is NULL where no launch is known. */
void stream_waits_before(struct inference *in, struct thread_state *t, int64_t work);
/* What the noted event was recorded after; nothing where that is not known. */
struct producers recorded_producers(struct inference *in, const struct sync_record *noted);
/* What a stream has to finish, or wait for, before it gets to a call at `moment`. */
struct producers producers_at(struct stream_state *s, int64_t entries, struct moment moment);

/* quiet.c */
void quiet_see(struct inference *in, struct thread_state *t, int64_t stretch);
void quiet_conclude(struct inference *in);
struct wait wait_of_stretch(struct inference *in, const struct quiet_stretch *q);
/* Whether a stretch ends so soon after `ts` that chance would seldom bring it about. */
bool ends_just_after(const struct quiet_stretch *q, int64_t ts);

/* What the stretches of one site show of something that they may wait for. */
struct site_evidence {
    int64_t chances, hits;
    double bits;
};

void evidence_add_hit(struct site_evidence *e, const struct quiet_stretch *q, int64_t ts);
bool evidence_suffices(const struct site_evidence *e);

/* pools.c */
void pools_conclude(struct inference *in);

/* turns.c */
void turns_conclude(struct inference *in);

/* following.c */
void following_conclude(struct inference *in);

static inline struct quiet_stretch *quiet_at(struct call_log *log, int64_t stretch)
{
    return ARRAY_EDIT(struct quiet_stretch, &log->quiet, stretch);
}

static inline int64_t work_end(struct inference *in, int64_t work)
{
    return work_at(in->activity, work)->end;
}

/* `age` 0 is the latest. */
static inline struct moment thread_record(const struct thread_state *t, uint64_t age)
{
    return t->records[(t->record_count - 1 - age) % RECENT_RECORDS];
}

static inline uint64_t thread_records_kept(const struct thread_state *t)
{
    return t->record_count < RECENT_RECORDS ? t->record_count : RECENT_RECORDS;
}

#endif
