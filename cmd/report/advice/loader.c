/* A thread that launches work, or does it, spends time in a data loader. */
#include "place.h"

/* Of the outermost loaders, which hostopfilter always leaves. */
static void add_loaders(struct graph *g, struct graph_source *s, struct tally *by_name)
{
    struct buf scratch = {0};
    int64_t until = NONE;

    for (int64_t i = 0; i < s->scopes.end; i++) {
        const struct graph_scope scope = *scope_at(s, i);
        if (!scope.loads_data || scope.end <= until || !graph_group(s, scope.pid, scope.tid))
            continue;
        tally_add(by_name, graph_scope_names(g, scope.name, &scratch).summed, scope.end - scope.ts,
                  NULL);
        until = scope.end;
    }
    buf_free(&scratch);
}

static void tell(struct findings *f, struct tally *by_name)
{
    const struct culprit c = culprit_of(&f->advice->scopes, BLAME_LOADING, (struct blamed){0});
    struct leaders top = leaders_of(f, NULL, by_name);

    buf_text(&f->text, f->report->overview.work
                           ? "The device ran dry while the host waited for data"
                           : "The run waits for data");
    say_name(f, " from ", buf_str(&top.first));
    if (c.loader != NONE && c.scope != c.loader)
        say_place(f, ", mostly in ", &c);
    buf_printf(&f->text, ". Load ahead in more workers%s.",
               f->report->overview.work ? ", or move that work to the device" : "");
    cure_by(f, CHANGE_HOST, NULL, buf_str(&top.regex), 0);
    finding_add(f, str_of("data-loader"), c.total_ns);
    leaders_free(&top);
}

static void conclude(void *state, struct findings *f)
{
    struct tally *by_name = tally_new((struct tally_extra){0});

    (void)state;
    map_each (struct graph_source, s, &f->advice->graph.sources)
        add_loaders(&f->advice->graph, s, by_name);
    if (finding_matters(f, tally_total(by_name)) && !findings_lack_work(f))
        tell(f, by_name);
    tally_free(by_name);
}

const struct rule loader_rule = {.conclude = conclude};
