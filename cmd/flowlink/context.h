/* What scopes.c keeps of a scope and of a source, from which context.c writes the answers. */
#ifndef FLOWLINK_CONTEXT_H
#define FLOWLINK_CONTEXT_H

#include "ended_scopes.h"
#include "forwards.h"
#include "scopes.h"

enum role { RANGE, OPERATOR, MODULE, USER_FRAME };

/* The data of a scope in the nesting. Its text is the name, then the shape, then the caller. */
struct scope {
    int64_t op; /* an operator's index in `operators` */
    int64_t sequence, forward_tid;
    uint32_t name_length, shape_length;
    enum role role;
    enum pass pass;
    bool is_allocator, is_comm;
};

struct scope_source {
    int64_t src;
    int64_t op_ids; /* how many are given out */
    bool has_passes, has_modules;
    struct {
        int64_t op, waiter;
        size_t depth; /* 0 if nothing is kept */
        struct buf members;
    } last_call; /* its context, if its innermost scope was an operator */
    struct forwards forwards;
    struct ended_scopes ended;
};

/* Scopes, outermost first. */
struct enclosing {
    struct nested *const *at;
    size_t n;
};

static inline const struct scope *scope_of(const struct nested *nested)
{
    return nested->data;
}

static inline struct escaped name_of(const struct nested *nested)
{
    return as_escaped(str_head(nested->text, scope_of(nested)->name_length));
}

/* The members last until the next call. */
struct context context_of(struct scopes *s, struct scope_source *source, const struct nested *query,
                          struct enclosing enclosing);

#endif
