/* What to try on an op: from the gap before it, and a matmul's bound, program config and types. */
#include "analysis/causes.h"
#include "tenstorrent.h"

enum { MAY_RAISE_FIDELITY_BELOW_PCT = 40, FEW_CORES = 10 };
enum { UNAVOIDABLE_GAP_NS = 6000, WORTH_CLOSING_NS = 6500 };

struct roofline_result {
    enum { FITS, TOO_HIGH, TOO_LOW, MAY_LOWER } kind;
    enum fidelity now, proposed;
};

struct hints {
    struct buf *patch;
    const struct op *op;
    bool any;
};

/* With a `field`, the hint is about that figure, and not about the op's own time. */
static void add_hint(struct hints *h, const char *rule, const char *field, int64_t saving_ns,
                     const char *text)
{
    if (!h->any)
        put_key(h->patch, F_HINTS);
    buf_text(h->patch, h->any ? ",{" : "[{");
    put_word(h->patch, F_RULE, rule);
    put_word(h->patch, F_FIELD, field);
    put_int(h->patch, F_SAVING_NS, saving_ns);
    put_word(h->patch, F_TEXT, text);
    buf_char(h->patch, '}');
    h->any = true;
}

/* `gain` is the most of the matmul's time that the change could save. */
static void hint(struct hints *h, const char *rule, double gain, const char *text)
{
    add_hint(h, rule, NULL, rounded(fmax(gain, 0) * real_of(h->op->event->dur)), text);
}

static void hint_gap(struct hints *h, int64_t gap)
{
    if (gap >= ONE_OFF_GAP_NS)
        add_hint(h, "long-gap", F_GAP_NS, gap - UNAVOIDABLE_GAP_NS,
                 "The op-to-op gap is a second or more. That is most likely compilation: profile "
                 "a second pass, and cut to it with eventselect.");
    else if (gap > WORTH_CLOSING_NS)
        add_hint(h, "op-to-op-gap", F_GAP_NS, gap - UNAVOIDABLE_GAP_NS,
                 "The op-to-op gap is over 6.5 us. Replay a recorded trace, dispatch "
                 "asynchronously, or fix kernel arguments at compile time.");
}

/* Each pass of the multiplier covers more bits of the operands; passes past their
 * width are waste. */
static struct roofline_result judge_fidelity(struct str args)
{
    static const char known[] = "BFLOAT4_B|BFLOAT8_B|BFLOAT16|FLOAT32";
    enum { BFP4, BFP8, BF16 };
    const int32_t in0 = str_choice(member_string(args, "in0_type").bytes, known),
                  in1 = str_choice(member_string(args, "in1_type").bytes, known);
    const int32_t out = str_choice(member_string(args, "out_type").bytes, known);
    const int32_t chosen = fidelity_of(args);
    if (in0 < 0 || in1 < 0 || out < 0 || chosen < 0)
        return (struct roofline_result){FITS, LOFI, LOFI};
    const enum fidelity now = (enum fidelity)chosen;
    const enum fidelity needed = in0 == BF16   ? (out == BFP4 ? HIFI2 : HIFI4)
                                 : in1 == BFP4 ? LOFI
                                               : HIFI2;
    if (now != needed)
        return (struct roofline_result){now > needed ? TOO_HIGH : TOO_LOW, now,
                                        now == LOFI ? HIFI2 : needed};
    if (now == HIFI4 || (now == HIFI2 && out == BFP4))
        return (struct roofline_result){MAY_LOWER, now, now == HIFI4 ? HIFI2 : LOFI};
    return (struct roofline_result){FITS, now, now};
}

static void hint_fidelity(struct hints *h, struct roofline_result v)
{
    const double gain = (1 - (double)(v.proposed + 1) / (double)(v.now + 1)) *
                        fmin(h->op->shares.flops_pct, 100) / 100;
    if (v.kind == TOO_HIGH)
        hint(h, "fidelity-high", gain,
             v.proposed == LOFI ? "The fidelity is higher than BFP4 weights can use. Set LoFi."
                                : "The fidelity is higher than these types can use. Set HiFi2.");
    else if (v.kind == MAY_LOWER)
        hint(h, "fidelity-trade", gain,
             v.proposed == LOFI
                 ? "The output is only BFP4. Try LoFi, and check accuracy."
                 : "HiFi4 keeps every bit of BF16 activations. Try HiFi2, and check accuracy.");
    else if (v.kind == TOO_LOW)
        hint(h, "fidelity-low", 0,
             v.proposed == HIFI2 ? "LoFi drops bits of these inputs, and the math is not the "
                                   "limit. HiFi2 would be more accurate."
                                 : "This fidelity drops the last bits of BF16 activations, and the "
                                   "math is not the limit. HiFi4 would keep them.");
}

static int64_t setting(const struct op *op, const char *name)
{
    return parse_leading_int(str_after(op->attributes, name));
}

static void hint_slow(struct hints *h, double headroom)
{
    const struct str args = h->op->event->args;
    const int64_t inner = setting(h->op, "in0_block_w=");
    const int64_t height = setting(h->op, "out_subblock_h="),
                  width = setting(h->op, "out_subblock_w=");
    if (!str_has(member_string(args, "in0_memory").bytes, "L1"))
        hint(h, "matmul-input", headroom,
             "Neither math nor DRAM is saturated, and input 0 is read from DRAM. Place it in L1 if "
             "it fits.");
    if (!h->op->is_dram_sharded && inner == NONE && height == NONE && width == NONE) {
        hint(h, "matmul-config", headroom,
             "Neither math nor DRAM is saturated, and block sizes are left to chance. Pass a "
             "program_config.");
        return;
    }
    if (inner < 2)
        hint(h, "matmul-block", headroom,
             "Neither math nor DRAM is saturated, and the inner block is one tile. Raise "
             "in0_block_w to 2 or more.");
    /* A DRAM-sharded config has no subblock to set. */
    if (!h->op->is_dram_sharded &&
        (height == NONE || width == NONE || real_of(height) * real_of(width) < 2))
        hint(h, "matmul-subblock", headroom,
             "Neither math nor DRAM is saturated, and the output subblock is one tile. Raise "
             "out_subblock_h or out_subblock_w.");
}

static void hint_matmul(struct hints *h)
{
    const struct op *op = h->op;
    const double flops_pct = op->shares.flops_pct, mem_pct = op->shares.mem_pct,
                 headroom = 1 - fmax(flops_pct, mem_pct) / 100;
    const struct str bound = str_of(bound_of(flops_pct, mem_pct));
    const struct roofline_result roofline_result = judge_fidelity(op->event->args);
    const bool by_dram = str_is(bound, "DRAM") || str_is(bound, "BOTH"),
               by_math = str_is(bound, "FLOP") || str_is(bound, "BOTH");
    if (!bound.p || isnan(flops_pct))
        return;
    if (by_dram && !op->is_dram_sharded && !op->is_sparse)
        hint(
            h, "matmul-dram", headroom,
            "DRAM bandwidth is the limit. A DRAM-sharded program config comes closer to its peak.");
    if (by_math && !op->is_dram_sharded && op->cores != NONE && op->cores < op->core_budget)
        hint(h, "matmul-cores",
             1 - fmax(ratio(real_of(op->cores), real_of(op->core_budget)), mem_pct / 100),
             "Math is the limit, and some cores are unused. Widen the core grid.");
    if (!by_dram && !by_math)
        hint_slow(h, headroom);
    if (roofline_result.kind == TOO_HIGH || (!by_dram && !by_math) ||
        (roofline_result.kind == TOO_LOW && flops_pct < MAY_RAISE_FIDELITY_BELOW_PCT))
        hint_fidelity(h, roofline_result);
}

/* A sub-device may be small on purpose, and a DRAM-sharded matmul has no choice. */
static bool has_few_cores(const struct op *op)
{
    return op->cores >= 0 && op->cores < FEW_CORES && !op->is_dram_sharded &&
           (op->core_budget == NONE || 2 * op->cores < op->core_budget);
}

static void put_concerns(struct buf *patch, bool of_cores, bool of_gap)
{
    if (of_cores || of_gap)
        put_json(patch, F_CONCERNS,
                 str_of(!of_gap     ? "[\"" F_CORES "\"]"
                        : !of_cores ? "[\"" F_GAP_NS "\"]"
                                    : "[\"" F_CORES "\",\"" F_GAP_NS "\"]"));
}

void put_advice(struct buf *patch, const struct op *op)
{
    const int64_t gap = event_time(op->event, F_GAP_NS);
    struct hints h = {patch, op, false};
    if (event_has(op->event, F_HINTS))
        put_null(patch, F_HINTS);
    if (event_has(op->event, F_CONCERNS))
        put_null(patch, F_CONCERNS);
    if (op->is_matmul)
        hint_matmul(&h);
    hint_gap(&h, gap);
    buf_text(patch, h.any ? "]" : "");
    put_concerns(patch, has_few_cores(op), gap > WORTH_CLOSING_NS);
}
