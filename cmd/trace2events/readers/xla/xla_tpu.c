#include "xla_tpu.h"

#include "analysis/nesting.h"
#include "base/map.h"
#include "readers/common/gpu_names.h"

/* A run has one enqueue on each chip. */
enum { DEVICES_PER_RUN = 4096, MODULES_REMEMBERED = 1 << 16 };

/* Its text is the name, then the stats. */
struct op {
    int64_t dur;
    size_t name_length;
};

/* A module's run, or a step. */
struct enclosing_scope {
    bool is_step;
    int64_t corr, run, group, step;
};

/* Of one module, on all its chips. */
struct run {
    int64_t number, id, end;
};

struct sweep {
    struct source *source;
    struct xla_steps *steps;
    struct map runs;  /* by module: its latest */
    struct map chips; /* -> the number of its latest run */
    int64_t run_count;
    struct buf extra;
};

int64_t tpu_run_corr(struct str stats, int64_t device)
{
    const int64_t run = member_int(stats, "run_id");
    return run == NONE || device == NONE
               ? NONE
               : (int64_t)(((uint64_t)run * DEVICES_PER_RUN + (uint64_t)device + 1) %
                           (uint64_t)EXACT_IN_DOUBLE);
}

void tpu_take_op(struct tpu *t, const struct xla_event *op)
{
    const struct op held = {op->dur, op->name.n};
    buf_set(&t->text, op->name.bytes);
    buf_add(&t->text, op->stats);
    nesting_add_query(t->events, (struct interval){.ts = op->ts, .tid = op->plane.device},
                      BYTES(held), buf_str(&t->text));
}

static void add_enclosing_scope(struct tpu *t, const struct xla_event *e, bool is_step,
                                int64_t step)
{
    const struct enclosing_scope enclosing_scope = {
        is_step, tpu_run_corr(e->stats, e->plane.device), member_int(e->stats, "run_id"),
        member_int(e->stats, "group_id"), step};
    nesting_add_scope(t->events,
                      (struct interval){.ts = e->ts, .dur = e->dur, .tid = e->plane.device},
                      BYTES(enclosing_scope), e->name.bytes);
}

void tpu_take_module(struct tpu *t, const struct xla_event *module)
{
    add_enclosing_scope(t, module, false, NONE);
}

void tpu_take_step(struct tpu *t, const struct xla_event *step, int64_t number)
{
    add_enclosing_scope(t, step, true, number);
}

/* Some runtimes count the runs of each chip apart, so runs that overlap are one too. */
static int64_t number_run(struct sweep *s, const struct nested *module, int64_t id)
{
    if (s->runs.values.n == MODULES_REMEMBERED)
        map_free(&s->runs);
    struct run *run = map_intern(&s->runs, module->text, NULL);
    int64_t *chips_latest = map_intern(&s->chips, IDS(module->at.tid), NULL);
    if (run->number <= *chips_latest || (id != run->id && module->at.ts >= run->end))
        *run = (struct run){++s->run_count, id, module->at.ts + module->at.dur};
    return *chips_latest = run->number;
}

/* Where nothing marks steps, each run of a module is one, with one number on all chips. */
static void number_enclosing_scope(void *context, struct nested *inner, struct nested *const *outer,
                                   size_t count)
{
    struct sweep *s = context;
    struct enclosing_scope *enclosing_scope = inner->data;
    (void)outer, (void)count;
    enclosing_scope->step =
        or_else(step_of_group(s->steps, enclosing_scope->group), enclosing_scope->step);
    if (enclosing_scope->step == NONE && !s->steps->has_markers && enclosing_scope->run != NONE)
        enclosing_scope->step = number_run(s, inner, enclosing_scope->run);
}

static void put_estimates(struct buf *extra, struct str stats, struct str category)
{
    const double flops =
                     member_real(stats, member_find(stats, "flops").p ? "flops" : "model_flops"),
                 bytes = member_real(stats, "bytes_accessed");
    /* The start of an asynchronous copy is charged with bytes that move long after it. */
    const bool only_signals = str_ends(category, "-start") || str_ends(category, "-done");
    put_real(extra, F_FLOPS, flops);
    put_word(extra, F_FLOPS_FROM, isnan(flops) ? NULL : "compiler");
    put_real(extra, F_BYTES, only_signals ? (double)NAN : bytes);
    put_word(extra, F_BYTES_FROM, only_signals || isnan(bytes) ? NULL : "compiler");
}

static void emit_op(void *context, struct nested *inner, struct nested *const *enclosing,
                    size_t count)
{
    struct sweep *s = context;
    const struct op *op = inner->data;
    const struct str stats = str_from(inner->text, op->name_length);
    const struct escaped category = member_string(stats, "hlo_category");
    struct event e = gpu_work(KIND_KERNEL, stored_name(inner->text, op->name_length));
    int64_t step = step_of_group(s->steps, member_int(stats, "group_id"));
    e.ts = inner->at.ts;
    e.dur = op->dur;
    e.device = inner->at.tid;
    for (size_t i = 0; i < count; i++) {
        const struct enclosing_scope *enclosing_scope = enclosing[i]->data;
        e.corr = enclosing_scope->is_step ? e.corr : enclosing_scope->corr;
        step = enclosing_scope->is_step ? or_else(enclosing_scope->step, step)
                                        : or_else(step, enclosing_scope->step);
    }
    if (str_has_any(category.bytes, "all-|collective|reduce-scatter") ||
        str_choice(category.bytes, "send|send-done|recv|recv-done") >= 0)
        e.class = CLASS_COMM;
    else if (str_starts(category.bytes, "copy") || str_is(category.bytes, "data formatting"))
        e.class = CLASS_MEMORY;
    put_escaped(buf_clear(&s->extra), F_CATEGORY, category);
    put_estimates(&s->extra, stats, category.bytes);
    put_int(&s->extra, F_STEP, step);
    put_word(&s->extra, F_PASS, pass_of_stats(stats));
    if (step != NONE)
        s->source->has_steps = true;
    put_escaped(&s->extra, F_HLO_OP, member_find(stats, "hlo_op").p ? NO_ESCAPED : e.name);
    put_stats(&s->extra, stats);
    source_emit(s->source, e, buf_str(&s->extra));
}

void tpu_finish(struct tpu *t, struct source *source, struct xla_steps *steps)
{
    struct sweep s = {
        .source = source, .steps = steps, .runs = MAP_OF(struct run), .chips = MAP_OF(int64_t)};
    nesting_sweep(t->events, (struct nesting_visitor){.query = emit_op,
                                                      .enclosing_scope = number_enclosing_scope,
                                                      .context = &s});
    map_free(&s.runs);
    map_free(&s.chips);
    buf_free(&s.extra);
    sorter_free(t->events);
    buf_free(&t->text);
}
