#include "rating.h"

#include "model.h"

enum { MOST_MODELS = 16 };

struct rating {
    struct roofline roofline;
    void *states[MOST_MODELS];
    /* One bit for each model: those that have started, and those of them that see each kind. */
    uint32_t started, seeing[KIND_COUNT];
};

static const char *peak_tflops, *peak_gbps;

void rating_flags(struct flags *all)
{
    static const struct flag flags[] = {
        {"peak-tflops", "N", "the devices' peak TFLOP/s", &peak_tflops, NULL},
        {"peak-gbps", "N", "the devices' peak memory bandwidth in GB/s", &peak_gbps, NULL},
        {0}};
    flags_add(all, flags);
    for (size_t i = 0; i < model_count; i++)
        flags_add(all, models[i]->flags);
}

static struct peaks users_peaks(const struct catalog *catalog)
{
    return (struct peaks){.catalog = catalog,
                          .user_tflops = option_real("peak-tflops", peak_tflops, 1e-6, 1e9),
                          .user_gbps = option_real("peak-gbps", peak_gbps, 1e-6, 1e9)};
}

void rating_check_options(void)
{
    users_peaks(NULL);
    for (size_t i = 0; i < model_count; i++)
        if (models[i]->prepare)
            models[i]->prepare();
}

struct rating *rating_start(struct hold *hold, const struct catalog *catalog)
{
    struct rating *r = xzalloc(sizeof *r);
    r->roofline = (struct roofline){.hold = hold, .peaks = users_peaks(catalog)};
    for (size_t i = 0; i < model_count; i++) {
        if (!(r->states[i] = models[i]->start(&r->roofline)))
            continue;
        r->started |= 1U << i;
        for (enum kind kind = 0; kind < KIND_COUNT; kind++)
            r->seeing[kind] |= models[i]->host_kinds & KIND_BIT(kind) ? 1U << i : 0;
    }
    return r;
}

/* Counters that were taken over a range, and not for one kernel, are an `other` event. */
static bool needs_slot(const struct event *e)
{
    return is_work(e) || (e->kind == KIND_OTHER && event_has(e, F_COUNTERS));
}

enum treatment rating_treat(const struct rating *r, const struct event *e)
{
    if (needs_slot(e))
        return LINE_HELD;
    for (size_t i = 0; is_record(e) && i < model_count; i++)
        if (models[i]->replaces && models[i]->replaces(e))
            return LINE_DROPPED;
    return e->kind == KIND_DEVICE || r->seeing[e->kind] ? LINE_SEEN : LINE_PASSED;
}

void rating_see(struct rating *r, const struct event *e, int64_t line_id)
{
    const int64_t slot = needs_slot(e) ? roofline_open(&r->roofline, e, line_id) : NONE;
    if (e->kind == KIND_DEVICE)
        peaks_forget(&r->roofline.peaks, e->src, e->device);
    for (uint32_t left = slot != NONE ? r->started : r->seeing[e->kind]; left; left &= left - 1) {
        const int32_t i = __builtin_ctz(left);
        models[i]->see(r->states[i], e, slot);
    }
    if (slot != NONE)
        roofline_done(&r->roofline, slot);
}

void rating_finish(struct rating *r)
{
    for (size_t i = 0; i < model_count; i++)
        if (r->states[i])
            models[i]->finish(r->states[i]);
    roofline_free(&r->roofline);
    free(r);
}
