/* One roofline for every vendor: models offer FLOPs and bytes, and the best is set
 * against a peak. */
#ifndef UTILIZATION_ROOFLINE_H
#define UTILIZATION_ROOFLINE_H

#include "model.h"

/* The best first. */
enum evidence {
    FROM_COUNTERS,
    FROM_SAMPLES,
    FROM_COMPILER,
    FROM_TRACE,
    FROM_SHAPES,
    EVIDENCE_COUNT
};

enum precision {
    ANY_PRECISION,
    FP64,
    FP64_MATRIX,
    FP32,
    FP32_MATRIX,
    TF32,
    FP16_VECTOR,
    FP16,
    FP8,
    PRECISION_COUNT
};

struct peak {
    double tflops, gbps; /* NAN: unknown */
};

struct estimate {
    int64_t src, device, dur;
    double flops, bytes; /* NAN: unknown */
    enum evidence from;
    enum precision precision;
    struct peak peak; /* where the model knows better than the device's record */
};

/* An estimate for `e` with nothing known yet. */
struct estimate estimate_of(const struct event *e, enum evidence from);
/* `peak_from` says where the estimate's own peak came from. */
void roofline_offer(struct analysis *a, int64_t ticket, const struct estimate *estimate,
                    struct str peak_from);
/* Offers the figures that the event already carries. */
void roofline_see(struct analysis *a, const struct event *e, int64_t ticket);
void roofline_finish(struct analysis *a);

/* DRAM, FLOP, BOTH, SLOW, or NULL where the shares of peak do not settle it. */
const char *bound_of(double flops_pct, double mem_pct);
/* The estimate's shares of its peak, after the user's overrides. */
void shares_of_peak(const struct analysis *a, const struct estimate *e, double *flops_pct,
                    double *mem_pct);

/* From the table of devices; `name` receives the entry's name. */
struct peak peak_of_device(const struct event *device, enum precision precision, const char **name);

#endif
