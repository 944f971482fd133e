#include "table/names.h"

#include <wchar.h>

#include "base/number.h"

static size_t character_width(struct str text, size_t *length)
{
    *length = utf8_length(text);
    if (*length <= 1)
        return *length = 1;
    const int width = wcwidth((wchar_t)utf8_code_point(text));
    return width < 0 ? 1 : (size_t)width;
}

size_t text_width(struct str text)
{
    size_t width = plain_ascii_length(text);
    text = str_from(text, width);
    for (size_t length; text.n; text = str_from(text, length))
        width += character_width(text, &length);
    return width;
}

struct str text_fit(struct str text, size_t width)
{
    size_t at = 0;
    for (size_t length, used = 0; at < text.n; at += length)
        if ((used += character_width(str_from(text, at), &length)) > width)
            break;
    return str_head(text, at);
}

/* Where the group that ends `text` opens; text.n if it does not. */
static size_t last_group(struct str text, char opener, char closer)
{
    for (size_t at = text.n, depth = 0; at-- && text.p[text.n - 1] == closer;) {
        depth += text.p[at] == closer;
        if (text.p[at] == opener && --depth == 0)
            return at;
    }
    return text.n;
}

/* Takes back the namespace that `b` ends with. Lambdas keep the function that defines them. */
static bool drop_qualifier(struct buf *b, size_t start)
{
    const size_t before = b->n;
    if (str_ends(str_from(buf_str(b), start), "(anonymous namespace)"))
        b->n -= strlen("(anonymous namespace)");
    else if (str_ends(str_from(buf_str(b), start), "<unnamed>"))
        b->n -= strlen("<unnamed>");
    while (b->n > start && is_word_byte(b->p[b->n - 1]))
        b->n--;
    return b->n < before;
}

/* What follows the last space that no bracket holds. Within parentheses, < and > compare. */
static struct str without_result(struct str function)
{
    for (size_t at = function.n, round = 0, angle = 0; at--;) {
        const char c = function.p[at];
        if (c == ')' || c == '}' || c == ']')
            round++;
        else if ((c == '(' || c == '{' || c == '[') && round)
            round--;
        else if (!round && (c == '>' || (c == '<' && angle)))
            angle += c == '>' ? 1 : (size_t)-1;
        else if (c == ' ' && !round && !angle && !str_starts(str_from(function, at), " const"))
            return str_from(function, at + 1);
    }
    return function;
}

/* A kernel may be named by a label, such as attn(F), and that means less without its parts. */
static bool has_parameters(struct str name, size_t from)
{
    return from && from < name.n && name.p[from - 1] != ' ' &&
           (str_ends(name, "()") || str_has(name, "::") || str_starts(name, "void ") ||
            str_has_any(str_from(name, from), "*|&|int|long|float|double|bool|char|param|args"));
}

/* Of a cast in a template's arguments, as in <(int)128>; 0 for anything else. */
static size_t cast_length(struct str name, size_t at)
{
    if (name.p[at] != '(' || !at || !strchr("<, ", name.p[at - 1]))
        return 0;
    size_t end = at + 1;
    while (end < name.n && (is_word_byte(name.p[end]) || name.p[end] == ' ' || name.p[end] == ':'))
        end++;
    return end + 1 < name.n && name.p[end] == ')' && is_digit(name.p[end + 1]) ? end + 1 - at : 0;
}

/*
 * A profiler leaves a name mangled if it cannot read one of its types. The namespaces and the
 * function come first, each after its length: _ZN5aiter7rmsnormIDF16b... gives "rmsnorm IDF16b...".
 */
static bool add_mangled(struct buf *b, struct str name)
{
    if (!str_starts(name, "_Z"))
        return false;
    struct str function = NO_STR, rest = str_from(name, str_starts(name, "_ZN") ? 3 : 2);
    for (int64_t length; (length = parse_leading_int(rest)) > 0 && (size_t)length < rest.n;) {
        while (rest.n && is_digit(rest.p[0]))
            rest = str_from(rest, 1);
        function = str_head(rest, (size_t)length);
        rest = str_from(rest, function.n);
        if (rest.n && !utf8_length(rest))
            return false;
        if (name.p[2] != 'N')
            break;
    }
    if (function.n)
        buf_printf(b, "%.*s%s%.*s", (int)function.n, function.p, rest.n ? " " : "", (int)rest.n,
                   rest.p);
    return function.n;
}

void buf_simple_name(struct buf *b, struct str name)
{
    const size_t start = b->n, parameters = last_group(name, '(', ')');
    const bool is_function = has_parameters(name, parameters),
               has_result = str_starts(name, "void ");
    if (!is_function && !has_result && !(str_has(name, "<") && str_has(name, "::"))) {
        if (!add_mangled(b, name))
            buf_add(b, name);
        return;
    }
    name = is_function ? str_head(name, parameters) : name;
    if (has_result)
        name = str_from(name, strlen("void "));
    else if (is_function && str_ends(name, ">")) /* only a template's name has its return type */
        name = without_result(name);
    for (size_t at = 0; at < name.n; at++) {
        if (str_starts(str_from(name, at), "::") && drop_qualifier(b, start))
            at++;
        else if (cast_length(name, at))
            at += cast_length(name, at) - 1;
        else if (name.p[at] != ' ' || !at || (name.p[at - 1] != ',' && name.p[at - 1] != '>'))
            buf_char(b, name.p[at]);
    }
}

size_t source_place_length(struct str name)
{
    const char *const end = name.n ? name.p + name.n : name.p;
    for (const char *at = name.p; at < end && !strchr("(<[", *at);) {
        if (*at++ != '.')
            continue;
        const char *const extension = at;
        while (at < end && (is_letter(*at) || (at > extension && is_digit(*at))))
            at++;
        if (at == extension || end - at < 2 || !strchr("(:", *at) || !is_digit(at[1]))
            continue;
        for (at++; at < end && (is_digit(*at) || strchr("): ", *at));)
            at++;
        return (size_t)(at - name.p);
    }
    return 0;
}

struct str without_folders(struct str name)
{
    size_t file = source_place_length(name);
    while (file && name.p[file - 1] != '/')
        file--;
    return str_from(name, file);
}
