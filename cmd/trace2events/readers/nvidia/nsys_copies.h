/* What a copy is, by the enumerations that CUPTI has for its direction and its memory. */
#ifndef TRACE2EVENTS_NSYS_COPIES_H
#define TRACE2EVENTS_NSYS_COPIES_H

#include "stream/event.h"

/* Each is NONE where it is not known. */
struct nsys_copy {
    int64_t kind, from_memory, to_memory;
};

const char *nsys_copy_name(int64_t kind);
/* From the words of `nsys stats` or nvprof, as "[CUDA memcpy HtoD]", "Pinned" and "Device". */
struct nsys_copy nsys_copy_named(struct str name, struct str from_memory, struct str to_memory);
/* Adds `pageable`, `direct` and `unprompted`. */
void put_copy_facts(struct buf *extra, struct nsys_copy copy);

#endif
