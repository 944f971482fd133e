/* The tool's one output: standard output, or a file that appears whole or not at all. */
#ifndef TRACEWEIR_OUTPUT_H
#define TRACEWEIR_OUTPUT_H

#include "base/buf.h"

/* NULL or "-" is standard output. A name that ends in .gz or .zst is compressed. */
void output_open(const char *path, bool may_replace_input);
/* Whether `path`, or standard input for "-", is the file that is being written or replaced. */
bool output_is_file(const char *path);
/* Fails if reading `path` would end in its loss, or never end. */
void output_refuse_input(const char *path);
/* The same for a file that does not reach the output whole, which no tool may replace. */
void output_refuse_side_input(const char *path);
/* The buffer to append the next line to. Earlier lines may be written out by this call. */
struct buf *output(void);
void output_write(struct str text);
void output_flush(void);
/* For a tool that keeps back lines that are ready: how it writes them. NULL for none. */
void output_set_backlog(void (*write)(void *context), void *context);
/* Sends all that is ready, backlog included. */
void output_before_wait(void);
/* For a tool that is failing: writes `text` if it can, and nothing that is pending. */
void output_last_words(struct str text);
bool output_is_terminal(void);
/* Reports counted warnings, and makes the output final. */
void output_close(void);

/* Writes all of `text`. False, with errno, when it cannot. */
bool write_all(int fd, struct str text);

#endif
