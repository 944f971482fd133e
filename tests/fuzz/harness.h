/* Runs one parser on one input. A refusal is a right answer; a crash or invalid output is not. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include "reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Calls `parse` with the path of a file that holds the input, then checks what it wrote. */
void fuzz_file(struct str input, void (*parse)(const char *path));
/* Reads the input with the reader that recognises it, if that is one of `names` ("a|b"). */
void fuzz_reader(struct str input, const char *names);

#endif
