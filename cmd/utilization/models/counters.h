#ifndef UTILIZATION_COUNTERS_H
#define UTILIZATION_COUNTERS_H

#include "../roofline.h"

/* Offers the FLOPs and bytes that a `counters` object implies, and adds `pcie_bytes`. */
void counters_offer(struct analysis *a, int64_t ticket, struct estimate estimate,
                    struct str counters);

#endif
