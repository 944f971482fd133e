/* The one vocabulary for where time went: on the critical path, in a gap, and in a comparison. */
#ifndef TRACEWEIR_CAUSES_H
#define TRACEWEIR_CAUSES_H

#include "stream/event.h"

enum cause {
    CAUSE_COMPUTE,
    CAUSE_COMM,
    CAUSE_MEMORY,
    CAUSE_HOST,     /* the host had not yet asked for the next work */
    CAUSE_LAUNCH,   /* it had, and the work was on its way */
    CAUSE_PROFILER, /* the profiler says that it stalled the program */
    CAUSE_UNKNOWN,
    CAUSE_COUNT
};

/*
 * Work reaches an idle stream 7 to 20 us after its launch, and a wait returns within some tens of
 * microseconds. A delay beyond this is no latency: something else was the matter.
 */
enum { LONGEST_LATENCY_NS = 100000 };

/* A shorter gap is the price of launching; in a longer one the host did something else. */
enum { LONG_GAP_NS = 1000000 };
/* Where a vendor's model judges the gaps: one this long is a compilation, and no dispatch. */
enum { ONE_OFF_GAP_NS = 1000000000 };

/* Of the host's part of one gap. */
static inline int64_t starved_part(int64_t host_idle)
{
    return host_idle >= LONG_GAP_NS ? host_idle : 0;
}

const char *cause_name(enum cause cause);
/* CAUSE_UNKNOWN for a name that is none of ours. */
enum cause cause_named(struct str name);
enum cause cause_of_class(enum work_class class);

#endif
