/*
 * Linking: one sweep in time order that ties each piece of device work to the host.
 *
 *     range    [ProfilerStep#7                                             ]
 *     op          [aten::linear             ]
 *     op             [aten::addmm        ]
 *     api               [launch, corr 12]                fence [synchronize]
 *     device                        [kernel, corr 12                     ]
 *                       1           2                          3          4
 *
 * 1. A call is read. The scopes around it give its context: operator, ranges, modules and so on
 *    (scopes.c). Call and context are stored under the correlation id (calls.c).
 * 2. Work is read, and its line is held (spill/hold.h). It takes the context of the call with its
 *    id (work.c). Where the device's clock is early, 2 comes before 1, and the work waits.
 * 3. A fence is read. It is filed under what it waits for, once that is known (fences.c).
 * 4. The work has ended, and a fence has outlasted it. Its line is let go.
 *
 * At the end, what each thread and stream waited for is worked out from all of it (waits.h).
 *
 * Nothing is decided until all that starts at one time has been read, so ties may come in any
 * order. Each source has tables of its own, so no link depends on another source.
 */
#ifndef FLOWLINK_LINKS_H
#define FLOWLINK_LINKS_H

#include "base/pattern.h"
#include "capture.h"
#include "fence_index.h"
#include "spill/sweep.h"
#include "waits.h"

#ifndef F_LAUNCH_ASYNC

#endif
#ifndef F_UNPROMPTED

#endif

/* All that is known of one correlation id. */
struct call {
    struct id_queue_head head;
    int64_t ts, dur, pid, tid, waiting_tid;
    int64_t line_id;               /* while it may yet prove to be a blocking copy; else NONE */
    int64_t fence_ts, fence_dur;   /* the first fence with this id */
    int64_t last_work, early_work; /* the latest piece, and the latest before the call; or NONE */
    uint64_t name_at, context_at;
    uint64_t texts_from; /* no text of this entry or a later one lies before */
    uint32_t name_length, context_length;
    enum { NOT_SEEN, ONLY_RANGE, SEEN } state;
    enum action action;
    bool has_work, expects_work, is_async, is_blocking_copy;
};

/* Calls in the order of their arrival, with their names and contexts. */
struct call_table {
    struct id_queue queue;
    struct paged texts;
};

/* A piece of work whose line is held. */
struct held_work {
    int64_t line_id, corr, ts, end; /* `ts` and `end` are NONE where the start is unknown */
    int64_t device, stream;
    int64_t launch_ts;
    int64_t work_id, issued_tid;
    int64_t call;          /* its index among the source's calls */
    int64_t earlier;       /* the piece before it that waits for the same call */
    int64_t launches_then; /* the source's `launches` when it began to wait */
    uint64_t name_at, name_hash;
    uint32_t name_length;
    enum { WANTS_CALL, HAS_CALL, HAS_NO_CALL, CAME_LINKED } state;
    enum kind kind;
    enum pass pass; /* the reader's */
    bool is_copy, is_pageable, is_direct, is_replayed, is_suspect;
    bool is_plain; /* its line has no field that a link could replace */
    bool may_rename, keeps_step, keeps_pass, has_op_id;
};

struct source {
    int64_t src;
    int64_t calls_until, fences_until; /* what mergedevices promised; else INT64_MAX */
    bool is_host_only;
    bool is_touched; /* it has had an event since the time last moved */

    /* calls.c */
    struct call_table calls, old_calls; /* the second: past the horizon, but work may still come */
    struct buf last_context;
    uint64_t last_context_at;
    int64_t open_from;             /* the first call whose line may still be held */
    int64_t last_launch;           /* its index, or NONE */
    int64_t launches_kept;         /* how many of `calls` have work */
    int64_t launches_without_work; /* how many of both tables expect some */
    bool is_capturing, has_actions, has_launch_without_action;

    /* work.c */
    struct array work;
    struct paged names;
    int64_t unexamined, wants_call; /* the first piece of each sort */
    int64_t launches;               /* calls whose work started after them */
    int64_t lowest_id, passed_id;   /* among this batch of launches, and among the one before */
    int64_t linked_count, linked_from, linked_to; /* calls with work, and their range of starts */
    uint64_t devices_with_work;                   /* device_bit() of each */
    struct replays replays;

    /* fences.c */
    struct id_queue open_fences;
    struct fence_index fences; /* those that do not say what they wait for */
    bool has_targeted_fences, waits_for_fence;

    struct wait_search *waits;
};

struct links {
    struct stream *in;
    struct hold hold;
    bool renames;
    int64_t horizon;
    struct pattern markers; /* the user's own */
    struct capture capture;

    /* Of one segment. */
    struct scopes scopes;
    struct steps steps;
    struct map sources;
    struct map targeted_fences; /* a fence_index for each source and target */
    struct id_queue longest_kernels;
    struct source *recent[RECENT_SOURCES];
    VEC(struct source *) touched;
    int64_t now, until_round;
    bool is_sorted;
    bool is_whole;     /* no filter has taken work from its calls */
    bool lacks_scopes; /* it was linked before, and hostopfilter has dropped scopes since */

    uint64_t work, unlinked, markers_found;
    struct buf patch, text;
};

/* The horizon is so many batches of launches. */
enum { BATCHES_IN_HORIZON = 4 };

static inline struct call *call_at(struct source *s, int64_t index)
{
    return ARRAY_EDIT(struct call, &s->calls.queue.entries, index);
}

static inline struct held_work *work_at(struct source *s, int64_t index)
{
    return ARRAY_EDIT(struct held_work, &s->work, index);
}

static inline uint64_t device_bit(int64_t device)
{
    return UINT64_C(1) << (uint64_t)device % 64;
}

static inline bool has_own_markers(const struct links *l)
{
    return l->markers.alternatives.n > 0;
}

/* calls.c. Gives the index of an id's entry, which is made when the id is first met. */
int64_t calls_entry(struct source *s, int64_t corr);
/* Returns the entry's index if this is its call, or its range for want of a call; else NONE. */
int64_t calls_add(struct links *l, struct source *s, const struct nested *query,
                  struct context context);
static inline void calls_expect_work(struct source *s, struct call *call, bool expects_work)
{
    s->launches_without_work += (int)expects_work - (int)call->expects_work;
    call->expects_work = expects_work;
}
/* Lets go of the lines of calls that have returned, and forgets calls past the horizon. */
void calls_settle(struct links *l, struct source *s);
/* At the end of a segment: writes a record of the launches whose work never came, if any. */
void calls_record_losses(struct links *l, struct source *s);
void calls_free(struct source *s);

/* work.c */
void work_see(struct links *l, struct source *s, const struct event *e, int64_t line_id);
/* Gives the work the members in `l->patch`. */
void work_patch(struct links *l, const struct held_work *work);
/* Links the work that waited for this call. */
void work_meet_call(struct links *l, struct source *s, int64_t index);
/* Links the work that has started, and gives up on calls that will not come. */
void work_settle(struct links *l, struct source *s);

/* fences.c. True for a fence of the program's, and for a record of what one waited for. */
bool tells_of_fence(const struct event *e);
void fences_see(struct source *s, const struct event *e);
/* Lets go of the oldest work, as far as its fences are known. */
void fences_settle(struct links *l, struct source *s);

/* overruns.c: marks a kernel as suspect once many later ones on its stream have ended in it. */
void overruns_see(struct links *l, struct source *s, const struct event *e, int64_t index);

/* host_lines.c: step markers, allocations, and the operators and ranges that are work. */
bool is_marker(struct links *l, const struct event *e);
void host_lines_see(struct links *l, const struct source *s, const struct event *e,
                    int64_t line_id);
void host_lines_take_answer(struct links *l, const struct nested *query, struct context context);

#endif
