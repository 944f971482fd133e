#include "format_folded.h"

#include "io/output.h"

/* The length of what comes before a last word that is a number; else that of the whole stack. */
static size_t before_number(struct str stack)
{
    size_t at = stack.n;
    while (at && (is_digit(stack.p[at - 1]) || stack.p[at - 1] == '.'))
        at--;
    return at && at < stack.n && stack.p[at - 1] == ' ' ? at - 1 : stack.n;
}

/* flamegraph.pl takes two numbers at the end for two weights, so "layer 1" is joined. */
static void row(struct printer *p, const struct table *t, const struct cell *cells, int64_t number)
{
    (void)p, (void)t, (void)number;
    const struct str stack = cells[0].text;
    const size_t length = before_number(stack);
    output_write(str_head(stack, length));
    if (length < stack.n) {
        buf_char(output(), '_');
        output_write(str_from(stack, length + 1));
    }
    buf_printf(output(), " %" PRId64 "\n", cells[1].integer);
}

const struct table_format format_folded = {.row = row};
