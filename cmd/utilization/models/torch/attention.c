/*
 * Fused attention: products for each pair of a query and a key that the mask leaves. With head
 * sizes E for keys and V for values, a pair costs E + V multiplications forward. Backward it costs
 * 3E + 2V: the scores again, and the gradients of the weights, queries, keys and values.
 */
#include "operators.h"

/* Where the diagonal of a causal mask lies, if there are more keys than queries. */
enum mask { UNMASKED, TOP_LEFT, BOTTOM_RIGHT };

enum { QUANTIZED = 2 * BACKWARD /* to add to SDPA_FLASH and FLASH */ };

/* The positions of an operator's inputs. The queries come first, so 0 stands for none. */
static const struct signature {
    enum mask causal_means; /* the efficient kernels take an enum mask itself */
    bool has_heads_first;   /* B x H x S x D; else B x S x H x D */
    uint8_t causal, bias;
    uint8_t offsets, longest;    /* of sequences that are packed end to end */
    uint8_t sides, width;        /* a window: the keys on the left and on the right, or in all */
    uint8_t lengths, page_table; /* tensors whose contents say how many keys there are */
} signatures[] = {
    [SDPA_FLASH] = {BOTTOM_RIGHT, true, .causal = 4},
    [SDPA_EFFICIENT] = {TOP_LEFT, true, .causal = 6, .bias = 3},
    [SDPA_CUDNN] = {TOP_LEFT, true, .causal = 6, .bias = 3},
    [FLASH] = {BOTTOM_RIGHT, false, .causal = 8, .offsets = 3, .longest = 5, .sides = 11,
               .lengths = 13, .page_table = 15},
    [EFFICIENT] = {TOP_LEFT, false, .causal = 9, .bias = 3, .offsets = 4, .longest = 6, .width = 13,
                   .lengths = 12},
    [FLASH_ATTN] = {BOTTOM_RIGHT, false, .causal = 5, .sides = 6},
    [BACKWARD + SDPA_FLASH] = {BOTTOM_RIGHT, true, .causal = 11},
    [BACKWARD + SDPA_EFFICIENT] = {TOP_LEFT, true, .causal = 11, .bias = 4},
    [BACKWARD + SDPA_CUDNN] = {TOP_LEFT, true, .causal = 14, .bias = 8},
    [BACKWARD +
        FLASH] = {BOTTOM_RIGHT, false, .causal = 11, .offsets = 6, .longest = 8, .sides = 15},
    [BACKWARD + EFFICIENT] = {TOP_LEFT, false, .causal = 14, .bias = 4, .offsets = 6, .longest = 8,
                              .width = 18},
    [BACKWARD + FLASH_ATTN] = {BOTTOM_RIGHT, false, .causal = 11, .sides = 12},
    [QUANTIZED + SDPA_FLASH] = {BOTTOM_RIGHT, true, .causal = 7},
    [QUANTIZED + FLASH] = {BOTTOM_RIGHT, false, .causal = 8, .offsets = 3, .longest = 5,
                           .sides = 14, .lengths = 16},
};

static struct tensor tensor_at(const struct inputs *in, size_t position)
{
    return input_tensor(in, position ? position : MOST_INPUTS);
}

static bool has_tensor_at(const struct inputs *in, size_t position)
{
    return tensor_at(in, position).shape.rank > 0;
}

/* An overload has the same name. It takes 8-bit inputs, or has their scales among its own. */
static const struct signature *signature_of(const struct inputs *in, size_t row)
{
    const bool is_narrow = input_tensor(in, 0).item_size == 1;
    if (row == SDPA_FLASH && (is_narrow || has_tensor_at(in, 3)))
        return &signatures[QUANTIZED + row];
    return &signatures[row == FLASH && (is_narrow || has_tensor_at(in, 10)) ? QUANTIZED + row
                                                                            : row];
}

struct batch {
    double sequences, queries, keys; /* the last two: in each sequence */
};

/* The lengths of sequences that are packed end to end are known only if all are the longest. */
static struct batch batch_of(const struct inputs *in, const struct signature *s,
                             const struct tensor *q, const struct tensor *k)
{
    static const struct batch unknown = {NAN, NAN, NAN};
    const double axis = s->has_heads_first ? -2 : -3,
                 packed = tensor_at(in, s->offsets).elements - 1;
    const struct batch whole = {q->shape.rank == 4 ? q->shape.size[0] : (double)NAN,
                                size_along(q, axis), size_along(k, axis)};
    if (has_tensor_at(in, s->lengths) || has_tensor_at(in, s->page_table))
        return unknown;
    if (!(packed >= 1))
        return whole;
    const struct batch even = {packed, whole.queries / packed, whole.keys / packed};
    const double queries = input_number(in, s->longest), keys = input_number(in, s->longest + 1U);
    /* For a lone sequence, the longest may be any bound. */
    const bool is_even = packed == 1 ? !(queries < even.queries || keys < even.keys)
                                     : queries == even.queries && keys == even.keys;
    return is_even ? even : unknown;
}

/* Query number q sees the keys from q + `from` up to q + `to`. */
struct band {
    double from, to;
};

static struct band band_of(const struct inputs *in, const struct signature *s, struct batch b)
{
    const double causal = input_number(in, s->causal),
                 left = s->sides ? input_number(in, s->sides) : (double)NAN,
                 right = s->sides ? input_number(in, s->sides + 1U) : (double)NAN,
                 width = s->width ? input_number(in, s->width) : (double)NAN;
    const enum mask mask = causal == 1 ? s->causal_means : causal == 2 ? BOTTOM_RIGHT : UNMASKED;
    const double diagonal =
        (mask ? mask : s->causal_means) == BOTTOM_RIGHT ? b.keys - b.queries : 0;
    /* A mask that was not recorded may halve the work. */
    if (isnan(causal) || (width > 0 && !mask))
        return (struct band){NAN, NAN};
    return (struct band){left >= 0   ? diagonal - left - 1
                         : width > 0 ? diagonal - width
                                     : -b.queries,
                         mask         ? diagonal
                         : right >= 0 ? diagonal + right
                                      : b.keys};
}

/* The area under a line that rises from 0 until it has reached `keys`, up to `x`. */
static double ramp_area(double x, double keys)
{
    return x <= 0 ? 0 : x <= keys ? x * x / 2 : keys * keys / 2 + keys * (x - keys);
}

static double pairs_before(double offset, struct batch b)
{
    return ramp_area(b.queries + offset, b.keys) - ramp_area(offset, b.keys);
}

FORMULA(attention)
{
    const struct signature *s = signature_of(in, at);
    const bool is_backward = at >= BACKWARD;
    const struct tensor q = input_tensor(in, is_backward), k = input_tensor(in, is_backward + 1U),
                        v = input_tensor(in, is_backward + 2U), bias = tensor_at(in, s->bias);
    const struct batch b = batch_of(in, s, &q, &k);
    const struct band band = band_of(in, s, b);
    const double heads = size_along(&q, s->has_heads_first ? -3 : -2),
                 key_size = size_along(&q, -1), value_size = size_along(&v, -1),
                 pairs = pairs_before(band.to, b) - pairs_before(band.from, b),
                 products = is_backward ? 3 * key_size + 2 * value_size : key_size + value_size;
    /* Keys that no query sees are not read. 8-bit inputs give a result of 16. */
    const double seen = ratio(fmin(b.queries + band.to, b.keys) - fmax(band.from, 0), b.keys),
                 result = ratio(q.elements, key_size) * value_size * fmax(q.item_size, 2),
                 once = tensor_bytes(&q) + result + seen * (tensor_bytes(&k) + tensor_bytes(&v));
    /* The backward pass moves a gradient beside each of the four. */
    return (struct cost){.flops = 2 * b.sequences * heads * pairs * products,
                         .bytes = once * (is_backward ? 2 : 1) + tensor_bytes(&bias),
                         .precision = q.precision};
}
