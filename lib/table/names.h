/* Kernel names, which run to kilobytes of C++, made fit for people. All text here is raw UTF-8. */
#ifndef TRACEWEIR_NAMES_H
#define TRACEWEIR_NAMES_H

#include "base/buf.h"

static inline bool is_word_byte(char c)
{
    return is_letter(c) || is_digit(c) || c == '_';
}

/* Terminal columns. */
size_t text_width(struct str text);
/* The longest start of `text` that fits. */
struct str text_fit(struct str text, size_t width);

/* Appends the name without its return type, namespaces, casts and parameters. */
void buf_simple_name(struct buf *b, struct str name);
/* Appends it cut to `width`, keeping the part that tells it from the others. */
void buf_short_name(struct buf *b, struct str name, const struct str *others, size_t count,
                    size_t width, const char *ellipsis);

/* The length of a leading file and line, as in "models/llama.py(12): " or "src/fft.cu:12 "; or 0.
 */
size_t source_place_length(struct str name);
/* A name that starts with a file and line, from that file on. Other names stay. */
struct str without_folders(struct str name);

#endif
