/* The bytes of operators that are bound by memory. */
#include "operators.h"

static double bytes_of(const struct inputs *in, size_t position)
{
    const struct tensor t = input_tensor(in, position);
    return tensor_bytes(&t);
}

static double first_bytes(const struct inputs *in)
{
    const struct tensor t = input_tensor(in, 0);
    return t.stored * t.item_size;
}

/* Of a result that is like the first input, but dense. */
static double result_bytes(const struct inputs *in)
{
    const struct tensor t = input_tensor(in, 0);
    return t.elements * t.item_size;
}

/* As PyTorch promotes: a real beats an integer, and a tensor with dimensions one without. */
static bool is_wider(const struct tensor *a, const struct tensor *b)
{
    if (a->is_real != b->is_real)
        return a->is_real;
    if (!a->shape.rank != !b->shape.rank)
        return a->shape.rank > 0;
    return a->item_size > b->item_size;
}

struct broadcast {
    double input_bytes, elements, item_size;
};

static struct broadcast broadcast(const struct inputs *in, size_t count)
{
    struct broadcast all = {0, 1, NAN};
    struct shape reversed = {0};
    struct tensor widest = {.elements = NAN, .item_size = NAN};
    for (size_t i = 0; i < count; i++) {
        const struct tensor t = input_tensor(in, i);
        all.input_bytes += tensor_bytes(&t);
        if (is_tensor(&t) && (!is_tensor(&widest) || is_wider(&t, &widest)))
            widest = t;
        for (size_t d = 0; d < t.shape.rank; d++)
            if (d >= reversed.rank || reversed.size[d] == 1)
                reversed.size[d] = t.shape.size[t.shape.rank - 1 - d];
        reversed.rank = t.shape.rank > reversed.rank ? t.shape.rank : reversed.rank;
    }
    for (size_t d = 0; d < reversed.rank; d++)
        all.elements *= reversed.size[d];
    all.item_size = widest.item_size;
    return all;
}

/* `at` inputs. A last one beyond them is `out`, whose type counts, and whose size may not be set.
 */
FORMULA(pointwise)
{
    const struct broadcast all = broadcast(in, at);
    const struct tensor out = input_tensor(in, is_in_place      ? 0
                                               : in->count > at ? in->count - 1
                                                                : MOST_INPUTS);
    const bool has_out = is_tensor(&out) && (is_in_place || out.shape.rank);
    return cost_in_bytes(all.input_bytes +
                         all.elements * (has_out ? out.item_size : all.item_size));
}

FORMULA(comparison)
{
    const struct broadcast all = broadcast(in, at);
    return is_in_place
               ? pointwise(in, at, true)
               : cost_in_bytes(isnan(all.item_size) ? (double)NAN : all.input_bytes + all.elements);
}

/* The tensors among the first `at` inputs. */
FORMULA(all_once)
{
    double bytes = in->has_more ? (double)NAN : 0;
    for (size_t i = 0; i < at && i < in->count; i++)
        bytes += bytes_of(in, i);
    return cost_in_bytes(bytes);
}

FORMULA(all_and_first_again)
{
    return cost_in_bytes(all_once(in, at, false).bytes + result_bytes(in));
}

/* Reads and writes the inputs `at` and `at` + 1. What else it reads is small, or read in part. */
FORMULA(in_place_pair)
{
    return cost_in_bytes(2 * (bytes_of(in, at) + bytes_of(in, at + 1)));
}

FORMULA(first_only)
{
    return cost_in_bytes(first_bytes(in));
}

FORMULA(dropout)
{
    return cost_in_bytes(first_bytes(in) + result_bytes(in) + input_tensor(in, 0).elements);
}

/* The axes are input `at`. Where they are not recorded, the result counts as nothing. */
static double reduced_elements(const struct inputs *in, size_t at)
{
    const struct tensor t = input_tensor(in, 0);
    struct shape axes = input_numbers(in, at);
    if (!axes.rank)
        axes = (struct shape){1, {input_number(in, at)}};
    double elements = t.elements;
    for (size_t i = 0; i < axes.rank; i++)
        elements = ratio(elements, size_along(&t, axes.size[i]));
    return isnan(elements) ? 0 : elements;
}

FORMULA(reduction)
{
    return cost_in_bytes(first_bytes(in) +
                         reduced_elements(in, at) * input_tensor(in, 0).item_size);
}

FORMULA(reduction_to_index)
{
    return cost_in_bytes(first_bytes(in) + reduced_elements(in, at) * sizeof(int64_t));
}

/* `at` is the size of the index that each result has beside it. */
FORMULA(pooling)
{
    const struct tensor t = input_tensor(in, 0);
    const struct shape window = input_numbers(in, 1);
    const size_t axes = window.rank == 3 ? 3 : 2, stride_at = input_numbers(in, 2).rank ? 2 : 1;
    double results = t.elements;
    for (size_t d = 0; d < axes; d++) {
        const double size = size_along(&t, (double)d - (double)axes),
                     reach = size + 2 * input_setting(in, 3, d) - input_setting(in, 1, d);
        results = ratio(results, size) * (floor(ratio(reach, input_setting(in, stride_at, d))) + 1);
    }
    return cost_in_bytes(first_bytes(in) +
                         (results > 0 ? results * (t.item_size + (double)at) : 0));
}

/* Input `at` gives the result's last sizes. */
FORMULA(resampling)
{
    const struct tensor t = input_tensor(in, 0);
    const struct shape sizes = input_numbers(in, at);
    double results = sizes.rank ? t.elements : (double)NAN;
    for (size_t d = 0; d < sizes.rank; d++)
        results = ratio(results, size_along(&t, (double)d - (double)sizes.rank)) * sizes.size[d];
    return cost_in_bytes(first_bytes(in) + results * t.item_size);
}

FORMULA(sorting)
{
    return cost_in_bytes(first_bytes(in) + result_bytes(in) +
                         input_tensor(in, 0).elements * sizeof(int64_t));
}

static struct cost cost_in_items(double items)
{
    return (struct cost){.flops = NAN, .bytes = isnan(items) ? (double)NAN : 0, .items = items};
}

FORMULA(concatenation)
{
    return cost_in_items(2 * input_list_elements(in, 0));
}

FORMULA(for_each_read)
{
    double items = input_list_elements(in, 0);
    for (size_t i = 1; i < in->count; i++)
        items += str_is(in->types[i], "TensorList") ? input_list_elements(in, i) : 0;
    return cost_in_items(items);
}

FORMULA(for_each)
{
    return cost_in_items(for_each_read(in, 0, false).items + input_list_elements(in, 0));
}

/*
 * The first `at` inputs are lists of one size: parameters, gradients and states, of which some may
 * be empty. All are read and written, but the gradients are written only if they are unscaled.
 */
FORMULA(fused_optimizer)
{
    const struct tensor scale = input_tensor(in, in->count > at + 2 ? in->count - 2 : MOST_INPUTS);
    double moves = is_tensor(&scale) ? 4 : 3;
    for (size_t i = 2; i < at; i++)
        moves += input_list_elements(in, i) > 0 ? 2 : 0;
    return cost_in_items(moves * input_list_elements(in, 0));
}

/* Lookups may repeat, so no more is read than the table has. */
static struct cost lookup(const struct inputs *in, double results)
{
    const struct tensor table = input_tensor(in, 0);
    return cost_in_bytes((fmin(results, table.stored) + results) * table.item_size +
                         bytes_of(in, 2));
}

FORMULA(row_lookup)
{
    const struct tensor table = input_tensor(in, 0);
    const double axis = table.shape.rank == 1 ? 0 : input_number(in, 1);
    return lookup(in,
                  ratio(table.elements, size_along(&table, axis)) * input_tensor(in, 2).elements);
}

FORMULA(element_lookup)
{
    return lookup(in, input_tensor(in, 2).elements);
}

/* The target, an axis, the indices, and the values or one scalar. */
FORMULA(scattering)
{
    const struct tensor target = input_tensor(in, 0), indices = input_tensor(in, 2),
                        values = input_tensor(in, 3);
    const bool moves_rows = indices.shape.rank < values.shape.rank;
    const double moved = moves_rows ? values.elements : indices.elements,
                 read = is_tensor(&values) ? fmin(moved, values.stored) : 0;
    return cost_in_bytes((read + fmin(moved, target.elements)) * target.item_size +
                         indices.stored * indices.item_size);
}
