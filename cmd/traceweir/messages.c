#include "messages.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/diag.h"
#include "base/escape.h"
#include "base/map.h"
#include "io/output.h"

enum { SHOWN_OF_A_SORT = 2 };

static uint64_t left_out;

void buf_messages(struct buf *b, struct str lines, const char *trace)
{
    for (struct str line; str_split(&lines, '\n', &line) && line.n;) {
        buf_add(b, line);
        if (trace && !str_has(line, trace)) {
            buf_text(b, " (in ");
            buf_printable(b, str_of(trace));
            buf_char(b, ')');
        }
        buf_char(b, '\n');
    }
}

/* Messages are of one sort if they differ only in their numbers. */
static bool has_been_said_enough(struct str line)
{
    static struct map sorts = {.value_size = sizeof(uint64_t)};
    struct buf sort = {0};
    for (size_t i = 0; i < line.n; i++)
        if (!is_digit(line.p[i]) && line.p[i] != '.')
            buf_char(&sort, line.p[i]);
    uint64_t *count = map_intern(&sorts, buf_str(&sort), NULL);
    buf_free(&sort);
    return ++*count > SHOWN_OF_A_SORT;
}

void messages_show(struct str lines, const char *trace)
{
    struct buf text = {0};
    for (struct str line; str_split(&lines, '\n', &line) && line.n;) {
        if (trace && has_been_said_enough(line))
            left_out++;
        else
            buf_messages(&text, line, trace);
    }
    if (text.n) {
        diag_flush(); /* takes the progress line away */
        write_all(STDERR_FILENO, buf_str(&text));
    }
    buf_free(&text);
}

void messages_count_the_rest(void)
{
    if (left_out)
        inform("other traces gave %" PRIu64 " more message%s like these", left_out,
               left_out == 1 ? "" : "s");
    left_out = 0;
}
