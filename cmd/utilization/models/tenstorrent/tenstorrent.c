/*
 * FLOPs, DRAM traffic and peaks of Tenstorrent matmuls and convolutions. The figures equal
 * tt-perf-report's; traceweir-tenstorrent(7) lists where they differ on purpose.
 */
#include "tenstorrent.h"

static const char *arch_option, *experts_option;

static const struct flag flags[] = {
    {"arch", "NAME", "Tenstorrent: wormhole, blackhole, p100, bh20 or n1", &arch_option, NULL},
    {"active-experts", "N", "Tenstorrent: the experts that a sparse matmul uses", &experts_option,
     NULL},
    {0}};

struct rating {
    struct roofline *roofline;
    const struct arch *forced;
    int64_t active_experts;
    struct buf text;
};

struct chip {
    const struct arch *arch; /* NULL if its name is unknown */
    const char *known_by;
    struct escaped name;
};

static struct chip chip_of(const struct rating *r, int64_t src)
{
    const struct event *source = catalog_source(r->roofline->peaks.catalog, src);
    const struct escaped name = event_string(source, F_ARCH);
    const double mhz = event_real(source, F_CLOCK_MHZ);
    if (r->forced)
        return (struct chip){r->forced, "--arch", name};
    return name.n ? (struct chip){arch_named(name.bytes), "the file", name}
                  : (struct chip){arch_by_clock(mhz), isnan(mhz) ? "default" : "its clock", name};
}

static struct op op_of(const struct event *e, const struct arch *arch)
{
    const struct str name = e->name.bytes;
    const int64_t on_offer = parse_int(member_string(e->args, "available_cores").bytes);
    struct op op = {.event = e,
                    .attributes = member_string(e->args, "attributes").bytes,
                    .cores = event_int(e, F_CORES),
                    .core_budget = on_offer > 0 ? on_offer
                                   : arch       ? arch->cores
                                                : NONE,
                    .shares = {NAN, NAN},
                    .is_matmul = str_has(name, "Matmul"),
                    .is_sparse = str_has(name, "SparseMatmul")};
    op.is_convolution =
        !op.is_matmul && (str_has(name, "OptimizedConvNew") || str_has(name, "Conv2d"));
    op.is_dram_sharded =
        op.is_matmul && str_has(op.attributes, "MultiCastDRAMShardedProgramConfig");
    /* The file gives the grid around it, but it computes on one core beside each bank. */
    if (op.is_dram_sharded && arch)
        op.cores = arch->dram_banks;
    return op;
}

/* Says in `from` which peak it is. */
/* Which of the chip's peaks an op is set against, and so which to name. */
struct uses {
    bool tflops, gbps;
};

static struct peak peak_of(const struct op *op, struct chip chip, struct uses uses,
                           struct buf *from)
{
    const struct event *e = op->event;
    const int32_t fidelity = fidelity_of(e->args);
    if (!chip.arch) {
        warning_counted("no peak is known for the architecture '%.*s'; give --arch, or "
                        "--peak-tflops and --peak-gbps",
                        SHOW(chip.name));
        return (struct peak){NAN, NAN};
    }
    buf_printf(from, "%s (by %s)", chip.arch->name, chip.known_by);
    if (uses.gbps)
        buf_printf(from, ": %g GB/s", chip.arch->gbps);
    if (fidelity < 0) {
        warning_counted("line %" PRId64
                        ": '%.*s' has no known math fidelity, so it has no share of peak FLOPs",
                        e->id, SHOW(e->name));
        return (struct peak){NAN, chip.arch->gbps};
    }
    if (uses.tflops)
        buf_printf(from, "%c %.3g TFLOP/s per core at %.*s", uses.gbps ? ',' : ':',
                   chip.arch->core_tflops[fidelity], SHOW(member_string(e->args, "fidelity")));
    return (struct peak){chip.arch->core_tflops[fidelity] * real_of(op->cores), chip.arch->gbps};
}

static void rate(struct rating *r, struct op *op, struct chip chip, int64_t slot, struct buf *patch)
{
    put_int(patch, F_CORES, op->is_dram_sharded ? op->cores : NONE);
    if (event_has(op->event, F_SUSPECT))
        roofline_set_time(r->roofline, slot, NONE);
    const struct estimate estimate = measure_op(op, r->active_experts, patch);
    const struct peaks *user = &r->roofline->peaks;
    const struct uses uses = {estimate.flops > 0 && isnan(user->user_tflops),
                              estimate.bytes > 0 && isnan(user->user_gbps)};
    const struct peak peak = peak_of(op, chip, uses, buf_clear(&r->text));
    roofline_offer(r->roofline, slot, estimate);
    roofline_set_peak(r->roofline, slot, peak, buf_str(&r->text));
    op->shares = roofline_shares(r->roofline, slot);
}

static void see_op(struct rating *r, const struct event *e, int64_t slot, struct buf *patch)
{
    const struct chip chip = chip_of(r, e->src);
    struct op op = op_of(e, chip.arch);
    put_word(patch, F_CATEGORY, tenstorrent_category(e));
    put_description(patch, &r->text, &op);
    if (op.is_matmul || op.is_convolution)
        rate(r, &op, chip, slot, patch);
    put_advice(patch, &op);
}

static void see(void *state, const struct event *e, int64_t slot)
{
    struct rating *r = state;
    struct buf *patch = buf_clear(&r->roofline->patch);
    if (e->kind != KIND_KERNEL)
        return;
    if (e->id != NONE && member_find(e->args, "op_type").p)
        see_op(r, e, slot, patch);
    else if (event_has(e, F_GAP_NS))
        put_advice(patch, &(struct op){.event = e, .cores = NONE});
    if (patch->n)
        roofline_patch(r->roofline, slot, buf_str(patch));
}

static int64_t active_experts(void)
{
    return option_integer("active-experts", experts_option, 1, INT32_MAX);
}

static void prepare(void)
{
    active_experts();
    if (arch_option && !arch_named(str_of(arch_option)))
        die_usage("--arch wants one of wormhole|blackhole|p100|bh20|n1, not '%s'", arch_option);
}

static void *start(struct roofline *roofline)
{
    struct rating *r = xzalloc(sizeof *r);
    *r = (struct rating){.roofline = roofline,
                         .forced = arch_named(str_of(arch_option)),
                         .active_experts = active_experts()};
    return r;
}

static void finish(void *state)
{
    struct rating *r = state;
    buf_free(&r->text);
    free(r);
}

const struct model tenstorrent_model = {
    .flags = flags, .prepare = prepare, .start = start, .see = see, .finish = finish};
