#include "hints.h"

/* The starts of the names of formats. A profiler may have several. */
static const char *const known[] = {"kineto", "nsys",   "rocp",    "xspace",
                                    "xla",    "ascend", "flex",    "tenstorrent",
                                    "kokkos", "ncu",    "snapshot"};

static const struct hint {
    const char *format, *topics, *text;
    bool needs_device;
} hints[] = {
    {"kineto", "op|host", "Profile with ProfilerActivity.CPU too.", false},
    {"kineto", "shape", "Profile with record_shapes=True.", false},
    {"kineto", "roofline", "Profile with record_shapes=True.", true},
    {"kineto", "modules", "Profile with with_stack=True.", false},
    {"kineto", "gaps", "Profile with ProfilerActivity.CPU too, and with_stack=True.", true},
    {"kineto", "memory", "Profile with profile_memory=True.", false},
    {"nsys", "host|fences|launches", "Trace the runtime's calls: nsys profile -t cuda.", true},
    {"nsys", "gaps", "Trace the calls and the ranges: nsys profile -t cuda,nvtx.", true},
    {"nsys", "counters", "Sample them: nsys profile --gpu-metrics-devices all.", true},
    {"nsys", "roofline", "Profile the kernels with ncu --set roofline.", true},
    {"ncu", "roofline", "Profile with ncu --set roofline.", true},
    {"rocp", "host|fences|launches", "Trace the runtime's calls: rocprofv3 --hip-trace.", true},
    {"rocp", "gaps", "Trace the calls and the ranges: rocprofv3 --hip-trace --marker-trace.", true},
    {"rocp", "copies", "If the run made any, trace them: rocprofv3 --memory-copy-trace.", true},
    {"rocp", "memory", "Trace allocations: rocprofv3 --memory-allocation-trace.", true},
    {"rocp", "counters|roofline", "Record counters: rocprofv3 --pmc.", true},
};

static const struct event *first_source(const struct catalog *catalog)
{
    const struct event *record;
    for (size_t i = 0; (record = catalog_at(catalog, i)) && record->kind != KIND_SOURCE;)
        i++;
    return record;
}

const char *capture_hint(const struct catalog *catalog, const char *topic, const char *general)
{
    const struct event *source = first_source(catalog);
    if (!source)
        return general;
    const struct str format = event_string(source, F_FORMAT).bytes;
    for (const struct hint *h = hints; h < hints + COUNT(hints); h++)
        if (str_starts(format, h->format) && str_choice(str_of(topic), h->topics) >= 0)
            return h->needs_device && event_flag(source, F_HOST_ONLY) ? NULL : h->text;
    for (size_t i = 0; i < COUNT(known); i++)
        if (str_starts(format, known[i]))
            return NULL;
    return general;
}
