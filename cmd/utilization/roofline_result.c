#include "roofline_result.h"

#include "analysis/roof.h"
#include "base/diag.h"

/* Shapes do not tell what stayed in a cache, which is some times faster than the memory. */
#define CACHED_PCT 400.0
/* Winograd's convolution needs as little as a quarter of the plain one's multiplications. */
#define SKIPPING_PCT 400.0

static const char *const evidence_names[EVIDENCE_COUNT] = {"counters", "samples", "compiler",
                                                           "trace", "shapes"};

enum evidence evidence_named(struct str name)
{
    for (size_t i = 0; name.n && i < EVIDENCE_COUNT; i++)
        if (str_is(name, evidence_names[i]))
            return (enum evidence)i;
    return FROM_TRACE;
}

const char *bound_of(double flops_pct, double mem_pct)
{
    if (flops_pct >= NEAR_ROOF_PCT)
        return mem_pct >= NEAR_ROOF_PCT ? "BOTH" : "FLOP";
    return mem_pct >= NEAR_ROOF_PCT ? "DRAM" : isnan(flops_pct) || isnan(mem_pct) ? NULL : "SLOW";
}

struct roof {
    double value;
    struct str from;
};

#define NO_ROOF ((struct roof){NAN, NO_STR})

/*
 * The model's peak comes after the user's, and before the device's. None is used where there is no
 * time to take a rate over.
 */
static struct roof roof_over(const struct slot *s, double figure, double user, double model,
                             const struct limit *device)
{
    if (isnan(figure) || s->ns == NONE)
        return NO_ROOF;
    return isnan(user) && !isnan(model) ? (struct roof){model, map_key(s->peak_text)}
           : isnan(device->value)       ? NO_ROOF
                                        : (struct roof){device->value, buf_str(&device->from)};
}

struct roofline_result {
    struct roof tflops, gbps;
    struct shares shares;
};

static struct roofline_result judge(struct peaks *peaks, const struct slot *s)
{
    const struct device_peaks *device = peaks_of(peaks, s->src, s->device);
    const struct roof tflops = roof_over(s, s->flops.value, peaks->user_tflops, s->peak.tflops,
                                         &device->tflops[s->precision]),
                      gbps = roof_over(s, s->bytes.value, peaks->user_gbps, s->peak.gbps,
                                       &device->gbps);
    return (struct roofline_result){
        tflops,
        gbps,
        {ratio(ratio(s->flops.value, real_of(s->ns)) / 10, tflops.value),
         ratio(ratio(s->bytes.value, real_of(s->ns)) * 100, gbps.value)}};
}

static void warn_of_no_peak(const struct peaks *peaks, const struct slot *s,
                            const struct roofline_result *result)
{
    const bool lacks_tflops = s->flops.value > 0 && isnan(result->tflops.value),
               lacks_gbps = s->bytes.value > 0 && isnan(result->gbps.value);
    if ((!lacks_tflops && !lacks_gbps) || s->peak_text || s->ns == NONE)
        return;
    const struct str named = catalog_device(peaks->catalog, s->src, s->device)->name.bytes,
                     name = named.n ? named : str_of("a device with no name");
    if (lacks_tflops)
        warning_counted("no peak TFLOP/s is known for %.*s at %s, so a kernel has no flops_pct; "
                        "give --peak-tflops",
                        SHOW(name), s->precision ? precision_name(s->precision) : "any precision");
    if (lacks_gbps)
        warning_counted(
            "no peak bandwidth is known for %.*s, so a kernel has no mem_pct; give --peak-gbps",
            SHOW(name));
}

static void warn_of_excess(const struct slot *s, const struct roofline_result *result)
{
    const bool is_least_traffic = s->bytes.from == FROM_SHAPES ||
                                  (s->bytes.from == FROM_COMPILER && !s->bytes.was_carried),
               may_be_cached = is_least_traffic && !s->peak_text,
               is_flops = result->shares.flops_pct > (s->may_skip_flops ? SKIPPING_PCT : 100);
    if (is_flops || result->shares.mem_pct > (may_be_cached ? CACHED_PCT : 100))
        warning_counted("a kernel reaches %.0f%% of its peak (%.*s); the peak or the estimate is "
                        "off: see --peak-tflops, --peak-gbps and --arch",
                        is_flops ? result->shares.flops_pct : result->shares.mem_pct,
                        SHOW(is_flops ? result->tflops.from : result->gbps.from));
}

static void put_peak_sources(struct buf *b, struct str first, struct str second)
{
    if (!first.n && !second.n)
        return;
    second = str_equal(first, second) ? NO_STR : second;
    put_json(b, F_PEAK_FROM, str_of("\""));
    buf_add(b, first);
    buf_text(b, first.n && second.n ? "; " : "");
    buf_add(b, second);
    buf_char(b, '"');
}

static void put_figures(struct buf *b, const struct slot *s, const struct roofline_result *result)
{
    static const char *const derived[] = {FIELDS_OF_RATING};
    for (size_t i = 0; s->was_rated && i < COUNT(derived); i++)
        put_null(b, derived[i]);
    if (!isnan(s->flops.value)) {
        put_real(b, F_FLOPS, s->flops.value);
        put_word(b, F_FLOPS_FROM, evidence_names[s->flops.from]);
        put_word(b, F_PRECISION, precision_name(s->precision));
    }
    if (!isnan(s->bytes.value)) {
        put_real(b, F_BYTES, s->bytes.value);
        put_word(b, F_BYTES_FROM, evidence_names[s->bytes.from]);
    }
    put_real(b, F_FLOPS_PCT, result->shares.flops_pct);
    put_real(b, F_MEM_PCT, result->shares.mem_pct);
    /* What only helps a matrix product has bytes by its length, and those cannot show it slow. */
    const bool only_helps = s->flops.value == 0 && s->flops.from == FROM_SHAPES;
    if ((s->flops.value > 0 || s->bytes.value > 0) && !only_helps)
        put_word(b, F_BOUND, bound_of(result->shares.flops_pct, result->shares.mem_pct));
    /* A share of 0 rests on no peak. */
    const struct roof tflops = s->flops.value > 0 ? result->tflops : NO_ROOF,
                      gbps = s->bytes.value > 0 ? result->gbps : NO_ROOF;
    put_real(b, F_PEAK_TFLOPS, tflops.value);
    put_real(b, F_PEAK_GBPS, gbps.value);
    put_peak_sources(b, tflops.from, gbps.from);
}

struct shares shares_of(struct peaks *peaks, const struct slot *s)
{
    return judge(peaks, s).shares;
}

void put_roofline_result(struct buf *b, struct peaks *peaks, const struct slot *s)
{
    const struct roofline_result result = judge(peaks, s);
    warn_of_no_peak(peaks, s, &result);
    warn_of_excess(s, &result);
    put_figures(b, s, &result);
}
