/* Between the parts that build the graph: one source after another, and then their collectives. */
#ifndef TRACEWEIR_GRAPH_BUILD_H
#define TRACEWEIR_GRAPH_BUILD_H

#include "analysis/graph/graph.h"

/* One member of a collective, as mergedevices judged it. */
struct collective_member {
    int64_t work, wait_ns, posted_ts;
    int32_t source;
    enum member_needs { NEEDS_NOBODY, NEEDS_ALL, NEEDS_ROOT } needs;
    bool is_root;
};

/* build.c */
int64_t graph_add_point(struct graph *g, const struct graph_source *s, int64_t ts,
                        enum point_kind kind, int32_t thread);
void graph_add_latency(struct graph *g, int64_t from, int64_t to, enum edge_kind kind,
                       uint8_t readings);
/* `length` is NONE for all the recorded distance. */
void graph_add_length(struct graph *g, int64_t from, int64_t to, enum edge_kind kind,
                      int64_t length, uint8_t readings);
uint8_t readings_with(enum wait_evidence evidence);

/* thread_edges.c. `moments` has, by source, thread and time, where edits and collectives need
 * points. */
void thread_edges_add(struct graph *g, struct graph_source *s, struct sorter *moments);
void moment_add(struct sorter *moments, const struct graph_source *s,
                const struct host_thread *group, int64_t ts);
void moments_of_source(struct graph_source *s, struct sorter *moments);

/* work_edges.c */
void work_edges_add(struct graph *g, struct graph_source *s);
/* The moment on the host from which the device could start the work. */
int64_t hand_over_ts(struct activity *a, const struct work *w);

/* collective_edges.c */
void collective_see(struct graph *g, const struct graph_source *s, const struct event *e,
                    int64_t work);
/* Returns the members in the order of their groups. */
struct array collective_members(struct graph *g, struct sorter *moments);
void collective_edges_add(struct graph *g, struct array *members);

/* order.c: gives the latencies their lengths, finds what binds, and sorts the points. */
void graph_settle(struct graph *g);

#endif
