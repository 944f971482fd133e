/* Options and help. Every tool also gets --help, --version, -q, -o and --buffer-size. */
#ifndef TRACEWEIR_CLI_H
#define TRACEWEIR_CLI_H

#include "base/options.h"

struct tool {
    const char *name, *operands, *purpose;
    const struct flag *flags; /* up to one with no name */
    void (*more_help)(struct buf *out);
    const char *example;
    bool (*is_command)(
        const char *word); /* optional: the first operand is such a word, and no file */
    enum {
        WRITES_OTHER,
        WRITES_STREAM,
        WRITES_ALL_IT_READS, /* a stream that loses nothing, so -o may replace an input */
    } writes;
};

/* Fills in the flags, opens the output, and returns the operands. */
struct words cli_parse(const struct tool *tool, int argc, char **argv);
const struct tool *cli_tool(void);
/* `files`, or "-" alone if there are none. */
struct words cli_inputs(struct words files);
/* The default for a number of jobs. */
int64_t cli_usable_cores(void);

/* Parts of cli_parse(), for a program that reads its options itself. */

/* Opens those that are closed. Else the next file would take the number, and what is meant for it.
 */
void cli_occupy_standard_files(void);
/* Ends with a usage error if getopt_long() gave its code for one. */
void cli_refuse_bad_option(int code, char **argv);

#endif
