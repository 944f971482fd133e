/*
 * The kernels that Inductor generates are operators too, and are handed their results. Where it
 * was asked to benchmark them, it records its own estimates beside the inputs.
 */
#include "operators.h"

static double counted_bytes(const struct inputs *in)
{
    return in->gigabytes > 0 ? round(in->gigabytes * 1e9) : (double)NAN;
}

/* Its `kernel_flop` is of no use: it includes any matrix product whose bias the kernel adds. */
FORMULA(generated_kernel)
{
    if (isnan(counted_bytes(in)))
        return at ? all_once(in, at, false) : cost_in_bytes(NAN);
    return (struct cost){.flops = NAN, .bytes = counted_bytes(in), .is_from_compiler = true};
}

/* Nothing that is recorded tells whether a template multiplies FP32 as TF32. */
FORMULA(generated_template)
{
    enum precision precision = ANY_PRECISION;
    /* A bias may come before the matrices. */
    for (size_t i = 0; i < in->count && !precision; i++) {
        const struct tensor t = input_tensor(in, i);
        precision = t.shape.rank >= 2 ? t.precision : ANY_PRECISION;
    }
    return (struct cost){.flops = in->flops,
                         .bytes = counted_bytes(in),
                         .precision = precision == FP32_MATRIX ? ANY_PRECISION : precision,
                         .is_from_compiler = true};
}

const struct operator_rule *inductor_rule(struct str name)
{
    static const struct operator_rule whole = {"", FUSED, generated_kernel, MOST_INPUTS},
                                      in_part = {"", FUSED, generated_kernel, 0},
                                      template = {"", NO_CATEGORY, generated_template, 0};
    if (str_has(name, "triton_tem_"))
        return &template;
    if (!str_has_any(name, "triton_poi_|triton_red_|triton_per_"))
        return NULL;
    /* These touch an unknown part of what they are handed. */
    return str_has_any(name, "embedding|index|gather|scatter|nll_loss|select") ? &in_part : &whole;
}
