/* Sorts out the NVTX records of an Nsight Systems session: names, ranges, and MPI's calls. */
#ifndef TRACE2EVENTS_NSYS_NVTX_H
#define TRACE2EVENTS_NSYS_NVTX_H

#include "nsys_ranges.h"

/* Records come in any order. */
void nsys_take_nvtx(struct nsys_session *s, const struct nsys_nvtx *nvtx, struct str text);
/* Writes those that had to wait for the last record, and frees `s->late_nvtx` and `s->domains`. */
void nsys_finish_nvtx(struct nsys_session *s);

#endif
