/*
 * MPI in an Nsight Systems report. A call is an NVTX range whose payload is a C struct with its
 * parameters, and the communicators are listed at the report's end. The structs are the same in
 * versions 2023.2, 2024.5 and 2025.6.
 */
#ifndef TRACE2EVENTS_NSYS_REP_MPI_H
#define TRACE2EVENTS_NSYS_REP_MPI_H

#include "containers/nsys_report.h"
#include "nsys_nvtx.h"

/* False, and nothing is taken, unless the range is an MPI call with parameters. */
bool nsys_rep_take_mpi_call(struct nsys_report *r, struct nsys_session *s,
                            const struct nsys_nvtx *range, struct str name, struct message payload);
/* After the last batch. */
void nsys_rep_read_communicators(struct nsys_report *r, struct nsys_session *s);

#endif
