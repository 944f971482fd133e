/* A replay in every reading of the waits: the best one, and the range that the others span. */
#ifndef TRACEWEIR_GRAPH_PREDICTION_H
#define TRACEWEIR_GRAPH_PREDICTION_H

#include "analysis/graph/graph.h"

struct prediction {
    struct outcome best, low, high;
};

/* Of the changes that are applied. It leaves the graph solved in the best reading. */
struct prediction graph_predict(struct graph *g);

#endif
