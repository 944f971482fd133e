/*
 * One sweep in time order. Each source keeps its recent calls by id (calls.c), and a queue of the
 * work whose line is still held: for its call, if that comes later (work.c), then for its fence
 * (fences.c).
 */
#ifndef FLOWLINK_LINKS_H
#define FLOWLINK_LINKS_H

#include "base/pattern.h"
#include "capture.h"
#include "fence_index.h"
#include "spill/sweep.h"
#include "steps.h"

/* All that is known of one correlation id. */
struct call {
    struct id_queue_head head;
    int64_t ts, dur, pid, tid;
    int64_t line_id;             /* while it may yet prove to be a wait; else NONE */
    int64_t fence_ts, fence_dur; /* the first fence with this id */
    int64_t early_work;          /* the last piece that came before the call, or NONE */
    uint64_t name_at, context_at;
    uint64_t texts_from; /* no text of this entry or a later one lies before */
    uint32_t name_length, context_length;
    enum { NOT_SEEN, ONLY_RANGE, SEEN } state;
    enum action action;
    bool has_work, expects_work, has_untimed_work;
};

struct pending {
    int64_t line_id, corr, ts, end; /* `ts` and `end` are NONE where the start is unknown */
    int64_t stream, device;
    int64_t launch_ts;
    int64_t call;          /* its index in the id queue */
    int64_t earlier;       /* the piece before it that waits for the same call */
    int64_t launches_then; /* the source's `launches` when it began to wait */
    uint64_t name_at, name_hash;
    uint32_t name_length;
    enum { WANTS_CALL, HAS_CALL, HAS_NO_CALL, CAME_LINKED } state;
    enum kind kind;
    enum work_class class;
    enum pass pass; /* the reader's */
    bool may_rename, keeps_step, keeps_pass, is_impossible;
};

struct source {
    int64_t src;
    int64_t calls_until, fences_until; /* what mergedevices promised; else INT64_MAX */

    struct id_queue calls;
    struct paged texts;
    struct buf last_context;
    uint64_t last_context_at;
    int64_t open_from; /* the first call that may not have returned */
    int64_t last_call; /* its index, or NONE */
    int64_t launches,
        launches_kept; /* calls whose work has started: all, and those in the id queue */
    int64_t forgotten_from, forgotten_to; /* the ids of the calls that passed the horizon */
    int64_t lost_launches, lost_replays;
    int64_t whole_launches;           /* of those forgotten: the ones that had work */
    int64_t lost_before, lost_inside; /* the lost before the first of them, and up to the last */
    bool is_capturing, is_touched;

    struct array work;
    struct paged names;
    int64_t examined,
        called; /* the first piece not yet looked at, and the first that wants a call */

    struct fence_index fences;
    int64_t fences_tried; /* how many the oldest work has looked through in vain, or NONE */
    struct replays replays;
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
    struct map sources, streams;
    struct source *recent[RECENT_SOURCES];
    VEC(struct source *) touched;
    int64_t now, until_round;
    bool is_sorted, is_whole; /* the second: no filter has taken work from its calls */

    uint64_t work, unlinked, past_horizon, markers_found;
    struct buf patch, text;
};

/* Work may start before its call by this share of the horizon. */
enum { EARLY_SHARE = 4 };

struct call_question {
    enum question question;
    enum action action;
    int64_t corr, line_id;
};

static inline struct call *call_at(struct source *s, int64_t index)
{
    return ARRAY_EDIT(struct call, &s->calls.entries, index);
}

static inline struct pending *pending_at(struct source *s, int64_t index)
{
    return ARRAY_EDIT(struct pending, &s->work, index);
}

/* calls.c. An id's entry is made when it is first met. */
int64_t calls_entry(struct source *s, int64_t corr);
/* Returns the entry's index if this is its call, or its range for want of a call; else NONE. */
int64_t calls_add(struct links *l, struct source *s, const struct nested *question,
                  struct str context);
/* Lets go of the lines of calls that have returned, and forgets calls past the horizon. */
void calls_settle(struct links *l, struct source *s);

/* work.c */
void work_see(struct links *l, struct source *s, const struct event *e, int64_t line_id);
/* Links the work that waited for this call. */
void work_meet_call(struct links *l, struct source *s, int64_t index);
/* Links the work that has started, and gives up on calls that will not come. */
void work_settle(struct links *l, struct source *s);

/* fences.c */
bool is_program_fence(const struct event *e);
void fences_see(struct source *s, const struct event *e);
/* Finishes the oldest work, as far as its fences are known. */
void fences_settle(struct links *l, struct source *s);

/* overruns.c: marks a kernel as impossible once many later ones on its stream have ended in it. */
void overruns_see(struct links *l, struct source *s, int64_t index);

#endif
