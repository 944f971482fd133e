/* The sweep's own: the scopes that are open on each thread, and the memory of its nodes. */
#ifndef TRACEWEIR_NESTING_STACKS_H
#define TRACEWEIR_NESTING_STACKS_H

#include "analysis/nesting.h"

struct nodes {
    struct nested **at;
    size_t n, cap;
};

struct stacks {
    const struct nesting_visitor *visitor;
    int64_t now;
    struct thread *threads;
    size_t slots, used;
    size_t open_bytes, claim;
    size_t rebuild_from; /* the `open_bytes` at which to look for scopes that have ended */
    struct nodes spare;
};

void stacks_start(struct stacks *s, const struct nesting_visitor *visitor);
/* A node's text must end where its `bytes` do. */
struct nested *stacks_new_node(struct stacks *s, size_t bytes);
void stacks_free_node(struct stacks *s, struct nested *node);
/* Takes the node over. */
void stacks_open(struct stacks *s, struct nested *scope);
/* Replaces `found` with what holds `inner` on one thread, innermost first. */
void stacks_find(struct stacks *s, const struct nested *inner, int64_t tid, struct nodes *found);
/* Leaves all that is open. */
void stacks_finish(struct stacks *s);

#endif
