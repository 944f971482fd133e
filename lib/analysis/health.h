/* What is wrong with the capture itself, and so must not be blamed on the program. */
#ifndef TRACEWEIR_HEALTH_H
#define TRACEWEIR_HEALTH_H

#include "stream/catalog.h"

/* Zero is ready for use. */
struct health {
    int64_t suspect, suspect_ns;
    struct buf suspect_name, suspect_reason; /* of the first; raw */
    int64_t launched, early, earliest_ns;
    int64_t unlaunched, unlaunched_ns, work_ns;
};

/* Takes device work. */
void health_see(struct health *h, const struct catalog *catalog, const struct event *work);
void health_free(struct health *h);

/* A sum over all sources, of `lost_launches` for example. */
int64_t sources_total(const struct catalog *catalog, const char *field);

/* Whether work may have run in the source's gaps: the capture lost it, or a selection dropped it.
 */
bool lacks_work(const struct event *source);
bool any_source_lacks_work(const struct catalog *catalog);
/* Only then does the trace tell what a gap was for. Estimated launches are no evidence either. */
bool gaps_are_trusted(const struct event *source);

#endif
