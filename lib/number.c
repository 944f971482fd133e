#include "number.h"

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

int64_t parse_scaled(struct str s, int32_t scale)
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

int64_t parse_int(struct str s)
{
    return parse_scaled(s, 0);
}

int64_t parse_id(struct str s)
{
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

double parse_real(struct str s)
{
    char text[64], *end;
    if (!s.n || s.n >= sizeof text)
        return NAN;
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

void buf_int(struct buf *b, int64_t value)
{
    /* Twice the longest number, so that the copy below has a fixed size and is inlined. */
    char digits[48] = {0};
    char *const end = digits + 24, *p = end;
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    for (; rest >= 100; rest /= 100) {
        *--p = (char)('0' + rest % 100 % 10);
        *--p = (char)('0' + rest % 100 / 10);
    }
    *--p = (char)('0' + rest % 10);
    if (rest >= 10)
        *--p = (char)('0' + rest / 10);
    if (value < 0)
        *--p = '-';
    memcpy(buf_room(b, 24), p, 24);
    b->n += (size_t)(end - p);
}

void buf_real(struct buf *b, double value)
{
    if (fabs(value) < (double)EXACT_IN_DOUBLE && value == trunc(value))
        buf_int(b, (int64_t)value);
    else
        buf_printf(b, "%.15g", value);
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
