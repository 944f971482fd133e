#include "inputs.h"

/* By the start of the name; the first that fits counts. */
static const struct type {
    struct str name;
    double size;
    enum precision precision;
    bool is_real;
} types[] = {
    {LITERAL("float"), 4, FP32_MATRIX, true},
    {LITERAL("c10::BFloat16"), 2, FP16, true},
    {LITERAL("c10::Half"), 2, FP16, true},
    {LITERAL("long"), 8, ANY_PRECISION, false},
    {LITERAL("int"), 4, ANY_PRECISION, false},
    {LITERAL("bool"), 1, ANY_PRECISION, false},
    {LITERAL("double"), 8, FP64_MATRIX, true},
    {LITERAL("c10::Float8"), 1, FP8, true},
    {LITERAL("c10::Float4"), 1, FP4, true},
    {LITERAL("signed char"), 1, INT8, false},
    {LITERAL("unsigned char"), 1, INT8, false},
    {LITERAL("short"), 2, ANY_PRECISION, false},
    {LITERAL("unsigned int"), 4, ANY_PRECISION, false},
    {LITERAL("c10::complex<float>"), 8, ANY_PRECISION, true},
    {LITERAL("c10::complex<double>"), 16, ANY_PRECISION, true},
};

static size_t split(struct str list, struct str *items)
{
    size_t count = 0;
    for (struct str item; count <= MOST_INPUTS && element_next(&list, &item); count++)
        if (count < MOST_INPUTS)
            items[count] = unquoted(item).bytes;
    return count;
}

bool inputs_parse(struct inputs *in, struct str args)
{
    size_t count = 0;
    memset(in, 0, sizeof *in);
    for (struct member m; member_next(&args, &m);) {
        /* trace2events --lean has a list of these keys too. */
        if (str_is(m.key.bytes, "Input Dims"))
            count = split(m.value, in->dims);
        else if (str_is(m.key.bytes, "Input type"))
            split(m.value, in->types);
        else if (str_is(m.key.bytes, "Input Strides"))
            split(m.value, in->strides);
        else if (str_is(m.key.bytes, "Concrete Inputs"))
            split(m.value, in->values);
        else if (str_is(m.key.bytes, "kernel_flop"))
            in->flops = parse_real(unquoted(m.value).bytes);
        else if (str_is(m.key.bytes, "kernel_num_gb"))
            in->gigabytes = parse_real(unquoted(m.value).bytes);
    }
    in->has_more = count > MOST_INPUTS;
    in->count = in->has_more ? MOST_INPUTS : count;
    return count > 0;
}

static double number_of(struct str text)
{
    const int64_t integer = parse_int(text);
    return integer != NONE         ? (double)integer
           : str_is(text, "True")  ? 1
           : str_is(text, "False") ? 0
                                   : parse_real(text);
}

/* From "[8,3,224]", or "[2, 2]" and "[True, False]". Too many dimensions make the last unknown. */
static struct shape parse_list(struct str list)
{
    struct shape shape = {0};
    struct str rest = str_without_suffix(str_from(list, 1), "]"), item;
    if (!str_starts(list, "[") || !rest.n)
        return shape;
    while (str_split(&rest, ',', &item)) {
        if (shape.rank == MOST_DIMENSIONS)
            shape.size[MOST_DIMENSIONS - 1] = NAN;
        else
            shape.size[shape.rank++] = number_of(str_trim(item));
    }
    return shape;
}

static double elements_of(const struct shape *shape)
{
    double elements = 1;
    for (size_t i = 0; i < shape->rank; i++)
        elements *= shape->size[i] >= 0 ? shape->size[i] : (double)NAN;
    return elements;
}

static const struct type *type_named(struct str name)
{
    for (size_t i = 0; name.n && i < COUNT(types); i++)
        if (name.p[0] == types[i].name.p[0] &&
            str_equal(str_head(name, types[i].name.n), types[i].name))
            return &types[i];
    return NULL;
}

struct shape input_strides(const struct inputs *in, size_t position)
{
    return parse_list(position < MOST_INPUTS ? in->strides[position] : NO_STR);
}

struct tensor input_tensor(const struct inputs *in, size_t position)
{
    struct tensor t = {.elements = NAN, .stored = NAN, .item_size = NAN};
    if (position >= in->count || str_starts(in->dims[position], "[["))
        return t;
    const struct type *type = type_named(in->types[position]);
    t.shape = parse_list(in->dims[position]);
    if (!type && !t.shape.rank)
        return t;
    t.elements = t.stored = elements_of(&t.shape);
    /* It must not pass for one that was left out. */
    if (isnan(t.elements))
        return (struct tensor){.elements = INFINITY, .stored = INFINITY, .item_size = NAN};
    if (type) {
        t.item_size = type->size;
        t.precision = type->precision;
        t.is_real = type->is_real;
    }
    if (str_has(in->strides[position], "[0") || str_has(in->strides[position], ",0")) {
        const struct shape strides = input_strides(in, position);
        for (size_t i = 0; strides.rank == t.shape.rank && i < strides.rank; i++)
            t.stored /= strides.size[i] == 0 && t.shape.size[i] > 0 ? t.shape.size[i] : 1;
    }
    return t;
}

double input_list_elements(const struct inputs *in, size_t position)
{
    struct str list = position < MOST_INPUTS ? in->dims[position] : NO_STR, item;
    double sum = 0;
    if (!str_starts(list, "[["))
        return NAN;
    while (element_next(&list, &item)) {
        const struct shape shape = parse_list(item);
        sum += elements_of(&shape);
    }
    return sum;
}

double input_number(const struct inputs *in, size_t position)
{
    return position < MOST_INPUTS && in->values[position].n ? number_of(in->values[position])
                                                            : (double)NAN;
}

struct shape input_numbers(const struct inputs *in, size_t position)
{
    return parse_list(position < MOST_INPUTS ? in->values[position] : NO_STR);
}

double input_setting(const struct inputs *in, size_t position, size_t axis)
{
    const struct shape list = input_numbers(in, position);
    return list.rank ? list.size[axis < list.rank ? axis : 0] : (double)NAN;
}

double size_along(const struct tensor *t, double axis)
{
    axis += axis < 0 ? (double)t->shape.rank : 0;
    return axis >= 0 && axis < (double)t->shape.rank ? t->shape.size[(size_t)axis] : (double)NAN;
}
