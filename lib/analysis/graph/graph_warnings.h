/* What the trace does not tell the graph. The health of the capture is health.h's. */
#ifndef TRACEWEIR_GRAPH_WARNINGS_H
#define TRACEWEIR_GRAPH_WARNINGS_H

#include "analysis/graph/graph.h"

/* On standard error, for a graph that is built. */
void graph_warn(const struct graph *g);
/* As updates to the source records. */
void graph_write_guesses(const struct graph *g);

#endif
