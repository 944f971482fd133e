/* Passes on what the filters said, so that a thousand ranks do not say it a thousand times. */
#ifndef TRACEWEIR_MESSAGES_H
#define TRACEWEIR_MESSAGES_H

#include "base/buf.h"

/* Appends the lines, each with the name of `trace` unless it has it or that is NULL. */
void buf_messages(struct buf *b, struct str lines, const char *trace);
/* Prints them on standard error. Of traces that say the same, only the first few are heard. */
void messages_show(struct str lines, const char *trace);
/* Says how many were left out so far. */
void messages_count_the_rest(void);

#endif
