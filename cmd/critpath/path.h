/* The critical path: from the last end of work back along the edges that bound. */
#ifndef CRITPATH_PATH_H
#define CRITPATH_PATH_H

#include "analysis/graph/graph.h"

struct stretch {
    int64_t from, to;
    int64_t work; /* that runs, or that starts at the stretch's end; NONE on a thread */
    int32_t source;
    int32_t thread; /* NO_THREAD on a device */
    enum cause cause;
    enum edge_kind edge;
};

/* Gives the stretches, the latest first. They cover the run without a gap. */
struct array path_find(struct graph *g);
/*
 * Writes the path's records. The graph's first key must be the name. Gives each line's time on the
 * path, as int64_t by the line's number, up to the last that has any.
 */
struct array path_write(struct graph *g, struct array *path);

#endif
