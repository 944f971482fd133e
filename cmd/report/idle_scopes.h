/* The `idle` records of all sources as one tree of host scopes. It can spill. */
#ifndef TRACEWEIR_IDLE_SCOPES_H
#define TRACEWEIR_IDLE_SCOPES_H

#include "spill/dictionary.h"
#include "stream/event.h"

/* It has all the idle time. */
enum { ROOT_SCOPE = 0 };

struct idle_scope {
    int64_t parent; /* NONE for the root */
    int64_t name;   /* its number among the names */
    int64_t count, idle_ns, self_ns, max_ns, starved_ns;
    uint32_t depth;
    bool is_frame, is_range, is_call, is_fence, is_user_code, is_of_capture, loads_data, allocates;
    bool is_in_loader; /* some scope around it loads data */
};

/* Zero is ready for use. */
struct idle_scopes {
    struct array all; /* parents before their children */
    struct dictionary names, paths;
    struct dictionary ids; /* a source and a record's id, for each of `by_id` */
    struct array by_id;
    struct buf raw;
};

/* Takes every line of the stream. */
void idle_scopes_see(struct idle_scopes *s, const struct event *e);
/* Raw, and valid until the next call. */
struct str idle_scope_name(struct idle_scopes *s, int64_t name);
void idle_scopes_free(struct idle_scopes *s);

static inline struct idle_scope idle_scope_at(struct idle_scopes *s, int64_t index)
{
    return *ARRAY_GET(struct idle_scope, &s->all, index);
}

#endif
