#include "io/input.h"

#include <inttypes.h>

#include "base/diag.h"

/* A line may exceed RECORD_LIMIT by what the filters add to an event of that size. */
enum { READ_SIZE = 256 << 10, LINE_LIMIT = RECORD_LIMIT + (64 << 10) };

static struct str unread(const struct input *in)
{
    return str_from(buf_str(&in->window), in->start);
}

struct str input_peek(struct input *in, size_t want)
{
    while (unread(in).n < want && !in->ended) {
        struct buf *window = &in->window;
        if (in->start) {
            window->n -= in->start;
            memmove(window->p, window->p + in->start, window->n);
            in->start = 0;
        }
        const size_t room = want - window->n > READ_SIZE ? want - window->n : READ_SIZE;
        const size_t got = in->produce(in, buf_room(window, room), room);
        window->n += got;
        in->ended = !got;
    }
    return unread(in);
}

void input_skip(struct input *in, size_t count)
{
    in->start += count;
    in->offset += count;
}

struct str input_detach(struct input *in, size_t count, struct buf *into)
{
    const struct str all = unread(in);
    const struct buf full = in->window;
    buf_set(into, str_from(all, count));
    in->window = *into;
    in->start = 0;
    in->offset += count;
    *into = full;
    return str_head(all, count);
}

static bool read_any_line(struct input *in, struct str *line)
{
    struct str text = unread(in);
    const char *end;
    for (size_t searched = 0; !(end = memchr(text.p + searched, '\n', text.n - searched));) {
        searched = text.n;
        if (searched > LINE_LIMIT || (text = input_peek(in, searched + 1)).n == searched)
            break;
    }
    *line = end ? str_between(text.p, end) : text;
    in->line += text.n > 0;
    if (line->n > LINE_LIMIT)
        die("%s:%" PRIu64 ": the line is over the limit of 16 MiB; " RAW_TRACE_CURE, in->name,
            in->line);
    if (!end && in->damage)
        die("%s:%" PRIu64 ": %s; make or copy the file again", in->name, in->line, in->damage);
    input_skip(in, line->n + (end != NULL));
    if (line->n && line->p[line->n - 1] == '\r')
        line->n--;
    return text.n > 0;
}

bool input_line(struct input *in, struct str *line)
{
    /* Nearly always the whole line is at hand already, and has nothing to strip or refuse. */
    const size_t at_hand = in->window.n - in->start;
    const char *const start = at_hand ? in->window.p + in->start : NULL;
    const char *const end = at_hand ? memchr(start, '\n', at_hand) : NULL;
    if (!end || end == start || end[-1] == '\r' || end - start > LINE_LIMIT)
        return read_any_line(in, line);
    *line = str_between(start, end);
    in->line++;
    input_skip(in, line->n + 1);
    return true;
}
