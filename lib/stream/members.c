#include "stream/members.h"

#include "stream/json.h"

/* Each skip returns the end of the value that starts at `p`, or NULL if it has none. */

INLINE const char *skip_string(const char *p, const char *end)
{
    for (p++; p < end; p += 2) {
        p += str_find_either(str_between(p, end), '"', '\\');
        if (p < end && *p == '"')
            return p + 1;
        if (end - p < 2)
            break;
    }
    return NULL;
}

static const char *skip_container(const char *p, const char *end)
{
    for (size_t depth = 0; p && p < end;) {
        const char c = *p;
        p = c == '"' ? skip_string(p, end) : p + 1;
        depth += c == '{' || c == '[';
        if ((c == '}' || c == ']') && --depth == 0)
            return p;
    }
    return NULL;
}

static const char *skip_scalar(const char *p, const char *end)
{
    const char *const start = p;
    while (p < end && is_digit(*p))
        p++;
    const char *const after_digits = p;
    while (p < end && (is_digit(*p) || is_letter(*p) || *p == '-' || *p == '.' || *p == '+'))
        p++;
    const struct str word = str_between(start, p);
    return (word.n && p == after_digits) || json_is_number(word) ||
                   str_choice(word, "true|false|null") >= 0
               ? p
               : NULL;
}

const char *value_end_any(const char *p, const char *end)
{
    return *p == '"'                ? skip_string(p, end)
           : *p == '{' || *p == '[' ? skip_container(p, end)
                                    : skip_scalar(p, end);
}

INLINE bool take_value(struct str *rest, const char *p, struct str *value)
{
    const char *const end = rest->p + rest->n, *const after = value_end(p, end);
    if (after) {
        *value = str_between(p, after);
        *rest = str_between(after, end);
    }
    return after != NULL;
}

bool member_next_any(struct str *rest, struct member *member)
{
    if (rest->n < 5 || (rest->p[0] != ',' && rest->p[0] != '{') || rest->p[1] != '"')
        return false;
    const char *const end = rest->p + rest->n, *colon = skip_string(rest->p + 1, end);
    if (!colon || end - colon < 2 || *colon != ':')
        return false;
    member->key = as_escaped(str_between(rest->p + 2, colon - 1));
    return take_value(rest, colon + 1, &member->value);
}

bool element_next(struct str *rest, struct str *value)
{
    return rest->n > 1 && (rest->p[0] == ',' || rest->p[0] == '[') &&
           take_value(rest, rest->p + 1, value);
}

struct escaped last_element(struct str array)
{
    struct str last = NO_STR;
    for (struct str element; element_next(&array, &element);)
        last = element;
    return unquoted(last);
}

struct str member_find(struct str object, const char *key)
{
    for (struct member member; member_next(&object, &member);)
        if (str_is(member.key.bytes, key))
            return member.value;
    return NO_STR;
}

void put_real(struct buf *b, const char *key, double value)
{
    if (!isfinite(value))
        return;
    put_key(b, key);
    buf_real(b, value);
}

void put_text(struct buf *b, const char *key, struct str raw)
{
    if (!raw.p)
        return;
    put_key(b, key);
    buf_char(b, '"');
    buf_escape(b, raw);
    buf_char(b, '"');
}

void put_word(struct buf *b, const char *key, const char *word)
{
    if (word)
        put_text(b, key, str_of(word));
}

void put_flag(struct buf *b, const char *key, bool value)
{
    if (value)
        put_json(b, key, str_of("true"));
}

void put_null(struct buf *b, const char *key)
{
    put_json(b, key, str_of("null"));
}

size_t put_object(struct buf *b, const char *key)
{
    const size_t mark = b->n;
    put_json(b, key, str_of("{"));
    return mark;
}

void put_object_end(struct buf *b, size_t mark)
{
    if (b->p[b->n - 1] == '{')
        b->n = mark;
    else
        buf_char(b, '}');
}
