#include "event.h"

#define WORD(text)                                                                                 \
    {                                                                                              \
        text, sizeof(text) - 1                                                                     \
    }

static const struct str kind_names[KIND_COUNT] = {
    WORD("kernel"), WORD("copy"),  WORD("memset"), WORD("graph"),  WORD("op"),     WORD("api"),
    WORD("fence"),  WORD("range"), WORD("mark"),   WORD("sample"), WORD("alloc"),  WORD("flow"),
    WORD("other"),  WORD(""),      WORD("begin"),  WORD("end"),    WORD("source"), WORD("device"),
    WORD("track"),  WORD("usage"), WORD("job"),
};
static const char *const class_names[CLASS_COUNT] = {NULL, "compute", "comm", "memory"};

/* The integer fixed keys, in the order in which they are written. */
#define FIXED_INTEGERS(X) X(ts) X(dur) X(src) X(id) X(pid) X(tid) X(device) X(stream) X(corr)

const char *kind_name(enum kind kind)
{
    return kind_names[kind].p;
}

enum kind kind_named(struct str name)
{
    for (enum kind kind = 0; kind < KIND_COUNT; kind++)
        if (name.n && name.n == kind_names[kind].n && name.p[0] == kind_names[kind].p[0] &&
            str_equal(name, kind_names[kind]))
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

static void reset(struct event *e, enum kind kind)
{
#define FORGET(key) e->key = NONE;
    FIXED_INTEGERS(FORGET)
    e->kind = kind;
    e->kind_name = kind_names[kind];
    e->class = CLASS_NONE;
    e->name = e->args = e->line = NO_STR;
    e->fields.n = 0;
}

struct event event_of(enum kind kind)
{
    struct event e = {0};
    reset(&e, kind);
    return e;
}

void event_free(struct event *e)
{
    free(e->fields.at);
    *e = (struct event){0};
}

/* Stores a fixed key that stands out of place. One of the wrong type stays an ordinary field. */
static bool take_fixed(struct event *e, struct member m)
{
    const bool is_null = str_is(m.value, "null"), is_string = m.value.p[0] == '"';
#define TAKE_INTEGER(name)                                                                         \
    if (str_is(m.key, #name))                                                                      \
        return (e->name = parse_id(unquoted(m.value))) != NONE || is_null;
    FIXED_INTEGERS(TAKE_INTEGER)
    if (str_is(m.key, "class"))
        return (e->class = class_named(unquoted(m.value))) != CLASS_NONE || is_null;
    if (str_is(m.key, "name") && (is_string || is_null))
        e->name = is_null ? NO_STR : unquoted(m.value);
    else if (str_is(m.key, "args"))
        e->args = is_null ? NO_STR : m.value;
    else
        return false;
    return true;
}

/* Takes `prefix` and the plain integer after it. The line's last brace bounds the digits. */
static inline void take_integer(struct str *rest, struct str prefix, int64_t *value)
{
    if (rest->n <= prefix.n || memcmp(rest->p, prefix.p, prefix.n) != 0)
        return;
    const bool negative = rest->p[prefix.n] == '-';
    const char *const digits = rest->p + prefix.n + negative, *p = digits;
    uint64_t sum = 0;
    for (; is_digit(*p); p++)
        sum = sum * 10 + (uint64_t)(*p - '0');
    if (p == digits || p - digits > 18 || (*p != ',' && *p != '}'))
        return;
    *value = negative ? -(int64_t)sum : (int64_t)sum;
    *rest = str_from(*rest, (size_t)(p - rest->p));
}

/* `args` is the last member of our own lines, and nearly always flat: two searches prove both. */
static bool take_flat_args(struct event *e, struct str *rest)
{
    static const char prefix[] = ",\"args\":{";
    if (!str_starts(*rest, prefix) || !str_ends(*rest, "}}"))
        return false;
    const struct str inside =
        str_head(str_from(*rest, strlen(prefix)), rest->n - strlen(prefix) - 2);
    if (memchr(inside.p, '}', inside.n) || memchr(inside.p, '{', inside.n))
        return false;
    e->args = (struct str){inside.p - 1, inside.n + 2};
    *rest = str_from(*rest, rest->n - 1);
    return true;
}

bool event_parse(struct event *e, struct str line)
{
    static const char prefix[] = "{\"kind\":\"";
    struct str rest = line;
    struct member m;
    if (!str_starts(line, prefix) || line.p[line.n - 1] != '}' || !member_next(&rest, &m))
        return false;
    reset(e, kind_named(unquoted(m.value)));
    e->kind_name = unquoted(m.value);
    e->line = line;
#define TAKE_IN_ORDER(key) take_integer(&rest, str_of(",\"" #key "\":"), &e->key);
    FIXED_INTEGERS(TAKE_IN_ORDER)
    while (rest.p[0] == ',' && !take_flat_args(e, &rest) && member_next(&rest, &m)) {
        if (!rest.n)
            return false;
        if (!take_fixed(e, m))
            vec_push(&e->fields, m);
    }
    return rest.n == 1;
}

void event_patch(struct event *e, struct str patch)
{
    for (struct member m; member_next(&patch, &m);) {
        if (take_fixed(e, m))
            continue;
        size_t at = 0;
        while (at < e->fields.n && !str_equal(e->fields.at[at].key, m.key))
            at++;
        if (at == e->fields.n)
            vec_push(&e->fields, m);
        e->fields.at[at] = m;
        if (str_is(m.value, "null"))
            memmove(&e->fields.at[at], &e->fields.at[at + 1], (--e->fields.n - at) * sizeof m);
    }
}

struct str event_json(const struct event *e, const char *key)
{
    const struct str wanted = str_of(key);
    vec_each (const struct member, m, &e->fields)
        if (str_equal(m->key, wanted))
            return str_is(m->value, "null") ? NO_STR : m->value;
    return NO_STR;
}

struct str event_string(const struct event *e, const char *key)
{
    return unquoted(event_json(e, key));
}

int64_t event_int(const struct event *e, const char *key)
{
    return parse_id(event_string(e, key));
}

double event_real(const struct event *e, const char *key)
{
    return parse_real(event_string(e, key));
}

bool event_flag(const struct event *e, const char *key)
{
    return str_is(event_json(e, key), "true");
}

struct str event_innermost_range(const struct event *e)
{
    struct str ranges = event_json(e, "ranges"), range, last = NO_STR;
    while (element_next(&ranges, &range))
        last = unquoted(range);
    return last;
}

void event_start(struct buf *b, const struct event *e)
{
    buf_text(b, "{\"kind\":");
    buf_quoted(b, e->kind_name.p && e->kind == KIND_UNKNOWN ? e->kind_name : kind_names[e->kind]);
#define PUT_INTEGER(key) put_int(b, #key, e->key);
    FIXED_INTEGERS(PUT_INTEGER)
    put_escaped(b, "class", str_of(class_names[e->class]));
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
    put_json(b, "args", e->args);
    event_end(b);
}
