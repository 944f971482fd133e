/* Dense peak rates of one device. traceweir-efficiency(7) has the sources. */
#include "../peaks.h"

struct rates {
    double fp64, fp64_matrix, fp32, fp32_matrix, tf32, fp16, fp8, gbps; /* 0: unknown */
};

/* The first row that fits counts. */
static const struct part {
    const char *words;   /* all in the device's name */
    double least_memory; /* in GB; tells parts of one name apart */
    struct rates rates;
    const char *arch; /* with `cores`, finds a part whose name says nothing */
    double cores;     /* without `arch`: a device with another count has no known FLOP rates */
} parts[] = {
    /* clang-format off */
    /*                        FP64 matrix   FP32 matrix   TF32    FP16     FP8  GB/s */
    {"V100S PCIe",       0, {  8.2,   8.2,  16.4,  16.4,     0,    130,      0,    0}, NULL, 0},
    {"V100S",            0, {  8.2,   8.2,  16.4,  16.4,     0,    130,      0,    0}, NULL, 0},
    {"V100 PCIe",        0, {    7,     7,    14,    14,     0,    112,      0,    0}, NULL, 0},
    {"V100",             0, {  7.8,   7.8,  15.7,  15.7,     0,    125,      0,  900}, NULL, 0},
    {"T4",               0, {    0,     0,   8.1,   8.1,     0,     65,      0,  320}, NULL, 0},
    {"A100 PCIe",       75, {  9.7,  19.5,  19.5,  19.5,   156,    312,      0, 1935}, NULL, 108},
    {"A100 PCIe",        0, {  9.7,  19.5,  19.5,  19.5,   156,    312,      0,    0}, NULL, 108},
    {"A100",            90, {  9.7,  19.5,  19.5,  19.5,   156,    312,      0,    0}, NULL, 108},
    {"A100",            75, {  9.7,  19.5,  19.5,  19.5,   156,    312,      0, 2039}, NULL, 108},
    {"A100",            60, { 11.1,  22.4,  22.4,  22.4,   179,    358,      0, 1631}, NULL, 124},
    {"A100",            45, {  9.7,  19.5,  19.5,  19.5,   156,    312,      0,    0}, NULL, 108},
    {"A100",            35, {  9.7,  19.5,  19.5,  19.5,   156,    312,      0, 1555}, NULL, 108},
    {"A100",             0, {  9.7,  19.5,  19.5,  19.5,   156,    312,      0,    0}, NULL, 108},
    {"A800 PCIe",        0, {  9.7,  19.5,  19.5,  19.5,   156,    312,      0,    0}, NULL, 108},
    {"A800",            75, {  9.7,  19.5,  19.5,  19.5,   156,    312,      0, 2039}, NULL, 108},
    {"A800",            35, {  9.7,  19.5,  19.5,  19.5,   156,    312,      0, 1555}, NULL, 108},
    {"A800",             0, {  9.7,  19.5,  19.5,  19.5,   156,    312,      0,    0}, NULL, 108},
    {"A30",              0, {    0,     0,     0,     0,     0,    165,      0,  933}, NULL, 0},
    {"A10",              0, {    0,     0,  31.2,  31.2,  62.5,    125,      0,    0}, NULL, 0},
    {"A40",              0, {    0,     0,  37.4,  37.4,  74.8,  149.7,      0,    0}, NULL, 0},
    {"L4",               0, {    0,     0,  30.3,  30.3,    60,    121,    242,  300}, NULL, 0},
    {"L40",              0, {    0,     0,  90.5,  90.5,  90.5,    181,      0,    0}, NULL, 0},
    {"L40S",             0, {    0,     0,     0,     0,     0, 362.05,    733,  864}, NULL, 0},
    {"RTX 4090",         0, {    0,     0,  82.6,  82.6,  82.6,    165,      0, 1008}, NULL, 0},
    {"RTX 5080",         0, {    0,     0,    56,    56,    56,    113,      0,  960}, NULL, 0},
    {"RTX 5090",         0, {    0,     0,   105,   105,   105,    210,      0, 1792}, NULL, 0},
    {"H100 PCIe",        0, { 25.6,  51.2,  51.2,  51.2,   378,  756.5,   1513, 2000}, NULL, 0},
    {"H100 NVL",         0, {   30,    60,    60,    60, 417.5,  835.5, 1670.5, 3939}, NULL, 0},
    {"H100",            90, { 33.5,  66.9,  66.9,  66.9, 494.7,  989.4, 1978.9,    0}, NULL, 132},
    {"H100",            75, { 33.5,  66.9,  66.9,  66.9, 494.7,  989.4, 1978.9, 3350}, NULL, 132},
    {"H100",             0, { 33.5,  66.9,  66.9,  66.9, 494.7,  989.4, 1978.9,    0}, NULL, 132},
    {"H200 NVL",         0, {   30,    60,    60,    60,   420,    840,   1680,    0}, NULL, 0},
    {"H200",             0, { 33.5,  66.9,  66.9,  66.9, 494.7,  989.4, 1978.9, 4800}, NULL, 0},
    {"GH200",          120, { 33.5,  66.9,  66.9,  66.9, 494.7,  989.4, 1978.9,    0}, NULL, 0},
    {"GH200",            0, { 33.5,  66.9,  66.9,  66.9, 494.7,  989.4, 1978.9, 4023}, NULL, 0},
    {"H20",            120, {    1,     1,    44,    44,    74,    148,    296,    0}, NULL, 0},
    {"H20",              0, {    1,     1,    44,    44,    74,    148,    296, 4000}, NULL, 0},
    {"B200",             0, {   37,    37,    75,    75,  1100,   2250,   4500, 7700}, NULL, 0},
    {"GB200",            0, {   40,    40,    80,    80,  1250,   2500,   5000, 8000}, NULL, 0},
    {"B300",             0, {    0,     0,     0,     0,     0,   2250,   4500, 7750}, NULL, 0},
    {"GB300",            0, {    0,     0,     0,     0,     0,   2500,   5000, 8000}, NULL, 0},
    {"MI250X",           0, { 23.9,  47.9,  23.9,  47.9,     0,  191.5,      0, 1600}, "gfx90a", 110},
    {"MI250",            0, { 22.6,  45.3,  22.6,  45.3,     0,  181.0,      0, 1600}, "gfx90a", 104},
    {"MI210",            0, { 22.6,  45.3,  22.6,  45.3,     0,  181.0,      0, 1600}, "gfx90a", 104},
    {"MI325X",         230, { 81.7, 163.4, 163.4, 163.4, 653.7, 1307.4, 2614.9, 6000}, "gfx942", 304},
    {"MI300X",           0, { 81.7, 163.4, 163.4, 163.4, 653.7, 1307.4, 2614.9, 5300}, "gfx942", 304},
    {"MI300A",           0, { 61.3, 122.6, 122.6, 122.6, 490.3,  980.6, 1961.2, 5300}, "gfx942", 228},
    {"MI350X",           0, { 72.1,  72.1, 144.2, 144.2,     0, 2309.6,   4614, 8000}, "gfx950", 256},
    {"MI355X",           0, { 78.6,  78.6, 157.3, 157.3,     0, 2516.6, 5033.2, 8000}, "gfx950", 256},
    /* clang-format on */
};

static const struct architecture {
    const char *name;
    struct rates per_core; /* FLOPs in each clock */
    bool clocks_differ;    /* among its parts, so that their cores do not give their FLOPs */
} architectures[] = {
    {"gfx90a", {128, 256, 128, 256, 0, 1024, 0, 0}, false},
    {"gfx942", {128, 256, 256, 256, 1024, 2048, 4096, 0}, false},
    {"gfx950", {128, 128, 256, 256, 0, 4096, 8192, 0}, true},
};

/* Slower than the plain part. With no row of their own, no peak is better than a wrong one. */
static const char variants[] = "PCIe NVL MIG Laptop D";

/* Older XLA gives an AMD GPU no name and no architecture. No other GPU has so many cores. */
#define CORES_OF_GFX942_ONLY 304

struct device {
    struct str name, arch;
    double cores, memory_gb;
};

static bool is_in_word(char c)
{
    return is_letter(c) || is_digit(c);
}

/* As a whole word, in any case: an RTX A1000 is no A100, and a GB200 no B200. */
static bool has_word(struct str text, struct str word)
{
    for (size_t at = 0, same; at + word.n <= text.n; at++) {
        for (same = 0; same < word.n && (text.p[at + same] | 0x20) == (word.p[same] | 0x20);)
            same++;
        if (same == word.n && (!at || !is_in_word(text.p[at - 1])) &&
            (at + same == text.n || !is_in_word(text.p[at + same])))
            return true;
    }
    return false;
}

static bool is_named(const struct device *d, const struct part *part)
{
    struct str word;
    for (struct str rest = str_of(part->words); str_split(&rest, ' ', &word);)
        if (!has_word(d->name, word))
            return false;
    for (struct str rest = str_of(variants); str_split(&rest, ' ', &word);)
        if (has_word(d->name, word) && !has_word(str_of(part->words), word))
            return false;
    return true;
}

/* A card can be split into equal partitions, which each show as a device. */
static bool has_cores_of(const struct device *d, const struct part *part)
{
    return d->cores > 0 && fmod(part->cores, d->cores) == 0;
}

static bool has_memory_of(const struct device *d, const struct part *part)
{
    const double partitions = part->arch && has_cores_of(d, part) ? part->cores / d->cores : 1;
    return part->least_memory == 0 || d->memory_gb * partitions >= part->least_memory;
}

/* ROCm calls both an MI250X and an MI250 "MI250X/MI250". */
static const struct part *part_by_name(const struct device *d)
{
    const struct part *found = NULL;
    for (const struct part *p = parts; p < parts + COUNT(parts); p++)
        if (is_named(d, p) && (p->arch || has_memory_of(d, p)) &&
            (!found || (p->arch && d->cores == p->cores)))
            found = p;
    return found;
}

static const struct part *part_by_cores(const struct device *d)
{
    for (const struct part *p = parts; p < parts + COUNT(parts); p++)
        if (p->arch && str_is(d->arch, p->arch) && has_cores_of(d, p) && has_memory_of(d, p))
            return p;
    return NULL;
}

/* As in "A100-SXM4-80GB". The figure in a GH200's name is the memory of its CPU. */
static double memory_in_name(struct str name)
{
    const struct str before = str_before(name, "GB");
    size_t digits = 0;
    while (digits < before.n && is_digit(before.p[before.n - 1 - digits]))
        digits++;
    return before.n == name.n || has_word(name, str_of("GH200"))
               ? (double)NAN
               : parse_real(str_from(before, before.n - digits)) * (1 << 30) / 1e9;
}

static struct device describe(const struct event *record)
{
    struct device d = {record->name.bytes, event_string(record, F_ARCH).bytes,
                       event_real(record, F_CORES), event_real(record, F_MEMORY_BYTES) / 1e9};
    if (isnan(d.memory_gb))
        d.memory_gb = memory_in_name(d.name);
    if (!d.arch.n && str_starts(d.name, "gfx"))
        d.arch = str_before(d.name, ":");
    if (!d.arch.n && !d.name.n && d.cores == CORES_OF_GFX942_ONLY)
        d.arch = str_of("gfx942");
    return d;
}

static double scaled(double rate, double factor)
{
    return rate > 0 ? rate * factor : (double)NAN;
}

static void set_tflops(struct listing *listing, const struct rates *r, double factor)
{
    const double rates[PRECISION_COUNT] = {[FP64] = r->fp64, [FP64_MATRIX] = r->fp64_matrix,
                                           [FP32] = r->fp32, [FP32_MATRIX] = r->fp32_matrix,
                                           [TF32] = r->tf32, [FP16] = r->fp16,
                                           [FP8] = r->fp8};
    for (size_t i = 0; i < PRECISION_COUNT; i++)
        listing->tflops[i] = scaled(rates[i], factor);
}

struct listing listing_of(const struct event *record, struct buf *name)
{
    const struct device d = describe(record);
    const struct part *named = part_by_name(&d), *part = named ? named : part_by_cores(&d);
    const struct architecture *arch = NULL;
    for (size_t i = 0; i < COUNT(architectures); i++)
        arch = str_is(d.arch, architectures[i].name) ? &architectures[i] : arch;
    const struct rates *rates = part ? &part->rates : &(const struct rates){0};
    const double share = part && part->arch && d.cores > 0 && d.cores < part->cores
                             ? d.cores / part->cores
                             : 1,
                 core_mhz = d.cores * event_real(record, F_CLOCK_MHZ);
    const bool is_ambiguous = !named && arch && arch->clocks_differ,
               has_other_cores =
                   part && !part->arch && part->cores > 0 && d.cores > 0 && d.cores != part->cores;

    /* XLA works an AMD GPU's bandwidth out from its memory clock, and gets half. */
    struct listing listing = {.gbps = scaled(rates->gbps, share),
                              .corrects_gbps = part && part->arch};
    if (arch && core_mhz > 0)
        set_tflops(&listing, &arch->per_core, core_mhz / 1e6);
    else
        set_tflops(&listing, rates, is_ambiguous || has_other_cores ? (double)NAN : share);
    if (share < 1)
        buf_printf(name, "%.0f of the %.0f cores of ", d.cores, part->cores);
    buf_text(name, part && !is_ambiguous ? part->words : arch ? arch->name : "");
    return listing;
}
