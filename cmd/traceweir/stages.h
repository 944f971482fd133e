#ifndef TRACEWEIR_STAGES_H
#define TRACEWEIR_STAGES_H

#include "pipeline.h"
#include "request.h"

/* The pipeline that answers the request. The caller frees it. */
struct pipeline *stages_for(const struct request *r);

#endif
