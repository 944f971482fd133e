/* FLOPs and bytes from NVIDIA's and AMD's hardware counters. */
#include "counters.h"

/* What is counted. Several counters may count the same thing, some better than others. */
enum quantity {
    VECTOR_64,
    VECTOR_32,
    VECTOR_16,
    MATRIX_64,
    MATRIX_32,
    MATRIX_16,
    MATRIX_B16,
    MATRIX_8,
    MATRIX_TF32,
    MATRIX_INT8,
    MATRIX_4,
    READ,
    WRITE,
    PCIE,
    QUANTITY_COUNT
};

enum { NAMES_REMEMBERED = 1 << 14 };

#define SASS(op) "_sass_thread_inst_executed_op_" op "_pred_on.sum"
/* Nsight Systems' names, from the oldest on. */
#define NSYS_DRAM(way)                                                                             \
    "DRAM " way " Throughput|DRAM " way " Bandwidth|DRAM " way " Bandwidth [Throughput %]"

static const struct term {
    const char *names; /* endings of a counter's name, as "a|b" */
    double weight;
    enum quantity quantity;
    uint8_t rank; /* within the quantity, lower is better; terms of one rank add up */
} terms[] = {
    {SASS("dadd") "|" SASS("dmul"), 1, VECTOR_64, 1},
    {SASS("dfma"), 2, VECTOR_64, 1},
    {SASS("fadd") "|" SASS("fmul"), 1, VECTOR_32, 1},
    {SASS("ffma"), 2, VECTOR_32, 1},
    /* These work on two numbers at once. */
    {SASS("fadd2") "|" SASS("fmul2"), 2, VECTOR_32, 1},
    {SASS("ffma2"), 4, VECTOR_32, 1},
    {SASS("hadd") "|" SASS("hmul"), 2, VECTOR_16, 1},
    {SASS("hfma"), 4, VECTOR_16, 1},
    /* Warp instructions: 32 threads each, if full, and a fused multiply-add counts once. */
    {"__inst_executed_pipe_fp64.sum", 32, VECTOR_64, 2},
    {"__inst_executed_pipe_fma.sum", 32, VECTOR_32, 2},
    {"__inst_executed_pipe_fp16.sum", 32, VECTOR_16, 2},
    /* Wavefront instructions: 64 lanes each, idle ones included. */
    {"SQ_INSTS_VALU_ADD_F64|SQ_INSTS_VALU_MUL_F64|SQ_INSTS_VALU_TRANS_F64", 64, VECTOR_64, 1},
    {"SQ_INSTS_VALU_FMA_F64", 128, VECTOR_64, 1},
    {"SQ_INSTS_VALU_ADD_F32|SQ_INSTS_VALU_MUL_F32|SQ_INSTS_VALU_TRANS_F32", 64, VECTOR_32, 1},
    {"SQ_INSTS_VALU_FMA_F32", 128, VECTOR_32, 1},
    {"SQ_INSTS_VALU_ADD_F16|SQ_INSTS_VALU_MUL_F16|SQ_INSTS_VALU_TRANS_F16", 64, VECTOR_16, 1},
    {"SQ_INSTS_VALU_FMA_F16", 128, VECTOR_16, 1},
    {"MFMA_MOPS_F64", 512, MATRIX_64, 1},
    {"MFMA_MOPS_F32", 512, MATRIX_32, 1},
    {"MFMA_MOPS_F16", 512, MATRIX_16, 1},
    {"MFMA_MOPS_BF16", 512, MATRIX_B16, 1},
    {"MFMA_MOPS_F8", 512, MATRIX_8, 1},
    {"MFMA_MOPS_XF32", 512, MATRIX_TF32, 1},
    {"MFMA_MOPS_I8", 512, MATRIX_INT8, 1},
    {"MFMA_MOPS_F6F4", 512, MATRIX_4, 1},
    {"MfmaFlopsF64", 1, MATRIX_64, 2},
    {"MfmaFlopsF32", 1, MATRIX_32, 2},
    {"MfmaFlopsF16", 1, MATRIX_16, 2},
    {"MfmaFlopsBF16", 1, MATRIX_B16, 2},
    {"dram__read_bytes.sum|dram__bytes_read.sum|dram__bytes_op_read.sum", 1, READ, 1},
    {"dram__write_bytes.sum|dram__bytes_write.sum|dram__bytes_op_write.sum", 1, WRITE, 1},
    {"FETCH_SIZE|FetchSize", 1024, READ, 1},
    {"WRITE_SIZE|WriteSize", 1024, WRITE, 1},
    /* A weight of 0: a percentage of the device's bandwidth. */
    {"__read_throughput.avg.pct_of_peak_sustained_elapsed|" NSYS_DRAM("Read"), 0, READ, 2},
    {"__write_throughput.avg.pct_of_peak_sustained_elapsed|" NSYS_DRAM("Write"), 0, WRITE, 2},
    {"pcie__read_bytes.sum|pcie__write_bytes.sum", 1, PCIE, 1},
};

static const enum precision precisions[] = {FP64, FP32, FP16_VECTOR, FP64_MATRIX, FP32_MATRIX, FP16,
                                            FP16, FP8,  TF32,        INT8,        FP4};

static const struct term *find_term(struct str counter)
{
    for (size_t i = 0; i < COUNT(terms); i++) {
        struct str names = str_of(terms[i].names), ending;
        while (str_split(&names, '|', &ending))
            if (counter.n >= ending.n &&
                str_equal(str_from(counter, counter.n - ending.n), ending) &&
                (terms[i].weight != 0 || str_has_nocase(counter, "dram")))
                return &terms[i];
    }
    return NULL;
}

static const struct term *term_for(struct counter_terms *known, struct str counter)
{
    bool is_new;
    if (known->by_name.values.n == NAMES_REMEMBERED)
        map_free(&known->by_name);
    known->by_name.value_size = sizeof(const struct term *);
    const struct term **term = map_intern(&known->by_name, counter, &is_new);
    if (is_new)
        *term = find_term(counter);
    return *term;
}

static void add_terms(struct counter_terms *known, struct str counters, double bytes_at_peak,
                      double sums[QUANTITY_COUNT])
{
    uint8_t ranks[QUANTITY_COUNT] = {0};
    for (size_t i = 0; i < QUANTITY_COUNT; i++)
        sums[i] = NAN;
    for (struct member m; member_next(&counters, &m);) {
        const struct term *term = term_for(known, m.key.bytes);
        if (!term || (ranks[term->quantity] && ranks[term->quantity] < term->rank))
            continue;
        if (ranks[term->quantity] != term->rank)
            sums[term->quantity] = NAN;
        ranks[term->quantity] = term->rank;
        accumulate(&sums[term->quantity],
                   parse_real(unquoted(m.value).bytes) *
                       (term->weight != 0 ? term->weight : bytes_at_peak / 100));
    }
}

static void offer(struct counter_terms *known, struct counted work, struct str counters,
                  bool counts_all_flops)
{
    struct roofline *r = known->roofline;
    struct estimate estimate = estimate_from(work.from);
    double sums[QUANTITY_COUNT], most = 0;
    add_terms(known, counters,
              peaks_of(&r->peaks, work.src, work.device)->own_gbps * real_of(work.dur), sums);
    for (size_t i = 0; i < COUNT(precisions) && counts_all_flops; i++) {
        accumulate(&estimate.flops, sums[i]);
        if (sums[i] > most) {
            most = sums[i];
            estimate.precision = precisions[i];
        }
    }
    /* AMD's total over all matrix precisions, for a pass that collected nothing finer. */
    if (isnan(estimate.flops))
        estimate.flops = parse_real(member_find(counters, "MfmaFlops"));
    accumulate(&estimate.bytes, sums[READ]);
    accumulate(&estimate.bytes, sums[WRITE]);
    roofline_offer(r, work.slot, estimate);
    put_real(buf_clear(&r->patch), F_PCIE_BYTES, sums[PCIE]);
    roofline_patch(r, work.slot, buf_str(&r->patch));
}

void counters_offer(struct counter_terms *known, struct counted work, struct str counters)
{
    offer(known, work, counters, true);
}

static void *start(struct roofline *r)
{
    struct counter_terms *known = xzalloc(sizeof *known);
    known->roofline = r;
    return known;
}

static void see(void *state, const struct event *e, int64_t slot)
{
    struct counter_terms *known = state;
    const struct str counters =
        e->kind == KIND_KERNEL || e->kind == KIND_OTHER ? event_json(e, F_COUNTERS) : NO_STR;
    if (!counters.p || event_has(e, F_COUNTERS_FROM) || e->class == CLASS_COMM)
        return;
    /* A counter range has true counts and an invented length, so it gets no rate. */
    const int64_t dur = e->kind == KIND_KERNEL ? e->dur : NONE;
    roofline_set_time(known->roofline, slot, dur);
    /* The few other instructions of a kernel on the tensor cores would pass for all its work. */
    offer(known, (struct counted){slot, e->src, e->device, dur, FROM_COUNTERS}, counters,
          !event_flag(e, F_TENSOR_CORES));
}

static void finish(void *state)
{
    struct counter_terms *known = state;
    map_free(&known->by_name);
    free(known);
}

const struct model counters_model = {.start = start, .see = see, .finish = finish};
