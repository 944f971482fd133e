/* Composite operators, such as linear or softmax, launch nothing themselves and are not listed. */
#include "operators.h"

static const struct operator_rule rules[] = {
    {"mm|bmm|_scaled_mm|_scaled_mm_v2|_int_mm", MATMUL, matmul, 0},
    {"addmm|baddbmm|_addmm_activation", MATMUL, matmul, 1},
    {"mv|dot", MATMUL, matrix_by_vector, 0},
    {"addmv", MATMUL, matrix_by_vector, 1},
    {"_weight_int8pack_mm", MATMUL, matmul_by_rows, 0},
    {"_grouped_mm", MATMUL, grouped_matmul, 2},
    {"_scaled_grouped_mm", MATMUL, grouped_matmul, 4},
    {"_scaled_grouped_mm_v2", MATMUL, grouped_matmul, 8},
    {"addbmm|_weight_int4pack_mm", MATMUL, NULL, 0},

    {"convolution|_convolution", CONVOLUTION, convolution, 0},
    {"convolution_backward", CONVOLUTION, convolution_backward, 0},
    {"cudnn_convolution_backward_input", CONVOLUTION, convolution_backward_input, 0},
    {"cudnn_convolution_backward_weight", CONVOLUTION, NULL, COST_FROM_OUTER},
    {"cudnn_convolution_backward", CONVOLUTION, convolution_backward_weight, COST_FOR_INNER},
    {"cudnn_convolution|cudnn_convolution_transpose|"
     "miopen_convolution|miopen_convolution_transpose|miopen_depthwise_convolution|"
     "_conv_depthwise2d",
     CONVOLUTION, NULL, 0},

    {"_scaled_dot_product_flash_attention", ATTENTION, attention, SDPA_FLASH},
    {"_scaled_dot_product_efficient_attention", ATTENTION, attention, SDPA_EFFICIENT},
    {"_scaled_dot_product_cudnn_attention", ATTENTION, attention, SDPA_CUDNN},
    {"_flash_attention_forward", ATTENTION, attention, FLASH},
    {"_efficient_attention_forward", ATTENTION, attention, EFFICIENT},
    {"flash_attn::_flash_attn_forward", ATTENTION, attention, FLASH_ATTN},
    {"_scaled_dot_product_flash_attention_backward", ATTENTION, attention, BACKWARD + SDPA_FLASH},
    {"_scaled_dot_product_efficient_attention_backward", ATTENTION, attention,
     BACKWARD + SDPA_EFFICIENT},
    {"_scaled_dot_product_cudnn_attention_backward", ATTENTION, attention, BACKWARD + SDPA_CUDNN},
    {"_flash_attention_backward", ATTENTION, attention, BACKWARD + FLASH},
    {"_efficient_attention_backward", ATTENTION, attention, BACKWARD + EFFICIENT},
    {"flash_attn::_flash_attn_backward", ATTENTION, attention, BACKWARD + FLASH_ATTN},

    {"abs|neg|sign|sgn|reciprocal|sqrt|rsqrt|exp|exp2|expm1|log|log2|log10|log1p|logit|sin|cos|tan|"
     "asin|acos|atan|sinh|cosh|tanh|erf|erfc|erfinv|floor|ceil|round|trunc|frac|sigmoid|silu|gelu|"
     "mish|elu|softplus|leaky_relu|hardswish|hardsigmoid|threshold|nan_to_num|bitwise_not",
     ELEMENTWISE, pointwise, 1},
    {"add|sub|mul|div|pow|remainder|fmod|floor_divide|maximum|minimum|clamp_min|clamp_max|atan2|"
     "bitwise_and|bitwise_or|bitwise_xor|__lshift__|__rshift__|masked_fill|mse_loss|smooth_l1_loss|"
     "huber_loss|_prelu_kernel|threshold_backward|sigmoid_backward|tanh_backward|gelu_backward|"
     "silu_backward|mish_backward|softplus_backward|leaky_relu_backward|hardswish_backward|"
     "hardsigmoid_backward|hardtanh_backward|logit_backward|native_dropout_backward",
     ELEMENTWISE, pointwise, 2},
    {"where|_s_where|clamp|lerp|addcmul|addcdiv|mse_loss_backward|smooth_l1_loss_backward|"
     "huber_loss_backward|binary_cross_entropy",
     ELEMENTWISE, pointwise, 3},
    {"logical_not|signbit", ELEMENTWISE, comparison, 1},
    {"eq|ne|lt|le|gt|ge|logical_and|logical_or|logical_xor", ELEMENTWISE, comparison, 2},
    {"native_dropout|_fused_dropout", ELEMENTWISE, dropout, 0},
    {"hardtanh|log_sigmoid_forward|sinc|digamma|lgamma|hardshrink|softshrink", ELEMENTWISE,
     pointwise, 1},
    {"fmax|fmin|hypot|copysign|xlogy|logaddexp|_masked_scale", ELEMENTWISE, pointwise, 2},
    {"elu_backward|log_sigmoid_backward", ELEMENTWISE, all_and_first_again, MOST_INPUTS},
    {"tril|triu", ELEMENTWISE, pointwise, 1},

    {"copy", COPY, all_once, 2},
    {"flip|roll|reflection_pad1d|reflection_pad2d|replication_pad1d|replication_pad2d", COPY,
     pointwise, 1},
    {"cat|_cat", COPY, concatenation, 0},
    {"fill|normal|uniform|bernoulli|random|exponential", FILL, first_only, 0},
    {"arange|linspace", FILL, NULL, 0},

    {"_softmax|_log_softmax", SOFTMAX, all_and_first_again, 1},
    {"_softmax_backward_data|_log_softmax_backward_data|_masked_softmax", SOFTMAX,
     all_and_first_again, 2},
    {"native_layer_norm|native_group_norm|native_batch_norm|_native_batch_norm_legit|cudnn_batch_"
     "norm|"
     "miopen_batch_norm|batch_norm_elemt|_fused_rms_norm|native_layer_norm_backward|"
     "native_group_norm_backward|native_batch_norm_backward|cudnn_batch_norm_backward|"
     "miopen_batch_norm_backward|batch_norm_backward_elemt|_fused_rms_norm_backward",
     NORM, all_and_first_again, MOST_INPUTS},
    {"batch_norm_stats|batch_norm_backward_reduce", NORM, all_once, MOST_INPUTS},

    {"sum|nansum|mean|prod|amax|amin|max|min|all|any|std|var|std_mean|var_mean", REDUCTION,
     reduction, 1},
    {"norm|linalg_vector_norm", REDUCTION, reduction, 2},
    {"argmax|argmin", REDUCTION, reduction_to_index, 1},
    {"cumsum|cumprod", REDUCTION, pointwise, 1},
    {"sort", SORT, sorting, 0},
    {"topk", SORT, first_only, 0},

    {"max_pool2d_with_indices|max_pool3d_with_indices", POOLING, pooling, sizeof(int64_t)},
    {"avg_pool2d|avg_pool3d", POOLING, pooling, 0},
    {"_adaptive_avg_pool2d|adaptive_max_pool2d", POOLING, resampling, 1},
    {"max_pool2d_with_indices_backward|max_pool3d_with_indices_backward|avg_pool2d_backward|"
     "avg_pool3d_backward|_adaptive_avg_pool2d_backward|adaptive_max_pool2d_backward",
     POOLING, all_once, MOST_INPUTS},

    {"upsample_nearest1d|upsample_nearest2d|upsample_nearest3d|_upsample_nearest_exact2d|"
     "upsample_linear1d|upsample_bilinear2d|upsample_bicubic2d|upsample_trilinear3d",
     POOLING, resampling, 1},
    {"upsample_nearest1d_backward|upsample_nearest2d_backward|upsample_nearest3d_backward|"
     "upsample_bilinear2d_backward|upsample_bicubic2d_backward|upsample_trilinear3d_backward",
     POOLING, resampling, 2},

    {"index_select", INDEX, row_lookup, 0},
    {"gather", INDEX, element_lookup, 0},
    {"scatter|scatter_add|scatter_reduce|index_add|index_copy", INDEX, scattering, 0},
    {"embedding_dense_backward", INDEX, all_and_first_again, 2},
    {"index|_index_put_impl|nonzero|_embedding_bag|nll_loss_forward|nll_loss_backward", INDEX, NULL,
     0},

    {"_foreach_add|_foreach_sub|_foreach_mul|_foreach_div|_foreach_sqrt|_foreach_neg|_foreach_pow|"
     "_foreach_reciprocal|_foreach_lerp|_foreach_addcmul|_foreach_addcdiv|_foreach_maximum|"
     "_amp_foreach_non_finite_check_and_unscale",
     ELEMENTWISE, for_each, 0},
    {"_foreach_copy", COPY, for_each_read, 0},
    {"_foreach_zero", FILL, for_each_read, 0},
    {"_foreach_norm", REDUCTION, for_each_read, 0},
    {"_fused_adam|_fused_adamw", OPTIMIZER, fused_optimizer, 5},
    {"_fused_sgd|_fused_adagrad", OPTIMIZER, fused_optimizer, 3},

    /* The kernels of serving engines are handed their results. */
    {"_C::rms_norm|aiter::rmsnorm|aiter::add_rmsnorm|sgl_kernel::rmsnorm", NORM, all_once,
     MOST_INPUTS},
    {"_C::fused_add_rms_norm|sgl_kernel::fused_add_rmsnorm", NORM, in_place_pair, 0},
    {"_C::silu_and_mul|_C::gelu_and_mul|_C::gelu_tanh_and_mul|sgl_kernel::silu_and_mul|"
     "sgl_kernel::gelu_and_mul|aiter::silu_and_mul|_C::static_scaled_fp8_quant|"
     "_C::dynamic_per_token_scaled_fp8_quant",
     ELEMENTWISE, all_once, MOST_INPUTS},
    {"_C::rotary_embedding|sgl_kernel::rotary_embedding", ELEMENTWISE, in_place_pair, 1},
    {"fbgemm::permute_pooled_embs_auto_grad|fbgemm::recat_embedding_grad_output_mixed_D_batch",
     COPY, all_and_first_again, 1},
};

const struct operator_rule *operator_named(struct str name)
{
    if (str_starts(name, "triton_"))
        return inductor_rule(name);
    if (!str_has(name, "::"))
        return NULL;
    if (str_starts(name, "aten::"))
        name = str_from(name, strlen("aten::"));
    if (works_in_place(name))
        name = str_without_suffix(name, "_");
    for (size_t i = 0; i < COUNT(rules); i++)
        if (str_choice(name, rules[i].names) >= 0)
            return &rules[i];
    return NULL;
}
