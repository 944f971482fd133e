/* Compact JSON of our own making: writing members, and stepping through them
 * without a tokenizer. */
#ifndef TRACEWEIR_MEMBERS_H
#define TRACEWEIR_MEMBERS_H

#include "base/escape.h"
#include "base/number.h"

struct member {
    struct escaped key;
    struct str value; /* JSON text */
};

/* The general forms of the two functions that follow, which call them for what is not plain. */
const char *value_end_any(const char *p, const char *end);
bool member_next_any(struct str *rest, struct member *member);

INLINE const char *digits_end(const char *p, const char *end)
{
    if (end - p > SIMD_WIDTH) {
        const simd block = simd_at(p);
        return p + __builtin_ctz(~simd_bits((block >= '0') & (block <= '9')));
    }
    while (p < end - 1 && is_digit(*p))
        p++;
    return p;
}

/* The end of the value that starts at `p`, or NULL if it has none. `p` is before `end`. */
INLINE const char *value_end(const char *p, const char *end)
{
    if (*p == '"') {
        const char *const quote = p + 1 + str_find_either(str_between(p + 1, end), '"', '\\');
        return quote < end && *quote == '"' ? quote + 1 : value_end_any(p, end);
    }
    const char *digits = p, *after = digits_end(p, end);
    if (*after == '.' && after > p && end - after > 1 && (*p != '0' || after == p + 1))
        after = digits_end(digits = after + 1, end);
    return (*after == ',' || *after == '}') && after > digits ? after : value_end_any(p, end);
}

/* Takes the `,"key":value` or `{"key":value` that starts `rest`. False if there is none. */
INLINE bool member_next(struct str *rest, struct member *member)
{
    /* Most keys are short and have no escape: one load finds their end. */
    if (rest->n <= SIMD_WIDTH + strlen(",\"\":") || memcmp(rest->p, ",\"", 2) != 0)
        return member_next_any(rest, member);
    const char *const key = rest->p + strlen(",\"");
    const char *const key_end =
        key + __builtin_ctz(simd_with_either(key, '"', '\\') | 1U << SIMD_WIDTH);
    if (memcmp(key_end, "\":", 2) != 0)
        return member_next_any(rest, member);
    const char *const value = key_end + strlen("\":"), *const end = rest->p + rest->n;
    const char *const after = value_end(value, end);
    if (!after)
        return false;
    *member = (struct member){as_escaped(str_between(key, key_end)), str_between(value, after)};
    *rest = str_between(after, end);
    return true;
}

/* The same for the `,value` or `[value` of an array. */
bool element_next(struct str *rest, struct str *value);
/* Of an array of strings. */
struct escaped last_element(struct str array);
/* The value of `key` in an object's text, or NO_STR. */
struct str member_find(struct str object, const char *key);

/* A value without its quotes, if it has any. */
static inline struct escaped unquoted(struct str value)
{
    return as_escaped(value.n >= 2 && value.p[0] == '"' ? (struct str){value.p + 1, value.n - 2}
                                                        : value);
}

static inline struct escaped member_string(struct str object, const char *key)
{
    return unquoted(member_find(object, key));
}

/* Starts a member: `,"key":`, or without the comma after an opening brace. */
INLINE void put_escaped_key(struct buf *b, struct escaped key)
{
    if (!b->n || b->p[b->n - 1] != '{')
        buf_char(b, ',');
    buf_quoted(b, key);
    buf_char(b, ':');
}

INLINE void put_key(struct buf *b, const char *key)
{
    put_escaped_key(b, as_escaped(str_of(key)));
}

/* Each of these appends one member, or nothing for NONE, NAN or NO_STR. */

INLINE void put_int(struct buf *b, const char *key, int64_t value)
{
    if (value == NONE)
        return;
    put_key(b, key);
    if (value >= -EXACT_IN_DOUBLE && value <= EXACT_IN_DOUBLE)
        buf_int(b, value);
    else
        buf_printf(b, "\"%" PRId64 "\"", value);
}

INLINE void put_escaped(struct buf *b, const char *key, struct escaped escaped)
{
    if (!escaped.p)
        return;
    put_key(b, key);
    buf_quoted(b, escaped);
}

INLINE void put_json(struct buf *b, const char *key, struct str json)
{
    if (!json.p)
        return;
    put_key(b, key);
    buf_add(b, json);
}

void put_real(struct buf *b, const char *key, double value);
void put_text(struct buf *b, const char *key, struct str raw);
void put_word(struct buf *b, const char *key, const char *word);
/* Written only when true. */
void put_flag(struct buf *b, const char *key, bool value);
/* In a patch, removes the field. */
void put_null(struct buf *b, const char *key);

/* Opens an object member. Closing it with the same `mark` takes it back if it stayed empty. */
size_t put_object(struct buf *b, const char *key);
void put_object_end(struct buf *b, size_t mark);

#endif
