/* An operator's inputs, as PyTorch records them with record_shapes=True. Its results are not. */
#ifndef UTILIZATION_TORCH_INPUTS_H
#define UTILIZATION_TORCH_INPUTS_H

#include "../../peaks.h"

enum { MOST_DIMENSIONS = 8, MOST_INPUTS = 32 };

struct inputs {
    struct str dims[MOST_INPUTS], types[MOST_INPUTS], strides[MOST_INPUTS], values[MOST_INPUTS];
    size_t count;
    bool has_more;
    double flops, gigabytes; /* Inductor's own estimates; 0 without */
};

struct shape {
    size_t rank;
    double size[MOST_DIMENSIONS];
};

struct tensor {
    struct shape shape;
    double elements;  /* NAN for what is no tensor */
    double stored;    /* fewer, where it was expanded */
    double item_size; /* NAN for a type that we do not know */
    enum precision precision;
    bool is_real; /* not an integer */
};

/* False if `args` has no shapes. */
bool inputs_parse(struct inputs *in, struct str args);

struct tensor input_tensor(const struct inputs *in, size_t position);
/* The elements of all tensors in a list, whose type is not recorded; NAN for anything else. */
double input_list_elements(const struct inputs *in, size_t position);
/* Rank 0 where they were not recorded. */
struct shape input_strides(const struct inputs *in, size_t position);
/* The value of a scalar, with True as 1; NAN where it was not recorded. */
double input_number(const struct inputs *in, size_t position);
/* One item of a list of scalars. A list of one serves every axis. */
double input_setting(const struct inputs *in, size_t position, size_t axis);
struct shape input_numbers(const struct inputs *in, size_t position);

static inline bool is_tensor(const struct tensor *t)
{
    return !isnan(t->elements);
}

/* 0 for what is no tensor, such as an optional one that was left out. */
static inline double tensor_bytes(const struct tensor *t)
{
    return is_tensor(t) ? t->stored * t->item_size : 0;
}

/* Counts from the end if `axis` is negative. NAN where there is none. */
double size_along(const struct tensor *t, double axis);

#endif
