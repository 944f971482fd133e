/* Kernels that would run faster, or not at all, with another layout, shape or fusion. */
#include "efficiency_sequences.h"

struct efficiency {
    struct sequences sequences;
    struct tally *unaligned; /* by shape; the time above the roof */
    int64_t layout_ns, layout_kernels, convolution_ns;
    struct buf raw;
};

struct unaligned {
    int64_t ns, row_length;
};

static void fold(void *row, const void *item)
{
    struct unaligned *into = row;
    const struct unaligned *from = item;
    into->ns = add_ns(into->ns, from->ns);
    into->row_length = max64(into->row_length, from->row_length);
}

static void *start(void)
{
    struct efficiency *s = xzalloc(sizeof *s);
    s->unaligned = tally_new((struct tally_extra){.size = sizeof(struct unaligned), .fold = fold});
    return s;
}

static void see_unaligned(struct efficiency *s, const struct event *e)
{
    const struct unaligned kernel = {event_dur(e), event_int(e, F_UNALIGNED)};
    if (kernel.row_length == NONE || !event_is(e, F_BOUND, "SLOW") || !event_has(e, F_SHAPE))
        return;
    const double reached = fmax(event_real(e, F_FLOPS_PCT), event_real(e, F_MEM_PCT));
    if (reached >= 0 && reached < 100)
        tally_add(s->unaligned, unescape(event_string(e, F_SHAPE), &s->raw),
                  rounded((double)kernel.ns * (1 - reached / 100)), &kernel);
}

static void see(void *state, const struct event *e)
{
    struct efficiency *s = state;
    if (e->kind != KIND_KERNEL)
        return;
    const struct str category = event_string(e, F_CATEGORY).bytes;
    sequences_see(&s->sequences, e, category);
    if (str_is(category, CATEGORY_MATMUL)) {
        see_unaligned(s, e);
    } else if (str_is(category, CATEGORY_CONVOLUTION)) {
        s->convolution_ns = add_ns(s->convolution_ns, event_dur(e));
    } else if (str_is(category, CATEGORY_LAYOUT)) {
        s->layout_ns = add_ns(s->layout_ns, event_dur(e));
        s->layout_kernels++;
    }
}

static void tell_layout(const struct efficiency *s, struct findings *f)
{
    if (!s->convolution_ns || !finding_matters(f, s->layout_ns))
        return;
    buf_printf(&f->text,
               "Kernels that only convert tensors to the layout that a convolution wants, "
               "and back: %" PRId64,
               s->layout_kernels);
    say_time(f, ", taking ", s->layout_ns);
    say_time(f, " beside ", s->convolution_ns);
    buf_text(&f->text, " of convolving. Keep the model and its input channels-last "
                       "(memory_format=torch.channels_last).");
    cure_by_name(f, CHANGE_WORK, "category", str_of(CATEGORY_LAYOUT), 0);
    finding_add(f, str_of("layout-conversion"), s->layout_ns);
}

static void tell_unaligned(struct efficiency *s, struct findings *f)
{
    if (!finding_matters(f, tally_total(s->unaligned)))
        return;
    const struct tally_row *top = tally_next(s->unaligned);
    const struct unaligned *worst = top->extra;
    const double reached = 1 - ratio((double)top->total, (double)worst->ns);
    buf_text(&f->text, "Slow matrix products whose rows are no multiple of 16 bytes long, which "
                       "rules out the fastest kernels. They are led by ");
    buf_add(&f->text, top->name);
    buf_printf(&f->text,
               ", with rows of %" PRId64 ", at %.0f%% of its roof. Pad such sizes to a "
               "multiple of 8.",
               worst->row_length, 100 * reached);
    cure_by_name(f, CHANGE_ROOF, "shape", top->name, 1);
    finding_add(f, str_of("unaligned-matmul"), tally_total(s->unaligned));
}

static void conclude(void *state, struct findings *f)
{
    struct efficiency *s = state;
    tell_layout(s, f);
    tell_unaligned(s, f);
    sequences_conclude(&s->sequences, f);
    tally_free(s->unaligned);
    buf_free(&s->raw);
    free(s);
}

const struct rule efficiency_rule = {start, see, conclude};
