/*
 * The command line. Only a few options are this program's own. It learns the others, and the names
 * of the views, from the filters' --help, so a filter's new option needs no change here.
 */
#ifndef TRACEWEIR_REQUEST_H
#define TRACEWEIR_REQUEST_H

#include "base/options.h"

/* An option that goes to a filter. */
struct passed_option {
    const char *tool, *name; /* the name has its dashes */
    const char *value;       /* NULL for a switch */
};

struct request {
    enum { FORM_VIEW, FORM_DIFF, FORM_WHATIF, FORM_EVENTS } form;
    const char *view; /* NULL if none was named */
    struct words operands;
    VEC(struct passed_option) options;
    const char *output, *buffer_size;
    size_t jobs;
    bool is_dry_run, is_quiet, never_folds;
};

/* Ends the program after --help, --version and a usage error. */
void request_parse(struct request *r, int argc, char **argv);
/* The last use of one of `names`, such as "--by|--top", that goes to `tool`. NULL takes any name.
 */
const struct passed_option *request_option(const struct request *r, const char *tool,
                                           const char *names);
/* Adds those options to a command. */
void request_pass(const struct request *r, const char *tool, const char *names,
                  struct words *command);

#endif
