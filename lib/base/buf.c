#include "base/buf.h"

#include <stdarg.h>
#include <stdio.h>

void buf_grow(struct buf *b, size_t more)
{
    const size_t needed = b->n + more + 64;
    b->cap = 2 * b->cap > needed ? 2 * b->cap : needed;
    b->p = xrealloc(b->p, b->cap);
}

void buf_free(struct buf *b)
{
    free(b->p);
    *b = (struct buf){0};
}

void buf_printf(struct buf *b, const char *format, ...)
{
    for (size_t room = 128;;) {
        va_list arguments;
        va_start(arguments, format);
        const size_t length = (size_t)vsnprintf(buf_room(b, room), room, format, arguments);
        va_end(arguments);
        if (length < room) {
            b->n += length;
            return;
        }
        room = length + 1;
    }
}

void buf_repeat(struct buf *b, const char *text, size_t times)
{
    while (times--)
        buf_text(b, text);
}

void buf_utf8(struct buf *b, uint32_t code_point)
{
    static const uint8_t lead[] = {0x00, 0xc0, 0xe0, 0xf0};
    uint32_t more = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
    buf_char(b, (char)(lead[more] | code_point >> 6 * more));
    while (more--)
        buf_char(b, (char)(0x80 | (code_point >> 6 * more & 0x3f)));
}

void buf_shell_word(struct buf *b, struct str text)
{
    /* To zsh, a word that starts with = is the path of a command. */
    bool is_plain = text.n && text.p[0] != '=';
    for (size_t i = 0; is_plain && i < text.n; i++)
        is_plain = is_letter(text.p[i]) || is_digit(text.p[i]) || strchr("%+,-./:=@_", text.p[i]);
    if (is_plain) {
        buf_add(b, text);
        return;
    }
    buf_char(b, '\'');
    for (size_t i = 0; i < text.n; i++)
        buf_add(b, text.p[i] == '\'' ? str_of("'\\''") : (struct str){text.p + i, 1});
    buf_char(b, '\'');
}

const char *buf_cstr(struct buf *b)
{
    *buf_room(b, 1) = '\0';
    return b->p;
}
