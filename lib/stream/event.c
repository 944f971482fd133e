#include "stream/event.h"

static const struct str kind_names[KIND_COUNT] = {
    LITERAL("kernel"), LITERAL("copy"),   LITERAL("memset"),     LITERAL("graph"),
    LITERAL("op"),     LITERAL("api"),    LITERAL("fence"),      LITERAL("range"),
    LITERAL("mark"),   LITERAL("sample"), LITERAL("alloc"),      LITERAL("flow"),
    LITERAL("other"),  LITERAL(""),       LITERAL("begin"),      LITERAL("end"),
    LITERAL("source"), LITERAL("device"), LITERAL("track"),      LITERAL("usage"),
    LITERAL("job"),    LITERAL("idle"),   LITERAL("path"),       LITERAL("wait"),
    LITERAL("step"),   LITERAL("scopes"), LITERAL("prediction"),
};
static const char *const class_names[CLASS_COUNT] = {NULL, "compute", "comm", "memory"};

/* The integer fixed keys, in the order in which they are written. */
#define FIXED_INTEGERS(X)                                                                          \
    X(ts)                                                                                          \
    X(dur)                                                                                         \
    X(src)                                                                                         \
    X(id)                                                                                          \
    X(pid)                                                                                         \
    X(tid)                                                                                         \
    X(device)                                                                                      \
    X(stream)                                                                                      \
    X(corr)

const char *kind_name(enum kind kind)
{
    return kind_names[kind].p;
}

enum kind kind_named(struct str name)
{
    /* Unrolled, each comparison is with a constant. */
#pragma GCC unroll 32
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (str_equal(name, kind_names[kind]))
            return kind;
    return KIND_UNKNOWN;
}

const char *class_name(enum work_class class)
{
    return class_names[class];
}

static enum work_class class_named(struct str name)
{
    for (enum work_class class = CLASS_COMPUTE; class < CLASS_COUNT; class ++)
        if (str_is(name, class_names[class]))
            return class;
    return CLASS_NONE;
}

enum work_class event_class(const struct event *e)
{
    return e->class                                         ? e->class
           : e->kind == KIND_COPY || e->kind == KIND_MEMSET ? CLASS_MEMORY
                                                            : CLASS_COMPUTE;
}

enum action event_action(const struct event *call)
{
    const struct str name = event_string(call, F_ACTION).bytes;
    return name.p ? (enum action)(1 + str_choice(name, "kernel|copy|memset|graph|record|wait|"
                                                       "capture|capture-end|poll|free|allocate"))
                  : ACTION_NONE;
}

static inline void reset(struct event *e, enum kind kind)
{
#define FORGET(key) e->key = NONE;
    FIXED_INTEGERS(FORGET)
    e->kind = kind;

    e->class = CLASS_NONE;
    e->name = NO_ESCAPED;
    e->args = e->line = NO_STR;
    e->fields.n = 0;
}

void event_free(struct event *e)
{
    free(e->fields.at);
    *e = (struct event){0};
}

/* Ids may use all 64 bits; a time that did would wrap round to a small one. */
static bool take_number(struct event *e, int64_t *number, struct member m)
{
    const struct str text = unquoted(m.value).bytes;
    *number = number == &e->ts || number == &e->dur ? parse_int(text) : parse_id(text);
    return *number != NONE || str_is(m.value, "null");
}

/* Stores a fixed key that stands out of place. One of the wrong type stays an ordinary field. */
static bool take_fixed(struct event *e, struct member m)
{
    const bool is_null = str_is(m.value, "null"), is_string = m.value.p[0] == '"';
#define TAKE_INTEGER(name)                                                                         \
    if (str_is(m.key.bytes, #name))                                                                \
        return take_number(e, &e->name, m);
    FIXED_INTEGERS(TAKE_INTEGER)
    if (str_is(m.key.bytes, "class"))
        return (e->class = class_named(unquoted(m.value).bytes)) != CLASS_NONE || is_null;
    if (str_is(m.key.bytes, "name") && (is_string || is_null))
        e->name = is_null ? NO_ESCAPED : unquoted(m.value);
    else if (str_is(m.key.bytes, "args"))
        e->args = is_null ? NO_STR : m.value;
    else
        return false;
    return true;
}

INLINE bool is_fixed(struct str key)
{
#define IS_KEY(name) str_is(key, #name) ||
    return key.n <= strlen("device") &&
           (FIXED_INTEGERS(IS_KEY) IS_KEY(class) IS_KEY(name) IS_KEY(args) false);
}

bool is_fixed_key(struct str key)
{
    return is_fixed(key);
}

INLINE bool take_prefix(struct str *rest, const char *prefix)
{
    const size_t length = strlen(prefix);
    if (rest->n <= length || memcmp(rest->p, prefix, length) != 0)
        return false;
    *rest = (struct str){rest->p + length, rest->n - length};
    return true;
}

/* Takes a plain integer, or nothing. The line's last brace bounds the digits. */
INLINE bool take_integer(struct str *rest, int64_t *value)
{
    if (is_digit(rest->p[0]) && rest->p[1] == ',') {
        *value = rest->p[0] - '0';
        *rest = (struct str){rest->p + 1, rest->n - 1};
        return true;
    }
    const bool negative = rest->p[0] == '-';
    const char *const digits = rest->p + negative, *p = digits;
    uint64_t sum = 0;
    if (rest->n > 9)
        p += parse_eight_digits(p, &sum);
    for (; is_digit(*p); p++)
        sum = sum * 10 + (uint64_t)(*p - '0');
    if (p == digits || p - digits > 18 || (*p != ',' && *p != '}'))
        return false;
    *value = negative ? -(int64_t)sum : (int64_t)sum;
    *rest = str_between(p, rest->p + rest->n);
    return true;
}

/* Takes the rest of a string that has no escape, or nothing. */
INLINE bool take_plain_string(struct str *rest, struct str *text)
{
    const size_t length = str_find_either(*rest, '"', '\\');
    if (length == rest->n || rest->p[length] != '"')
        return false;
    *text = str_head(*rest, length);
    *rest = str_from(*rest, length + 1);
    return true;
}

/* The fixed keys, as far as they stand in their order and in their plainest form. */
static void take_in_order(struct event *e, struct str *rest)
{
    struct str next, class;
#define TAKE_IN_ORDER(key)                                                                         \
    if (next = *rest, take_prefix(&next, ",\"" #key "\":") && take_integer(&next, &e->key))        \
        *rest = next;
    FIXED_INTEGERS(TAKE_IN_ORDER)
    if (next = *rest, take_prefix(&next, ",\"class\":\"") && take_plain_string(&next, &class) &&
                          (e->class = class_named(class)))
        *rest = next;
    if (next = *rest,
        take_prefix(&next, ",\"name\":\"") && take_plain_string(&next, &e->name.bytes))
        *rest = next;
}

/* `args` is the last member of our own lines, and nearly always flat: one search proves both. */
static bool take_flat_args(struct event *e, struct str *rest)
{
    struct str inside = *rest;
    if (!take_prefix(&inside, ",\"args\":{") || str_find_either(inside, '{', '}') + 2 != inside.n ||
        !str_ends(inside, "}}"))
        return false;
    e->args = (struct str){inside.p - 1, inside.n};
    *rest = str_from(*rest, rest->n - 1);
    return true;
}

/* fields.n if there is none. */
static size_t find_field(const struct event *e, struct str key)
{
    size_t at = 0;
    while (at < e->fields.n && !str_equal(e->fields.at[at].key.bytes, key))
        at++;
    return at;
}

static void remove_field(struct event *e, size_t at)
{
    if (at < e->fields.n)
        memmove(&e->fields.at[at], &e->fields.at[at + 1],
                (--e->fields.n - at) * sizeof *e->fields.at);
}

/* Of a fixed key that is given twice the later counts, as in jq. */
static void take_member(struct event *e, struct member m)
{
    if (!is_fixed(m.key.bytes) || !take_fixed(e, m))
        vec_push(&e->fields, m);
    else
        for (size_t at; (at = find_field(e, m.key.bytes)) < e->fields.n;)
            remove_field(e, at);
}

bool event_parse(struct event *e, struct str line)
{
    struct str rest = line, kind;
    if (!take_prefix(&rest, "{\"kind\":\"") || line.p[line.n - 1] != '}')
        return false;
    if (!take_plain_string(&rest, &kind)) {
        struct member first;
        if (rest = line, !member_next(&rest, &first))
            return false;
        kind = unquoted(first.value).bytes;
    }
    reset(e, kind_named(kind));
    e->kind_name = as_escaped(kind);
    e->line = line;
    take_in_order(e, &rest);
    for (struct member m;
         rest.p[0] == ',' && !take_flat_args(e, &rest) && member_next(&rest, &m);) {
        if (!rest.n)
            return false;
        take_member(e, m);
    }
    return rest.n == 1;
}

void event_patch(struct event *e, struct str patch)
{
    for (struct member m; member_next(&patch, &m);) {
        const bool leaves_fields =
            (is_fixed(m.key.bytes) && take_fixed(e, m)) || str_is(m.value, "null");
        const size_t at = find_field(e, m.key.bytes);
        if (leaves_fields)
            remove_field(e, at);
        else if (at < e->fields.n)
            e->fields.at[at] = m;
        else
            vec_push(&e->fields, m);
    }
}

const struct member *event_misfit(const struct event *e)
{
#define IS_INTEGER(name) str_is(m->key.bytes, #name) ||
    vec_each (const struct member, m, &e->fields)
        if (FIXED_INTEGERS(IS_INTEGER) false)
            return m;
    return NULL;
}

struct escaped event_innermost_range(const struct event *e)
{
    return last_element(event_json(e, F_RANGES));
}

/* put_int(), for a key that is known with its punctuation, and is not the first. */
INLINE void add_fixed(struct buf *b, const char *start, int64_t value)
{
    if (value == NONE)
        return;
    buf_text(b, start);
    if (value >= -EXACT_IN_DOUBLE && value <= EXACT_IN_DOUBLE)
        buf_int(b, value);
    else
        buf_printf(b, "\"%" PRId64 "\"", value);
}

void event_start(struct buf *b, const struct event *e)
{
    buf_text(b, "{\"kind\":");
    buf_quoted(b, e->kind_name.p && e->kind == KIND_UNKNOWN ? e->kind_name
                                                            : as_escaped(kind_names[e->kind]));
#define PUT_INTEGER(key) add_fixed(b, ",\"" #key "\":", e->key);
    FIXED_INTEGERS(PUT_INTEGER)
    put_escaped(b, "class", as_escaped(str_of(class_names[e->class])));
    put_escaped(b, "name", e->name);
}

void event_end(struct buf *b)
{
    buf_text(b, "}\n");
}

void event_write(struct buf *b, const struct event *e)
{
    event_start(b, e);
    vec_each (const struct member, m, &e->fields) {
        put_escaped_key(b, m->key);
        buf_add(b, m->value);
    }
    put_json(b, F_ARGS, e->args);
    event_end(b);
}
