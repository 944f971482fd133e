#include "ncu_launch.h"

#include "base/diag.h"
#include "ncu_work.h"
#include "readers/common/gpu_names.h"

#define DRAM_PCT "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed"
#define SM_COUNT "launch__sm_count"
#define REGISTERS "launch__registers_per_thread"
#define ATTRIBUTE "device__attribute_"

/* Two decimals of a smaller share would give a poor peak. */
enum { LEAST_PCT_FOR_A_PEAK = 10 };

struct ncu_profile ncu_open(const char *path)
{
    return (struct ncu_profile){.path = path,
                                .launch = {.metrics = MAP_OF(double)},
                                .sources = MAP_OF(struct source *),
                                .devices = MAP_OF(bool)};
}

/* Older versions spell out "nsecond". */
static int32_t time_scale(struct str unit)
{
    return time_unit_scale(str_without_suffix(unit, "econd"));
}

bool ncu_is_whole(struct str unit)
{
    return time_scale(unit) == 0;
}

/* Of one side of a unit such as Kbyte/block. Prefixes are powers of 1000. */
static double size_scale(struct str unit)
{
    static const char prefixes[] = "KMGTP";
    const char *prefix = unit.n && unit.p[0] ? strchr(prefixes, unit.p[0]) : NULL;
    return prefix && str_choice(str_from(unit, 1), "byte|bit|hz") >= 0
               ? pow(1000, (double)(prefix - prefixes + 1))
               : 1;
}

/* Times become ns, sizes bytes, and rates are per second. */
static double in_base_units(double value, struct str unit)
{
    const struct str over = str_before(unit, "/"), under = str_after(unit, "/");
    value *= time_scale(over) >= 0 ? pow(10, time_scale(over)) : size_scale(over);
    return time_scale(under) >= 0 ? value * pow(10, 9 - time_scale(under))
                                  : value / size_scale(under);
}

/*
 * The details page has labels, which versions change, and one of them stands for two metrics. A
 * launch has one duration, so its average is its sum.
 */
static struct str metric_name(struct str name, struct str unit)
{
    static const char *const labels[][2] = {
        {"Duration", DURATION},
        {"gpu__time_duration.avg", DURATION},
        {"DRAM Throughput", DRAM_PCT},
        {"SOL DRAM", DRAM_PCT},
        {"SOL FB", DRAM_PCT},
        {"Compute (SM) Throughput", "sm__throughput.avg.pct_of_peak_sustained_elapsed"},
        {"# SMs", SM_COUNT},
        {"Registers Per Thread", REGISTERS}};
    size_t open = str_ends(name, ")") ? name.n - 1 : 0;
    while (open && name.p[open - 1] != '(')
        open--;
    if (open && str_has(str_from(name, open), "__"))
        return str_without_suffix(str_from(name, open), ")");
    if (str_is_nocase(name, "Memory Throughput"))
        return str_has(unit, "byte/") ? str_of(DRAM_RATE) : name;
    for (size_t i = 0; i < COUNT(labels); i++)
        if (str_is_nocase(name, labels[i][0]))
            return str_of(labels[i][1]);
    return name;
}

/* A header may have been put in capitals. A few true names have some, but none has only those. */
static void restore_case(struct buf *name)
{
    if (!str_has(buf_str(name), "_"))
        return;
    for (size_t i = 0; i < name->n; i++)
        if (name->p[i] >= 'a' && name->p[i] <= 'z')
            return;
    for (size_t i = 0; i < name->n; i++)
        name->p[i] = (char)(is_letter(name->p[i]) ? name->p[i] | 0x20 : name->p[i]);
}

void ncu_take_metric(struct ncu_profile *p, struct str name, struct str unit, double value)
{
    bool is_new;
    if (isnan(value))
        return;
    name = metric_name(name, unit);
    if (str_is_nocase(name, DURATION) && time_scale(unit) < 0)
        die("%s: the unit of a duration is '%.*s', not ns, us, ms or s; keep the units as the "
            "profiler wrote them",
            p->path, SHOW(unit));
    buf_escape(buf_clear(&p->key), name);
    restore_case(&p->key);
    /* Several sections may show one metric. */
    double *known = map_intern(&p->launch.metrics, buf_str(&p->key), &is_new);
    if (is_new)
        *known = in_base_units(value, unit);
}

static void put_details(struct buf *extra, const struct ncu_launch *l)
{
    size_t mark = put_object(extra, F_COUNTERS);
    map_each (const double, value, &l->metrics) {
        if (isfinite(*value) && !str_starts(map_key(value), ATTRIBUTE)) {
            put_escaped_key(extra, as_escaped(map_key(value)));
            buf_real(extra, *value);
        }
    }
    put_object_end(extra, mark);
    mark = put_object(extra, F_ARGS);
    put_triple(extra, "grid", l->grid[0], l->grid[1], l->grid[2]);
    put_triple(extra, "block", l->block[0], l->block[1], l->block[2]);
    put_int(extra, "registers", rounded(metric(l, REGISTERS)));
    put_int(extra, "context", or_else(l->context, rounded(metric(l, "launch__context_id"))));
    put_object_end(extra, mark);
}

/* The memory's clock is in kHz, and the bus moves its bits twice in a cycle. */
static double peak_gbps(const struct ncu_launch *l)
{
    const double share = either(metric(l, DRAM_PCT),
                                metric(l, "dram__throughput.avg.pct_of_peak_sustained_elapsed"));
    return either(metric(l, ATTRIBUTE "memory_clock_rate") * 2 *
                      metric(l, ATTRIBUTE "global_memory_bus_width") / 8e6,
                  share >= LEAST_PCT_FOR_A_PEAK ? round(metric(l, DRAM_RATE) / share / 1e7)
                                                : (double)NAN);
}

static void describe_device(struct ncu_profile *p, struct source *source, int64_t device)
{
    const struct ncu_launch *l = &p->launch;
    const double gbps = peak_gbps(l);
    bool is_new;
    bool *has_peak = map_intern(&p->devices, IDS(l->pid, device), &is_new);
    if (!is_new && (*has_peak || !(gbps > 0)))
        return;
    *has_peak = gbps > 0;
    struct event record = event_of(KIND_DEVICE);
    struct buf *extra = buf_clear(&p->extra);
    const int64_t major = rounded(metric(l, ATTRIBUTE "compute_capability_major")),
                  minor = rounded(metric(l, ATTRIBUTE "compute_capability_minor"));
    buf_set(&p->key, buf_str(&l->capability));
    if (major != NONE && minor != NONE)
        buf_printf(buf_clear(&p->key), "%" PRId64 ".%" PRId64, major, minor);
    record.device = device;
    record.name = l->device_name.n ? source_name(source, buf_str(&l->device_name)) : NO_ESCAPED;
    put_text(extra, F_CAPABILITY, p->key.n ? buf_str(&p->key) : NO_STR);
    put_real(extra, F_CORES,
             either(metric(l, ATTRIBUTE "multiprocessor_count"), metric(l, SM_COUNT)));
    put_real(extra, F_CLOCK_MHZ, metric(l, ATTRIBUTE "clock_rate") / 1e3);
    put_real(extra, F_MEMORY_BYTES, metric(l, ATTRIBUTE "total_memory"));
    put_real(extra, F_PEAK_GBPS, *has_peak ? gbps : (double)NAN);
    source_emit(source, record, buf_str(extra));
}

static struct source *source_of(struct ncu_profile *p, int64_t pid)
{
    struct source **source = map_intern(&p->sources, IDS(pid), NULL);
    if (!*source) {
        *source = source_open(p->path, "ncu");
        put_int(&(*source)->facts, F_PROCESS, pid);
        put_word(&(*source)->facts, F_ORDER, "row");
        source_start(*source, 0);
    }
    return *source;
}

static void finish_launch(struct ncu_profile *p)
{
    const struct ncu_launch *l = &p->launch;
    struct source *source = source_of(p, l->pid);
    const int64_t device = or_else(l->device, or_else(rounded(metric(l, "launch__device_id")), 0));
    describe_device(p, source, device);
    struct event e = gpu_work(KIND_KERNEL, source_name(source, buf_str(&l->name)));
    e.id = p->launches++;
    e.dur = rounded(metric(l, DURATION));
    e.device = device;
    e.stream = or_else(l->stream, rounded(metric(l, "launch__stream_id")));
    p->timed_launches += e.dur != NONE;
    ncu_put_work(buf_clear(&p->extra), l);
    put_details(&p->extra, l);
    source_emit(source, e, buf_str(&p->extra));
    map_free(&p->launch.metrics);
}

struct ncu_launch *ncu_start_launch(struct ncu_profile *p)
{
    struct ncu_launch *l = &p->launch;
    if (p->has_launch)
        finish_launch(p);
    p->has_launch = true;
    l->pid = l->device = l->context = l->stream = l->grid[0] = l->block[0] = NONE;
    l->name.n = l->device_name.n = l->capability.n = 0;
    return l;
}

static void judge(const struct ncu_profile *p)
{
    if (!p->launches)
        die("%s: no kernel was profiled; check ncu's own messages, and its filters", p->path);
    if (!p->timed_launches)
        die("%s: no launch has a duration; profile again with: --metrics " DURATION, p->path);
    if (p->timed_launches < p->launches)
        warning("%s: %" PRId64 " of %" PRId64 " launches have no duration; they stay, without one",
                p->path, p->launches - p->timed_launches, p->launches);
    inform("%s: ncu times each kernel alone, by default at a fixed clock and with cold caches; "
           "a normal run takes other times, and shares of a peak may read low",
           p->path);
}

void ncu_close(struct ncu_profile *p)
{
    if (p->has_launch)
        finish_launch(p);
    judge(p);
    map_each (struct source *, source, &p->sources)
        source_close(*source);
    map_free(&p->sources);
    map_free(&p->devices);
    buf_free(&p->launch.name);
    buf_free(&p->launch.device_name);
    buf_free(&p->launch.capability);
    buf_free(&p->extra);
    buf_free(&p->key);
}
