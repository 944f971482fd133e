#include "base/number.h"

#include "base/diag.h"

int64_t add_ns(int64_t a, int64_t b)
{
    int64_t sum;
    if (__builtin_add_overflow(a, b, &sum) || sum == NONE)
        die("times add up to more than 2^63 ns, which is 292 years; correct or remove the lines "
            "with impossible ones");
    return sum;
}

/* The digits of a decimal, and the power of ten that the last one stands for. */
struct decimal {
    uint64_t digits;
    int64_t exponent;
    bool round_up; /* the first digit that did not fit was 5 or more */
};

static size_t take_digits(struct str *s, struct decimal *d, bool fraction)
{
    size_t taken = 0;
    for (; taken < s->n && is_digit(s->p[taken]); taken++) {
        if (d->digits < UINT64_C(1000000000000000000)) {
            d->digits = d->digits * 10 + (uint64_t)(s->p[taken] - '0');
            d->exponent -= fraction;
            d->round_up = taken + 1 < s->n && s->p[taken + 1] >= '5' && s->p[taken + 1] <= '9';
        } else {
            d->exponent += !fraction;
        }
    }
    *s = str_from(*s, taken);
    return taken;
}

static bool take_char(struct str *s, char c)
{
    const bool found = s->n && s->p[0] == c;
    *s = str_from(*s, found);
    return found;
}

static bool take_minus(struct str *s)
{
    return !take_char(s, '+') && take_char(s, '-');
}

static int64_t to_integer(struct decimal d)
{
    for (; d.exponent < 0 && (d.digits || d.round_up); d.exponent++) {
        d.round_up = d.digits % 10 >= 5;
        d.digits /= 10;
    }
    d.digits += d.round_up;
    for (; d.exponent > 0 && d.digits; d.exponent--)
        if (__builtin_mul_overflow(d.digits, 10, &d.digits))
            return NONE;
    return d.digits > INT64_MAX ? NONE : (int64_t)d.digits;
}

/* Four to seven bytes as a word, from two loads that overlap. */
static inline uint64_t short_word(struct str s)
{
    uint64_t head = 0, tail = 0;
    memcpy(&head, s.p, 4);
    memcpy(&tail, s.p + s.n - 4, 4);
    return little_endian(head) | little_endian(tail) << 8 * (s.n - 4);
}

/* Nearly every number in a trace: a few digits, and no more decimals than the scale. */
static inline int64_t parse_plain(struct str s, int32_t scale)
{
    uint64_t value = 0;
    size_t at = s.n >= 8   ? parse_eight_digits(s.p, &value)
                : s.n >= 4 ? parse_word_of_digits(short_word(s), &value)
                           : 0;
    if (at == s.n && at && !scale)
        return (int64_t)value;
    uint64_t more;
    if (at == 8 && s.n >= 16 && parse_eight_digits(s.p + at, &more) == 8) {
        value = value * 100000000 + more;
        at += 8;
    }
    for (; at < s.n && is_digit(s.p[at]); at++)
        value = value * 10 + (uint64_t)(s.p[at] - '0');
    if (!at || at + (size_t)scale > 19)
        return NONE;
    at += at < s.n && s.p[at] == '.';
    for (; scale > 0; scale--)
        value = value * 10 + (at < s.n && is_digit(s.p[at]) ? (uint64_t)(s.p[at++] - '0') : 0);
    return at == s.n && value <= INT64_MAX ? (int64_t)value : NONE;
}

static int64_t parse_any(struct str s, int32_t scale)
{
    struct decimal d = {.exponent = scale}, power = {0};
    const bool negative = take_minus(&s);
    size_t digits = take_digits(&s, &d, false);
    if (take_char(&s, '.'))
        digits += take_digits(&s, &d, true);
    if (take_char(&s, 'e') || take_char(&s, 'E')) {
        const bool small = take_minus(&s);
        if (!take_digits(&s, &power, false) || power.digits > 9999)
            return NONE;
        d.exponent += small ? -(int64_t)power.digits : (int64_t)power.digits;
    }
    const int64_t value = digits && !s.n ? to_integer(d) : NONE;
    return negative && value != NONE ? -value : value;
}

int64_t parse_scaled(struct str s, int32_t scale)
{
    const int64_t plain = parse_plain(s, scale);
    return plain != NONE || !s.n ? plain : parse_any(s, scale);
}

int64_t parse_int(struct str s)
{
    return parse_scaled(s, 0);
}

int64_t parse_id(struct str s)
{
    const int64_t plain = parse_plain(s, 0);
    if (plain != NONE)
        return plain;
    const uint64_t base = s.n > 2 && s.p[0] == '0' && (s.p[1] | 0x20) == 'x' ? 16 : 10;
    uint64_t value = 0;
    for (size_t i = base == 16 ? 2 : 0; i < s.n; i++) {
        const char c = s.p[i];
        const uint64_t digit = (uint64_t)(is_digit(c) ? c - '0' : (c | 0x20) - 'a' + 10);
        if ((!is_digit(c) && !is_letter(c)) || digit >= base)
            return parse_int(s);
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return NONE;
    }
    return s.n ? (int64_t)value : NONE;
}

int64_t parse_leading_int(struct str s)
{
    size_t length = 0;
    while (length < s.n && is_digit(s.p[length]))
        length++;
    return parse_int(str_head(s, length));
}

/* Where the digits and their scale are both exact, one division rounds as strtod() does. */
static double parse_short_decimal(struct str s)
{
    uint64_t digits = 0, scale = 1;
    size_t at = 0;
    if (s.n > 19)
        return NAN;
    for (; at < s.n && is_digit(s.p[at]); at++)
        digits = digits * 10 + (uint64_t)(s.p[at] - '0');
    if (!at || (at < s.n && s.p[at++] != '.'))
        return NAN;
    for (uint64_t more; at + 8 <= s.n && parse_eight_digits(s.p + at, &more) == 8; at += 8) {
        digits = digits * 100000000 + more;
        scale *= 100000000;
    }
    for (; at < s.n; at++) {
        if (!is_digit(s.p[at]))
            return NAN;
        digits = digits * 10 + (uint64_t)(s.p[at] - '0');
        scale *= 10;
    }
    return digits <= EXACT_IN_DOUBLE ? (double)(int64_t)digits / (double)(int64_t)scale
                                     : (double)NAN;
}

double parse_real(struct str s)
{
    char text[64], *end;
    if (!s.n || s.n >= sizeof text)
        return NAN;
    const double decimal = parse_short_decimal(s);
    if (!isnan(decimal))
        return decimal;
    memcpy(text, s.p, s.n);
    text[s.n] = '\0';
    const double value = strtod(text, &end);
    return end == text + s.n && isfinite(value) ? value : (double)NAN;
}

int32_t time_unit_scale(struct str unit)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    for (int32_t i = 0; i < (int32_t)COUNT(units); i++)
        if (str_is_nocase(unit, units[i]))
            return 3 * i;
    return str_is(unit, "µs") || str_is(unit, "μs") ? 3 : -1;
}

/* The eight digits of a number below 10^8, one in each byte, the first in the lowest. */
static inline uint64_t split_digits(uint64_t value)
{
    const uint64_t fours = value / 10000 | value % 10000 << 32;
    const uint64_t hundreds = fours * 10486 >> 20 & 0x0000007f0000007fU;
    const uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = pairs * 103 >> 10 & 0x000f000f000f000fU;
    return tens | (pairs - 10 * tens) << 8;
}

/* Stores eight bytes, of which all but `skipped` count. */
static inline char *store_digits(char *to, uint64_t digits, uint32_t skipped)
{
    const uint64_t text = little_endian((digits | '0' * ONE_IN_EACH_BYTE) >> 8 * skipped);
    memcpy(to, &text, sizeof text);
    return to + 8 - skipped;
}

/* `value` is not 0. */
static char *store_number(char *to, uint64_t value)
{
    enum { EIGHT_DIGITS = 100000000 };
    if (value >= EIGHT_DIGITS)
        return store_digits(store_number(to, value / EIGHT_DIGITS),
                            split_digits(value % EIGHT_DIGITS), 0);
    const uint64_t digits = split_digits(value);
    return store_digits(to, digits, (uint32_t)__builtin_ctzll(digits) / 8);
}

void buf_int(struct buf *b, int64_t value)
{
    if (value >= 0 && value < 10) {
        buf_char(b, (char)('0' + value));
        return;
    }
    char *const to = buf_room(b, sizeof "-9223372036854775808");
    *to = '-';
    const char *end =
        store_number(to + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
    b->n = (size_t)(end - b->p);
}

/* Fifteen significant digits. printf() would be a fifth of utilization's time. */
void buf_real(struct buf *b, double value)
{
    const double size = fabs(value);
    if (size < (double)EXACT_IN_DOUBLE && value == trunc(value)) {
        buf_int(b, (int64_t)value);
        return;
    }
    if (!(size >= 0.1 && size < 1e14)) {
        buf_printf(b, "%.15g", value);
        return;
    }
    int64_t scale = 10;
    while (size * (double)scale < 1e14)
        scale *= 10;
    const int64_t digits = llround(size * (double)scale);
    buf_text(b, value < 0 ? "-" : "");
    buf_int(b, digits / scale);
    /* The scale keeps the fraction's leading zeros, and its 1 becomes the point. */
    const size_t point = b->n;
    buf_int(b, scale + digits % scale);
    b->p[point] = '.';
    while (b->p[b->n - 1] == '0')
        b->n--;
    b->n -= b->n == point + 1;
}

void buf_duration(struct buf *b, double ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; unit + 1 < COUNT(units) && fabs(ns) >= 999.5; unit++)
        ns /= 1000;
    const int decimals = !unit || fabs(ns) >= 99.95 ? 0 : fabs(ns) >= 9.995 ? 1 : 2;
    buf_printf(b, "%.*f %s", decimals, ns, units[unit]);
}
