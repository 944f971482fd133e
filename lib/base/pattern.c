#include "base/pattern.h"

#include <locale.h>

#include "base/diag.h"
#include "base/number.h"

#ifdef __APPLE__
#include <xlocale.h>
#define UTF8_LOCALE "UTF-8"
enum { SYNTAX = REG_EXTENDED | REG_ENHANCED };
#else
#define UTF8_LOCALE "C.UTF-8"
enum { SYNTAX = REG_EXTENDED };
#endif

enum { MOST_ANSWERS = 1 << 14 };

/* regexec() stops at a NUL, so names and patterns both have this noncharacter in its place. */
#define NUL_STAND_IN "\xef\xbf\xbf"
#define SPECIAL "$()*+.?[\\^{|"

/* What a backslash and a letter become. NULL where POSIX has no way to say it. */
static const struct shorthand {
    char letter;
    const char *outside_brackets, *inside_brackets;
} shorthands[] = {
    {'d', "[[:digit:]]", "[:digit:]"},
    {'s', "[[:space:]]", "[:space:]"},
    {'w', "[[:alnum:]_]", "_[:alnum:]"},
    {'D', "[^[:digit:]]", NULL},
    {'S', "[^[:space:]]", NULL},
    {'W', "[^[:alnum:]_]", NULL},
    {'b', "\\b", NULL},
    {'B', "\\B", NULL},
    {'n', "\n", "\n"},
    {'r', "\r", "\r"},
    {'t', "\t", "\t"},
};

/* The expression that a user wrote, on its way to one that regcomp() reads as they meant it. */
struct translation {
    const char *flag, *written;
    struct str rest;
    struct buf *posix;
    bool in_brackets;
};

/* Returns the locale to go back to. On a system that lacks this one, nothing changes. */
static locale_t use_utf8(void)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, UTF8_LOCALE, (locale_t)0);
    return uselocale(utf8);
}

static void add_byte(struct translation *t, char byte)
{
    if (!byte)
        buf_text(t->posix, NUL_STAND_IN);
    else if (t->in_brackets)
        buf_printf(t->posix, strchr("-[]^", byte) ? "[.%c.]" : "%c", byte);
    else
        buf_printf(t->posix, strchr(SPECIAL, byte) ? "\\%c" : "%c", byte);
}

/* `t->rest` starts with a backslash and has more. Returns the length of the escape. */
static size_t translate_escape(struct translation *t)
{
    const char letter = t->rest.p[1];
    if (letter == 'x' && t->rest.n >= 4) {
        const char hex[] = {'0', 'x', t->rest.p[2], t->rest.p[3]};
        const int64_t byte = parse_id(BYTES(hex));
        if (byte != NONE) {
            add_byte(t, (char)byte);
            return 4;
        }
    }
    const char *meaning = NULL;
    for (const struct shorthand *s = shorthands; s < shorthands + COUNT(shorthands); s++)
        if (s->letter == letter)
            meaning = t->in_brackets ? s->inside_brackets : s->outside_brackets;
    if (meaning)
        buf_text(t->posix, meaning);
    else if (is_letter(letter))
        die_usage("--%s '%s': \\%c is not supported%s; for a backslash itself write \\\\", t->flag,
                  t->written, letter, t->in_brackets ? " inside brackets" : "");
    else if (t->in_brackets)
        add_byte(t, letter);
    else
        buf_add(t->posix, str_head(t->rest, 2));
    return 2;
}

/* The length of what can be copied as it is. Follows the way into and out of brackets. */
static size_t plain_length(struct translation *t)
{
    const struct str rest = t->rest;
    if (rest.p[0] == '[' && !t->in_brackets) {
        /* A ] that comes first does not close them. */
        const size_t opening = str_starts(rest, "[^") ? 2 : 1;
        t->in_brackets = true;
        return opening + str_starts(str_from(rest, opening), "]");
    }
    if (rest.p[0] == '[' && rest.n > 1 && strchr(":.=", rest.p[1]))
        return str_before(str_from(rest, 2), (char[]){rest.p[1], ']', '\0'}).n + 4;
    t->in_brackets &= rest.p[0] != ']';
    return 1;
}

static const char *translate(const char *flag, const char *written, struct buf *posix)
{
    struct translation t = {flag, written, str_of(written), buf_clear(posix), false};
    for (size_t length; t.rest.n; t.rest = str_from(t.rest, length)) {
        if (t.rest.p[0] == '\\' && t.rest.n > 1)
            length = translate_escape(&t);
        else
            buf_add(posix, str_head(t.rest, length = plain_length(&t)));
    }
    return buf_cstr(posix);
}

struct pattern pattern_compile(const char *flag, struct words uses)
{
    struct pattern p = {.answers = MAP_OF(bool)};
    p.alternatives.at = xzalloc(uses.n * sizeof(regex_t));
    vec_each (const char *, use, &uses) {
        regex_t *regex = &p.alternatives.at[p.alternatives.n++];
        const char *const posix = translate(flag, *use, &p.terminated);
        const locale_t before = use_utf8();
        const int error = regcomp(regex, posix, SYNTAX | REG_NOSUB);
        uselocale(before);
        if (error) {
            char reason[128];
            regerror(error, regex, reason, sizeof reason);
            die_usage("--%s '%s' is no regular expression: %s", flag, *use, reason);
        }
    }
    return p;
}

static bool any_matches(struct pattern *p, struct str name)
{
    struct str piece;
    for (buf_clear(&p->terminated); str_split(&name, '\0', &piece);) {
        buf_add(&p->terminated, piece);
        buf_text(&p->terminated, name.p ? NUL_STAND_IN : "");
    }
    const locale_t before = use_utf8();
    bool matches = false;
    for (size_t i = 0; !matches && i < p->alternatives.n; i++)
        matches = regexec(&p->alternatives.at[i], buf_cstr(&p->terminated), 0, NULL, 0) == 0;
    uselocale(before);
    return matches;
}

bool pattern_matches(struct pattern *p, struct escaped name)
{
    return p->alternatives.n && pattern_matches_raw(p, unescape(name, &p->raw));
}

bool pattern_matches_raw(struct pattern *p, struct str name)
{
    bool is_new;
    if (p->answers.values.n == MOST_ANSWERS)
        map_free(&p->answers);
    bool *matches =
        map_intern(&p->answers, IDS((int64_t)str_hash(name, 0), (int64_t)name.n), &is_new);
    if (is_new)
        *matches = any_matches(p, name);
    return *matches;
}

void pattern_free(struct pattern *p)
{
    vec_each (regex_t, regex, &p->alternatives)
        regfree(regex);
    free(p->alternatives.at);
    map_free(&p->answers);
    buf_free(&p->raw);
    buf_free(&p->terminated);
}

void buf_pattern_literal(struct buf *b, struct str text)
{
    buf_char(b, '^');
    for (size_t length; text.n; text = str_from(text, length ? length : 1)) {
        if (!(length = printable_length(text)))
            buf_printf(b, "\\x%02x", (uint8_t)text.p[0]);
        else
            buf_printf(b, "%s%.*s", strchr(SPECIAL, text.p[0]) ? "\\" : "", (int)length, text.p);
    }
    buf_char(b, '$');
}
