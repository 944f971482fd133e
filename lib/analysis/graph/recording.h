/* A whole stream, put aside in time order, to be written again once the graph is solved. */
#ifndef TRACEWEIR_RECORDING_H
#define TRACEWEIR_RECORDING_H

#include "analysis/graph/graph.h"
#include "spill/spool.h"
#include "stream/stream.h"

struct recording {
    struct spool untimed, timed; /* the first has the records too */
};

/*
 * Reads all the stream into a graph that was started, and finishes that. It ends the program if the
 * run cannot be replayed. It leaves out what critpath wrote, which both of its users make stale.
 */
struct recording recording_read(struct stream *in, struct graph *g);
void recording_free(struct recording *r);

/* The one pass over either part, which gives the lines up as it goes. Set `lines`. */
struct playback {
    struct spool *lines;

    uint64_t offset, released;
    int64_t number; /* of the current line, as the graph knows it */
    enum kind kind;
    struct str line;
    struct event event;
};

/* False after the last line, and then the playback is freed. */
bool playback_next(struct playback *p);
/* The current line, which is parsed only on demand. */
struct event *playback_event(struct playback *p);

#endif
