/* A cheaper way than write() to fill a pipe, where the system has one. */
#ifndef TRACEWEIR_PIPE_H
#define TRACEWEIR_PIPE_H

#include "base/str.h"

/* Asks for a buffer of that size, which the system may refuse. */
void pipe_resize(int fd, size_t bytes);
/*
 * Enlarges the buffer of a pipe, unless somebody has chosen its size. False for any other file, and
 * where pipe_give() would gain nothing.
 */
bool pipe_prepare(int fd);
/* Returns how much it took. The rest is for write(), which also says what is wrong. */
size_t pipe_give(int fd, struct str text);

#endif
