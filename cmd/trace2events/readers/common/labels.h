/* What the labels that frameworks and serving engines put on their work mean, in any profiler. */
#ifndef TRACE2EVENTS_LABELS_H
#define TRACE2EVENTS_LABELS_H

#include "stream/event.h"

/* A numbered step of PyTorch's, which old versions record as an operator. */
bool is_profiler_step(struct escaped label);
/* Adds the members that say what a range or operator marks: a step, a pass, the input. */
void put_label_facts(struct buf *extra, struct escaped label);
/* The pass that a scope of JAX's belongs to, or NULL. */
const char *jax_pass(struct str scope);

#endif
