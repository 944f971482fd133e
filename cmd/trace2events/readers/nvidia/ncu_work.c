#include "ncu_work.h"

#include <stdio.h>

/* Some kernels use the tensor cores only to move data. Above this share they compute there. */
enum { MOST_TENSOR_PCT = 2 };

/* As ncu's roofline counts them. Those of fp16, and Blackwell's that end in 2, work on two numbers.
 */
static const struct {
    const char *precision;
    struct {
        const char *name;
        double flops;
    } instructions[6];
} types[] = {
    {"fp32", {{"fadd", 1}, {"fmul", 1}, {"ffma", 2}, {"fadd2", 2}, {"fmul2", 2}, {"ffma2", 4}}},
    {"fp64", {{"dadd", 1}, {"dmul", 1}, {"dfma", 2}}},
    {"fp16-vector", {{"hadd", 2}, {"hmul", 2}, {"hfma", 4}}},
};

static double instruction_metric(const struct ncu_launch *l, const char *unit, const char *op,
                                 const char *ending)
{
    char name[96];
    snprintf(name, sizeof name, "%s__sass_thread_inst_executed_op_%s_pred_on.sum%s", unit, op,
             ending);
    return metric(l, name);
}

/* Thread instructions such as "ffma". The roofline section gives only their rate. */
static double instructions(const struct ncu_launch *l, const char *op)
{
    static const char *const units[] = {"smsp", "sm"};
    const double cycles = metric(l, DURATION) / 1e9 *
                          either(metric(l, "smsp__cycles_elapsed.avg.per_second"),
                                 metric(l, "sm__cycles_elapsed.avg.per_second"));
    double count = NAN;
    for (size_t i = 0; i < COUNT(units) && isnan(count); i++)
        count = either(instruction_metric(l, units[i], op, ""),
                       instruction_metric(l, units[i], op, ".per_cycle_elapsed") * cycles);
    return either(count, 0);
}

/* The instruction's shape or family, as cuBLAS, cuDNN, CUTLASS and FlashAttention name it. */
static bool is_named_for_tensor_cores(struct str kernel)
{
    return str_has_any(kernel,
                       "tensorop|tensor16x|tensor8x|warpgroupsize|nvjet|wmma|gmma|_hmma|_imma|"
                       "_mma_|s884|h884|d884|s1688|h1688|s16816|h16816|i8816|i16832|"
                       "flash_fwd|flash_bwd|fmha");
}

/* A share of time is the best evidence, then a count of instructions, and the name comes last. */
static bool uses_tensor_cores(const struct ncu_launch *l)
{
    double share = NAN, count = NAN;
    map_each (const double, value, &l->metrics) {
        const struct str name = map_key(value);
        if (!str_has(name, "pipe_tensor") && !str_has(name, "pipe_tc_") &&
            !str_has(name, "ops_path_tensor"))
            continue;
        if (str_has(name, ".avg.pct_of_peak"))
            share = fmax(share, *value);
        else if (str_ends(name, ".sum"))
            count = fmax(count, *value);
    }
    if (!isnan(share))
        return share > MOST_TENSOR_PCT;
    return isnan(count) ? is_named_for_tensor_cores(buf_str(&l->name)) : count > 0;
}

static void put_flops(struct buf *extra, const struct ncu_launch *l)
{
    const char *precision = NULL;
    double all = 0, most = 0;
    for (size_t i = 0; i < COUNT(types); i++) {
        double flops = 0;
        for (size_t j = 0; j < COUNT(types[i].instructions) && types[i].instructions[j].name; j++)
            flops +=
                types[i].instructions[j].flops * instructions(l, types[i].instructions[j].name);
        all += flops;
        precision = flops > most ? types[i].precision : precision;
        most = fmax(most, flops);
    }
    if (!precision)
        return;
    put_real(extra, F_FLOPS, round(all));
    put_word(extra, F_FLOPS_FROM, "counters");
    put_word(extra, F_PRECISION, precision);
}

/* The second pair has the names that Blackwell's counters go by. */
static void put_bytes(struct buf *extra, const struct ncu_launch *l)
{
    const double both_ways =
        either(metric(l, "dram__bytes_read.sum") + metric(l, "dram__bytes_write.sum"),
               metric(l, "dram__bytes_op_read.sum") + metric(l, "dram__bytes_op_write.sum"));
    const double bytes =
        either(both_ways, either(metric(l, "dram__bytes.sum"),
                                 metric(l, DRAM_RATE) * metric(l, DURATION) / 1e9));
    put_real(extra, F_BYTES, round(bytes));
    put_word(extra, F_BYTES_FROM, isfinite(bytes) ? "counters" : NULL);
}

/* Thread instructions leave out the tensor cores, and the few others would pass for a slow kernel.
 */
void ncu_put_work(struct buf *extra, const struct ncu_launch *l)
{
    put_bytes(extra, l);
    if (uses_tensor_cores(l))
        put_flag(extra, F_TENSOR_CORES, true);
    else
        put_flops(extra, l);
}
