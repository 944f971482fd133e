/*
 * "PT active": the time that an AIU's matrix array would need at best, by the compiler's count,
 * against the time taken. A job is the kernels of one source with one correlation id.
 */
#include "../model.h"
#include "aiu_log.h"
#include "spill/sorter.h"
#include "spill/spool.h"

#define DEFAULT_CORE_MHZ 1100.0
/* Jobs that differ less in length than this are taken to be of one kind. */
#define DISTINCT_LENGTHS 1.5

static const char phase_choices[] = "prefill|decode";
static const char *const phase_names[] = {"prefill", "decode", "unknown"};

static struct words log_paths, phases;
static const char *core_mhz;
static VEC(struct compiler_log) logs;

static const struct flag flags[] = {
    {"compiler-log", "PATH", "AIU: a log, one per rank, or an inductor cache", NULL, &log_paths},
    {"core-mhz", "MHZ", "AIU: the core clock (default 1100)", &core_mhz, NULL},
    {"phase", "[CORR=]PHASE", "AIU: take all jobs, or one, as prefill or decode", NULL, &phases},
    {0}};

/* Its name follows it in the spool. */
struct kernel {
    int64_t slot, dur;
    size_t name_length;
};

struct job {
    int64_t src, corr, kernels, kernel_ns, busy_ns, wait_ns;
    uint64_t from, to; /* its kernels in the spool */
};

struct lengths {
    double shortest, longest;
};

/* How well a table suits a job. */
struct fit {
    const struct cycle_table *table;
    int64_t known;
    double ideal_ns;
};

struct jobs {
    struct roofline *roofline;
    double cycle_ns;
    struct sorter *events;
    struct spool kernels, jobs;
    struct map lengths; /* by source */
    VEC(struct fit) fits;
};

/* Which table fits a job depends on all the others, so every kernel waits for the end. */
static void see(void *state, const struct event *e, int64_t slot)
{
    struct jobs *j = state;
    const struct kernel kernel = {e->kind == KIND_KERNEL ? slot : NONE, event_dur(e), e->name.n};
    if (e->kind == KIND_KERNEL)
        roofline_wait(j->roofline, slot);
    if (e->kind == KIND_KERNEL || (e->kind == KIND_FENCE && e->corr != NONE))
        sorter_add(j->events, KEY(e->src, e->corr, e->ts), BYTES(kernel), e->name.bytes);
}

struct job_order {
    int64_t src, corr, ts;
};

static bool is_of_job(const struct item *item, const struct job *job)
{
    return item && KEY_AS(struct job_order, item->key).src == job->src &&
           KEY_AS(struct job_order, item->key).corr == job->corr;
}

static void gather_job(struct jobs *j, struct job_order first)
{
    struct job job = {
        .src = first.src, .corr = first.corr, .wait_ns = NONE, .from = j->kernels.size};
    int64_t reach = NONE;
    for (const struct item *item; is_of_job(item = sorter_peek(j->events), &job);
         sorter_next(j->events)) {
        const struct kernel *kernel = item->data;
        const int64_t ts = KEY_AS(struct job_order, item->key).ts;
        if (kernel->slot == NONE) {
            job.wait_ns = or_else(job.wait_ns, 0) + kernel->dur;
            continue;
        }
        job.kernels++;
        job.kernel_ns += kernel->dur;
        job.busy_ns += ts == NONE ? kernel->dur : max64(0, ts + kernel->dur - max64(ts, reach));
        reach = ts == NONE ? reach : max64(reach, ts + kernel->dur);
        spool_add(&j->kernels, BYTES(*kernel));
        spool_add(&j->kernels, item->text);
    }
    job.to = j->kernels.size;
    if (job.kernels)
        spool_add(&j->jobs, BYTES(job));
    if (job.busy_ns) {
        struct lengths *l = map_intern(&j->lengths, IDS(job.src), NULL);
        l->shortest = l->longest > 0 ? fmin(l->shortest, (double)job.busy_ns) : (double)job.busy_ns;
        l->longest = fmax(l->longest, (double)job.busy_ns);
    }
}

static struct str next_kernel(struct jobs *j, uint64_t *at, struct kernel *kernel)
{
    memcpy(kernel, spool_peek(&j->kernels, *at, sizeof *kernel).p, sizeof *kernel);
    const struct str name = str_head(
        spool_peek(&j->kernels, *at + sizeof *kernel, kernel->name_length), kernel->name_length);
    *at += sizeof *kernel + name.n;
    return name;
}

static double ideal_ns(const struct jobs *j, const struct job *job, const struct kernel *kernel,
                       const struct ideal *ideal)
{
    const double share = !ideal || !ideal->spans_job ? 1
                         : job->kernel_ns            ? (double)kernel->dur / (double)job->kernel_ns
                                                     : 1 / (double)job->kernels;
    return ideal ? (double)ideal->cycles * j->cycle_ns * share : 0;
}

static struct fit try_table(struct jobs *j, const struct job *job, const struct cycle_table *table)
{
    struct fit fit = {.table = table};
    struct kernel kernel;
    for (uint64_t at = job->from; at < job->to;) {
        const struct ideal *ideal = cycle_table_find(table, next_kernel(j, &at, &kernel));
        fit.known += ideal != NULL;
        fit.ideal_ns += ideal_ns(j, job, &kernel, ideal);
    }
    return fit;
}

/* The user's word for this job, else for all; -1 for none. */
static int32_t forced_phase(int64_t corr)
{
    int32_t general = -1;
    vec_each (const char *, use, &phases) {
        const struct str text = str_of(*use), phase = str_after(text, "=");
        if (phase.p && parse_int(str_before(text, "=")) == corr)
            return str_choice(phase, phase_choices);
        general = phase.p ? general : str_choice(text, phase_choices);
    }
    return general;
}

/* Leaves in `fits` the tables of the allowed phase that know most of the job's kernels. */
static void shortlist(struct jobs *j, const struct job *job, const struct compiler_log *log,
                      int32_t phase)
{
    j->fits.n = 0;
    vec_each (const struct cycle_table, table, &log->tables) {
        if (phase >= 0 && table->phase != PHASE_UNKNOWN && (int32_t)table->phase != phase)
            continue;
        const struct fit fit = try_table(j, job, table);
        if (j->fits.n && fit.known > j->fits.at[0].known)
            j->fits.n = 0;
        if (!j->fits.n || fit.known == j->fits.at[0].known)
            vec_push(&j->fits, fit);
    }
    if (!j->fits.n)
        die("the compiler log has no table of the phase that --phase names");
}

static double position_between(double value, double low, double high)
{
    return high > low ? log(fmax(value, 1) / fmax(low, 1)) / log(fmax(high, 2) / fmax(low, 1)) : 1;
}

/*
 * No job beats its ideal time. Among the tables left, utilization is unknown and cannot decide,
 * but order can: the longer jobs of a source go with the larger tables.
 */
static struct fit choose_table(const struct jobs *j, const struct job *job, bool *doubtful)
{
    const struct lengths *jobs = map_find(&j->lengths, IDS(job->src));
    const double spread = jobs ? jobs->longest / jobs->shortest : 1;
    const double place =
        !jobs || spread < DISTINCT_LENGTHS
            ? 1
            : position_between((double)job->busy_ns, jobs->shortest, jobs->longest);
    struct fit best = j->fits.at[0];
    struct lengths tables = {best.ideal_ns, best.ideal_ns};
    vec_each (const struct fit, fit, &j->fits) {
        best = fit->ideal_ns < best.ideal_ns ? *fit : best;
        tables = (struct lengths){best.ideal_ns, fmax(tables.longest, fit->ideal_ns)};
    }
    bool has_rival = false;
    double distance = place;
    vec_each (const struct fit, fit, &j->fits) {
        if (fit->ideal_ns > (double)job->busy_ns ||
            (fit->ideal_ns == best.ideal_ns && fit->table->phase == best.table->phase))
            continue;
        const double own =
            fabs(position_between(fit->ideal_ns, tables.shortest, tables.longest) - place);
        has_rival = true;
        if (own < distance && fit->ideal_ns != best.ideal_ns) {
            distance = own;
            best = *fit;
        }
    }
    *doubtful = has_rival && (tables.longest == tables.shortest || distance > 0.25 ||
                              spread * spread < tables.longest / fmax(tables.shortest, 1));
    return best;
}

static void rate_kernels(struct jobs *j, const struct job *job, const struct cycle_table *table)
{
    struct kernel kernel;
    for (uint64_t at = job->from; at < job->to;) {
        const struct str name = next_kernel(j, &at, &kernel);
        const struct ideal *ideal = cycle_table_find(table, name);
        const double ns = ideal_ns(j, job, &kernel, ideal),
                     pct = 100 * ratio(ns, (double)kernel.dur);
        struct buf *patch = buf_clear(&j->roofline->patch);
        put_word(patch, F_CATEGORY, ideal ? ideal->category : "other");
        buf_text(patch, ",\"ideal_ns\":null,\"pt_active_pct\":null");
        put_real(patch, F_IDEAL_NS, ideal ? ns : (double)NAN);
        put_real(patch, F_PT_ACTIVE_PCT, ideal ? pct : (double)NAN);
        roofline_patch(j->roofline, kernel.slot, buf_str(patch));
        roofline_done(j->roofline, kernel.slot);
        if (!ideal)
            warning_counted(
                "'%.*s' is in no table of the compiler log, or its cut name fits several; "
                "it adds time but no ideal time",
                SHOW(name));
        else if (!kernel.dur)
            warning_counted("'%.*s' has zero length, so it has no PT active", SHOW(name));
        else if (pct > 100)
            warning_counted(
                "'%.*s' is %.0f%% PT active; check --core-mhz, --soc-mhz and that the log "
                "is this run's",
                SHOW(name), pct);
    }
}

/* Logs come in rank order; a single one serves every rank. */
static const struct compiler_log *log_of(const struct jobs *j, int64_t src)
{
    const int64_t rank =
        or_else(event_int(catalog_source(j->roofline->peaks.catalog, src), F_RANK), src);
    if (logs.n > 1 && (rank < 0 || rank >= (int64_t)logs.n))
        die("rank %" PRId64 " has no compiler log; give one --compiler-log for all ranks, or one "
            "for each, from rank 0 on",
            rank);
    return &logs.at[logs.n > 1 ? rank : 0];
}

static void rate_job(struct jobs *j, const struct job *job)
{
    const int32_t phase = forced_phase(job->corr);
    bool doubtful;
    shortlist(j, job, log_of(j, job->src), phase);
    const struct fit fit = choose_table(j, job, &doubtful);
    const char *phase_name = phase_names[phase >= 0 ? phase : (int32_t)fit.table->phase];
    if (doubtful)
        warning_counted(
            "the match of job %" PRId64
            " to a %s table is doubtful; settle it with --phase [CORR=]prefill or decode",
            or_else(job->corr, 0), phase_name);
    rate_kernels(j, job, fit.table);

    struct event record = event_of(KIND_JOB);
    struct buf *line = buf_clear(&j->roofline->patch);
    record.src = job->src;
    record.corr = job->corr;
    event_start(line, &record);
    put_word(line, F_PHASE, phase_name);
    put_int(line, F_KERNELS, job->kernels);
    put_real(line, F_IDEAL_NS, fit.ideal_ns);
    put_int(line, F_BUSY_NS, job->busy_ns);
    put_int(line, F_WAIT_NS, job->wait_ns);
    put_real(line, F_PT_ACTIVE_PCT, 100 * ratio(fit.ideal_ns, real_of(job->busy_ns)));
    put_real(line, F_PT_ACTIVE_WAIT_PCT, 100 * ratio(fit.ideal_ns, real_of(job->wait_ns)));
    put_real(line, F_CORE_MHZ, 1000 / j->cycle_ns);
    put_flag(line, F_DOUBTFUL, doubtful);
    roofline_append(j->roofline, line);
}

static double cycle_ns(void)
{
    const double mhz = option_real("core-mhz", core_mhz, 1, 1e5);
    return 1000 / (isnan(mhz) ? DEFAULT_CORE_MHZ : mhz);
}

static void prepare(void)
{
    cycle_ns();
    vec_each (const char *, use, &phases) {
        const char *equals = strchr(*use, '=');
        option_choice("phase", equals ? equals + 1 : *use, phase_choices);
        if (!log_paths.n || (equals && parse_int(str_between(*use, equals)) == NONE))
            die_usage("--phase goes with --compiler-log, and looks like decode or 102=decode");
    }
    vec_each (const char *, path, &log_paths)
        vec_push(&logs, compiler_log_read(*path));
}

static bool replaces(const struct event *e)
{
    return e->kind == KIND_JOB && logs.n;
}

static void *start(struct roofline *r)
{
    if (!logs.n)
        return NULL;
    struct jobs *j = xzalloc(sizeof *j);
    *j = (struct jobs){.roofline = r,
                       .cycle_ns = cycle_ns(),
                       .events = sorter_new(),
                       .lengths = MAP_OF(struct lengths)};
    return j;
}

static void finish(void *state)
{
    struct jobs *j = state;
    for (const struct item *item; (item = sorter_peek(j->events));)
        gather_job(j, KEY_AS(struct job_order, item->key));
    struct job job;
    for (uint64_t at = 0; at < j->jobs.size; at += sizeof job) {
        spool_read(&j->jobs, at, &job, sizeof job);
        rate_job(j, &job);
    }
    free(j->fits.at);
    sorter_free(j->events);
    spool_free(&j->kernels);
    spool_free(&j->jobs);
    map_free(&j->lengths);
    free(j);
}

const struct model aiu_model = {flags, prepare, start, see, finish, KIND_BIT(KIND_FENCE), replaces};
