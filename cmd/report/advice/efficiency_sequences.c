#include "efficiency_sequences.h"

enum {
    MOST_AROUND_SOFTMAX = 12, /* scaling, masks, casts and dropout */
    SHORTEST_CHAIN = 3,
    LINKS_NAMED = 4
};

enum role { OTHER, BATCHED_PRODUCT, SOFTMAX, ELEMENTWISE, COPY };

/* Its text is its operator. */
struct kernel {
    enum role role;
    int64_t ns, computing_ns; /* the second: what its FLOPs take at the peak */
};

struct kernel_order {
    int64_t stream, ts, ns;
};

/* A batched product, a softmax, a batched product. */
struct attention {
    enum { IDLE, HAS_SCORES, HAS_WEIGHTS } state;
    int64_t ns, computing_ns, others;
    struct buf operators; /* with a newline after each */
};

struct fusible_run {
    int64_t links, elementwise, ns, longest_ns;
    struct buf operators;
};

struct scan {
    struct attention attention;
    struct fusible_run chain;
    struct tally *chains; /* the saving, by their operators */
    struct map attention_operators;
    int64_t attentions, attention_ns, attention_saving, chain_count, chain_links;
};

static enum role role_of(struct str category, const struct event *e)
{
    if (str_is(category, CATEGORY_MATMUL))
        return event_flag(e, F_BATCHED) ? BATCHED_PRODUCT : OTHER;
    return str_is(category, CATEGORY_ELEMENTWISE) ? ELEMENTWISE
           : str_is(category, CATEGORY_COPY)      ? COPY
           : str_is(category, CATEGORY_SOFTMAX)   ? SOFTMAX
                                                  : OTHER;
}

/* Without its FLOPs, a product is taken to need all its time. */
void sequences_see(struct sequences *s, const struct event *e, struct str category)
{
    if (e->ts == NONE)
        return;
    const struct escaped op = event_string(e, F_OP);
    struct kernel kernel = {.role = role_of(category, e), .ns = event_dur(e)};
    if (kernel.role == BATCHED_PRODUCT)
        kernel.computing_ns =
            rounded((double)kernel.ns * fmax(fmin(event_real(e, F_FLOPS_PCT), 100), 0) / 100);
    if (!s->kernels)
        s->kernels = sorter_new();
    sorter_add(s->kernels,
               KEY((int64_t)str_hash(IDS(e->src, e->device, e->stream), 0), e->ts, kernel.ns),
               BYTES(kernel), kernel.role ? unescape(op, &s->raw) : NO_STR);
}

static void follow_attention(struct scan *scan, const struct kernel *k, struct str op)
{
    struct attention *a = &scan->attention;
    const bool ends = k->role == BATCHED_PRODUCT && a->state == HAS_WEIGHTS;
    if (k->role == BATCHED_PRODUCT && !ends)
        *a = (struct attention){HAS_SCORES, .operators = *buf_clear(&a->operators)};
    if (a->state == IDLE)
        return;
    a->ns = add_ns(a->ns, k->ns);
    a->computing_ns += k->computing_ns;
    buf_add(&a->operators, op);
    buf_char(&a->operators, '\n');
    if (ends) {
        scan->attentions++;
        scan->attention_ns = add_ns(scan->attention_ns, a->ns);
        scan->attention_saving += a->ns - a->computing_ns;
        for (struct str rest = buf_str(&a->operators), name; str_split(&rest, '\n', &name);)
            if (name.n && scan->attention_operators.values.n <= MOST_AROUND_SOFTMAX)
                map_intern(&scan->attention_operators, name, NULL);
        a->state = IDLE;
    } else if (k->role == SOFTMAX && a->state == HAS_SCORES) {
        a->state = HAS_WEIGHTS;

    } else if (k->role == OTHER || k->role == SOFTMAX || a->others++ > MOST_AROUND_SOFTMAX) {
        a->state = IDLE;
    }
}

/* The fused kernel takes at least as long as the longest. */
static void end_chain(struct scan *scan)
{
    struct fusible_run *c = &scan->chain;
    if (c->links >= SHORTEST_CHAIN && c->elementwise > 1) {
        scan->chain_count++;
        scan->chain_links += c->links;
        tally_add(scan->chains, buf_str(&c->operators), c->ns - c->longest_ns, NULL);
    }
    *c = (struct fusible_run){.operators = *buf_clear(&c->operators)};
}

static void follow_chain(struct scan *scan, const struct kernel *k, struct str op)
{
    struct fusible_run *c = &scan->chain;
    if (k->role != ELEMENTWISE && k->role != COPY) {
        end_chain(scan);
        return;
    }
    if (op.n && c->links <= LINKS_NAMED) {
        const struct str plain = str_after(op, "::");
        buf_text(&c->operators, c->operators.n ? ", " : "");
        buf_add(&c->operators, c->links == LINKS_NAMED ? str_of("...") : plain.n ? plain : op);
    }
    c->links++;
    c->elementwise += k->role == ELEMENTWISE;
    c->ns = add_ns(c->ns, k->ns);
    c->longest_ns = max64(c->longest_ns, k->ns);
}

static void tell_attention(struct scan *scan, struct findings *f)
{
    if (!finding_matters(f, scan->attention_saving))
        return;
    struct buf regex = {0};
    buf_printf(&f->text,
               "Attention that runs as a product, a softmax and a product, with all its "
               "scores going through memory: %" PRId64 " time%s",
               scan->attentions, scan->attentions == 1 ? "" : "s");
    say_time(f, ", taking ", scan->attention_ns);
    buf_text(&f->text, ". Use a fused kernel, as scaled_dot_product_attention does.");
    map_each (const char, op, &scan->attention_operators)
        regex_add_name(f, &regex, "op", map_key(op));
    if (regex.n)
        cure_by(f, CHANGE_FUSE, "op", buf_str(&regex), 1);
    buf_free(&regex);
    finding_add(f, str_of("unfused-attention"), scan->attention_saving);
}

static void tell_chains(struct scan *scan, struct findings *f)
{
    /* Fusing saves their launches too. */
    if (!scan->chain_count ||
        !finding_matters(f, tally_total(scan->chains) + findings_host_idle(f)))
        return;
    const struct tally_row *top = tally_next(scan->chains);
    buf_printf(&f->text,
               "Runs of elementwise kernels and copies, each a launch and a pass over memory: "
               "%" PRId64 ", of %" PRId64 " kernels in all",
               scan->chain_count, scan->chain_links);
    if (top->name.n)
        buf_printf(&f->text, ", led by %.*s (%.0f%% of the saving)", SHOW(top->name),
                   percent(top->total, tally_total(scan->chains)));
    buf_text(&f->text, ". Where each feeds the next, which the trace does not tell, fuse them: "
                       "torch.compile, or fused=True in an optimizer.");
    cure_by(f, CHANGE_FUSE, "category", str_of("^(" CATEGORY_ELEMENTWISE "|" CATEGORY_COPY ")$"),
            1);
    finding_add(f, str_of("elementwise-chain"), tally_total(scan->chains));
}

static void scan_streams(struct scan *scan, struct sorter *kernels)
{
    int64_t stream = NONE;
    for (const struct item *item; (item = sorter_next(kernels));) {
        if (KEY_AS(struct kernel_order, item->key).stream != stream) {
            stream = KEY_AS(struct kernel_order, item->key).stream;
            end_chain(scan);
            scan->attention.state = IDLE;
        }
        follow_attention(scan, item->data, item->text);
        follow_chain(scan, item->data, item->text);
    }
    end_chain(scan);
}

void sequences_conclude(struct sequences *s, struct findings *f)
{
    struct scan scan = {.attention_operators = MAP_OF(char),
                        .chains = tally_new((struct tally_extra){0})};
    /* A selection makes neighbours of kernels that were none. */
    if (s->kernels && !findings_lack_work(f))
        scan_streams(&scan, s->kernels);
    tell_attention(&scan, f);
    tell_chains(&scan, f);
    map_free(&scan.attention_operators);
    tally_free(scan.chains);
    buf_free(&scan.attention.operators);
    buf_free(&scan.chain.operators);
    sorter_free(s->kernels);
    buf_free(&s->raw);
}
