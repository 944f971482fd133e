/* What an Nsight Systems report says beside its events. */
#ifndef TRACE2EVENTS_NSYS_REP_FACTS_H
#define TRACE2EVENTS_NSYS_REP_FACTS_H

#include "containers/nsys_report.h"
#include "nsys_session.h"

/* The fields of a message that have small numbers, which are all that is read of most. */
enum { NUMBERED_FIELDS = 24 };

struct numbered {
    int64_t number[NUMBERED_FIELDS];      /* NONE unless it is there, and no message */
    struct message body[NUMBERED_FIELDS]; /* the last of several; else empty */
    struct field variant;                 /* the last message with a number from 100 on */
};

void read_numbered(struct nsys_report *r, struct message m, struct numbered *fields);

/* The clocks, the GPUs and the streams. */
void nsys_rep_read_facts(struct nsys_report *r, struct nsys_session *s);

#endif
