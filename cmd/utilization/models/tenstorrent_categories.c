/* The groups of tt-perf-report's stacked report: DM is data movement, TM tensor manipulation. */
#include "tenstorrent.h"

static const struct {
    const char *name, *ops;
} categories[] = {
    {"Compute", "Accumulation|AllGatherMatmul|Binary|BinaryNg|Conv2d|Embeddings|GridSample|"
                "GroupNorm|IntImg|LayerNorm|"
                "Matmul|MinimalMatmulOp|OptimizedConvNew|Pool2D|Reduce|RotaryEmbeddingLlama|"
                "ScaledDotProductAttention|"
                "ScaledDotProductAttentionDecode|Softmax|Unary|UpSample|Upsample"},
    {"DM", "Clone|Copy|Halo|InterleavedToSharded|InterleavedToShardedPartial|Move|PaddedSlice|"
           "PagedUpdateCache|Reshard|"
           "ShardedToInterleaved|ShardedToInterleavedPartial|SliceWrite|Where"},
    {"TM", "Concat|ConcatenateHeads|CreateQKVHeads|FillPad|Fold|NLPConcatHeads|"
           "NLPConcatHeadsDecode|NLPCreateHeadsDecode|"
           "NlpCreateHeads|Pad|Permute|Reshape|Slice|Split|Ternary|Tilize|TilizeWithValPadding|"
           "Transpose|Typecast|Untilize|"
           "UntilizeWithUnpadding"},
};

const char *tenstorrent_category(struct str name)
{
    const struct str base =
        str_without_suffix(str_without_suffix(str_before(name, " "), "Operation"), "Device");
    for (size_t i = 0; i < COUNT(categories); i++)
        if (str_choice(base, categories[i].ops) >= 0)
            return categories[i].name;
    /* New variants of these appear with every release. */
    return str_has(base, "Matmul") || str_has(base, "SDPA") ? "Compute" : "Other";
}
