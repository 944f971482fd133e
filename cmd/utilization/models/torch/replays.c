/*
 * A `shape` is "bf16[1024] [8944x1024] [1024x1024] +2": the first tensors, with no scalars and no
 * strides. Nor does a replayed kernel say which others its operator had. So only operators that
 * need neither are rated, those that one kernel does.
 */
#include "sharing.h"

static struct str full_type(struct str brief)
{
    static const char *const names[] = {"float", "c10::BFloat16", "c10::Half",   "long",
                                        "int",   "double",        "signed char", "unsigned char",
                                        "short", "bool"};
    const int32_t known = str_choice(brief, "f32|bf16|f16|i64|i32|f64|i8|u8|i16|bool");
    return known >= 0                    ? str_of(names[known])
           : str_starts(brief, "Float8") ? str_of("c10::Float8")
                                         : NO_STR;
}

/* `dims` is a copy of the shape, which the inputs then point into. */
static void parse_shape(struct inputs *in, struct buf *dims)
{
    struct str rest = buf_str(dims), type = NO_STR;
    for (struct str piece; in->count < MOST_INPUTS && str_split(&rest, ' ', &piece);) {
        const struct str brief = str_before(piece, "["), sizes = str_from(piece, brief.n);
        in->has_more |= !sizes.n;
        if (!sizes.n)
            return;
        for (char *c = dims->p + (sizes.p - dims->p); c < sizes.p + sizes.n; c++)
            if (*c == 'x')
                *c = ',';
        type = brief.n ? full_type(brief) : type;
        in->types[in->count] = type;
        in->dims[in->count++] = sizes;
    }
}

static bool takes_one_kernel(const struct operator_rule *rule, struct kernel_traits traits)
{
    return rule->cost == matmul      ? traits.category == MATMUL
           : rule->cost == pointwise ? rule->category == ELEMENTWISE
                                     : rule->cost == all_once || rule->cost == generated_kernel ||
                                           rule->cost == in_place_pair;
}

struct estimate replayed_estimate(const struct event *kernel, struct kernel_traits traits)
{
    struct estimate estimate = estimate_from(FROM_SHAPES);
    if (!traits.rule || !takes_one_kernel(traits.rule, traits))
        return estimate;
    struct inputs inputs = {0};
    struct buf dims = {0};
    buf_set(&dims, event_string(kernel, F_SHAPE).bytes);
    parse_shape(&inputs, &dims);
    const struct cost cost = traits.rule->cost(&inputs, traits.rule->at,
                                               works_in_place(event_string(kernel, F_OP).bytes));
    buf_free(&dims);
    estimate.flops = cost.flops > 0 && isfinite(cost.flops) ? cost.flops : (double)NAN;
    estimate.bytes = cost.bytes > 0 && isfinite(cost.bytes) ? cost.bytes : (double)NAN;
    estimate.precision = cost.precision == FP32_MATRIX && traits.uses_tf32 ? TF32 : cost.precision;
    return estimate;
}
