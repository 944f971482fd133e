#include "torch_scopes.h"

#include "readers/common/labels.h"
#include "text.h"

enum { SHAPES_SHOWN = 4, DIMENSIONS_SHOWN = 8 };

/* The framework, and the parts of Python's library that turn up under a model. */
static const char libraries[] =
    "|torch|functorch|triton|typing|typing_extensions|contextlib|functools|enum|threading|abc|os|"
    "collections|_collections_abc|dataclasses|inspect|logging|weakref|_weakrefset|copy|copyreg|"
    "multiprocessing|concurrent|asyncio|queue|selectors|socket|subprocess|runpy|importlib|pathlib|"
    "posixpath|genericpath|re|sre_compile|sre_parse|warnings|traceback|linecache|tokenize|pickle|"
    "random|operator|types|numbers|string|textwrap|codecs|encodings|ctypes|ast|dis|tempfile|shutil|"
    "signal|uuid|datetime|decimal|fractions|statistics|heapq|bisect|struct|hashlib|base64|io|"
    "reprlib|pprint|fnmatch|glob|gzip|zipfile|tarfile|argparse|unittest|contextvars|ssl|http|"
    "urllib|json|";

/* One search of the list, where str_choice() would make one for each name in it. */
static bool is_library(struct str package)
{
    char word[32] = "|";
    if (!package.n || package.n + sizeof "||" > sizeof word)
        return false;
    memcpy(word + 1, package.p, package.n);
    word[1 + package.n] = '|';
    return str_has((struct str)LITERAL(libraries), word);
}

/* A frame is "PATH(LINE): FUNCTION". The profiler cuts sys.path off most paths, but not off all. */
static bool is_users_frame(struct str frame)
{
    struct str path = str_before(frame, "(");
    if (!path.n || path.n == frame.n || path.p[0] == '<' || str_has(path, "/torchinductor_") ||
        str_has(path, "/triton/"))
        return false;
    if (str_has(path, "-packages/"))
        path = str_after(path, "-packages/");
    else if (str_has(path, "/lib/python3"))
        return false;
    return !is_library(str_without_suffix(str_before(path, "/"), ".py"));
}

/* Of "<built-in method to of Tensor object at 0x7f5c>", whose address differs from call to call. */
static struct escaped without_address(struct escaped frame)
{
    const struct str stem = str_before(frame.bytes, " object at 0x");
    return stem.n < frame.n ? as_escaped(str_from(stem, 1)) : NO_ESCAPED;
}

void put_frame_facts(struct buf *extra, struct escaped name)
{
    put_flag(extra, F_FRAME, true);
    if (str_starts(name.bytes, "nn.Module: "))
        put_escaped(extra, F_MODULE, escaped_after(name, ": "));
    else if (str_starts(name.bytes, "<"))
        put_escaped(extra, F_STEM, without_address(name));
    else
        put_flag(extra, F_USER_CODE, is_users_frame(name.bytes));
}

static struct str short_type(struct str type)
{
    static const struct {
        struct str name, brief;
    } types[] = {
        {LITERAL("float"), LITERAL("f32")},        {LITERAL("c10::BFloat16"), LITERAL("bf16")},
        {LITERAL("c10::Half"), LITERAL("f16")},    {LITERAL("long int"), LITERAL("i64")},
        {LITERAL("long"), LITERAL("i64")},         {LITERAL("int"), LITERAL("i32")},
        {LITERAL("double"), LITERAL("f64")},       {LITERAL("signed char"), LITERAL("i8")},
        {LITERAL("unsigned char"), LITERAL("u8")}, {LITERAL("short int"), LITERAL("i16")},
        {LITERAL("TensorList"), LITERAL("list")}};
    for (size_t i = 0; i < COUNT(types); i++)
        if (str_equal(type, types[i].name))
            return types[i].brief;
    return str_starts(type, "c10::") ? str_from(type, strlen("c10::")) : type;
}

/* "8x128". A list of tensors has lists for sizes, and gives only its length. */
static void add_dimensions(struct buf *b, const struct json *sizes)
{
    int64_t count = 0;
    const bool is_list = sizes[1].type != JSON_NUMBER;
    json_each (size, sizes) {
        if (count++ >= DIMENSIONS_SHOWN || is_list || size->type != JSON_NUMBER)
            continue;
        if (count > 1)
            buf_char(b, 'x');
        buf_add(b, size->text);
    }
    if (is_list)
        buf_int(b, count);
    else if (count > DIMENSIONS_SHOWN)
        buf_text(b, "x..");
}

/* "bf16[1024] [8944x1024] [1024x1024]": the inputs that have dimensions, a type where it changes.
 */
static void put_shape(struct buf *b, const struct json *dimensions, const struct json *types)
{
    const struct json *type = json_first(types, JSON_ARRAY);
    struct str last = NO_STR;
    int64_t count = 0;
    json_each (sizes, dimensions) {
        const struct json *own = type && type < types + types->size ? type : NULL;
        type = own ? own + own->size : NULL;
        if (sizes->type != JSON_ARRAY || sizes->size == 1 || count++ >= SHAPES_SHOWN)
            continue;
        if (count == 1)
            put_key(b, F_SHAPE);
        buf_char(b, count == 1 ? '"' : ' ');
        if (!str_equal(json_text(own).bytes, last))
            buf_add(b, short_type(last = json_text(own).bytes));
        buf_char(b, '[');
        add_dimensions(b, sizes);
        buf_char(b, ']');
    }
    if (count > SHAPES_SHOWN) {
        buf_text(b, " +");
        buf_int(b, count - SHAPES_SHOWN);
    }
    if (count)
        buf_char(b, '"');
}

/* Before frames were events, each operator listed its own, the innermost first. */
static struct escaped caller_in(struct escaped stack)
{
    for (struct str rest = stack.bytes, frame; rest.n && str_split(&rest, ';', &frame);)
        if (is_users_frame(frame))
            return as_escaped(frame);
    return NO_ESCAPED;
}

/* These get memory for the operator around them. */
static bool is_allocator(struct str name)
{
    return str_starts(name, "aten::empty") || str_starts(name, "aten::new_empty") ||
           str_starts(name, "aten::resize_");
}

int64_t put_operator_facts(struct buf *extra, struct escaped name, const struct json *args)
{
    const struct json *dimensions = NULL, *types = NULL;
    const size_t before = extra->n;
    int64_t forward_number = 0;
    if (!str_starts(name.bytes, "aten::"))
        put_label_facts(extra, name);
    const bool is_labelled = extra->n > before;
    json_each_member (key, args) {
        if (str_is(key->text, "Input Dims") || str_is(key->text, "Input dims"))
            dimensions = key + 1;
        else if (str_is(key->text, "Input type"))
            types = key + 1;
        else if (str_is(key->text, "Fwd thread id"))
            forward_number = max64(parse_int(key[1].text), 0);
        else if (str_is(key->text, "Sequence number") && !str_starts(key[1].text, "-"))
            put_int(extra, F_SEQUENCE, parse_int(key[1].text));
        else if (str_is(key->text, "Call stack"))
            put_escaped(extra, F_CALLER, caller_in(json_text(key + 1)));
    }
    if (forward_number && !is_labelled)
        put_word(extra, F_PASS, "backward");
    put_flag(extra, F_ALLOCATOR, is_allocator(name.bytes));
    put_shape(extra, dimensions, types);
    return forward_number;
}
