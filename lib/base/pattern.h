/* A user's regular expression, tried on event names. */
#ifndef TRACEWEIR_PATTERN_H
#define TRACEWEIR_PATTERN_H

#include <regex.h>

#include "base/escape.h"
#include "base/map.h"
#include "base/options.h"

struct pattern {
    VEC(regex_t) alternatives;
    struct buf raw, terminated;
    struct map answers; /* names recur, and regexec() is slow */
};

/*
 * Every use of --`flag`, as POSIX extended expressions over UTF-8, whatever the locale. They may
 * also have \d \s \w, their capitals, and \t \n \r \xHH. A bad one is a usage error.
 */
struct pattern pattern_compile(const char *flag, struct words uses);
/* Whether any matches the name. False if there are none. */
bool pattern_matches(struct pattern *p, struct escaped name);
bool pattern_matches_raw(struct pattern *p, struct str name);
void pattern_free(struct pattern *p);

/* Appends an expression, from ^ to $, that matches only the raw `text`. It is safe to print. */
void buf_pattern_literal(struct buf *b, struct str text);

#endif
