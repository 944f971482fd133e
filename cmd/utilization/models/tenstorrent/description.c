/* The texts that tell one op from another in a table. */
#include "tenstorrent.h"

static void add_type(struct buf *b, const char *separator, struct str type)
{
    static const char *const short_names[] = {"FP32", "BF16", "BFP8", "BFP4"};
    const int32_t known = str_choice(type, "FLOAT32|BFLOAT16|BFLOAT8_B|BFLOAT4_B");
    buf_text(b, type.n && b->n ? separator : "");
    buf_add(b, known < 0 ? type : str_of(short_names[known]));
}

/* As "HiFi2 BF16 x BFP8 => BF16". */
static void put_math(struct buf *patch, struct buf *text, struct str args, bool multiplies)
{
    const struct escaped fidelity = multiplies ? member_string(args, "fidelity") : NO_ESCAPED;
    put_escaped(patch, F_FIDELITY, fidelity);
    buf_set(text, fidelity.bytes);
    add_type(text, " ", member_string(args, "in0_type").bytes);
    add_type(text, multiplies ? " x " : ", ", member_string(args, "in1_type").bytes);
    add_type(text, " => ", member_string(args, "out_type").bytes);
    put_escaped(patch, F_MATH, as_escaped(text->n ? buf_str(text) : NO_STR));
}

/* "DEV_0_L1_HEIGHT_SHARDED" is "l1_height_sharded". */
static void put_input_memory(struct buf *patch, struct buf *text, struct str memory)
{
    buf_set(text,
            str_starts(memory, "DEV_") ? str_after(str_from(memory, strlen("DEV_")), "_") : memory);
    for (size_t i = 0; i < text->n && !memchr(text->p, '\\', text->n); i++)
        text->p[i] = (char)(is_letter(text->p[i]) ? text->p[i] | 0x20 : text->p[i]);
    put_escaped(patch, F_INPUT_MEMORY, as_escaped(text->n ? buf_str(text) : NO_STR));
}

static void put_halo_shape(struct buf *patch, struct str attributes)
{
    const struct str window = str_before(str_after(attributes, "window_hw=("), ")"),
                     stride = str_before(str_after(attributes, "stride_hw=("), ")");
    if (window.n && stride.n)
        buf_printf(patch, ",\"shape\":\"window %" PRId64 "x%" PRId64 ", stride %" PRId64 "\"",
                   or_else(parse_leading_int(window), 0),
                   or_else(parse_leading_int(str_trim(str_after(window, ";"))), 0),
                   or_else(parse_leading_int(stride), 0));
}

void put_description(struct buf *patch, struct buf *text, const struct op *op)
{
    const struct str args = op->event->args;
    put_math(patch, text, args, op->is_matmul || op->is_convolution);
    put_input_memory(patch, text, member_string(args, "in0_memory").bytes);
    if (str_has(op->event->name.bytes, "Halo"))
        put_halo_shape(patch, op->attributes);
}
