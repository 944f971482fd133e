/*
 * GPU metrics in an Nsight Systems report. They are among its generic events, each of which is a
 * type, a time and a C struct. The catalog says what a type's source is and what its struct holds.
 *
 *   {1: type, 2: time, 3: bytes}  -> a sample for each member, as {"name":"SM
 * Active","value":80,...}
 */
#ifndef TRACE2EVENTS_NSYS_REP_METRICS_H
#define TRACE2EVENTS_NSYS_REP_METRICS_H

#include "containers/nsys_report.h"
#include "nsys_session.h"

struct nsys_rep_metrics {
    struct map types;       /* those of GPU metrics */
    struct sorter *samples; /* they wait until it is known which process used each GPU */
};

struct nsys_rep_metrics nsys_rep_metrics_open(struct nsys_report *r);
/* Passes over the events of other sources, such as the kernel's trace points. */
void nsys_rep_take_generic_event(struct nsys_rep_metrics *m, struct nsys_report *r,
                                 struct message event);
/* After all work: gives the samples to the session. */
void nsys_rep_metrics_close(struct nsys_rep_metrics *m, struct nsys_session *s);

#endif
