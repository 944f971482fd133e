/* Reads the filters' --help, and writes this program's. */
#ifndef TRACEWEIR_HELP_H
#define TRACEWEIR_HELP_H

#include "base/options.h"

/* The filters that take options, in the order of the pipe. report and eventdiff end it. */
extern const char *const filters[];
extern const size_t filter_count;

struct help_option {
    const char *name; /* with its dashes */
    bool takes_value;
};

struct help {
    const char *tool;
    VEC(struct help_option) options; /* without those that all tools have */
    struct words views;
};

/* Asks the tool once. The result lives as long as the program. */
const struct help *help_of(const char *tool);
void help_write(struct buf *out);

#endif
