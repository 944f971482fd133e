#include "categories.h"

#include "../model.h"
#include "torch/operators.h"

/* What follows in a name is template arguments, which may mention anything. */
enum { NAME_READ = 192 };
/* A fused optimizer's type comes only after 200 letters of namespaces. */
enum { TYPE_READ = 256 };
/* Traits are only remembered to save time. */
enum { TRAITS_REMEMBERED = 1 << 15, TRIPLE_BITS = 1 << 12 };

static const char *const category_names[CATEGORY_COUNT] = {NULL,
                                                           CATEGORY_MATMUL,
                                                           CATEGORY_CONVOLUTION,
                                                           "attention",
                                                           CATEGORY_SOFTMAX,
                                                           "norm",
                                                           CATEGORY_ELEMENTWISE,
                                                           "fused",
                                                           "reduction",
                                                           "pooling",
                                                           "index",
                                                           "sort",
                                                           CATEGORY_COPY,
                                                           "fill",
                                                           CATEGORY_LAYOUT,
                                                           "optimizer",
                                                           "communication"};

struct clue {
    const char *words; /* any of them; in lower case, and of three letters or more */
    enum category category;
};

/* What libraries launch around a matrix product. These compute none of its FLOPs. */
static const struct clue helpers[] = {
    {"nchwtonhwc|nhwctonchw|batched_transpose|transpose_nchw|transpose_cnhw|tensortransformgeneric",
     LAYOUT},
    {"subtensoropwithscalar|scalepackedtensor|offsetskernel|fillfunctor|init_device_workspace|"
     "fillbuffer",
     FILL},
    {"subtensoropwithcast|converttensor|im2col4d|im2d2col|copy_kernel|flash_bwd_convert_d|catarray|"
     "nhwcaddpadding",
     COPY},
    {"splitkreduce|reduce_1block|reduce_wgrad|splitkv_combine|_postgsu|flash_bwd_dot_do_o",
     REDUCTION},
    {"epilogue::impl|scal_kernel|optensor", ELEMENTWISE},
};

/* The first that fits counts. */
static const struct clue clues[] = {
    {"triton_poi_|triton_red_|triton_per_", FUSED},
    {"softmax", SOFTMAX},
    {"flash_fwd|flash_bwd|flashattn|fmha|attention|attn|_sdpa_|qk_int|sage_fwd", ATTENTION},
    {"convolve|conv2d|conv3d|conv1d|_conv_|convolution|fprop|dgrad|wgrad|scudnn|winograd|igemm_|"
     "miopensp3asmconv",
     CONVOLUTION},
    {"gemm|gemv|cijk_|nvjet_|matmul|wvsplitk|bmm_|triton_tem_", MATMUL},
    {"layer_norm|layernorm|rms_norm|rmsnorm|batch_norm|batchnorm|group_norm|groupnorm|::bn_|"
     "gammabeta",
     NORM},
    {"_pool_|pool2d|pool3d|pooling", POOLING},
    {"adam|sgd", OPTIMIZER},
    {"embedding_bag|split_embedding|embedding_backward|gather|scatter|indexselect|index_"
     "elementwise|indexfunc|indexing_backward|reshape_and_cache",
     INDEX},
    {"sort|topk", SORT},
    {"elementwise|multi_tensor_apply|act_and_mul|rotary|sage_quant|quantint8kernel", ELEMENTWISE},
    {"reduce", REDUCTION},
    {"transpose|permute|memcpy|copybuffer", COPY},
};

/* A name in lower case, and the triples of letters that it may have, which rule most words out. */
struct name {
    char letters[NAME_READ];
    size_t length;
    uint8_t triples[TRIPLE_BITS / 8];
};

static size_t triple_at(const char *p)
{
    return ((size_t)(uint8_t)p[0] * 961 + (size_t)(uint8_t)p[1] * 31 + (uint8_t)p[2]) % TRIPLE_BITS;
}

static struct name name_of(struct str text)
{
    struct name name = {.length = str_head(text, NAME_READ).n};
    for (size_t i = 0; i < name.length; i++)
        name.letters[i] = (char)(is_letter(text.p[i]) ? text.p[i] | 0x20 : text.p[i]);
    for (size_t i = 0; i + 2 < name.length; i++)
        name.triples[triple_at(name.letters + i) / 8] |=
            (uint8_t)(1 << triple_at(name.letters + i) % 8);
    return name;
}

static bool has_word(const struct name *name, struct str word)
{
    for (size_t i = 0; i + 2 < word.n; i++)
        if (!(name->triples[triple_at(word.p + i) / 8] >> triple_at(word.p + i) % 8 & 1))
            return false;
    for (size_t at = 0; at + word.n <= name->length; at++)
        if (name->letters[at] == word.p[0] && !memcmp(name->letters + at, word.p, word.n))
            return true;
    return false;
}

static bool mentions(const struct name *name, const char *words)
{
    for (struct str rest = str_of(words), word; str_split(&rest, '|', &word);)
        if (has_word(name, word))
            return true;
    return false;
}

static enum category first_fit(const struct name *name, const struct clue *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (mentions(name, list[i].words))
            return list[i].category;
    return NO_CATEGORY;
}

static enum category category_of(const struct name *name, const struct operator_rule *rule)
{
    rule = rule && rule->category ? rule : NULL;
    if (rule && !is_matrix_work(rule->category))
        return rule->category;
    const enum category helper = first_fit(name, helpers, COUNT(helpers));
    if (helper || rule)
        return helper                                 ? helper
               : mentions(name, "elementwise_kernel") ? ELEMENTWISE
                                                      : rule->category;
    /* A general library names the algorithm early, and any type later. */
    if (mentions(name, "rocprim|cub::"))
        return mentions(name, "sort") ? SORT : REDUCTION;
    return first_fit(name, clues, COUNT(clues));
}

/* The first type among the template's arguments. */
static uint8_t item_size_in(struct str name)
{
    static const struct {
        const char *mark;
        uint8_t size;
    } types[] = {{"OpaqueType<1u>", 1}, {"OpaqueType<2u>", 2}, {"OpaqueType<4u>", 4},
                 {"OpaqueType<8u>", 8}, {"c10::BFloat16", 2},  {"c10::Half", 2},
                 {"<float", 4},         {"<double", 8},        {"<long", 8},
                 {"<int,", 4},          {"<bool", 1}};
    size_t longest_rest = 0;
    uint8_t size = 0;
    for (size_t i = 0; i < COUNT(types); i++) {
        const struct str after = str_after(name, types[i].mark);
        if (after.p && after.n + strlen(types[i].mark) > longest_rest) {
            longest_rest = after.n + strlen(types[i].mark);
            size = types[i].size;
        }
    }
    return size;
}

static struct kernel_traits classify(struct str symbol, struct str op)
{
    const struct name name = name_of(symbol);
    const struct operator_rule *rule = operator_named(op);
    const enum category category = category_of(&name, rule);
    return (struct kernel_traits){.rule = rule,
                                  .category = category,
                                  .item_size = rule ? item_size_in(str_head(symbol, TYPE_READ)) : 0,
                                  .uses_tf32 = mentions(&name, "tf32|tensorop|s1688"),
                                  .may_skip_flops = mentions(&name, "winograd|fft"),
                                  .is_batched = category == MATMUL && str_has(op, "bmm")};
}

struct kernel_traits traits_of(struct map *known, const struct event *kernel)
{
    const struct escaped renamed = event_string(kernel, F_SYMBOL);
    const struct str symbol = (renamed.p ? renamed : kernel->name).bytes,
                     op = event_string(kernel, F_OP).bytes;
    const uint64_t hash = str_hash(str_head(symbol, TYPE_READ), str_hash(op, symbol.n));
    bool is_new;
    if (known->values.n == TRAITS_REMEMBERED)
        map_free(known);
    known->value_size = sizeof(struct kernel_traits);
    struct kernel_traits *traits = map_intern(known, BYTES(hash), &is_new);
    if (is_new)
        *traits = classify(symbol, op);
    return *traits;
}

struct labelling {
    struct roofline *roofline;
    struct map traits;
};

static void *start(struct roofline *r)
{
    struct labelling *l = xzalloc(sizeof *l);
    l->roofline = r;
    return l;
}

static bool is_ours(struct str category)
{
    for (size_t i = NO_CATEGORY + 1; i < CATEGORY_COUNT; i++)
        if (str_is(category, category_names[i]))
            return true;
    return false;
}

/* A category that came from the trace, or from the user, stays. */
static void see(void *state, const struct event *e, int64_t slot)
{
    struct labelling *l = state;
    const struct str earlier = event_string(e, F_CATEGORY).bytes;
    if (e->kind != KIND_KERNEL || (earlier.p && !(is_ours(earlier) && event_has(e, F_OP))))
        return;
    const struct kernel_traits traits = e->class == CLASS_COMM
                                            ? (struct kernel_traits){.category = COMMUNICATION}
                                            : traits_of(&l->traits, e);
    struct buf *patch = buf_clear(&l->roofline->patch);
    put_escaped(patch, F_CATEGORY, as_escaped(str_of(category_names[traits.category])));
    if (traits.is_batched)
        put_flag(patch, F_BATCHED, true);
    (earlier.p || traits.is_batched ? roofline_patch : roofline_extend)(l->roofline, slot,
                                                                        buf_str(patch));
}

static void finish(void *state)
{
    struct labelling *l = state;
    map_free(&l->traits);
    free(l);
}

const struct model categories_model = {.start = start, .see = see, .finish = finish};
