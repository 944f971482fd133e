/* What the host was doing around each call: operator, ranges, pass, modules, caller and shape. */
#ifndef FLOWLINK_SCOPES_H
#define FLOWLINK_SCOPES_H

#include "analysis/backward_threads.h"
#include "analysis/nesting.h"
#include "spill/id_queue.h"
#include "stream/catalog.h"

/* Gets what was asked about, and the answer as members for the work. */
typedef void scopes_answer(void *context, const struct nested *question, struct str members);

/* The lines of merged ranks alternate, so the last source alone would seldom be the next. */
enum { RECENT_SOURCES = 64 };

struct scopes {
    const struct catalog *catalog;
    struct nesting *nesting;
    struct backward_threads backward_threads;
    struct map sources;
    struct scope_source *recent[RECENT_SOURCES];
    scopes_answer *answer;
    void *context;
    int64_t waiter; /* the other thread that waits for the question at hand, or NONE */
    VEC(struct nested *) enclosing;
    struct buf text, members;
};

/* A question's data starts with this. */
enum question { ASKS_CALL, ASKS_RANGE, ASKS_MARKER, ASKS_FORWARD, ASKS_HOLDER };

void scopes_start(struct scopes *s, const struct catalog *catalog, scopes_answer *answer,
                  void *context);
bool is_scope(const struct event *e);
/* Both in time order. The answer comes once time has moved on; a marker's has no members. */
void scopes_see(struct scopes *s, const struct event *e);
void scopes_ask(struct scopes *s, const struct event *e, struct str data, struct str text);
void scopes_finish(struct scopes *s);

#endif
