/* Divides the operands into parts that can be read side by side: usually one for each rank. */
#ifndef TRACEWEIR_PARTS_H
#define TRACEWEIR_PARTS_H

#include "request.h"

struct part {
    struct words files; /* for one trace2events; or one saved stream */
    uint64_t bytes;
    bool is_stream;
    struct words
        applied; /* the filters that a saved stream has been through, and that still hold */
};

struct parts {
    VEC(struct part) all;
    bool is_tenstorrent; /* every trace */
};

/* Ends the program as trace2events does if a file is no trace, and if one is also the output. */
struct parts parts_find(const struct request *r, struct words operands);
bool part_has_had(const struct part *p, const char *tool);
void parts_free(struct parts *parts);

#endif
