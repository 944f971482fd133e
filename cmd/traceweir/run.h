#ifndef TRACEWEIR_RUN_H
#define TRACEWEIR_RUN_H

#include "pipeline.h"

/*
 * Runs the pipeline after its inputs, up to `jobs` of them at once. If a stage fails, or a signal
 * comes, this program ends in the same way, and leaves no process and no file.
 */
void run_pipeline(const struct pipeline *p, size_t jobs);

#endif
