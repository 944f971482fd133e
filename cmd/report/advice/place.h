/* Says where on the host some idle time was spent. */
#ifndef TRACEWEIR_PLACE_H
#define TRACEWEIR_PLACE_H

#include "culprit.h"
#include "rule.h"

/* Raw, and valid until the next call. */
static inline struct str name_of_scope(struct findings *f, int64_t scope)
{
    return idle_scope_name(&f->advice->scopes, idle_scope_at(&f->advice->scopes, scope).name);
}

static inline void say_place(struct findings *f, const char *before, const struct culprit *c)
{
    say_name(f, before, name_of_scope(f, c->scope));
    if (c->outer != NONE && c->outer != c->scope)
        say_name(f, " under ", name_of_scope(f, c->outer));
    buf_printf(&f->text, " (%.0f%%)", fmin(100, percent(c->ns, c->total_ns)));
}

#endif
