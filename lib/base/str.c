#include "base/str.h"

#include <strings.h>

/* Texts here are short, and memmem() would build a table for each. */
const char *str_find(struct str s, struct str needle)
{
    const size_t last = needle.n - 1, starts = s.n > last ? s.n - last : 0;
    size_t at = 0;
    for (; starts >= SIMD_WIDTH && at < starts; at += SIMD_WIDTH) {
        at = simd_start(at, starts);
        const char *const p = s.p + at;
        for (uint32_t both = simd_bits((simd_at(p) == (int8_t)needle.p[0]) &
                                       (simd_at(p + last) == (int8_t)needle.p[last]));
             both; both &= both - 1)
            if (memcmp(p + __builtin_ctz(both), needle.p, last) == 0)
                return p + __builtin_ctz(both);
    }
    /* With fewer starts than a block, one block still holds them all. */
    if (!at && s.n >= SIMD_WIDTH) {
        for (uint32_t first = simd_bits(simd_at(s.p) == (int8_t)needle.p[0]) & ~(~0U << starts);
             first; first &= first - 1) {
            const char *const p = s.p + __builtin_ctz(first);
            if (p[last] == needle.p[last] && memcmp(p, needle.p, last) == 0)
                return p;
        }
        return NULL;
    }
    for (; at < starts; at++)
        if (s.p[at] == needle.p[0] && memcmp(s.p + at, needle.p, needle.n) == 0)
            return s.p + at;
    return NULL;
}

static bool has_nocase(struct str s, struct str needle)
{
    const size_t last = needle.n - 1, starts = needle.n && s.n > last ? s.n - last : 0;
    size_t at = 0;
    for (; starts >= SIMD_WIDTH && at < starts; at += SIMD_WIDTH) {
        at = simd_start(at, starts);
        const char *const p = s.p + at;
        for (uint32_t both =
                 simd_bits(((simd_at(p) | 0x20) == (int8_t)(needle.p[0] | 0x20)) &
                           ((simd_at(p + last) | 0x20) == (int8_t)(needle.p[last] | 0x20)));
             both; both &= both - 1)
            if (strncasecmp(p + __builtin_ctz(both), needle.p, needle.n) == 0)
                return true;
    }
    for (; at < starts; at++)
        if ((s.p[at] | 0x20) == (needle.p[0] | 0x20) && !strncasecmp(s.p + at, needle.p, needle.n))
            return true;
    return !needle.n;
}

bool str_is_nocase(struct str s, const char *text)
{
    return s.n == strlen(text) && (!s.n || strncasecmp(s.p, text, s.n) == 0);
}

bool str_has_nocase(struct str s, const char *needle)
{
    return has_nocase(s, str_of(needle));
}

struct str str_without_suffix(struct str s, const char *suffix)
{
    return str_ends(s, suffix) ? str_head(s, s.n - strlen(suffix)) : s;
}

struct str str_trim(struct str s)
{
    while (s.n && is_space(s.p[0]))
        s = str_from(s, 1);
    while (s.n && is_space(s.p[s.n - 1]))
        s.n--;
    return s;
}

bool str_split(struct str *rest, char separator, struct str *piece)
{
    if (!rest->p)
        return false;
    const char *at = memchr(rest->p, separator, rest->n);
    *piece = at ? str_between(rest->p, at) : *rest;
    *rest = at ? str_from(*rest, piece->n + 1) : NO_STR;
    return true;
}

int32_t str_choice(struct str s, const char *choices)
{
    for (int32_t i = 0;; i++, choices++) {
        size_t same = 0;
        while (same < s.n && choices[same] == s.p[same] && choices[same] && choices[same] != '|')
            same++;
        choices += same;
        if (same == s.n && (!*choices || *choices == '|'))
            return i;
        while (*choices && *choices != '|')
            choices++;
        if (!*choices)
            return -1;
    }
}

bool str_has_any(struct str s, const char *choices)
{
    struct str rest = str_of(choices), choice;
    while (str_split(&rest, '|', &choice))
        if (has_nocase(s, choice))
            return true;
    return false;
}

static uint64_t stir(uint64_t state, uint64_t word)
{
    state = (state ^ word) * 0x9e3779b97f4a7c15U;
    return state ^ (state >> 29);
}

uint64_t str_hash(struct str s, uint64_t seed)
{
    uint64_t state = stir(seed + 1, s.n << 8), word;
    for (; s.n >= sizeof word; s = str_from(s, sizeof word)) {
        memcpy(&word, s.p, sizeof word);
        state = stir(stir(state, word), 0);
    }
    word = 0;
    for (size_t i = 0; i < s.n; i++)
        word = word << 8 | (uint8_t)s.p[i];
    return stir(stir(state, word), seed);
}

size_t plain_ascii_length(struct str s)
{
    size_t at = 0;
    for (uint32_t others; at + SIMD_WIDTH <= s.n; at += SIMD_WIDTH)
        if ((others = simd_bits((simd_at(s.p + at) < ' ') | (simd_at(s.p + at) > '~'))))
            return at + (size_t)__builtin_ctz(others);
    while (at < s.n && s.p[at] >= ' ' && s.p[at] <= '~')
        at++;
    return at;
}

size_t utf8_length(struct str s)
{
    const uint8_t *p = (const uint8_t *)s.p;
    if (p[0] < 0x80)
        return 1;
    const size_t length = p[0] >= 0xf0 ? 4 : p[0] >= 0xe0 ? 3 : 2;
    if (p[0] < 0xc2 || p[0] > 0xf4 || s.n < length)
        return 0;
    for (size_t i = 1; i < length; i++)
        if ((p[i] & 0xc0) != 0x80)
            return 0;
    const bool overlong = (p[0] == 0xe0 && p[1] < 0xa0) || (p[0] == 0xf0 && p[1] < 0x90);
    const bool no_character = (p[0] == 0xed && p[1] > 0x9f) || (p[0] == 0xf4 && p[1] > 0x8f);
    return overlong || no_character ? 0 : length;
}

size_t printable_length(struct str text)
{
    const uint8_t *p = (const uint8_t *)text.p;
    const size_t length = utf8_length(text);
    const bool control =
        p[0] < 0x20 || p[0] == 0x7f || (length == 2 && p[0] == 0xc2 && p[1] < 0xa0);
    const bool reorders = length == 3 && p[0] == 0xe2 &&
                          ((p[1] == 0x80 && p[2] >= 0xa8 && p[2] <= 0xae) ||
                           (p[1] == 0x81 && p[2] >= 0xa6 && p[2] <= 0xa9));
    return control || reorders ? 0 : length;
}

uint32_t utf8_code_point(struct str s)
{
    const size_t length = utf8_length(s);
    uint32_t code_point = (uint8_t)s.p[0] & (length > 1 ? 0x7fU >> length : 0xffU);
    for (size_t i = 1; i < length; i++)
        code_point = code_point << 6 | ((uint8_t)s.p[i] & 0x3fU);
    return code_point;
}
