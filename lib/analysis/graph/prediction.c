#include "analysis/graph/prediction.h"

struct prediction graph_predict(struct graph *g)
{
    struct prediction p = {.low = {INT64_MAX, INT64_MAX}, .high = {NONE, NONE}};
    for (int32_t reading = g->has_other_readings ? READINGS - 1 : READING_BEST;
         reading >= READING_BEST; reading--) {
        graph_solve(g, (enum reading)reading);
        p.best = graph_outcome(g);
        p.low = (struct outcome){min64(p.low.run_ns, p.best.run_ns),
                                 min64(p.low.step_ns, p.best.step_ns)};
        p.high = (struct outcome){max64(p.high.run_ns, p.best.run_ns),
                                  max64(p.high.step_ns, p.best.step_ns)};
    }
    return p;
}
