#include "analysis/keys.h"

#include "analysis/stem.h"
#include "base/diag.h"

enum { HELP_WIDTH = 72 };

static bool append_text(struct buf *raw, struct escaped text)
{
    buf_unescape(raw, text);
    return text.p != NULL;
}

static bool append_number(struct buf *raw, int64_t number)
{
    if (number != NONE)
        buf_int(raw, number);
    return number != NONE;
}

#define KEY_FUNCTION(name)                                                                         \
    static bool name(struct buf *raw, __attribute__((unused)) const struct catalog *c,             \
                     const struct event *e)

KEY_FUNCTION(own_name)
{
    return append_text(raw, e->name);
}

KEY_FUNCTION(stem)
{
    struct buf scratch = {0};
    buf_name_stem(raw, unescape(e->name, &scratch));
    buf_free(&scratch);
    return true;
}

KEY_FUNCTION(range)
{
    return append_text(raw, event_innermost_range(e));
}

KEY_FUNCTION(work_class)
{
    buf_text(raw, class_name(event_class(e)));
    return true;
}

KEY_FUNCTION(name_and_memory)
{
    const struct escaped memory = event_string(e, F_INPUT_MEMORY);
    append_text(raw, e->name);
    buf_text(raw, memory.n ? " (" : "");
    append_text(raw, memory);
    buf_text(raw, memory.n ? ")" : "");
    return e->name.p != NULL;
}

struct escaped module_class(struct escaped instance)
{
    struct str name = instance.bytes;
    while (name.n && is_digit(name.p[name.n - 1]))
        name.n--;
    return name.n < instance.n && name.n > 1 && str_ends(name, "_")
               ? as_escaped(str_head(name, name.n - 1))
               : instance;
}

KEY_FUNCTION(module)
{
    return append_text(raw, module_class(last_element(event_json(e, F_MODULES))));
}

KEY_FUNCTION(stream)
{
    return append_number(raw, e->stream);
}

KEY_FUNCTION(device)
{
    return append_number(raw, or_else(e->device, 0));
}

KEY_FUNCTION(rank)
{
    return append_number(raw, event_int(catalog_source(c, e->src), F_RANK));
}

KEY_FUNCTION(hint_rules)
{
    const size_t before = raw->n;

    for (struct str hints = event_json(e, F_HINTS), hint; element_next(&hints, &hint);) {
        buf_text(raw, raw->n > before ? "," : "");
        buf_unescape(raw, member_string(hint, F_RULE));
    }
    return raw->n > before;
}

KEY_FUNCTION(size)
{
    return append_number(
        raw, e->class == CLASS_COMM || e->kind != KIND_KERNEL ? event_int(e, F_BYTES) : NONE);
}

static const char stacks[] = "Python stacks (with_stack=True in PyTorch's profiler)";

static const struct work_key keys[] = {
    {"name", "kernel", .append = own_name, .is_symbol = true},
    {"stem", "kernel", .append = stem, .is_symbol = true},
    {"op", "operator", F_OP, .filter = "flowlink",
     .capture = "the host's operators (ProfilerActivity.CPU in PyTorch's profiler)"},
    {"range", "range", .append = range, .filter = "flowlink",
     .capture = "ranges (record_function, NVTX or ROCTx)"},
    {"class", "class", .append = work_class},
    {"category", "category", F_CATEGORY, .filter = "utilization"},
    {"memory", "kernel (input memory)", .append = name_and_memory, .filter = "utilization",
     .is_symbol = true},
    {"step", "step", F_STEP, .filter = "flowlink",
     .capture = "step markers (or use flowlink --step, or findsteps)"},
    {"phase", "phase", F_PHASE, .filter = "flowlink", .capture = "a serving engine's step labels"},
    {"pass", "pass", F_PASS, .filter = "flowlink",
     .capture = "the host's operators (ProfilerActivity.CPU in PyTorch's profiler)"},
    {"module", "module", .append = module, .filter = "flowlink", .capture = stacks},
    {"caller", "caller", F_CALLER, .filter = "flowlink", .capture = stacks},
    {"shape", "shape", F_SHAPE, .filter = "flowlink",
     .capture = "shapes (record_shapes=True in PyTorch's profiler)"},
    {"hint", "hints", .append = hint_rules, .filter = "utilization",
     .capture = "a vendor whose model gives hints, as Tenstorrent's does"},
    {"stream", "stream", .append = stream},
    {"device", "device", .append = device},
    {"rank", "rank", .append = rank},
    {"members", "members", F_MEMBERS, .filter = "mergedevices", .capture = "collectives"},
    {"size", "size", .append = size},
};

void keys_list(struct buf *out)
{
    buf_text(out, "\nKeys:\n ");
    for (size_t i = 0, line = out->n; i < COUNT(keys); i++) {
        if (out->n - line > HELP_WIDTH - strlen(keys[i].name)) {
            buf_text(out, "\n ");
            line = out->n;
        }
        buf_printf(out, " %s", keys[i].name);
    }
    buf_char(out, '\n');
}

static const struct work_key *key_named(const char *flag, struct str name)
{
    struct buf all = {0};
    for (size_t i = 0; i < COUNT(keys); i++)
        if (str_is(name, keys[i].name) || (!i && str_is(name, "kernel")))
            return &keys[i];
    for (size_t i = 0; i < COUNT(keys); i++)
        buf_printf(&all, "%s%s", i ? "|" : "", keys[i].name);
    die_usage("--%s wants one of %s, not '%.*s'", flag, all.p, SHOW(name));
}

static struct grouping grouping_of(const char *flag, struct str list)
{
    struct grouping g = {0};
    for (struct str name; str_split(&list, ',', &name);) {
        vec_push(&g.keys, key_named(flag, str_trim(name)));
        buf_printf(&g.title, "%s%s", g.title.n ? ", " : "", g.keys.at[g.keys.n - 1]->title);
    }
    return g;
}

struct grouping grouping_parse(const char *flag, const char *list)
{
    return grouping_of(flag, str_of(list ? list : "name"));
}

bool key_append(const struct work_key *key, struct buf *raw, const struct catalog *c,
                const struct event *e)
{
    return key->field ? append_text(raw, event_string(e, key->field)) : key->append(raw, c, e);
}

struct str grouping_value(struct grouping *g, const struct catalog *c, const struct event *e)
{
    struct buf *raw = buf_clear(&g->value);
    bool has_any = false;
    vec_each (const struct work_key *, key, &g->keys) {
        buf_text(raw, key == g->keys.at ? "" : " | ");
        const bool has = key_append(*key, raw, c, e);
        buf_text(raw, has ? "" : "(none)");
        has_any |= has;
        g->found |= (uint64_t)has << (key - g->keys.at) % 64;
    }
    g->was_used = true;
    return has_any ? buf_str(raw) : NO_STR;
}

const struct work_key *grouping_missing(const struct grouping *g)
{
    for (size_t i = 0; g->was_used && i < g->keys.n; i++)
        if (g->keys.at[i]->filter && !(g->found >> i % 64 & 1))
            return g->keys.at[i];
    return NULL;
}

bool grouping_is_symbol(const struct grouping *g)
{
    return g->keys.n == 1 && g->keys.at[0]->is_symbol;
}

void grouping_free(struct grouping *g)
{
    free(g->keys.at);
    buf_free(&g->value);
    buf_free(&g->title);
}

struct condition condition_parse(const char *flag, struct str text)
{
    if (!str_has(text, ":"))
        die_usage("--%s wants KEY:REGEX, such as op:aten::mm, not '%.*s'", flag, SHOW(text));
    const char *regex = str_copy(str_after(text, ":"));
    const struct condition w = {grouping_of(flag, str_before(text, ":")),
                                pattern_compile(flag, (struct words){.at = &regex, .n = 1})};
    free((char *)regex);
    return w;
}

bool condition_holds(struct condition *w, const struct catalog *c, const struct event *e)
{
    const struct str value = grouping_value(&w->key, c, e);
    return value.p && pattern_matches_raw(&w->pattern, value);
}

void condition_free(struct condition *w)
{
    grouping_free(&w->key);
    pattern_free(&w->pattern);
}
