/*
 * The FLOPs and bytes of PyTorch's operators. Only matrix work has FLOPs. Bytes are each input and
 * result moved once, which is the least that a kernel can do.
 */
#ifndef UTILIZATION_TORCH_OPERATORS_H
#define UTILIZATION_TORCH_OPERATORS_H

#include "../categories.h"
#include "inputs.h"

struct cost {
    double flops, bytes; /* NAN: unknown */
    double items;        /* to add to the bytes, in a type that only the kernel's name gives */
    enum precision precision;
    int64_t unaligned; /* the length of a matrix's rows, if that is no multiple of 16 bytes */
    bool is_from_compiler;
};

/* What `at` is a position or a count of depends on the formula. */
typedef struct cost formula(const struct inputs *in, size_t at, bool is_in_place);

struct operator_rule {
    const char *names;      /* as "a|b"; those with no namespace are in aten, and may end in _ */
    enum category category; /* NO_CATEGORY: matrix work, whose sort the kernel's name tells */
    formula *cost;          /* NULL where the shapes do not tell */
    size_t at;
};

/* As `at`, where only the operator around another records the inputs that give the inner's cost. */
enum { COST_FOR_INNER = 1000, COST_FROM_OUTER };

const struct operator_rule *operator_named(struct str name);

static inline bool is_matrix_rule(const struct operator_rule *rule)
{
    return !rule->category || is_matrix_work(rule->category);
}

static inline bool works_in_place(struct str name)
{
    return str_ends(name, "_") && !str_ends(name, "__");
}

static inline struct cost cost_in_bytes(double bytes)
{
    return (struct cost){.flops = NAN, .bytes = bytes};
}

#define FORMULA(name)                                                                              \
    struct cost name(const struct inputs *in, __attribute__((unused)) size_t at,                   \
                     __attribute__((unused)) bool is_in_place)

/* matrix.c. `at` is the first matrix, unless a comment there says otherwise. */
formula matmul, matrix_by_vector, matmul_by_rows, grouped_matmul;
formula convolution, convolution_backward, convolution_backward_input, convolution_backward_weight;

/* inductor.c. `at` is how many inputs the kernel touches in full, or 0. */
formula generated_kernel, generated_template;
const struct operator_rule *inductor_rule(struct str name);

/* attention.c. `at` is the row of its table of signatures. */
formula attention;
enum {
    SDPA_FLASH,
    SDPA_EFFICIENT,
    SDPA_CUDNN,
    FLASH,
    EFFICIENT,
    FLASH_ATTN,
    BACKWARD /* to add to those */
};

/* traffic.c */
formula pointwise, comparison, all_once, all_and_first_again, in_place_pair, first_only, dropout,
    reduction, reduction_to_index, pooling, resampling, sorting, concatenation, for_each,
    for_each_read, fused_optimizer, row_lookup, element_lookup, scattering;

#endif
