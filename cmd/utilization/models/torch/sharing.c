#include "sharing.h"

struct totals {
    double ns, computing_ns;
    uint8_t item_size;
    bool uses_tf32, may_skip_flops;
};

static struct kernel kernel_at(struct array *kernels, int64_t index)
{
    return *ARRAY_GET(struct kernel, kernels, index);
}

/* A collective's time says nothing of the operator's cost. */
static double weight_of(const struct kernel *k)
{
    return k->is_comm ? 0 : fmax(real_of(k->dur), 1);
}

/* By duration, in whole numbers that add up. */
static double part_of(double whole, double before, double own, double all)
{
    return round(whole * ((before + own) / all)) - round(whole * (before / all));
}

static struct totals add_up(struct array *kernels, int64_t last)
{
    struct totals all = {0};
    for (int64_t at = last; at != NONE;) {
        const struct kernel k = kernel_at(kernels, at);
        at = k.earlier;
        all.ns += weight_of(&k);
        all.computing_ns += is_matrix_work(k.traits.category) ? weight_of(&k) : 0;
        all.item_size = k.traits.item_size ? k.traits.item_size : all.item_size;
        all.may_skip_flops |= k.traits.may_skip_flops;
        all.uses_tf32 |= k.traits.uses_tf32;
    }
    return all;
}

void share_cost(struct roofline *r, const struct cost *cost, struct array *kernels, int64_t last)
{
    const struct totals all = add_up(kernels, last);
    const double bytes = cost->items == 0 ? cost->bytes
                         : all.item_size  ? cost->bytes + cost->items * all.item_size
                                          : (double)NAN;
    const enum precision precision =
        cost->precision == FP32_MATRIX && all.uses_tf32 ? TF32 : cost->precision;
    struct totals before = {0};
    for (int64_t at = last; at != NONE;) {
        const struct kernel k = kernel_at(kernels, at);
        at = k.earlier;
        if (k.is_comm)
            continue;
        /* A small product may be done by a plain elementwise kernel alone. */
        const bool computes = is_matrix_work(k.traits.category) || all.computing_ns == 0;
        const double own = weight_of(&k), computing = computes ? own : 0;
        roofline_offer(r, k.slot,
                       (struct estimate){part_of(cost->flops, before.computing_ns, computing,
                                                 all.computing_ns > 0 ? all.computing_ns : all.ns),
                                         part_of(bytes, before.ns, own, all.ns),
                                         cost->is_from_compiler ? FROM_COMPILER : FROM_SHAPES,
                                         precision, all.may_skip_flops});
        before.ns += own;
        before.computing_ns += computing;
        if (computes && cost->unaligned && (precision == FP16 || precision == TF32)) {
            put_int(buf_clear(&r->patch), F_UNALIGNED, cost->unaligned);
            roofline_patch(r, k.slot, buf_str(&r->patch));
        }
    }
}
