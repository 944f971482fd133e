/* Numbers to and from text. Times never pass through a double. */
#ifndef TRACEWEIR_NUMBER_H
#define TRACEWEIR_NUMBER_H

#include <inttypes.h>
#include <math.h>

#include "base/buf.h"

/* An integer that is absent or unknown. For a real, that is NAN. */
#define NONE INT64_MIN
/* The largest integer that a double, and so jq or JavaScript, holds exactly. */
#define EXACT_IN_DOUBLE (INT64_C(1) << 53)
/* Times stay within this, some 73 years, so that a few can be added without overflow. */
#define TIME_LIMIT (INT64_C(1) << 61)
#define HOUR_NS INT64_C(3600000000000)

static inline int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t or_else(int64_t value, int64_t fallback)
{
    return value == NONE ? fallback : value;
}

static inline int compare64(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static inline bool is_time(int64_t value)
{
    return value > -TIME_LIMIT && value < TIME_LIMIT;
}

/* Whether a start and a length are both known and possible. */
static inline bool is_span(int64_t ts, int64_t dur)
{
    return is_time(ts) && dur >= 0 && is_time(dur);
}

static inline double real_of(int64_t value)
{
    return value == NONE ? (double)NAN : (double)value;
}

static inline int64_t rounded(double value)
{
    return fabs(value) < 9e18 ? llround(value) : NONE;
}

static inline double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : (double)NAN;
}

static inline double percent(int64_t part, int64_t whole)
{
    return 100 * ratio(real_of(part), real_of(whole));
}

/* Adds to a sum that is unknown until its first known term. */
static inline void accumulate(double *sum, double term)
{
    if (!isnan(term))
        *sum = isnan(*sum) ? term : *sum + term;
}

/* A sum of times. One that overflows ends the program: it would pass for a small one. */
int64_t add_ns(int64_t a, int64_t b);

/* A decimal, with any fraction or exponent, times 10^scale and rounded. Else NONE. */
int64_t parse_scaled(struct str s, int32_t scale);
int64_t parse_int(struct str s);
/* All 64 bits of an unsigned decimal or 0x number, or a negative one. Else NONE. */
int64_t parse_id(struct str s);
/* The digits that start `s`. Else NONE. */
int64_t parse_leading_int(struct str s);
/* A finite number. Else NAN. */
double parse_real(struct str s);
/* The power of ten from "ns", "us", "ms" or "s" to nanoseconds. Else -1. */
int32_t time_unit_scale(struct str unit);

void buf_int(struct buf *b, int64_t value);
void buf_real(struct buf *b, double value);
/* Three significant digits and a unit, for people: "1.52 ms". */
void buf_duration(struct buf *b, double ns);

#define ONE_IN_EACH_BYTE UINT64_C(0x0101010101010101)

/* Between a word in memory and one whose first byte is its lowest. */
static inline uint64_t little_endian(uint64_t word)
{
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word : __builtin_bswap64(word);
}

/* Counts and reads the digits that start a word, at once: a loop would mispredict its end. */
INLINE size_t parse_word_of_digits(uint64_t word, uint64_t *value)
{
    word ^= '0' * ONE_IN_EACH_BYTE;
    const uint64_t others = (word | (word + 6 * ONE_IN_EACH_BYTE)) & 0xf0 * ONE_IN_EACH_BYTE;
    const size_t count = others ? (size_t)__builtin_ctzll(others) / 8 : 8;
    if (!count)
        return 0;
    word <<= 64 - 8 * count;
    /* Each product joins neighbours: digits to pairs, pairs to fours, and those to the whole. */
    word = (word * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ffU;
    word = (word * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffffU;
    *value = word * (UINT64_C(10000) << 32 | 1) >> 32;
    return count;
}

INLINE size_t parse_eight_digits(const char *p, uint64_t *value)
{
    uint64_t word;
    memcpy(&word, p, sizeof word);
    return parse_word_of_digits(little_endian(word), value);
}

#endif
