/* --capture: gives the kernels of a graph's replay the operators that launched them into it. */
#ifndef FLOWLINK_CAPTURE_H
#define FLOWLINK_CAPTURE_H

#include "scopes.h"
#include "spill/hold.h"

/* One call of a capture. */
struct graph_node {
    uint64_t name;            /* as capture_name_hash() gives it for the work */
    const char *site, *shape; /* members; equal texts have one address */
    int64_t op_id;            /* in the capture; NONE outside any operator */
};

struct graph {
    VEC(struct graph_node) nodes;
    bool has_names;
};

struct capture {
    bool is_given;
    VEC(struct graph) graphs;
    struct map texts;
    struct map matches; /* a replay's sequence of names -> what was decided for it */
    int64_t replays, unmatched, matched_by_order;
    struct buf patch;
};

struct replayed {
    int64_t line_id;
    uint64_t name;
    int64_t stream;
};

struct replay {
    int64_t corr;
    int64_t launches; /* the source's count at its last piece */
    VEC(struct replayed) pieces;
};

/* The replays of one source that may have more work to come. */
struct replays {
    struct replay *at;
    size_t n, cap;
};

/* capture.c: fails if the stream at `path` holds no capture. */
void capture_read(struct capture *c, const char *path);
uint64_t capture_name_hash(const struct event *work);
/* What stands for a kernel whose call does not name it, and for any copy or fill. */
enum { ANY_KERNEL = 1, ANY_MEMORY = 2 };

/* replays.c */
void replays_add(struct replays *r, struct hold *hold, int64_t corr, int64_t launches,
                 struct replayed piece);
/* Matches those that have had no work since the source counted `launches`. */
void replays_settle(struct replays *r, struct capture *c, struct scopes *scopes, int64_t src,
                    int64_t launches);
/* Says what did not match, and frees the capture. */
void capture_finish(struct capture *c);

#endif
