#include "labels.h"

bool is_profiler_step(struct escaped label)
{
    return str_starts(label.bytes, "ProfilerStep#");
}

static const char *phase_of_counts(struct str label, const char *prompts, const char *continued)
{
    const bool prefills = parse_leading_int(str_after(label, prompts)) > 0,
               decodes = parse_leading_int(str_after(label, continued)) > 0;
    return prefills && decodes ? "mixed" : prefills ? "prefill" : decodes ? "decode" : "";
}

/* SGLang drafts and verifies only while it decodes. */
static const char *phase_of_mode(struct str mode)
{
    if (str_starts(mode, "EXTEND") || str_starts(mode, "SPLIT_PREFILL"))
        return "prefill";
    if (str_starts(mode, "MIXED"))
        return "mixed";
    return str_has_any(str_before(mode, " "), "DECODE|DRAFT|VERIFY") ? "decode" : "";
}

/* NULL unless the label is a step of vLLM, SGLang or ATOM; "" for one that names no phase. */
static const char *serving_phase(struct str label)
{
    if (str_starts(label, "execute_") && str_has(label, "context_") &&
        str_has(label, "_generation_"))
        return phase_of_counts(label, "context_", "_generation_");
    if (str_starts(label, "execute_new_") && str_has(label, "_cached_"))
        return phase_of_counts(label, "_new_", "_cached_");
    if (str_starts(label, "step[") && label.n > 5 && label.p[5] >= 'A' && label.p[5] <= 'Z')
        return phase_of_mode(str_after(label, "["));
    return str_starts(label, "prefill[bs=")  ? "prefill"
           : str_starts(label, "decode[bs=") ? "decode"
                                             : NULL;
}

/* vLLM gives "REQUESTS(TOKENS...)", or in its detailed form "REQUESTS(sqTOKENS...)". */
static int64_t tokens_of_requests(struct str label, const char *requests)
{
    const struct str count = str_after(str_after(label, requests), "(");
    return parse_leading_int(str_starts(count, "sq") ? str_after(count, "sq") : count);
}

/* The tokens that a serving step computes, or NONE. A plain decode computes one a request. */
static int64_t serving_tokens(struct str label)
{
    const int64_t prompts = tokens_of_requests(label, "context_"),
                  continued = tokens_of_requests(label, "_generation_");
    if (prompts >= 0 && continued >= 0 && max64(prompts, continued) <= INT32_MAX)
        return prompts + continued;
    if (str_has(label, " tok"))
        return parse_leading_int(str_after(str_after(label, " tok"), "="));
    return parse_leading_int(str_after(label, "step[DECODE bs="));
}

/* JAX derives the forward pass as jvp(f), and the backward pass by transposing that. */
const char *jax_pass(struct str scope)
{
    if (!str_has(scope, "jvp("))
        return NULL;
    return str_has(scope, "transpose(") ? "backward" : "forward";
}

/* A schedule written by hand splits the backward pass into the input's and the weights' part. */
static const char *labelled_pass(struct str label)
{
    if (str_ends(label, "(B)") || str_ends(label, "(W)"))
        return "backward";
    return str_ends(label, "(F)") ? "forward" : jax_pass(label);
}

void put_label_facts(struct buf *extra, struct escaped label)
{
    const struct str text = label.bytes;
    const char *phase = serving_phase(text);
    if (phase || is_profiler_step(label)) {
        put_flag(extra, F_MARKS_STEP, true);
        put_int(extra, F_STEP, phase ? NONE : parse_leading_int(str_after(text, "#")));
        put_word(extra, F_PHASE, phase && *phase ? phase : NULL);
        put_int(extra, F_TOKENS, phase ? serving_tokens(text) : NONE);
    } else if (str_starts(text, "autograd::engine::evaluate_function") ||
               str_is(text, "torch::autograd::AccumulateGrad")) {
        put_word(extra, F_PASS, "backward");
    } else if (str_starts(text, "Optimizer.")) {
        put_word(extra, F_PASS, "optimizer");
    } else if (str_starts(text, "enumerate(DataLoader)")) {
        put_flag(extra, F_LOADS_DATA, true);
    } else {
        put_word(extra, F_PASS, labelled_pass(text));
    }
}
