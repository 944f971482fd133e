/*
 * A change to a run, as whatif's options ask for one. Each sort is a row of `transformations`,
 * whose function picks what the change touches and lists that as edits. Only the edits are applied
 * to the graph, so a new sort needs nothing but its row and that function.
 */
#ifndef TRACEWEIR_GRAPH_CHANGE_H
#define TRACEWEIR_GRAPH_CHANGE_H

#include "analysis/graph/graph.h"

enum edit_kind {
    EDIT_SCALE_WORK,
    EDIT_LIMIT_WORK,  /* to `factor` of its recorded length, unless it is shorter by now */
    EDIT_REMOVE_WORK, /* `to` is the work that takes its place */
    EDIT_JOIN_GRAPH,
    EDIT_SCALE_HOST,
    EDIT_SKIP_WAITS,
};

struct edit {
    enum edit_kind kind;
    int32_t source, thread;
    int64_t from, to; /* on the thread; of work, the first is its index */
    double factor;
};

struct change;

struct transformation {
    const char *option, *form; /* the second is NULL if it takes no argument */
    const char *help;
    bool has_key, has_factor;
    bool needs_scopes;
    const char *key; /* one that it needs of the graph, whatever its argument */
    void (*select)(struct graph *g, struct graph_source *s,
                   struct change *c); /* or, for all sources: */
    void (*select_all)(struct graph *g, struct change *c);
    const char *if_idle; /* why something can match, and yet nothing is edited */
};

enum {
    CHANGE_WORK,
    CHANGE_HOST,
    CHANGE_GRAPH,
    CHANGE_FUSE,
    CHANGE_ROOF,
    CHANGE_NO_WAIT,
    CHANGE_BALANCE,
    CHANGE_SORTS
};

extern const struct transformation transformations[CHANGE_SORTS];

/* A scope that --graph knows besides the trace's own: each run of launches within a step that has
 * no long pause, and that the device was close behind. */
#define RUNS_OF_LAUNCHES "(launches)"

struct change {
    const struct transformation *how;
    char *argument;
    struct str key, regex; /* parts of that */
    struct pattern pattern;
    double factor;

    /* From change_select(). */
    struct array edits;
    struct array matching; /* of bool: by description, or by scope name */
    int64_t matches;
    int64_t lost_scope; /* the name of a matching scope that hostopfilter has dropped, or NONE */
};

/* change.c. A bad argument is a usage error. */
struct change change_parse(const struct transformation *how, const char *argument);
/* Before the graph's first event: makes it keep what the change will need. */
void change_prepare(struct graph *g, const struct change *c);
/* For a graph that is finished. */
void change_select(struct graph *g, struct change *c);
/* As shell words. */
void buf_change(struct buf *b, const struct change *c);
void change_free(struct change *c);

/* transform.c */
void graph_reset(struct graph *g);
/* Returns how many points it has changed. */
int64_t graph_apply(struct graph *g, struct change *c);

/* For the functions of the table. */
void edit_work(struct change *c, const struct graph_source *s, enum edit_kind kind, int64_t work,
               double factor);
void edit_host(struct change *c, const struct graph_source *s, enum edit_kind kind,
               const struct host_thread *group, int64_t from, int64_t to, double factor);

static inline bool change_matches(struct change *c, int64_t description_or_name)
{
    return *ARRAY_GET(bool, &c->matching, description_or_name);
}

/* change_work.c */
void select_work(struct graph *g, struct graph_source *s, struct change *c);
void select_roof(struct graph *g, struct graph_source *s, struct change *c);
void select_fuse(struct graph *g, struct graph_source *s, struct change *c);
/* change_host.c */
void select_host(struct graph *g, struct graph_source *s, struct change *c);
void select_no_wait(struct graph *g, struct graph_source *s, struct change *c);
/* change_graph.c */
void select_graph(struct graph *g, struct graph_source *s, struct change *c);
/* change_balance.c */
void select_balance(struct graph *g, struct change *c);

#endif
