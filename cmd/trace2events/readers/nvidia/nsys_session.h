/*
 * What the records of an Nsight Systems session mean. A report and its SQLite export hold the same
 * values, so their readers only fill these structs. An integer that a record lacks is NONE, names
 * are raw, and times are ns from the start of the session.
 */
#ifndef TRACE2EVENTS_NSYS_SESSION_H
#define TRACE2EVENTS_NSYS_SESSION_H

#include "base/map.h"
#include "nsys_copies.h"
#include "paged_map.h"
#include "readers/common/host_events.h"

/* A global id holds the thread in its low bits, then the process, then the machine. */
enum { NSYS_ID_BITS = 24, NSYS_ID_MASK = (1 << NSYS_ID_BITS) - 1 };

struct nsys_process {
    struct host_events host;
    int64_t pid;
    int64_t rank, world_size; /* MPI's, or NONE */
    struct sorter *samples;
};

struct nsys_known_role {
    int64_t pid, context, stream;
    const char *role;
};

struct nsys_session {
    const char *path, *format;
    int64_t epoch_ns; /* the wall clock at the start, or NONE */
    /* For a range that was never closed, nsys may write a time of the system's clock. */
    int64_t stand_ins_from, latest_nvtx;
    struct map processes; /* by the upper bits of a global id */
    struct map threads;   /* those that have had an event -> struct nsys_process * */
    struct map domains;   /* (process, id) -> char * */
    struct nsys_gpus *gpus;
    struct paged_map streams;
    struct nsys_known_role last_role; /* most work follows work of its own stream */
    struct nsys_mpi *mpi;
    struct sorter *late_nvtx, *syncs, *stalls;
    struct buf extra;
    bool is_partial; /* records were lost, of whichever process */
};

/* Where on a device a record lies, and the call that it belongs to. */
struct nsys_place {
    int64_t global_pid, device, context, stream, corr;
};

struct nsys_work {
    enum kind kind;
    int64_t start, end;
    struct nsys_place at;
    struct str kernel;
    int64_t bytes;
    struct nsys_copy copy;
    int64_t grid[3], block[3], registers, static_shared, dynamic_shared, graph, graph_node;
};

struct nsys_call {
    int64_t start, end, global_tid, corr;
    struct str name;
};

struct nsys_session nsys_open(const char *path, const char *format);

/* What the global ids of one process have in common. */
int64_t nsys_process_key(int64_t global_id);
/* Opens the source of a process, given any global id in it, or finds it. */
struct nsys_process *nsys_process_of(struct nsys_session *s, int64_t global_id);
/* NULL for a process that has had no event. */
struct nsys_process *nsys_find_process(const struct nsys_session *s, int64_t global_id);
/* As these two, for a thread. */
struct nsys_process *nsys_meet_thread(struct nsys_session *s, int64_t global_tid);
struct nsys_process *nsys_find_thread(const struct nsys_session *s, int64_t global_tid);
/* An event of no kind and no time, on that thread. */
struct event nsys_on_thread(const struct nsys_process *p, int64_t global_tid, struct str name);

/* These come in any order, after the GPUs. */
void nsys_take_work(struct nsys_session *s, const struct nsys_work *work);
void nsys_take_call(struct nsys_session *s, const struct nsys_call *call);

void nsys_name_thread(struct nsys_process *p, int64_t global_tid, struct str name);
void nsys_close(struct nsys_session *s);

#endif
