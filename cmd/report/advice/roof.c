/* The kernels that would gain most if they reached their roof, of whatever sort. */
#include "rule.h"

#include "analysis/roof.h"

#include <inttypes.h>

enum { KERNELS_NAMED = 3 };
/* A kernel that loses this much in each call is not slow for want of work. */
enum { LARGE_LOSS_NS = 1000000 };

/* The second and the third are at the peaks. */
enum { ALL_NS, COMPUTING_NS, MOVING_NS, LIKE_ATTENTION_NS, SUMS };

struct slow {
    struct tally *by_name; /* the time above the roof */
    struct buf raw;
};

static void fold(void *row, const void *item)
{
    fold_sums(row, item, SUMS);
}

static void *start(void)
{
    struct slow *s = xzalloc(sizeof *s);

    s->by_name = tally_new((struct tally_extra){.size = sizeof(int64_t[SUMS]), .fold = fold});
    return s;
}

/* A hint with a `field` is about that figure, and not about the kernel's own time. */
static bool has_hint_on_time(const struct event *e)
{
    for (struct str hints = event_json(e, F_HINTS), hint; element_next(&hints, &hint);)
        if (!member_find(hint, F_FIELD).p)
            return true;
    return false;
}

static int64_t at_peak(const struct event *e, const char *field)
{
    return rounded((double)event_dur(e) * fmin(fmax(event_real(e, field), 0), 100) / 100);
}

/* A kernel with such hints or with rows that are not aligned, or one that converts a layout, has
 * better advice than this. */
static void see(void *state, const struct event *e)
{
    struct slow *s = state;
    const double share = e->kind == KIND_KERNEL ? roof_share(e) : 1;

    if (e->class == CLASS_COMM || !(100 * share < NEAR_ROOF_PCT) || has_hint_on_time(e) ||
        event_has(e, F_UNALIGNED) || event_is(e, F_CATEGORY, CATEGORY_LAYOUT))
        return;

    const int64_t sums[SUMS] = {
        event_dur(e), at_peak(e, F_FLOPS_PCT), at_peak(e, F_MEM_PCT),
        event_flag(e, F_BATCHED) || event_is(e, F_CATEGORY, CATEGORY_SOFTMAX) ? event_dur(e) : 0};

    tally_add(s->by_name, unescape(e->name, &s->raw), rounded((double)event_dur(e) * (1 - share)),
              sums);
}

struct slow_kernel {
    struct buf name;
    int64_t count, total, sums[SUMS];
};

static void tell(struct findings *f, const struct slow_kernel *kernel, const struct str *names,
                 size_t count)
{
    const int64_t *sums = kernel->sums;
    const bool computes = sums[COMPUTING_NS] > sums[MOVING_NS];

    say_name_among(f, "The kernel ", buf_str(&kernel->name), names, count);
    say_time(f, " takes ", sums[ALL_NS]);
    buf_printf(&f->text, " in %" PRId64 " call%s, at %.2g%% of peak %s. %s", kernel->count,
               kernel->count == 1 ? "" : "s",
               percent(sums[computes ? COMPUTING_NS : MOVING_NS], sums[ALL_NS]),
               computes ? "FLOPs" : "bandwidth",
               kernel->total / kernel->count >= LARGE_LOSS_NS
                   ? "It is large already: tune or update its library, or try a lower precision."
                   : "Try larger or batched shapes, another library, or a lower precision.");
    cure_by_name(f, CHANGE_ROOF, "name", buf_str(&kernel->name), 1);
    finding_add(f, str_of("far-from-roof"), kernel->total);
}

/* Where attention is to be fused, its products and its softmax will be no more. */
static void conclude(void *state, struct findings *f)
{
    struct slow *s = state;
    const bool fuses_attention = findings_have(f, "unfused-attention");
    struct slow_kernel kernels[KERNELS_NAMED] = {0};
    struct str names[KERNELS_NAMED];
    size_t count = 0;

    for (const struct tally_row *row; count < KERNELS_NAMED && (row = tally_next(s->by_name)) &&
                                      finding_matters(f, row->total);) {
        struct slow_kernel *kernel = &kernels[count];
        *kernel = (struct slow_kernel){.count = row->count, .total = row->total};
        memcpy(kernel->sums, row->extra, sizeof kernel->sums);
        if (!fuses_attention || kernel->sums[LIKE_ATTENTION_NS] < kernel->sums[ALL_NS] / 2)
            names[count++] = buf_set(&kernel->name, row->name);
    }
    for (size_t i = 0; i < count; i++)
        tell(f, &kernels[i], names, count);
    for (size_t i = 0; i < count; i++)
        buf_free(&kernels[i].name);
    tally_free(s->by_name);
    buf_free(&s->raw);
    free(s);
}

const struct rule far_from_roof_rule = {start, see, conclude};
