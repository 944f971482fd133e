#include "plan.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "containers/database.h"
#include "forms.h"
#include "readers/readers.h"
#include "unknown.h"

enum { PROBE_SIZE = 512 << 10 };

/* What a first look at a file found. */
struct finding {
    struct trace *trace;
    struct unknown unknown; /* if it has no reader */
    uint64_t head_hash;
    bool is_pipe, is_repeat;
};

static const struct reader *probe(const struct plan *plan, const struct trace *t, struct str head)
{
    if (plan->forced && head.n)
        return !t->in_folder || plan->forced->probe(head) ? plan->forced : NULL;
    for (size_t i = 0; i < reader_count && head.n; i++)
        if (readers[i].probe(head))
            return &readers[i];
    return NULL;
}

/* The tables of a database whose writer was killed may all be in its log. */
static const struct reader *probe_with_log(const struct plan *plan, const struct trace *t,
                                           struct str head)
{
    struct buf path = {0}, both = {0};
    if (!database_probe(head) || !database_has_companion(t->path, "-wal", &path)) {
        buf_free(&path);
        return NULL;
    }
    struct input *log = input_open(path.p);
    buf_set(&both, head);
    buf_add(&both, input_peek(log, PROBE_SIZE));
    const struct reader *reader = probe(plan, t, buf_str(&both));
    input_close(log);
    buf_free(&both);
    buf_free(&path);
    return reader;
}

static void look_at(const struct plan *plan, struct finding *f)
{
    struct trace *t = f->trace;
    struct input *in = trace_input(t);
    const struct str head = str_head(input_peek(in, PROBE_SIZE), PROBE_SIZE);
    f->head_hash = str_hash(head, 0);
    if (!(t->reader = probe(plan, t, head)) && !(t->reader = probe_with_log(plan, t, head)))
        f->unknown = explain_unknown(str_of(t->path), head, head.n < PROBE_SIZE, in->damage);
    else if (t->reader->run_of && in->is_file)
        t->run = str_copy(t->reader->run_of(str_of(t->path)));
    if (in->is_file)
        trace_close(t);
}

static const char *why_unreadable(int error)
{
    return error == EACCES   ? "cannot open: Permission denied"
           : error == ENOENT ? "cannot open: No such file or directory"
                             : "cannot open it";
}

static struct finding examine(const struct plan *plan, struct trace *t)
{
    struct finding f = {.trace = t};
    struct stat info;
    const bool is_stdin = strcmp(t->path, "-") == 0;
    if (!is_stdin && (stat(t->path, &info) < 0 || access(t->path, R_OK) < 0)) {
        f.unknown = explain_unknown(str_of(t->path), str_of(""), true, why_unreadable(errno));
        f.unknown.nature = t->in_folder ? f.unknown.nature : BROKEN_TRACE;
    } else if (!(f.is_pipe = is_stdin || !S_ISREG(info.st_mode))) {
        look_at(plan, &f);
    }
    return f;
}

/* Says what becomes of a file that no reader takes. Returns its damage, if that is salvaged. */
static const char *judge_unknown(const struct plan *plan, const struct finding *f)
{
    const struct trace *t = f->trace;
    const char *name = strcmp(t->path, "-") == 0 ? "stdin" : t->path, *reason = f->unknown.reason;
    const bool is_alone = plan->has_one_file && !t->in_folder;
    if (f->unknown.nature == BROKEN_TRACE && !is_alone) {
        if (!settings.salvage)
            die("%s: %s; --salvage goes on without it", name, reason);
        return reason;
    }
    if (!t->in_folder && (f->unknown.nature != SUMMARY || is_alone))
        die("%s: %s", name, reason);
    warning("%s: skipped: %s", name, reason);
    return NULL;
}

/* Of a trace and its compressed copy the first is read, unless only the other can be. */
static void drop_twins(struct finding *findings, size_t count)
{
    struct map firsts = MAP_OF(struct finding *);
    struct buf key = {0};
    for (struct finding *f = findings; f < findings + count; f++) {
        struct finding **first = map_intern(&firsts, twin_key(f->trace, &key), NULL);
        if (f->trace->reader && !*first)
            *first = f;
    }
    for (struct finding *f = findings; f < findings + count; f++) {
        const struct finding *first =
            *(struct finding **)map_find(&firsts, twin_key(f->trace, &key));
        f->is_repeat = first && first != f && !f->is_pipe &&
                       (!f->trace->reader || f->head_hash == first->head_hash);
        if (f->is_repeat)
            warning_counted("%s: skipped: %s is the same trace, packed otherwise", f->trace->path,
                            first->trace->path);
    }
    map_free(&firsts);
    buf_free(&key);
}

/* Whatever rank1.json holds, beside a trace called rank0.json it was meant to be one. */
static void find_broken_siblings(struct finding *findings, size_t count)
{
    struct map readable = MAP_OF(char);
    struct buf key = {0};
    for (const struct finding *f = findings; f < findings + count; f++)
        if (f->trace->reader)
            map_intern(&readable, sibling_key(f->trace, &key), NULL);
    for (struct finding *f = findings; f < findings + count; f++)
        if (f->unknown.reason && f->unknown.nature == UNRELATED &&
            is_named_like_trace(str_of(f->trace->path)) &&
            map_find(&readable, sibling_key(f->trace, &key)))
            f->unknown.nature = BROKEN_TRACE;
    map_free(&readable);
    buf_free(&key);
}

static void drop_if_derived(struct finding *own, const struct finding *findings, size_t count)
{
    const struct reader *reader = own->trace->reader;
    for (const struct finding *f = findings;
         reader && reader->repeats && !own->is_repeat && f < findings + count; f++) {
        own->is_repeat =
            f != own && f->trace->reader && !f->is_repeat && reader->repeats(own->trace, f->trace);
        if (own->is_repeat)
            warning("%s: skipped: it was made from traces such as %s, which is read; to read it, "
                    "name it alone",
                    own->trace->path, f->trace->path);
    }
    trace_close(own->trace);
}

/* `runs` has the position of each run that is of several files. */
static void add_to_run(struct plan *plan, struct map *runs, const struct trace *t,
                       const char *damage)
{
    bool is_new = true;
    size_t own = 0, *index = &own;
    if (t->run) {
        struct buf key = {0};
        buf_set(&key, BYTES(t->reader->run_of));
        buf_text(&key, t->run);
        index = map_intern(runs, buf_str(&key), &is_new);
        buf_free(&key);
    }
    if (is_new) {
        *index = plan->runs.n;
        vec_push(&plan->runs, (struct run_files){.damage = damage});
    }
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a known run has been pushed */
    vec_push(&plan->runs.at[*index].files, *t);
}

struct plan plan_make(struct words operands, const struct reader *forced)
{
    struct traces all = operands_expand(operands);
    struct plan plan = {.forced = forced, .has_one_file = all.n == 1};
    struct finding *findings = xzalloc(all.n * sizeof *findings);
    struct map runs = MAP_OF(size_t);
    for (size_t i = 0; i < all.n; i++)
        findings[i] = examine(&plan, &all.at[i]);
    drop_twins(findings, all.n);
    if (!forced)
        find_broken_siblings(findings, all.n);
    for (size_t i = 0; i < all.n; i++)
        drop_if_derived(&findings[i], findings, all.n);
    for (const struct finding *f = findings; f < findings + all.n; f++) {
        const bool is_unknown = !f->is_repeat && !f->is_pipe && !f->trace->reader;
        const char *damage = is_unknown ? judge_unknown(&plan, f) : NULL;
        if (f->is_repeat || (is_unknown && !damage)) {
            free(f->trace->path);
            free(f->trace->run);
        } else {
            add_to_run(&plan, &runs, f->trace, damage);
        }
    }
    vec_each (struct run_files, run, &plan.runs)
        keep_best_form(&run->files);
    map_free(&runs);
    free(findings);
    free(all.at);
    return plan;
}

void plan_identify_pipe(const struct plan *plan, struct run_files *run)
{
    struct finding f = {.trace = run->files.at};
    look_at(plan, &f);
    if (f.trace->reader)
        return;
    /* A pipe has no name to go by, and whoever gave it meant it. */
    if (f.unknown.nature == UNRELATED && (f.trace->in->damage || !input_peek(f.trace->in, 1).n))
        f.unknown.nature = BROKEN_TRACE;
    run->damage = judge_unknown(plan, &f);
}

void plan_free(struct plan *plan)
{
    vec_each (struct run_files, run, &plan->runs) {
        vec_each (struct trace, t, &run->files) {
            free(t->path);
            free(t->run);
        }
        free(run->files.at);
    }
    free(plan->runs.at);
}
