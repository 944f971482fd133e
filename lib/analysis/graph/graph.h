/*
 * What waits for what, so that a run can be played again with changes. A point is the start or end
 * of a piece of work, or a moment on a host thread. An edge says that one point comes at least so
 * long after another.
 *
 *     thread    o--host--o--host--o-------waiting-------o--host--o
 *                \launch  \launch                      /wake      \launch
 *     stream      o==run==o-order-o========run========o            o==run==o
 *
 * Of a point's edges one binds: it decided the point's time in the recording, and keeps its slack,
 * the part of its length that its kind does not account for. The others keep only what is typical
 * of their kind. So with no change, no time moves.
 *
 * The stages, each of which leaves the earlier ones as they are:
 *
 *     load       graph_see() and graph_finish(): work, waits and scopes, from a stream in any order
 *     select     change_select(): what each change would touch, as a list of edits (change.h)
 *     build      graph_build(): points and edges, with a point wherever an edit begins or ends
 *     transform  graph_reset() and graph_apply(): any of those changes, on top of each other
 *     solve      graph_solve(): every point's new time, in one reading of the guessed waits
 *     emit       graph_outcome(), graph_host_time(), and critpath's walk along the binding edges
 *
 * The last three may be repeated. All that grows with the trace is paged.
 */
#ifndef TRACEWEIR_GRAPH_H
#define TRACEWEIR_GRAPH_H

#include "analysis/health.h"
#include "analysis/keys.h"
#include "analysis/median_sampler.h"
#include "analysis/steps.h"
#include "analysis/waits/waits.h"
#include "stream/stream.h"

/* The ways to take the waits that are not sure. */
enum reading { READING_BEST, READING_FEWEST_WAITS, READING_MOST_WAITS, READINGS };
enum {
    IN_BEST = 1 << READING_BEST,
    IN_FEWEST = 1 << READING_FEWEST_WAITS,
    IN_MOST = 1 << READING_MOST_WAITS,
    IN_ALL = IN_BEST | IN_FEWEST | IN_MOST
};

enum edge_kind {
    /* Latencies, each with a length that is typical of its source. */
    EDGE_LAUNCH,
    EDGE_UNSEEN_LAUNCH, /* from the latest moment at which it can have been */
    EDGE_ORDER,         /* between neighbours on a stream */
    EDGE_AFTER_GAP,     /* from the last work before a gap that no launch explains */
    EDGE_STREAM_WAIT,
    EDGE_WAKE,    /* from work to the thread that waited for it */
    EDGE_ROOM,    /* the same for a launch into a full queue */
    EDGE_THREAD,  /* from a moment on another thread */
    EDGE_WAITING, /* through a call that waited */
    EDGE_NOT_BEFORE,
    LATENCY_KINDS,
    /* Lengths. */
    EDGE_RUN = LATENCY_KINDS, /* through work, from the moment when it had all that it needs */
    EDGE_PROGRESS,            /* through earlier work, as far as it had come when the next began */
    EDGE_HOST,
    EDGE_NEEDLESS_WAIT, /* through a wait in which none of the trace's work ended */
    EDGE_COPY_RETURN,
    EDGE_OTHER_CLOCK, /* between ranks whose times cannot be compared */
};

struct edge {
    int64_t from, next;
    int64_t length; /* which a change may scale */
    int64_t slack;  /* the rest of the recorded distance; where it is negative, it always counts */
    uint8_t kind;
    uint8_t readings, binds; /* in which it holds, and in which it binds */
    bool closes_cycle;
};

enum point_kind { POINT_START, POINT_END, POINT_ON_THREAD, POINT_OF_COLLECTIVE };

/* What a change has done to a point, besides its factor. */
enum point_change {
    IS_REMOVED = 1,  /* the work is no more */
    IS_IN_GRAPH = 2, /* the work follows the one before without a gap */
    SKIPS_WAITS = 4, /* the thread gets here without waiting */
};

/* A thread's point also stands for the stretch that leads to it. */
struct point {
    int64_t ts, new_ts;
    int64_t edges; /* the first of those that lead here, or NONE */
    double factor; /* of its work's length, or of the stretch */
    int32_t source, thread;
    uint8_t kind, changes;
    uint8_t pinned;   /* the readings in which nothing shows that it could have come earlier */
    uint8_t released; /* those in which the stretch was a wait that something ended */
    bool ends_wait, ends_recorded_wait, ends_fence;
    bool is_unexplained; /* the wait went on long after all that it is known to wait for */
    bool is_stall;       /* the profiler held the thread in the stretch */
};

/* What changes and steps need of a piece of work, beside what its activity has. */
struct work_detail {
    int64_t step;      /* its number; after graph_finish(), an index of the source's steps */
    int64_t line;      /* as given to graph_see() */
    int64_t launch_ts; /* also where it is only an estimate */
    int64_t wait_ns;   /* of a collective's member, as mergedevices found it; else NONE */
    int64_t ends_with; /* itself, or the transfer that the same call waited longest for */
    int32_t description;
    float roof_share; /* of its length, what it would take at its roof; else NAN */
    bool is_in_step, is_on_host;
};

enum scope_sort {
    SCOPE_PLAIN,
    SCOPE_FENCE,
    SCOPE_BLOCKING_COPY,
    SCOPE_STEP,
    SCOPE_MARK,
    SCOPE_STALL
};
enum { NO_DESCRIPTION = -1 };

struct graph_scope {
    int64_t ts, end, pid, tid;
    int64_t line;        /* as given to graph_see() */
    int32_t name;        /* among the graph's scope names */
    int32_t description; /* where it is work, as an operator is in a run with no device */
    uint8_t sort;
    bool loads_data;
};

struct graph_step {
    int64_t first_ts, last_ts, host_ts;
    bool is_partial;
    bool follows_work; /* `first_ts` is the end of earlier work, and no moment on the host */
    int64_t new_start, new_end, earlier_end; /* graph_outcome()'s own */
};

/* The points of one group of threads, which are numbered in a row. */
struct chain {
    int64_t first, end, last_found;
};

struct graph_source {
    struct activity activity;
    struct array details; /* by work */
    struct array scopes;  /* by start */
    struct array steps;   /* in the host's order */
    struct array dropped; /* the names of the scopes that hostopfilter has taken away */
    bool has_work_ids;    /* flowlink has found its waits */
    bool is_host_only, are_scopes_unsorted;
    int64_t first_step, guessed_waits;
    int64_t host_start; /* its first launch, if the trace has earlier work and no steps; or NONE */
    int64_t last_host_work; /* the scope that is work and ends last, or NONE */

    /* From graph_build(). */
    int64_t first_point;
    struct chain *chains; /* by thread */
    struct median_sampler samples[LATENCY_KINDS];
    int64_t latency[LATENCY_KINDS];
};

struct graph {
    const struct stream *in;
    bool keeps_scopes; /* else only those that are steps, stalls or work */
    struct map sources;
    struct graph_source *recent;
    struct health health;
    VEC(struct graph_key) keys;
    struct dictionary descriptions; /* each has a piece of work's values of those keys */
    struct dictionary scope_names;
    struct sorter *members, *unlinked_calls;
    struct buf text;
    int64_t segment, segment_with_groups;
    bool is_folded, has_calls, was_merged_apart;

    /* From graph_finish(). */
    int64_t start;  /* of the path: the first step's, else the first launch's or work's */
    int64_t origin; /* the earlier of those two */
    int64_t work, untimed;
    int64_t recorded_step_ns;
    const char *obstacle; /* why it cannot be replayed, or NULL */

    /* From graph_build(). */
    struct array points, edges;
    struct array order; /* of the points, each after those that it waits for */
    int64_t last_point; /* the last end of work; NONE without any */
    int64_t cycles, unjudged_collectives;
    bool has_other_readings, has_moved;
};

struct graph_key {
    char *list;
    struct grouping grouping;
};

/* Of a replay. The run is counted from the graph's `origin`. */
struct outcome {
    int64_t run_ns;
    int64_t step_ns; /* the median; NONE without steps */
};

/* load.c. `g` must not move afterwards. */
void graph_start(struct graph *g, const struct stream *in, bool keeps_scopes);
/* Before the first event: makes a key such as "op" or "op,shape" known for changes. */
size_t graph_add_key(struct graph *g, struct str list);
/* Takes every line of the stream. `line` is a rising number by which the caller knows it. */
void graph_see(struct graph *g, const struct event *e, int64_t line);
/* `steps` are the finished ones of the same stream. */
void graph_finish(struct graph *g, struct step_times *steps);
/* The stream has launches, but flowlink has not tied the work to them. */
bool graph_lacks_links(const struct graph *g);
void graph_free(struct graph *g);

/* names.c. All these texts are raw. */
int32_t graph_describe(struct graph *g, const struct event *work);
/* The value of one key, in `scratch`; NO_STR where the work lacks it. */
struct str graph_value(struct graph *g, int64_t description, size_t key, struct buf *scratch);
int32_t graph_name_scope(struct graph *g, struct escaped own, struct escaped summed);
/* A scope's own name, and that under which the views sum it. */
struct scope_names {
    struct str own, summed;
};
struct scope_names graph_scope_names(struct graph *g, int64_t name, struct buf *scratch);

/* build.c. `edits` are those of every change that may be applied later. */
void graph_build(struct graph *g, struct array *const *edits, size_t count);
/* The group's last point at or before `ts`, or else its first; NONE if it has none. */
int64_t graph_thread_point(struct graph *g, struct graph_source *s, const struct host_thread *group,
                           int64_t ts);

/* solve.c */
void graph_solve(struct graph *g, enum reading reading);
/* A length times a factor. One that no stream can hold ends the program. */
int64_t scaled(int64_t ns, double factor);

/* outcome.c */
void graph_place_steps(struct graph *g, struct step_times *steps);
struct outcome graph_recorded(struct graph *g);
/* These are of the last solution. */
struct outcome graph_outcome(struct graph *g);
/* `group` may be NULL, or have no points: the time then moves with the main thread. */
int64_t graph_host_time(struct graph *g, struct graph_source *s, const struct host_thread *group,
                        int64_t ts);

/* The index of the work that came in a line. */
int64_t graph_work_in_line(struct graph_source *s, int64_t line);
/* The group that a host event holds up, or NULL. A range of a whole process holds the main one. */
struct host_thread *graph_group(struct graph_source *s, int64_t pid, int64_t tid);

/* The edge with least slack binds, and of equals the shortest, which comes from the latest point.
 */
static inline bool edge_binds_more(const struct edge *edge, const struct edge *other)
{
    const int64_t own = max64(edge->slack, 0), others = max64(other->slack, 0);
    return own != others ? own < others : edge->length + edge->slack < other->length + other->slack;
}

static inline int64_t start_point(const struct graph_source *s, int64_t work)
{
    return s->first_point + 2 * work;
}

static inline int64_t end_point(const struct graph_source *s, int64_t work)
{
    return start_point(s, work) + 1;
}

/* For the start or end of work. */
static inline int64_t work_of_point(const struct graph_source *s, int64_t point)
{
    return (point - s->first_point) / 2;
}

/* These pointers last as those from paged_at() do. */

static inline const struct point *point_at(struct graph *g, int64_t point)
{
    return ARRAY_GET(struct point, &g->points, point);
}

static inline struct point *point_edit(struct graph *g, int64_t point)
{
    return ARRAY_EDIT(struct point, &g->points, point);
}

static inline const struct edge *edge_at(struct graph *g, int64_t edge)
{
    return ARRAY_GET(struct edge, &g->edges, edge);
}

static inline const struct work_detail *detail_at(struct graph_source *s, int64_t work)
{
    return ARRAY_GET(struct work_detail, &s->details, work);
}

static inline const struct graph_scope *scope_at(struct graph_source *s, int64_t scope)
{
    return ARRAY_GET(struct graph_scope, &s->scopes, scope);
}

static inline struct graph_source *source_at(const struct graph *g, int32_t source)
{
    return map_at(&g->sources, (size_t)source);
}

#endif
