/* Growing buffers of bytes. */
#ifndef TRACEWEIR_BUF_H
#define TRACEWEIR_BUF_H

#include "base/alloc.h"

/* Zero is an empty buffer. */
struct buf {
    char *p;
    size_t n, cap;
};

void buf_grow(struct buf *b, size_t more);
void buf_free(struct buf *b);
void buf_printf(struct buf *b, const char *format, ...) PRINTF_LIKE(2, 3);
void buf_repeat(struct buf *b, const char *text, size_t times);
void buf_utf8(struct buf *b, uint32_t code_point);
/* Appends `text` as one word for any POSIX shell, in quotes only if it needs them. */
void buf_shell_word(struct buf *b, struct str text);
/* The contents as a C string; the terminator is not counted. */
const char *buf_cstr(struct buf *b);

/* Room for `more` bytes at the end; the caller adds what it wrote to `n`. */
INLINE char *buf_room(struct buf *b, size_t more)
{
    if (b->cap - b->n <= more)
        buf_grow(b, more);
    return b->p + b->n;
}

INLINE void buf_add(struct buf *b, struct str s)
{
    if (s.n)
        memcpy(buf_room(b, s.n), s.p, s.n);
    b->n += s.n;
}

INLINE void buf_text(struct buf *b, const char *text)
{
    buf_add(b, str_of(text));
}

static inline void buf_char(struct buf *b, char c)
{
    *buf_room(b, 1) = c;
    b->n++;
}

static inline struct str buf_str(const struct buf *b)
{
    return (struct str){b->p ? b->p : "", b->n};
}

static inline struct buf *buf_clear(struct buf *b)
{
    b->n = 0;
    return b;
}

static inline struct str buf_set(struct buf *b, struct str s)
{
    buf_add(buf_clear(b), s);
    return buf_str(b);
}

#endif
