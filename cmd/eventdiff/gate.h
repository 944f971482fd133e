/* Decides whether run B may pass. */
#ifndef EVENTDIFF_GATE_H
#define EVENTDIFF_GATE_H

#include "work_rows.h"

struct gate {
    bool watches_work, watches_steps; /* the latter where the baseline has steps */
    double limit;                     /* in percent, or NAN */
    int64_t budget_ns;                /* or NONE */
    bool allows_incomplete;

    struct table failures,
        refusals; /* notes: what grew too much, and what B cannot be judged for */
};

/* For --fail-above. */
void gate_compare(struct gate *g, const struct comparison *c, const struct work_rows *work);
/* For --budget. */
void gate_check_budget(struct gate *g, const struct run *r, enum per per);
/* Notes what is missing from B, or from the baseline. `a` may be NULL. */
void gate_check_wholeness(struct gate *g, const struct run *a, const struct run *b);
/* Tells the outcome on standard error, frees the gate, and gives the exit status. */
int gate_close(struct gate *g);

#endif
