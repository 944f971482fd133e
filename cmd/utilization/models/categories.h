/* What sort of work a GPU kernel does, from its name and its PyTorch operator. */
#ifndef UTILIZATION_CATEGORIES_H
#define UTILIZATION_CATEGORIES_H

#include "base/map.h"
#include "stream/event.h"

enum category {
    NO_CATEGORY,
    MATMUL,
    CONVOLUTION,
    ATTENTION,
    SOFTMAX,
    NORM,
    ELEMENTWISE,
    FUSED,
    REDUCTION,
    POOLING,
    INDEX,
    SORT,
    COPY,
    FILL,
    LAYOUT,
    OPTIMIZER,
    COMMUNICATION,
    CATEGORY_COUNT
};

static inline bool is_matrix_work(enum category category)
{
    return category >= MATMUL && category <= ATTENTION;
}

struct kernel_traits {
    const struct operator_rule *rule; /* of its operator, if that has one */
    enum category category;
    uint8_t item_size; /* of the type that its name has; 0 for none */
    bool uses_tf32, may_skip_flops, is_batched;
};

/* `known` remembers the answers, and starts as zero. */
struct kernel_traits traits_of(struct map *known, const struct event *kernel);

#endif
