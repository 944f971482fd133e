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
    static const struct str names[] = {
        LITERAL(""),       LITERAL("kernel"),  LITERAL("copy"),
        LITERAL("memset"), LITERAL("graph"),   LITERAL("record"),
        LITERAL("wait"),   LITERAL("capture"), LITERAL("capture-end"),
        LITERAL("poll"),   LITERAL("free"),    LITERAL("allocate")};
    const struct str name = event_string(call, F_ACTION).bytes;
#pragma GCC unroll 16
    for (enum action action = ACTION_NONE; action < COUNT(names); action++)
        if (str_equal(name, names[action]))
            return action;
    return ACTION_NONE;
}

static inline void reset(struct event *e, enum kind kind)
{
#define FORGET(key) e->key = NONE;
    FIXED_INTEGERS(FORGET)
    e->kind = kind;
    e->has_stray_integer = false;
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

#define IS_KEY(name) str_is(key, #name) ||

INLINE bool is_fixed_integer(struct str key)
{
    return FIXED_INTEGERS(IS_KEY) false;
}

INLINE bool is_fixed(struct str key)
{
    return key.n <= strlen("device") &&
           (FIXED_INTEGERS(IS_KEY) IS_KEY(class) IS_KEY(name) IS_KEY(args) false);
}

bool is_fixed_key(struct str key)
{
    return is_fixed(key);
}

/*
 * The functions that follow read the forms that our own tools write. Each returns the end of what
 * it took at `p`, or takes nothing and returns `p`, which leaves the text to the general code.
 */

INLINE bool has_prefix(const char *p, const char *end, const char *prefix)
{
    return end - p > (ptrdiff_t)strlen(prefix) && memcmp(p, prefix, strlen(prefix)) == 0;
}

/* An integer and then a comma. Eight bytes follow the prefix, and the line's brace ends the digits.
 */
INLINE const char *take_integer(const char *p, const char *prefix, int64_t *value)
{
    if (memcmp(p, prefix, strlen(prefix)) != 0)
        return p;
    const char *digits = p + strlen(prefix);
    if (digits[1] == ',' && is_digit(digits[0])) {
        *value = digits[0] - '0';
        return digits + 1;
    }
    uint64_t sum = 0;
    const char *after = digits + parse_eight_digits(digits, &sum);
    if (*after == ',' && after > digits) {
        *value = (int64_t)sum;
        return after;
    }
    const bool is_negative = *digits == '-';
    for (digits += is_negative, after += is_negative; is_digit(*after); after++)
        sum = sum * 10 + (uint64_t)(*after - '0');
    if (*after != ',' || after == digits || after - digits > 18)
        return p;
    *value = is_negative ? -(int64_t)sum : (int64_t)sum;
    return after;
}

/* A string that has no escape. The prefix ends with its opening quote. */
INLINE const char *take_string(const char *p, const char *end, const char *prefix, struct str *text)
{
    if (!has_prefix(p, end, prefix))
        return p;
    const char *const start = p + strlen(prefix);
    const char *const quote = start + str_find_either(str_between(start, end), '"', '\\');
    if (quote == end || *quote != '"')
        return p;
    *text = str_between(start, quote);
    return quote + 1;
}

/* The fixed keys, as far as they stand in their order and in their plainest form. */
INLINE const char *take_in_order(struct event *e, const char *p, const char *end)
{
    const ptrdiff_t looked_at = (ptrdiff_t)strlen(",\"device\":") + 8;
#define TAKE_IN_ORDER(key)                                                                         \
    if (end - p > looked_at)                                                                       \
        p = take_integer(p, ",\"" #key "\":", &e->key);
    FIXED_INTEGERS(TAKE_IN_ORDER)
    struct str class;
    const char *const after_class = take_string(p, end, ",\"class\":\"", &class);
    if (after_class != p && (e->class = class_named(class)))
        p = after_class;
    return take_string(p, end, ",\"name\":\"", &e->name.bytes);
}

INLINE bool has_brace(struct str text)
{
    if (text.n >= SIMD_WIDTH) {
        /* Only the braces, and a few rare characters, come after the letters. */
        simd late = simd_at(text.p + text.n - SIMD_WIDTH) > 'z';
        for (const char *p = text.p; p < text.p + text.n - SIMD_WIDTH; p += SIMD_WIDTH)
            late |= simd_at(p) > 'z';
        if (!simd_bits(late))
            return false;
    }
    return str_find_either(text, '{', '}') < text.n;
}

/* `args` is the last member of our own lines, and nearly always flat: one search proves both. */
INLINE const char *take_flat_args(struct event *e, const char *p, const char *end)
{
    static const char prefix[] = ",\"" F_ARGS "\":{";
    if (!has_prefix(p, end - 1, prefix) || end[-2] != '}' ||
        has_brace(str_between(p + strlen(prefix), end - 2)))
        return p;
    e->args = str_between(p + strlen(prefix) - 1, end - 1);
    return end - 1;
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
static void take_fixed_out_of_place(struct event *e, struct member m)
{
    if (take_fixed(e, m)) {
        for (size_t at; (at = find_field(e, m.key.bytes)) < e->fields.n;)
            remove_field(e, at);
    } else {
        vec_push(&e->fields, m);
    }
    e->has_stray_integer |= is_fixed_integer(m.key.bytes);
}

/* Whoever changes the fields calls this. A position too high for the index stands as its highest.
 */
static inline void index_fields(struct event *e)
{
    if (e->fields.n <= FEW_FIELDS)
        return;
    const size_t count = e->fields.n < UINT8_MAX ? e->fields.n : UINT8_MAX;
    const struct member *const fields = e->fields.at;
    memset(e->first_in_slot, (int)count, sizeof e->first_in_slot);
    for (size_t i = count; i--;)
        e->first_in_slot[key_slot(fields[i].key.bytes)] = (uint8_t)i;
}

/* NULL if the line does not start with its kind. */
INLINE const char *take_kind(struct event *e, struct str line)
{
    static const char prefix[] = "{\"kind\":\"";
    const char *const end = line.p + line.n;
    struct str kind = NO_STR;
    const char *after = take_string(line.p, end, prefix, &kind);
    if (!kind.p) {
        if (!has_prefix(line.p, end, prefix) ||
            !(after = value_end_any(line.p + strlen(prefix) - 1, end)))
            return NULL;
        kind = str_between(line.p + strlen(prefix), after - 1);
    }
    reset(e, kind_named(kind));
    e->kind_name = as_escaped(kind);
    return after;
}

bool event_parse(struct event *e, struct str line)
{
    if (!line.n || line.p[line.n - 1] != '}')
        return false;
    const char *const end = line.p + line.n, *p = take_kind(e, line);
    if (!p)
        return false;
    e->line = line;
    p = take_in_order(e, p, end);
    while ((p = take_flat_args(e, p, end)) < end && *p == ',') {
        struct str rest = str_between(p, end);
        struct member m;
        if (!member_next(&rest, &m))
            return false;
        if (is_fixed(m.key.bytes))
            take_fixed_out_of_place(e, m);
        else
            vec_push(&e->fields, m);
        p = rest.p;
    }
    index_fields(e);
    return p == end - 1;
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
    index_fields(e);
}

const struct member *event_misfit(const struct event *e)
{
    for (size_t i = 0; e->has_stray_integer && i < e->fields.n; i++)
        if (is_fixed_integer(e->fields.at[i].key.bytes))
            return &e->fields.at[i];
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

/* Copies the line from `*done` up to `old`, and writes `value` in place of that. */
static void replace_number(struct buf *b, const char **done, struct str old, int64_t value)
{
    buf_add(b, str_between(*done, old.p));
    add_fixed(b, "", value);
    *done = old.p + old.n;
}

/* Takes the fixed integer that starts `rest`, if it has this prefix, and returns its text. */
INLINE struct str take_fixed_text(struct str *rest, const char *prefix)
{
    if (!str_starts(*rest, prefix))
        return NO_STR;
    const struct str value = str_from(*rest, strlen(prefix));
    *rest = str_from(value, str_find_either(value, ',', '}'));
    return str_between(value.p, rest->p);
}

bool event_write_moved(struct buf *b, const struct event *e, int64_t src, int64_t shift)
{
    const char *done = e->line.p, *const end = e->line.p + e->line.n;
    struct str rest = str_between(e->kind_name.p + e->kind_name.n + 1, end);
    const struct str ts = take_fixed_text(&rest, ",\"ts\":");
    take_fixed_text(&rest, ",\"dur\":");
    const struct str old_src = take_fixed_text(&rest, ",\"src\":");
    if (e->has_stray_integer || !old_src.p)
        return false;
    if (ts.p && shift)
        replace_number(b, &done, ts, e->ts + shift);
    replace_number(b, &done, old_src, src);
    for (size_t i = 0; shift && i < e->fields.n; i++) {
        const int64_t time = member_time(&e->fields.at[i]);
        if (time != NONE)
            replace_number(b, &done, e->fields.at[i].value, time + shift);
    }
    buf_add(b, str_between(done, end));
    buf_char(b, '\n');
    return true;
}
