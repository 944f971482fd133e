/* The bytes of a file or pipe, unpacked from gzip or zstd, and from UTF-16 if it has a mark. */
#ifndef TRACEWEIR_INPUT_H
#define TRACEWEIR_INPUT_H

#include "base/buf.h"

/* The longest event, line or CSV field, and the deepest nesting, that any tool takes. */
enum { RECORD_LIMIT = 16 << 20, DEPTH_LIMIT = 256 };

/* What to tell a user who gives a filter what is no stream. */
#define RAW_TRACE_CURE "give a profiler's trace to traceweir, or put it through trace2events first"

struct input {
    const char *name;
    uint64_t offset;    /* of the next byte, after decoding */
    uint64_t line;      /* the number of the last one that input_line() gave */
    const char *damage; /* why the bytes ended early; whoever reaches the end must look */
    bool is_plain_file; /* the bytes are those of the file at `name` */
    bool is_file;       /* it can be opened again */

    /* For decoders, which stand on another input. */
    size_t (*produce)(struct input *in, char *to, size_t room);
    void (*release)(void *state);
    void *state;
    struct input *below;
    struct buf window;
    size_t start;
    bool ended;
};

/* "-" is standard input. */
struct input *input_open(const char *path);
void input_close(struct input *in);

/* At least `want` bytes, unless the input ends first. Valid until the next peek or line. */
struct str input_peek(struct input *in, size_t want);
void input_skip(struct input *in, size_t count);
/* Hands `into` the first `count` peeked bytes, in exchange for its memory, without copying. */
struct str input_detach(struct input *in, size_t count, struct buf *into);
/* The next line, without its line end. Dies on damage, and past RECORD_LIMIT. */
bool input_line(struct input *in, struct str *line);

size_t gunzip_produce(struct input *in, char *to, size_t room);

#endif
