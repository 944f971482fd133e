/*
 * The modules of one source's forward operators, kept for their backward ones. The two share a
 * sequence number, but each thread counts for itself, so the thread is part of the key.
 */
#ifndef FLOWLINK_FORWARDS_H
#define FLOWLINK_FORWARDS_H

#include "spill/id_queue.h"

/* Zero is empty. */
struct forwards {
    struct id_queue operators; /* by sequence number */
    struct paged modules;
};

struct forward_operator {
    int64_t sequence, tid;
    bool is_recomputed; /* a thread of the backward pass ran it */
};

void forwards_add(struct forwards *f, struct forward_operator op, struct str modules);
/* Appends the modules, if known. With no `forward_tid`, the operator was not recomputed. */
void forwards_put_modules(struct buf *b, struct forwards *f, int64_t sequence, int64_t forward_tid);
void forwards_free(struct forwards *f);

#endif
