/* Tables as HTML that reads without scripts. */
#ifndef TRACEWEIR_FORMAT_HTML_H
#define TRACEWEIR_FORMAT_HTML_H

#include "table/print.h"

/* The printer's `state`: the bytes that the tables of a page may still spend, first come first
 * served. */
struct html_allowance {
    int64_t bytes;     /* below zero once they are spent */
    size_t full_names; /* the most of them for the full text of shortened names */
};

#define HTML_ALLOWANCE ((struct html_allowance){1100 << 10, 384 << 10})

extern const struct table_format format_html;

#endif
