/* Writes the ranges and marks of an Nsight Systems session, whether NVTX's own or MPI's calls. */
#ifndef TRACE2EVENTS_NSYS_RANGES_H
#define TRACE2EVENTS_NSYS_RANGES_H

#include "nsys_session.h"

/* nsys records MPI's calls as ranges of this domain. */
#define MPI_DOMAIN "MPI"

enum nvtx_type {
    NVTX_MARK = 34,
    NVTX_THREAD_NAME = 39,
    NVTX_PUSH_POP = 59,
    NVTX_START_END = 60,
    NVTX_IMPORTED_MARK = 65,
    NVTX_IMPORTED_PUSH_POP = 70,
    NVTX_IMPORTED_START_END = 71,
    NVTX_DOMAIN = 75
};

struct nsys_nvtx {
    int64_t type, start, end, global_tid, end_global_tid, domain;
};

static inline bool nvtx_is_mark(const struct nsys_nvtx *n)
{
    return n->type == NVTX_MARK || n->type == NVTX_IMPORTED_MARK;
}

static inline bool nvtx_is_pushed(const struct nsys_nvtx *n)
{
    return n->type == NVTX_PUSH_POP || n->type == NVTX_IMPORTED_PUSH_POP;
}

/* Takes the session's start on the system's clock, and its length. Before any NVTX record. */
void nsys_set_span(struct nsys_session *s, int64_t system_start, int64_t duration);

/* Whether a range with this end was closed. */
bool nsys_nvtx_has_end(const struct nsys_session *s, int64_t end);
/* For a range that is kept elsewhere: one that was never closed ends with the latest of all. */
void nsys_note_nvtx_time(struct nsys_session *s, int64_t start, int64_t end);
/* Writes a range, with the members that are in `s->extra`. */
void nsys_emit_range(struct nsys_session *s, const struct nsys_nvtx *nvtx, struct str text);

#endif
