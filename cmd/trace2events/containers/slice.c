#include "slice.h"

#include "source.h"

static int64_t thread_id(const struct json *value, struct escaped *label)
{
    const int64_t id = parse_int(json_text(value).bytes);
    if (!json_text(value).p || (id >= -EXACT_IN_DOUBLE && id <= EXACT_IN_DOUBLE))
        return id;
    *label = json_text(value);
    return label_id(*label);
}

struct slice slice_parse(const struct json *object, int32_t scale)
{
    struct slice s = {.ts = NONE, .dur = NONE, .pid = NONE, .tid = NONE, .object = object};
    json_each_member (key, object) {
        const struct json *value = key + 1;
        if (str_is(key->text, "ph"))
            s.phase = (char)(json_text(value).n == 1 ? value->text.p[0] : '?');
        else if (str_is(key->text, "ts"))
            s.ts = parse_scaled(json_text(value).bytes, scale);
        else if (str_is(key->text, "dur"))
            s.dur = parse_scaled(json_text(value).bytes, scale);
        else if (str_is(key->text, "cat"))
            s.cat = json_text(value);
        else if (str_is(key->text, "pid"))
            s.pid = thread_id(value, &s.pid_label);
        else if (str_is(key->text, "tid"))
            s.tid = thread_id(value, &s.tid_label);
        else if (str_is(key->text, "name"))
            s.name = json_text(value);
        else if (str_is(key->text, "args"))
            s.args = value;
    }
    return s;
}

struct escaped slice_id(const struct slice *slice)
{
    const struct json *id2 = json_get(slice->object, "id2");
    return json_text(
        id2 && id2->size > 2 && id2->type == JSON_OBJECT ? id2 + 2 : json_get(slice->object, "id"));
}

/* A list such as "a|b". Its words' lengths and first letters spare most keys the search. */
struct key_list {
    const char *words;
    uint64_t lengths, letters; /* a bit for each */
};

static struct key_list key_list_of(const char *words)
{
    /* The lists are literals, and neighbouring events mostly have the same. */
    static _Thread_local struct key_list last;
    struct key_list list = {words, 0, 0};
    if (!*words || words == last.words)
        return *words ? last : list;
    for (const char *p = words, *word = words; *p; p++) {
        if (p[1] == '|' || !p[1]) {
            list.lengths |= UINT64_C(1) << (size_t)(p + 1 - word) % 64;
            list.letters |= UINT64_C(1) << (uint8_t)*word % 64;
            word = p + 2;
        }
    }
    return last = list;
}

static bool is_listed(struct str key, struct key_list list)
{
    return list.lengths >> key.n % 64 & 1 && list.letters >> (uint8_t)key.p[0] % 64 & 1 &&
           str_choice(key, list.words) >= 0;
}

void put_args(struct buf *b, const struct json *args, const char *promoted)
{
    const struct key_list list = key_list_of(promoted);
    json_each_member (key, args) {
        if (!is_listed(key->text, list)) {
            put_escaped_key(b, json_text(key));
            buf_json(b, key + 1);
        }
    }
}

/* Whole members with the commas between them, or nothing if `to` is not past `from`. */
static void put_members(struct buf *b, const char *from, const char *to)
{
    if (from >= to)
        return;
    if (b->p[b->n - 1] != '{')
        buf_char(b, ',');
    buf_add(b, str_between(from, to));
}

void put_compact_args(struct buf *b, const struct json *args, const char *promoted)
{
    if (!json_first(args, JSON_OBJECT))
        return;
    const struct key_list list = key_list_of(promoted);
    const char *from = args->text.p + 1;
    const struct json *searched = list.lengths ? args : NULL;
    json_each_member (key, searched) {
        if (is_listed(key->text, list)) {
            put_members(b, from, key->text.p - strlen(",\""));
            from = key[1].text.p + key[1].text.n + (key[1].type == JSON_STRING) + strlen(",");
        }
    }
    put_members(b, from, args->text.p + args->text.n - 1);
}

/* The models of PyTorch's operators read the inputs, and flowlink tells contexts apart. */
static bool is_read_later(struct str key)
{
    return str_is(key, "Input Dims") || str_is(key, "Input type") || str_is(key, "Input Strides") ||
           str_is(key, "Concrete Inputs") || str_is(key, "kernel_flop") ||
           str_is(key, "kernel_num_gb") || str_is(key, "context");
}

void put_lean_args(struct buf *b, const struct json *args, bool is_compact)
{
    json_each_member (key, args) {
        if (!is_read_later(key->text))
            continue;
        put_escaped_key(b, json_text(key));
        if (is_compact && key[1].type != JSON_STRING)
            buf_add(b, key[1].text);
        else
            buf_json(b, key + 1);
    }
}
