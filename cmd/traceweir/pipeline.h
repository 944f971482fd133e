/* Commands joined by pipes, as a shell would be given them. */
#ifndef TRACEWEIR_PIPELINE_H
#define TRACEWEIR_PIPELINE_H

#include "base/options.h"

struct pipeline {
    VEC(struct words) stages; /* each a tool's name and its arguments */
    /* What these write follows the first stage's arguments, as with <(...) in bash. */
    VEC(struct pipeline *) inputs;
    const char *file;  /* without stages: the saved stream that it stands for */
    const char *trace; /* of one among several: the name that its messages get */
    uint64_t bytes;    /* of the files that it reads, for the progress line */
};

/* Adds a stage, to whose words the caller may add. They move when the next stage is added. */
struct words *pipeline_add(struct pipeline *p, const char *tool);
/* Appends the pipeline as a command for the shell. */
void buf_pipeline(struct buf *b, const struct pipeline *p);
/* Frees its inputs too, but none of the words' texts. */
void pipeline_free(struct pipeline *p);

#endif
