#include "containers/trace_event.h"
#include "readers.h"

/* Probed in this order: the particular before the general, a run's fullest form first. */
const struct reader readers[] = {
    {"kineto", "PyTorch profiler JSON: CUDA, ROCm, MTIA, XPU, AIU", kineto_probe, kineto_read, NULL,
     NULL},
    {"chrome", "any other Trace Event Format JSON", trace_events_probe, chrome_read, NULL, NULL},
};

const size_t reader_count = COUNT(readers);
