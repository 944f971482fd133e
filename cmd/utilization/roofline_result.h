/* Sets the FLOPs and bytes of one piece of work against its peaks. */
#ifndef UTILIZATION_ROOFLINE_RESULT_H
#define UTILIZATION_ROOFLINE_RESULT_H

#include "peaks.h"

/* The best first. */
enum evidence {
    FROM_COUNTERS,
    FROM_SAMPLES,
    FROM_COMPILER,
    FROM_TRACE,
    FROM_SHAPES,
    EVIDENCE_COUNT
};

struct peak {
    double tflops, gbps; /* NAN: unknown */
};

/* The best offer of one figure. */
struct figure {
    double value;
    enum evidence from;
    bool was_carried;
};

struct slot {
    int64_t line_id, src, device, ns;
    struct figure flops, bytes;
    enum precision precision;
    struct peak peak;
    const void *peak_text; /* a map's value, whose key is the text; NULL unless a model set it */
    int32_t waits;
    bool has_figures; /* its line has some of the fields that a result sets */
    bool was_rated, may_skip_flops;
};

struct shares {
    double flops_pct, mem_pct;
};

/* FROM_TRACE for a name that is none of ours. */
enum evidence evidence_named(struct str name);
struct shares shares_of(struct peaks *peaks, const struct slot *s);
/* Appends all the fields, and warns of a peak that is missing or passed. */
void put_roofline_result(struct buf *b, struct peaks *peaks, const struct slot *s);
/* DRAM, FLOP, BOTH, SLOW, or NULL where the shares of peak do not settle it. */
const char *bound_of(double flops_pct, double mem_pct);

#endif
