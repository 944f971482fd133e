/* The kernels that would gain most if they reached their roof, of whatever sort. */
#include "rule.h"

#include "analysis/roof.h"

#include <inttypes.h>

enum { KERNELS_NAMED = 3 };
/* A kernel that loses this much in each call is not slow for want of work. */
enum { LARGE_LOSS_NS = 1000000 };

enum { ALL_NS, COMPUTING_NS, MOVING_NS, SUMS }; /* the last two: at the peaks */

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

    const int64_t sums[SUMS] = {event_dur(e), at_peak(e, F_FLOPS_PCT), at_peak(e, F_MEM_PCT)};

    tally_add(s->by_name, unescape(e->name, &s->raw), rounded((double)event_dur(e) * (1 - share)),
              sums);
}

static void tell(struct findings *f, const struct tally_row *kernel)
{
    const int64_t *sums = kernel->extra;
    const bool computes = sums[COMPUTING_NS] > sums[MOVING_NS];

    say_name(f, "The kernel ", kernel->name);
    say_time(f, " takes ", sums[ALL_NS]);
    buf_printf(&f->text, " in %" PRId64 " call%s, at %.2g%% of peak %s. %s", kernel->count,
               kernel->count == 1 ? "" : "s",
               percent(sums[computes ? COMPUTING_NS : MOVING_NS], sums[ALL_NS]),
               computes ? "FLOPs" : "bandwidth",
               kernel->total / kernel->count >= LARGE_LOSS_NS
                   ? "It is large already: tune or update its library, or try a lower precision."
                   : "Try larger or batched shapes, another library, or a lower precision.");
    cure_by_name(f, CHANGE_ROOF, "name", kernel->name, 1);
    finding_add(f, str_of("far-from-roof"), kernel->total);
}

static void conclude(void *state, struct findings *f)
{
    struct slow *s = state;
    const struct tally_row *kernel;

    for (size_t i = 0; i < KERNELS_NAMED && (kernel = tally_next(s->by_name)) &&
                       finding_matters(f, kernel->total);
         i++)
        tell(f, kernel);
    tally_free(s->by_name);
    buf_free(&s->raw);
    free(s);
}

const struct rule far_from_roof_rule = {start, see, conclude};
