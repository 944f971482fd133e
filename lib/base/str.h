/* Borrowed strings. Nothing here allocates. */
#ifndef TRACEWEIR_STR_H
#define TRACEWEIR_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/simd.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
/* For helpers that are cheap only where their string argument is known at compile time. */
#define INLINE static inline __attribute__((always_inline))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

/* Bytes that someone else owns, with no terminator. `p` is NULL for "absent". */
struct str {
    const char *p;
    size_t n;
};

#define NO_STR ((struct str){NULL, 0})
/* Initializes a constant from a string literal. */
#define LITERAL(text)                                                                              \
    {                                                                                              \
        text, sizeof(text) - 1                                                                     \
    }
#define BYTES(object) ((struct str){(const char *)&(object), sizeof(object)})
/* Arguments for "%.*s" in a message, where a name of kilobytes would bury the point. */
#define SHOW(s) (int)((s).n < 200 ? (s).n : 200), ((s).p ? (s).p : "")

INLINE struct str str_of(const char *text)
{
    return (struct str){text, text ? strlen(text) : 0};
}

static inline struct str str_between(const char *from, const char *to)
{
    return (struct str){from, (size_t)(to - from)};
}

static inline struct str str_head(struct str s, size_t n)
{
    return (struct str){s.p, n < s.n ? n : s.n};
}

static inline struct str str_from(struct str s, size_t n)
{
    n = n < s.n ? n : s.n;
    return n ? (struct str){s.p + n, s.n - n} : s;
}

INLINE bool str_equal(struct str a, struct str b)
{
    return a.n == b.n && (!b.n || memcmp(a.p, b.p, b.n) == 0);
}

INLINE bool str_is(struct str s, const char *text)
{
    return str_equal(s, str_of(text));
}

INLINE bool str_starts(struct str s, const char *prefix)
{
    return s.n >= strlen(prefix) && str_equal((struct str){s.p, strlen(prefix)}, str_of(prefix));
}

INLINE bool str_ends(struct str s, const char *suffix)
{
    return s.n >= strlen(suffix) && str_is(str_from(s, s.n - strlen(suffix)), suffix);
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static inline bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

/* The position of the first `a` or `b`; s.n without either. */
static inline size_t str_find_either(struct str s, char a, char b)
{
    size_t at = 0;
    for (uint32_t found; at + SIMD_WIDTH <= s.n; at += SIMD_WIDTH)
        if ((found = simd_with_either(s.p + at, a, b)))
            return at + (size_t)__builtin_ctz(found);
    /* The last block overlaps the one before it. */
    if (at)
        return s.n - SIMD_WIDTH +
               (size_t)__builtin_ctz(simd_with_either(s.p + s.n - SIMD_WIDTH, a, b) |
                                     1U << SIMD_WIDTH);
    while (at < s.n && s.p[at] != a && s.p[at] != b)
        at++;
    return at;
}

/* The first place of `needle`, which is not empty; NULL without one. */
const char *str_find(struct str s, struct str needle);

INLINE bool str_has(struct str s, const char *needle)
{
    return str_find(s, str_of(needle)) != NULL;
}

/* What follows the first `needle`; NO_STR without one. */
INLINE struct str str_after(struct str s, const char *needle)
{
    const char *at = str_find(s, str_of(needle));
    return at ? str_between(at + strlen(needle), s.p + s.n) : NO_STR;
}

/* What precedes the first `needle`; all of `s` without one. */
INLINE struct str str_before(struct str s, const char *needle)
{
    const char *at = str_find(s, str_of(needle));
    return at ? str_between(s.p, at) : s;
}

bool str_is_nocase(struct str s, const char *text);
bool str_has_nocase(struct str s, const char *needle);
struct str str_without_suffix(struct str s, const char *suffix);
struct str str_trim(struct str s);
/* Takes the next piece off `rest`. False once the last piece was taken. */
bool str_split(struct str *rest, char separator, struct str *piece);
/* The position of `s` in a list such as "mean|min|max", or -1. */
int32_t str_choice(struct str s, const char *choices);
/* Whether `s` holds, in any case, one piece of such a list. */
bool str_has_any(struct str s, const char *choices);
uint64_t str_hash(struct str s, uint64_t seed);

/* How many bytes at the start are printable ASCII. */
size_t plain_ascii_length(struct str s);
/* The length of the valid UTF-8 character that starts `s`, or 0. */
size_t utf8_length(struct str s);
/* Of a valid character. */
uint32_t utf8_code_point(struct str s);
/* Its length, but 0 also for a character that a terminal would act on. */
size_t printable_length(struct str text);

#endif
