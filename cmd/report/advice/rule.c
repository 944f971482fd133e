#include "rule.h"

#include "analysis/health.h"
#include "table/names.h"
#include "table/print.h"

enum { NAME_WIDTH = 48 };
/* Each is replayed, and a stream's `hints` may name any number of rules. */
enum { MOST_FINDINGS = 64 };

bool findings_lack_work(const struct findings *f)
{
    return any_source_lacks_work(f->report->catalog);
}

bool finding_matters(const struct findings *f, int64_t summed_ns)
{
    return summed_ns > 0 && percent(summed_ns / f->devices, f->span_ns) >= MATTERS_FROM_PCT;
}

int64_t findings_host_idle(const struct findings *f)
{
    int64_t sum = 0;

    vec_each (const struct device_usage, d, &f->report->overview.devices)
        sum = add_ns(sum, d->idle_ns[IDLE_HOST]);
    return sum;
}

void finding_add(struct findings *f, struct str rule, int64_t summed_ns)
{
    struct finding added = f->next;

    added.rule = str_copy(rule);
    added.text = f->text;
    added.saving_ns = summed_ns / f->devices;
    added.step_saving_ns = NONE;
    if (f->advice->findings.n >= MOST_FINDINGS)
        finding_drop_changes(&added);
    vec_push(&f->advice->findings, added);
    f->next = (struct finding){0};
    f->text = (struct buf){0};
}

bool findings_have(const struct findings *f, const char *rule)
{
    vec_each (const struct finding, made, &f->advice->findings)
        if (!strcmp(made->rule, rule))
            return true;
    return false;
}

void finding_drop_changes(struct finding *f)
{
    vec_each (struct change, c, &f->changes)
        change_free(c);
    free(f->changes.at);
    memset(&f->changes, 0, sizeof f->changes);
    buf_free(&f->words);
    f->is_upper_bound = true;
}

void say_time(struct findings *f, const char *before, int64_t ns)
{
    buf_text(&f->text, before);
    buf_duration(&f->text, (double)ns);
}

void say_name_among(struct findings *f, const char *before, struct str raw,
                    const struct str *others, size_t count)
{
    struct buf own = {0}, *simple = xzalloc(count * sizeof *simple);
    struct str *texts = xzalloc(count * sizeof *texts);

    buf_simple_name(&own, without_folders(raw));
    for (size_t i = 0; i < count; i++) {
        buf_simple_name(&simple[i], others[i]);
        texts[i] = buf_str(&simple[i]);
    }
    buf_printf(&f->text, "%s'", before);
    buf_short_name(&f->text, buf_str(&own), texts, count, NAME_WIDTH, "...");
    buf_char(&f->text, '\'');
    for (size_t i = 0; i < count; i++)
        buf_free(&simple[i]);
    buf_free(&own);
    free(simple);
    free(texts);
}

void say_name(struct findings *f, const char *before, struct str raw)
{
    say_name_among(f, before, raw, NULL, 0);
}
