#include "forms.h"

#include <sys/stat.h>

#include "readers/readers.h"

/* Copying a folder dates its files a moment apart, and no profiler runs again so soon. */
enum { BETWEEN_RUNS_S = 2 };

/* What is known of all the files that one reader takes. */
struct form {
    const struct trace *first; /* NULL if there are none */
    int64_t changed_s;
    struct period period;
    bool has_events;
};

static void add_file(struct form *form, struct trace *t)
{
    struct stat info;
    if (!form->first)
        *form = (struct form){.first = t, .period = UNKNOWN_PERIOD};
    if (stat(t->path, &info) == 0)
        form->changed_s = max64(form->changed_s, info.st_mtime);
    const struct period period = t->reader->period_of ? t->reader->period_of(t) : UNKNOWN_PERIOD;
    form->period = period_union(form->period, period);
    form->has_events |= period.last != NO_PERIOD.last;
    trace_close(t);
}

static bool are_apart(struct period a, struct period b)
{
    const int64_t between = BETWEEN_RUNS_S * INT64_C(1000000000);
    return is_known_period(a) && is_known_period(b) &&
           (a.first > b.last + between || b.first > a.last + between);
}

/* Whether `old` is left from a run before that of `new`. Only dates tell: clocks restart at boot.
 */
static bool is_outdated(const struct form *old, const struct form *new)
{
    return old->changed_s + BETWEEN_RUNS_S < new->changed_s &&
           (new->first->reader->is_original || are_apart(old->period, new->period));
}

/* The table of readers has the fullest form first. */
static const struct form *best_of(const struct form *forms)
{
    const struct form *best = NULL;
    for (const struct form *form = forms; form < forms + reader_count; form++)
        if (form->first && (!best || !best->has_events || is_outdated(best, form)))
            best = form;
    return best;
}

static bool has_several_forms(const struct traces *files)
{
    vec_each (const struct trace, t, files)
        if (t->reader != files->at->reader)
            return true;
    return false;
}

void keep_best_form(struct traces *files)
{
    if (!has_several_forms(files))
        return;
    struct form *forms = xzalloc(reader_count * sizeof *forms);
    vec_each (struct trace, t, files)
        add_file(&forms[t->reader - readers], t);
    const struct form *best = best_of(forms);
    struct traces kept = {0};
    vec_each (struct trace, t, files) {
        const struct form *own = &forms[t->reader - readers];
        if (own == best) {
            vec_push(&kept, *t);
            continue;
        }
        if (is_outdated(own, best))
            warning("%s: skipped: it is older than the run in %s; to read it, name it alone",
                    t->path, best->first->path);
        else if (are_apart(own->period, best->period))
            warning("%s: skipped: it is of another run than %s; to read it, name it alone", t->path,
                    best->first->path);
        else
            warning("%s: skipped: %s holds the same run", t->path, best->first->path);
        free(t->path);
        free(t->run);
    }
    free(files->at);
    *files = kept;
    free(forms);
}
